"""Grades one submission: repair, run, check, score. It runs in worker processes, and knows no gradebook."""
