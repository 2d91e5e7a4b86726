"""The jobs that staff do, by kind. The commands, the staff app and Formgrader's buttons all call these.

A workflow takes a Record or a Course, and returns typed results or raises Refusal. It prints nothing, and does not
depend on the working directory.
"""
