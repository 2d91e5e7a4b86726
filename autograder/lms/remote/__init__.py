"""Talks to an LMS through its API. `base` says what each one offers, and `http` carries every request."""
