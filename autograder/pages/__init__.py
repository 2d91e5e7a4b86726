"""The web pages that the toolkit writes: a student's feedback, and the class report."""
