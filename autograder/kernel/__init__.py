"""Runs a notebook in a real kernel, forked from a warm parent and confined."""
