"""Runs the hidden asserts of an nbgrader notebook in a confined process of their own, outside the student's kernel.

`planning` splits each test cell into parts. A `process` runs the program in `inside`, which reaches the notebook's
names over the wire.
"""
