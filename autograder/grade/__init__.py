"""Grades a class: decides what is stale, shares it among workers, and has the results recorded."""
