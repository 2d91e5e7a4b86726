"""Writes the reference pages into docs/."""

from tools.reference import DOCS, WRITERS, page

for name in WRITERS:
    (DOCS / name).write_text(page(name), encoding="utf-8")
    print(f"Wrote docs/{name}")
