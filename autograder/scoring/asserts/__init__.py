"""Decides where hidden asserts run, and turns the judge's rulings into outputs."""
