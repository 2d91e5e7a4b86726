"""The repair search: finds the smallest change to a student's own code that makes it pass. docs/slips.md explains."""
