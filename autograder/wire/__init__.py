"""Lets a test in one process use the objects of a student's notebook in another, without trusting that one.

Data crosses by copy (`kinds`), and is kept in step while both sides hold it (`codec`). Everything else stays where it
is, and crosses as a `handle`. A `channel` carries the requests, and `guarded` is the end that tests hold.
"""
