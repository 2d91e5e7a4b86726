"""Marking written answers by hand."""
