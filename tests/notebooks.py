"""Builds small nbgrader notebooks, and fills released ones in."""

import json
import re

from autograder.formats.edition import EDITION_FILE, fill_in

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def cell(source, kind="code", **nbgrader):
    made = {"cell_type": kind, "source": source, "metadata": {}}
    if nbgrader:
        made["metadata"]["nbgrader"] = {
            "schema_version": 3,
            "grade": False,
            "solution": False,
            "locked": False,
        } | nbgrader
    return made | {"outputs": [], "execution_count": None} if kind == "code" else made


def text(source):
    return cell(source, "markdown")


def given(name, source):
    return cell(source, grade_id=name, locked=True)


def answer(name, source):
    return cell(source, grade_id=name, solution=True)


def function(name, parameters, body):
    lines = ["### BEGIN SOLUTION", *body.splitlines(), "### END SOLUTION"]
    return answer(name, f"def {name}({parameters}):\n" + "\n".join(f"    {line}" for line in lines))


def asserts(name, source, points=1):
    return cell(source, grade_id=name, grade=True, locked=True, points=points)


def written(name, source, points=2):
    return cell(source, "markdown", grade_id=name, grade=True, solution=True, points=points)


def task(name, source, points=2):
    return cell(source, "markdown", grade_id=name, task=True, locked=True, points=points)


def notebook(cells, kernel=KERNEL):
    numbered = [each | {"id": f"id{number}"} for number, each in enumerate(cells)]
    return {"cells": numbered, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}


def read(path):
    found = json.loads(path.read_bytes())
    for each in found["cells"]:
        each["source"] = "".join(each["source"])
    return found


def read_source(path):
    """A source notebook, with the values of its edition written in."""
    book = read(path)
    if path.with_name(EDITION_FILE).exists():
        fill_in(book["cells"], path.with_name(EDITION_FILE))
    return book


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content, indent=1).encode())


def name_of(each):
    return each["metadata"].get("nbgrader", {}).get("grade_id")


def place(book, name):
    return [name_of(each) for each in book["cells"]].index(name)


def find(book, name):
    return book["cells"][place(book, name)]


def without_markers(source):
    return re.sub(r"(?m)^ *### (BEGIN|END) SOLUTION\n?", "", source).rstrip("\n")
