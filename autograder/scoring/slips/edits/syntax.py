"""Edits of code that Python cannot read. They change the line that the error names, or the one before."""

import re
from collections.abc import Iterator

from autograder.scoring.slips.edits.code import Edit, error_in, line_starts, spliced
from autograder.scoring.slips.edits.kinds import Kind

# What to find in a line, and what to put in the place of one match.
CHANGES = (
    (r"$", ":"),
    (r"(?=:?$)", ")"),
    (r"(?=:?$)", "]"),
    (r"(?<=[\w)\]])(?=[ ,*/)])", ")"),
    (r"(?<=[\w)\]])(?=[ ,*/)])", "]"),
    (r"[()\]]", ""),
    (r"(?<![=<>!])=(?!=)", "=="),
    (r"else if", "elif"),
    (r"&&", "and"),
    (r"\|\|", "or"),
    (r"\+\+", " += 1"),
    (r"\.(?=[*/^])", ""),
    (r"(?<=\d)(?=[A-Za-z(])", "*"),
    (r"(?<=\w) (?=\w)", ", "),
)


def edits(text: str, error: SyntaxError) -> Iterator[Edit]:
    lines, starts = [line.decode() for line in text.encode().splitlines()], line_starts(text)
    indents = sorted({line[: len(line) - len(line.lstrip())] for line in lines})
    for distance, number in enumerate((error.lineno or 0, (error.lineno or 0) - 1)):
        if not 0 < number <= len(lines):
            continue
        line = lines[number - 1].partition("#")[0].rstrip()
        changed = [(Kind.INDENTATION, indent + line.lstrip()) for indent in [*indents, indents[-1] + "    "]]
        for pattern, new in CHANGES:
            changed += [(Kind.SYNTAX, line[: at.start()] + new + line[at.end() :]) for at in re.finditer(pattern, line)]
        for kind, new in changed:
            splices = ((starts[number], starts[number + 1], f"{new}\n"),)
            if not error_in(spliced(text, splices)):
                yield Edit(kind, number, splices, distance, new.strip(), line.strip())
