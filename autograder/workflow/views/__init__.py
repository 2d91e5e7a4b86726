"""Gathers what staff look at, and tells whether it has changed since they looked."""
