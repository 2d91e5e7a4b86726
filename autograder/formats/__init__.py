"""Readers of what people hand us: folders, archives, spreadsheets and dates."""
