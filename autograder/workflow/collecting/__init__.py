"""Takes work in, and files it under its students."""
