"""Rosters and grade sheets as people save them. Everyone in them is made up."""

import csv
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.formats.sheet import as_cell
from autograder.lms.class_list import ClassList
from autograder.model.errors import Refusal
from tests.sheets import BLACKBOARD, BRIGHTSPACE, CANVAS, MOODLE, MOODLE_IN_GERMAN

PLAIN = "id,first_name,last_name,email\n007,José,Núñez,jn@example.edu\n0420,Zoë,O'Brien,zo@example.edu\n"
PEOPLE = [("007", "José", "Núñez", "jn@example.edu"), ("0420", "Zoë", "O'Brien", "zo@example.edu")]


def listed(tmp_path, content, name="sheet.csv"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return ClassList(tmp_path / name)


def people(listing):
    return [(p.id, p.first_name, p.last_name, p.email) for p in listing.students.values()]


SAVED = {
    "BOM": PLAIN.encode("utf-8-sig"),
    "Windows": PLAIN.replace("\n", "\r\n").encode("cp1252"),
    "old Mac": PLAIN.replace("\n", "\r"),
    "UTF-16 with tabs": PLAIN.replace(",", "\t").encode("utf-16"),
    "semicolons": "sep=;\n" + PLAIN.replace(",", ";"),
    "a title and gaps": "Class list, spring\n\n,,,\n" + PLAIN.replace("\n", "\n\n"),
    "other headings": PLAIN.replace("id,first_name,last_name,email", "Student ID, FIRST NAME ,Surname,E-mail"),
    "Excel's text guard": PLAIN.replace("007", '"=""007"""').replace("0420", "'0420"),
    "one name column": 'Name,Email,ID\n"Núñez, José",jn@example.edu,007\nZoë O\'Brien,zo@example.edu,0420\n',
    "a footer": PLAIN + "Total: 2 students,,,\n---\n",
    "pasted twice over": PLAIN.replace("\n0420", "\nid,first_name,last_name,email\n0420"),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_roster_as_people_save_it(tmp_path, form):
    assert people(listed(tmp_path, SAVED[form])) == PEOPLE


@pytest.mark.parametrize("name", ["苟淮励弊苟", "Гоге", "Ægir", "Šťastný"])
def test_utf_8_is_never_taken_for_another_encoding(tmp_path, name):
    assert people(listed(tmp_path, f"id,last_name\n12.0,{name}\n")) == [("12", "", name, "")]


def test_a_workbook_keeps_leading_zeros(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Class list"], [], ["id", "first_name", "last_name", "email"], PEOPLE[0], [420, *PEOPLE[1][1:]]):
        book.active.append(row)
    book.active["A5"].number_format = "0000"
    book.save(tmp_path / "class.xlsx")
    assert people(ClassList(tmp_path / "class.xlsx")) == PEOPLE


@pytest.mark.parametrize(
    ("content", "lms", "ids", "column"),
    [
        (CANVAS, "Canvas", ["jdoe", "jn", "sroe", "apoe"], (6, 24)),
        (MOODLE, "Moodle", ["", ""], (4, 12)),
        (MOODLE_IN_GERMAN, "Moodle", ["", ""], (4, 12)),
        (BRIGHTSPACE, "Brightspace", ["jdoe", "jn"], (4, 12)),
        (BLACKBOARD.encode("utf-16"), "Blackboard", ["j_doe", "jn"], (4, 12)),
    ],
    ids=range(5),
)
def test_each_lms_is_recognised(tmp_path, content, lms, ids, column):
    listing = listed(tmp_path, content)
    assert (listing.lms.name, [each.id for each in listing.students.values()]) == (lms, ids)
    assert (listing.grade_columns()[-1].index, listing.grade_columns()[-1].points) == column


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "no row of headings"),
        ("007,José\n", "no row of headings"),
        ("id,name\n", "no students"),
        ("id,name\n1,Doe, Jane\n", "more cells"),
        ('id,name\n1,"Doe\n2,Roe\n', "never closed"),
        (b"PK\x03\x04...", "workbook"),
        ("id,id\n1,2\n", "two columns"),
        ("id\n" + "1\n" * 200_000, "more than 100,000 rows"),
        ("id" + "," * 6_000_000, "5,000,000 cells"),
    ],
    ids=range(9),
)
def test_a_faulty_sheet_is_refused_with_its_cause(tmp_path, content, said):
    with pytest.raises(Refusal, match=said):
        listed(tmp_path, content)


@given(
    notes=st.lists(st.text('ab é,;"\n\t=', max_size=6), min_size=1, max_size=4),
    delimiter=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ending=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_filling_in_changes_those_cells_and_no_other_byte(
    tmp_path_factory, notes, delimiter, quoting, ending, encoding
):
    def saved(score):
        writer = csv.writer(text := io.StringIO(), delimiter=delimiter, quoting=quoting, lineterminator=ending)
        writer.writerows(
            [["id", "note", "score", "more"], *([f"s{i}", note, score, note] for i, note in enumerate(notes))]
        )
        return text.getvalue().encode(encoding)

    sheet = listed(tmp_path_factory.getbasetemp(), saved("")).sheet
    assert sheet.rewritten({(row + 1, 2): "7.5" for row in range(len(notes))}) == saved("7.5")


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@a", "\t=1", " =1"])
def test_a_name_is_never_a_formula(text):
    assert as_cell(text) == f"'{text}"
