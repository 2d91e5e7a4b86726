"""Reads and writes formats: folders, archives, sheets, dates, HTML, Python, editions and the set-up cell."""
