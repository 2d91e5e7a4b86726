"""The only owner of stored facts: who the students are, what they handed in, and what it was given.

Facts are appended to a ledger and never changed. Pure functions derive each student's standing from them.
nbgrader's tables and the folders in submitted/ are views: what a person changes there is read in as a new fact.
"""
