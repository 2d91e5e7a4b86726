"""Importing students, before or after their work. Everyone here is made up."""

import itertools

import pytest

from autograder.model.errors import Refusal
from tests.sheets import BLACKBOARD, BRIGHTSPACE, CANVAS, MOODLE
from tests.staff import LATE_POLICY, WRONG, Staff, at, blackboard, work

WEEKS = {
    "Canvas": (CANVAS, {"doejane_1234_9_hw.ipynb": work()}, {"jdoe": 8}),
    "Moodle": (MOODLE, {"Jane Doe_4712_assignsubmission_file_hw.ipynb": work()}, {"jane2": "lateness unknown"}),
    "Brightspace": (BRIGHTSPACE, {"5001-77 - Jane Doe - Dec 1, 2025 926 PM/hw.ipynb": work()}, {"jdoe": 7.2}),
    "Blackboard": (BLACKBOARD, {blackboard("JN", at(3)): work()}, {"jn": 6.4}),
    "a folder": (
        CANVAS,
        {"hw_jdoe.ipynb": work(), "Al Poe.ipynb": work()},
        dict.fromkeys(["jdoe", "apoe"], "lateness unknown"),
    ),
}
ORDERS = [order for order in itertools.permutations("rcdg") if order.index("c") < order.index("g")]


@pytest.mark.parametrize(
    ("lms", "order"), [*((lms, "cgdr") for lms in WEEKS), *(("Brightspace", order) for order in ORDERS[:-1])]
)
def test_the_order_of_roster_collect_due_and_grade_does_not_matter(tmp_path, lms, order):
    sheet, download, expected = WEEKS[lms]
    staff = Staff(tmp_path, LATE_POLICY)
    steps = {
        "r": lambda: staff.roster(sheet),
        "c": lambda: staff.collect(download),
        "d": lambda: staff.due(at(1)),
        "g": staff.grade,
    }
    for step in order:
        steps[step]()
    assert {id: final for id, final in staff.finals().items() if final not in ("missing", "excused")} == expected
    assert (
        {path.name for path in tmp_path.glob("submitted/*")}
        == {path.name for path in tmp_path.glob("autograded/*")}
        == set(expected)
    )
    before = staff.entries()
    for step in order:
        steps[step]()
    assert staff.entries() == before


def test_a_senders_number_that_is_anothers_id_misplaces_nothing(staff):
    staff.collect(
        {
            "1-7 - Ann Lee - Dec 1, 2025 926 PM/hw.ipynb": work(),
            "2-7 - Bob Ray - Dec 1, 2025 926 PM/hw.ipynb": work(WRONG),
        }
    )
    staff.grade()
    staff.roster("id,name\n1,Bob Ray\n2,Ann Lee\n3,Cy Poe\n")
    assert staff.finals() == {"1": 0, "2": 8, "3": "missing"}


def test_a_sender_who_fits_two_is_listed_and_neither_gets_a_zero(staff):
    staff.collect({"5001-7 - Jane Doe - Dec 1, 2025 926 PM/hw.ipynb": work()})
    staff.grade()
    [(_, problem)] = staff.roster("id,name\na,Jane Doe\nb,Jane Doe\nc,Cy Poe\n").problems
    assert "could be a or b" in problem
    assert staff.exported(zero=["missing"]) == {"5001": "8", "a": "", "b": "", "c": "0"}


def test_a_namesake_who_enrols_later_puts_work_in_doubt(staff):
    staff.roster("id,name\na,Jane Doe\n")
    staff.collect({"5001-7 - Jane Doe - Dec 1, 2025 926 PM/hw.ipynb": work()})
    staff.roster("id,name\nb,Jane Doe\n")
    assert staff.graded()["a"] == "held"


def test_work_that_was_left_out_is_not_forgotten_when_its_student_enrols(staff):
    staff.roster("id,name\nann,Ann Lee\n")
    download = {blackboard(student, at(1)): work() for student in ("ann", "bob")}
    assert "matches nobody" in staff.collect(download).for_terminal[0][1]
    staff.roster()
    assert staff.graded() == {"ann": 8, "bob": "held"}
    staff.collect(download)
    assert staff.graded() == {"ann": 8, "bob": 8}


def test_another_spelling_of_an_id_is_the_same_student(staff):
    staff.roster("id,name\nANN,Ann Lee\n00123,Bob Ray\n")
    assert staff.roster("id,name\nann,Ann Lee\n123,Bob Ray\n").added == 0
    assert list(staff.finals()) == ["00123", "ANN"]


def test_a_second_sections_row_numbers_rename_nobody(staff):
    staff.roster("id,name\n1,Ann Lee\n")
    with pytest.raises(Refusal, match=r"row 2 is about 1 \(Bob Lee\), but its id is that of 1 \(Ann Lee\)"):
        staff.roster("id,name\n1,Bob Lee\n2,Cy Poe\n")
    assert list(staff.finals()) == ["1"]
    staff.roster("id,name\n1,Ann Ray\n", trust_ids=True)
    assert staff.standings()["1"].person.name == "Ann Ray"


def test_a_roster_is_imported_whole_or_not_at_all(staff):
    staff.roster("id,name,email\nada,Ada A,a@example.edu\n")
    with pytest.raises(Refusal) as refusal:
        staff.roster("id,name\nbob,Bob B\n../x,X\nbob,Other Bob\n,No Id\n1.2E+11,Rounded\n")
    assert all(f"row {number}" in str(refusal.value) for number in (3, 4, 5, 6))
    staff.roster("id,name\nada,Ada B\n")
    with staff.nbgrader() as book:
        assert [(each.id, each.last_name, each.email) for each in book.students] == [("ada", "B", "a@example.edu")]


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("shift_jis", "山田"),
        ("gbk", "李明"),
        ("cp1250", "Wałęsa"),
        ("cp1251", "Петров"),
        ("mac_roman", "Müller"),
        ("mac_roman", "José"),
    ],
)
def test_names_in_another_encoding_are_refused_until_it_is_named(staff, encoding, name):
    sheet = f"id,last_name\nann,{name}\n".encode(encoding)
    with pytest.raises(Refusal, match="--encoding"):
        staff.roster(sheet)
    assert staff.roster(sheet, encoding=encoding).people[0].name == name


def test_western_names_are_read_and_shown_for_a_look(staff):
    names = ["Núñez", "Conceição", "Ågård", "O’Brien", "Weiß", "Þórðarson", "Jääskeläinen"]
    imported = staff.roster(
        "".join(["id,last_name\n", *(f"s{i},{name}\n" for i, name in enumerate(names))]).encode("cp1252")
    )
    assert [person.name for person in imported.people] == names and "Núñez" in imported.notes[0]


def test_a_senders_number_is_not_taken_for_an_id_with_leading_zeros(staff):
    staff.collect({"1234-7 - Ann Lee - Dec 1, 2025 926 PM/hw.ipynb": work()})
    staff.roster("id,name\n001234,Bob Ray\nann,Ann Lee\n")
    assert staff.graded() == {"001234": "missing", "ann": 8}
