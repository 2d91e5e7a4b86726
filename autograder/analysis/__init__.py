"""Analyses a class: its scores, its common mistakes and its similar answers. Nothing here renders a page."""
