"""A sheet of students: a plain roster, or the grade sheet of Canvas, Moodle, Brightspace or Blackboard."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from autograder.formats.sheet import Rows, Sheet, read_sheet
from autograder.model.errors import Refusal
from autograder.model.person import Person, words

# Headings without their case, spaces and punctuation. Of the ids, the first that a row has is the student's.
IDS = """sisloginid username userid login loginid netid studentid id studentnumber studentno idnumber orgdefinedid
    sisuserid sid matriculationnumber matrikelnummer"""
HEADINGS = {
    "email": "email emailaddress mail emailadresse studentemail",
    "first": "firstname givenname givennames forename first vorname prenom",
    "last": "lastname surname familyname last nachname nom",
    "name": "name fullname student studentname",
    "lms": "lmsuserid",
}
PARTICIPANT = re.compile(r"\D+?(\d+)")
HEADER_WITHIN = 50


@dataclass(frozen=True)
class Listed:
    row: int
    person: Person  # with an empty id if the sheet gives none
    ids: tuple[str, ...]  # every id in the row


@dataclass(frozen=True)
class GradeColumn:
    index: int
    title: str
    points: float | None


class ClassList:
    def __init__(self, path: Path) -> None:
        self.sheet: Sheet = read_sheet(path, _find_header)
        self.headings = self.sheet.rows[self.sheet.header]
        self.keys = [_key(heading) for heading in self.headings]
        self.lms = self._recognise()
        self.students = list(self._students())
        if not self.students:
            raise Refusal(f"{path} has headings and no students. Is it the right file?")

    def cell(self, row: int, column: int | None) -> str:
        cells = self.sheet.rows[row]
        return cells[column] if column is not None and column < len(cells) else ""

    def column(self, *keys: str) -> int | None:
        for key in keys:
            if self.keys.count(key) > 1:
                raise Refusal(f"{self.sheet.name} has two columns {self.headings[self.keys.index(key)]!r}. Remove one.")
            if key in self.keys:
                return self.keys.index(key)
        return None

    def grade_columns(self) -> list[GradeColumn]:
        """The columns that the LMS takes grades from."""
        if self.lms == "Moodle":
            return self._moodle_grade()
        pattern = {
            "Canvas": r"(.+?) ?[(（]\d+[)）]()",
            "Brightspace": r"(.+) Points Grade(?: <.*?Max ?Points:([\d.,]+).*>)?.*",
            "Blackboard": r"(.+?) ?\[Total Pts: \D*([\d.,]+).*\] ?\|\d+",
        }.get(self.lms, r"(.+)()")
        rows = range(self.sheet.header + 1, self.students[0].row)
        possible = next((row for row in rows if "pointspossible" in map(_key, self.sheet.rows[row])), None)
        return [
            GradeColumn(i, found[1], as_number(found[2] or (self.cell(possible, i) if possible else "")))
            for i, heading in enumerate(self.headings)
            if (found := re.fullmatch(pattern, heading, re.IGNORECASE))
        ]

    def _moodle_grade(self) -> list[GradeColumn]:
        """Headings are translated with the site, but the grade always stands before the maximum."""
        columns = {i: {self.cell(each.row, i) for each in self.students} for i in range(len(self.headings))}
        constant = [i for i, values in columns.items() if i > 2 and len(values) == 1 and as_number(min(values))]
        maximum = self.column("maximumgrade") or max(constant, default=None)
        if maximum is None:
            return []
        grade = self.column("grade") or maximum - 1
        return [
            GradeColumn(grade, self.headings[grade], max(filter(None, map(as_number, columns[maximum])), default=None))
        ]

    def _recognise(self) -> str:
        if _is_moodle(self.sheet.rows, self.sheet.header):
            return "Moodle"
        if {"student", "id"} <= set(self.keys) and any(
            re.search(r"^section$|^sis|\(\d+\)$", h.lower()) for h in self.headings
        ):
            return "Canvas"
        if {"endoflineindicator", "orgdefinedid"} & set(self.keys):
            return "Brightspace"
        return "Blackboard" if any("[total pts:" in heading.lower() for heading in self.headings) else ""

    def _students(self) -> Iterator[Listed]:
        place = {kind: self.column(*keys.split()) for kind, keys in HEADINGS.items()}
        id_keys = ["sisloginid", "sisuserid", "id"] if self.lms == "Canvas" else IDS.split()
        id_columns = [column for key in id_keys if (column := self.column(key)) is not None]
        rows = range(self.sheet.header + 1, len(self.sheet.rows))
        first = next((i for i, heading in enumerate(self.headings) if heading), 0)
        if self.lms == "Canvas":
            place["lms"] = self.column("id")
        elif self.lms == "Moodle":
            with_email = (
                i for row in rows for i, cell in enumerate(self.sheet.rows[row]) if re.fullmatch(r"\S+@\S+", cell)
            )
            place |= {"lms": self.column("identifier") or first, "name": place["name"] or first + 1}
            id_columns = [column for column in id_columns if column != place["lms"]]
            place["email"] = place["email"] or next(with_email, None)
        for row in rows:
            cells = self.sheet.rows[row]
            get = {kind: self.cell(row, column) for kind, column in place.items()}
            ids, get["lms"] = [_as_id(self.cell(row, column)) for column in id_columns], _as_id(get["lms"])
            ids = [each.removeprefix("#") if self.lms == "Brightspace" else each for each in ids]
            keys = list(map(_key, cells))
            if not any(keys) or keys == self.keys or re.fullmatch(r"(total|count)\d*(students)?\d*", "".join(keys)):
                continue  # a gap, the headings again, or a footer
            if self.lms == "Canvas" and (not get["lms"] or get["name"] in ("Student, Test", "Test Student")):
                continue  # Points Possible and the like, and Canvas's own pretend student
            if len(cells) > len(self.headings) and any(cells[len(self.headings) :]):
                raise Refusal(
                    f"{self.sheet.name}, row {row + 1} has more cells than there are headings. "
                    "Put quotation marks around a name that holds a comma."
                )
            if self.lms == "Moodle" and (number := PARTICIPANT.fullmatch(get["lms"])):
                get["lms"] = participant(number[1])
            given, family = (get["first"], get["last"]) if get["first"] or get["last"] else _split(get["name"])
            if get["name"] and not (given and family):
                given, family = (given, get["name"]) if get["first"] else _split(get["name"])
            ids = list(filter(None, ids))
            yield Listed(row, Person(next(iter(ids), ""), given, family, get["email"], get["lms"]), tuple(ids))


def participant(number: str) -> str:
    """Moodle's number for a student is for one assignment alone, and must never pass for a user's id."""
    return f"participant {number}"


def as_number(text: str) -> float | None:
    return float(text.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d+)?", text) else None


def _as_id(cell: str) -> str:
    """Without the mark that keeps it text in Excel, or the .0 that pandas gives a whole number."""
    return re.sub(r"^'|(?<=\d)\.0$", "", cell)


def _key(heading: str) -> str:
    return "".join(words(heading))


def _split(name: str) -> tuple[str, str]:
    if "," in name:
        family, _, given = name.partition(",")
    else:
        given, _, family = name.rpartition(" ")
    return given.strip(), family.strip()


def _find_header(rows: Rows) -> int | None:
    telling = {*IDS.split(), *HEADINGS["email"].split()}
    known = telling.union(*(keys.split() for keys in HEADINGS.values()))
    counts = {}
    for i in [i for i, row in enumerate(rows) if any(row)][:HEADER_WITHIN]:
        keys = {_key(cell) for cell in rows[i]}
        if _is_moodle(rows, i):
            return i
        if keys & telling and (len(keys) > 1 or not re.search("[,;\t|]", rows[i][0])):
            counts[i] = len(keys & known)
    return max(counts, key=lambda i: counts[i], default=None)


def _is_moodle(rows: Rows, header: int) -> bool:
    """In any language, the first column holds a word and a number: Participant 4711."""
    keys = [_key(cell) for cell in rows[header]]
    if "identifier" in keys and ("grade" in keys or "fullname" in keys):
        return True
    filled = [row for row in rows[header : header + 200] if any(row)]
    found = [re.fullmatch(r"([^\W\d]\D{3,}?)\d+", row[0]) for row in filled[1:]]
    if len(keys) < 7 or not found or not all(found) or re.search(r"\d", filled[0][0]):
        return False
    starts = {each[1] for each in found if each}
    # Unlike ids such as student01, the word ends in a space, or the sheet has Moodle's dash for "never".
    return (
        len(starts) == 1
        and len(filled[1]) == len(keys)
        and (min(starts)[-1] == " " or any("-" in row for row in filled))
    )
