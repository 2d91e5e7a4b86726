"""Who a sender or a row is. Everyone here is made up."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.lms.canvas import CANVAS
from autograder.model.directory import Directory, Disagreement
from autograder.model.names import names_agree
from autograder.model.person import EXCHANGE, FOLDER, Person, Sender

CLASS = Directory(
    [
        Person("1", "Maria", "Garcia", "mg@u.edu"),
        Person("2", "Jose", "Garcia", "jg@u.edu"),
        Person("ANN", "Ann", "Lee", lms_user_id="1234", other_ids=("alee",)),
        Person("00123", "Bob", "Ray"),
        Person("mark", "Mark", "Brown"),
        Person("jd1", "Jane", "Doe", "jd1@u.edu"),
        Person("jd2", "Jane", "Doe", "jd2@u.edu"),
    ]
)


@pytest.mark.parametrize(
    ("label", "student"),
    [
        ("ann", "ANN"), ("alee", "ANN"), ("Lee, Ann", "ANN"), ("hw1_ann", "ANN"), ("Ann Lee - final (2)", "ANN"),
        ("123", "00123"), ("jd2_whatever", "jd2"), ("mg@u.edu", "1"), ("garcia_josé", "2"),
        ("Maria Jose Garcia", None), ("Maria Elena Garcia", None), ("Jane Doe", None), ("Mark Jones", None),
        ("ann and mark", None), ("hw 2", None),
    ],
)  # fmt: skip
def test_a_name_that_a_person_gave_a_file(label, student):
    assert CLASS.sure_match(Sender(FOLDER, label=label, assignment="hw")) == student


@pytest.mark.parametrize(
    ("sender", "students"),
    [
        (Sender(EXCHANGE, login="ann"), {"ANN"}),
        (Sender(CANVAS, number="1234", is_lms_user_id=True, name="teama"), {"ANN"}),
        (
            Sender(CANVAS, number="9999", is_lms_user_id=True, name="leeann"),
            set(),
        ),  # Canvas knows our Ann by another number
        (
            Sender(CANVAS, number="2", is_lms_user_id=True, name="raybob"),
            {"00123"},
        ),  # and not the student whose id happens to be 2
        (Sender("Moodle", number="participant-1", name="Jane Doe"), {"jd1", "jd2"}),
        (Sender("Moodle", number="participant-1", name="Jane Doe", email="JD2@u.edu"), {"jd2"}),
    ],
)
def test_a_sender_of_an_lms(sender, students):
    assert CLASS.match(sender) == students


@pytest.mark.parametrize(
    ("row", "students"),
    [
        (Person("ann"), {"ANN"}),
        (Person("123", "Bob", "Ray"), {"00123"}),
        (Person("1", "Maria Elena", "Garcia"), {"1"}),
        (Person("jd1", "Jane", "Smith", "jd1@u.edu"), {"jd1"}),
        (Person("S77", "Jose", "Garcia", "jg@u.edu"), {"2"}),
        (Person("123", "Cy", "Poe"), set()),
        (Person("mark", "Mark", "Green"), {"mark"}),
    ],
)
def test_a_row_of_a_sheet(row, students):
    assert CLASS.identify(row) == students


@pytest.mark.parametrize(
    "row",
    [
        Person("2", "Cy", "Poe", "cy@u.edu"),
        Person("2", "Maria", "Garcia"),
        Person("2", email="other@u.edu"),
        Person("mark", "Ann", "Lee"),
        Person("mark", "Sue", "Brown"),
        Person("ANN", "Joanna", "Leeds"),
        Person("jd1", "Jane", "Doe", "jd2@u.edu"),
    ],
)
def test_an_id_is_not_trusted_against_the_name_or_the_email(row):
    with pytest.raises(Disagreement, match="its id is that of"):
        CLASS.identify(row)


@given(st.text(), st.text())
def test_the_order_of_two_names_does_not_matter(one, other):
    assert names_agree(one, other) == names_agree(other, one)
