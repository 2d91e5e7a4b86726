"""Runs the checks on a class's work, or on one file."""
