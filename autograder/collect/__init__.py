"""Brings students and their work into the course, from the exchange or from an LMS."""
