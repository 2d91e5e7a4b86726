"""Gives the results out: feedback for students, the class report and grade sheets."""
