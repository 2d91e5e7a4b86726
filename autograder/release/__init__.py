"""Verifies an assignment, and hands it out."""
