"""Practice feedback: checks each new submission before the deadline, and returns a page that is no grade.

Nothing here files an attempt or records a grading. So a student earns the same whether or not the course is watched.
"""
