"""Gives each hidden check its verdict, so that a mistake is charged once and explained once."""
