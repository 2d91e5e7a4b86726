"""Keeps who is in the class and on what terms: the roster, deadlines, groups, excusals and accommodations."""
