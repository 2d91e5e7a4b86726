"""Starts a course or an assignment, and checks that the machine can grade."""
