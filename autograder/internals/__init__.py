"""Every use of a library's internals. The name of each module begins with that of its library.

Nothing else in the toolkit touches a private name, a private table or an undocumented hook. The tests in
tests/unit/internals fail when a new version of a library changes one.
"""
