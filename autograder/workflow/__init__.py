"""One module for each job that staff do. The command line calls these, and a web app can call the same.

A workflow takes a Record or a Course, and returns typed results or raises Refusal. It prints nothing, and does not
depend on the working directory.
"""
