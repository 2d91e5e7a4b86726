"""Renders HTML: students' work for the staff app and Formgrader, the feedback page, and the class report."""
