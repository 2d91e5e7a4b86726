"""Finds the student's work in whatever they handed in, and puts it into a clean copy of the assignment."""
