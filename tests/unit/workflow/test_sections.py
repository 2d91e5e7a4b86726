"""A student's section comes from a roster, and stays with them."""

import pytest

from autograder.lms.class_list import ClassList
from autograder.model.errors import Refusal
from autograder.workflow.term import students
from autograder.workflow.views.history import history_of
from tests.staff import Staff, work

ROSTER = "id,name,Section\nann,Ann Lee,Monday\nbob,Bob Ray,\n"


@pytest.fixture
def staff(tmp_path):
    return Staff(tmp_path)


def sections(staff):
    with staff.record.roster() as roster:
        return {person.id: person.section for person in roster.people.values()}


@pytest.mark.parametrize(
    ("sheet", "section"),
    [
        ('Student,ID,SIS Login ID,Section\n"Lee, Ann",1,ann,"Lab 1, Lab 2, and Talk"\n', "Lab 1, Lab 2, and Talk"),
        ("id,Section Number\nann,01\n", "01"),
        ("id,SECTION\nann,2.0\n", "2"),
        ('id,Sections\nann," Lab\n1"\n', "Lab 1"),
        ("id,section\nann,B\nann,A\nann,\nann,B\n", "A and B"),
        ("id,Group\nann,Team 1\n", ""),
    ],
)
def test_a_section_is_read_as_one_text(staff, sheet, section):
    staff.roster(sheet)
    assert sections(staff) == {"ann": section}


def test_a_later_roster_replaces_a_section_and_an_empty_cell_leaves_it(staff):
    staff.roster(ROSTER)
    staff.roster("id,section\nann,\nbob,Friday\n")
    assert sections(staff) == {"ann": "Monday", "bob": "Friday"}
    staff.roster("id,section\nann,Friday\n")
    assert sections(staff) == {"ann": "Friday", "bob": "Friday"}
    assert [event.what for event in history_of(staff.record, "ann").events] == [
        'enrolled as ann (Ann Lee), in the section "Monday"',
        'is now ann (Ann Lee), in the section "Friday"',
    ]


def test_a_section_stays_through_a_rename_a_merge_and_an_edit_in_formgrader(staff):
    staff.roster(ROSTER)
    students.rename(staff.record, "ann", "alee")
    students.merge(staff.record, "4711", "alee")
    with staff.nbgrader() as book:
        book.update_or_create_student("alee", first_name="Anne")
    assert sections(staff) == {"alee": "Monday", "bob": ""}
    students.merge(staff.record, "alee", "bob", force=True)
    assert sections(staff) == {"bob": "Monday"}


def test_work_that_came_before_the_roster_gets_its_section(staff):
    staff.collect({"leeann_1_90_hw.ipynb": work()})
    staff.roster('Student,ID,SIS Login ID,Section\n"Lee, Ann",1,ann,Monday\n')
    assert sections(staff) == {"ann": "Monday"}


def test_two_people_with_one_id_are_refused_also_in_different_sections(staff):
    with pytest.raises(Refusal, match="give different students the id 'ann'"):
        staff.roster("id,name,section\nann,Ann Lee,A\nann,Ann Ray,B\n")


def test_the_column_of_sections_is_not_offered_for_grades(staff):
    listing = ClassList(staff.file("id,Section,hw\nann,1,\n"))
    assert [column.title for column in listing.grade_columns()] == ["hw"]
