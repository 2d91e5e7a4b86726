"""Runs an assignment's hidden checks on one notebook, and charges each mistake once."""
