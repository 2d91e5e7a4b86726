"""Restores a student's damaged notebook, so that no point is lost to an accident of editing.

`submission` finds the notebooks among the files handed in, and `reading` reads their cells. `matching` decides which
of the assignment's cells each one is, and `rebuild` makes the notebook that runs. The other modules serve those four.

Three words recur. A *slot* is a cell of the assignment. A *stub* is an answer cell as students get it. An *extra*
cell is one that the student added, and that belongs to no slot.
"""
