"""Verifies an assignment, and writes the forms in which students get it."""
