"""The code that runs in the judge's own process."""
