"""Marking by hand, one question at a time and with names hidden. The terminal and the staff app both work by this.

A `Board` holds the class's answers. A marker `take`s one from it under `Claims`, so that nobody else gets it, and
`give`s it a mark, which is recorded only if the answer still stands as it was shown.
"""
