"""Finds the files of source/ that only hidden tests read."""
