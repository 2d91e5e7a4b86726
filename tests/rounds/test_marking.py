"""`mark`, and `status` along the way."""

import re

import pexpect
import pytest

from tests import notebooks as nb
from tests.courses import Course


def marks(course):
    return {key[0]: score for key, score in course.grades("manual_score").items() if key[2] == "why"}


@pytest.mark.long
def test_marking_by_keys(course):
    answers = {"ada": "Signs.", "bob": "Signs.  \n", "cy": "No \x1b[2J\x9b idea [red]", "dee": "YOUR ANSWER HERE"}
    for student, answer in answers.items():
        course.submit(student, course.solved(why=answer))
    (course.root / "reference/hw/rubric.toml").write_text('why = "2 for signs"')
    assert "Next: autograder grade hw" in course.run("status")
    course.grade()
    assert "Next: autograder mark hw" in course.run("status")

    shown = course.run("mark", "hw", input="0u" + "7" + "cSay more.\nh", expect=1)  # 7 is more than the points
    assert all(
        text in shown for text in ("answer 1 of 2", "2 for signs", "So that signs", "Answer of 2 students", "[red]")
    )
    assert not any(text in shown for text in ("ada", "bob", "\x1b", "\x9b"))
    assert set(marks(course).values()) == {1, None}
    course.run("mark", "hw", input="As1.5\n")
    assert marks(course)["ada"] == marks(course)["bob"] != marks(course)["cy"]
    assert sorted(filter(None, set(marks(course).values()))) == [1, 1.5]
    assert course.sql("select count(*) from comment where manual_comment = 'Say more.'") == [(3,)]
    assert not any(course.grades("needs_manual_grade").values())

    course.submit("eve", course.solved(why="Signs."))
    course.grade()
    assert "1 answer got the mark of an identical answer" in course.run("mark", "hw", input="")
    assert marks(course)["eve"] == marks(course)["ada"]
    for step in ("feedback", "export"):
        assert f"Next: autograder {step} hw" in course.run("status")
        course.run(step, "hw")
    assert "Next: nothing" in course.run("status")


def test_marking_goes_on_from_the_question_that_an_undo_returned_to(tmp_path):
    course = Course.ordinary(tmp_path, [nb.written("why", "Since."), nb.written("how", "Thus.")])
    course.run("release", course.assignment)
    for student in ("ada", "bob"):
        course.submit(student, course.solved(why=f"Since {student}.", how=f"Thus {student}."))
    course.grade()
    shown = course.run("mark", course.assignment, input="11uu2211")
    screens = re.findall(r"(\w+): answer (\d) of 2", shown)
    assert " ".join(map("".join, screens)) == "why1 why2 how1 why2 why1 why2 how1 how2"
    assert marks(course) == {"ada": 2, "bob": 2}


@pytest.mark.long
def test_marking_by_rubric_items_in_one_section(course):
    (course.root / "roster.csv").write_text("id,section\nada,A\nbob,B\n")
    (course.root / "reference/hw/rubric.toml").write_text('why.items = [[-0.5, "Vague."], [-1, "No signs."]]')
    course.run("roster", "roster.csv")
    for student in ("ada", "bob"):
        course.submit(student, course.solved(why=f"So says {student}."))
    course.grade()
    assert "3. [-1] No signs." in course.run("mark", "hw", "--section", "B", input="r4\nr2 3\n", expect=1)
    assert marks(course) == {"ada": None, "bob": 0.5}


def test_one_key_on_a_real_terminal_is_saved_at_once(course):
    course.submit("ada", course.solved())
    course.grade()
    terminal = pexpect.spawn(
        "sh", ["-c", "exec autograder mark hw"], cwd=course.root, env=course.environment(), timeout=60
    )
    terminal.delaybeforesend = 0.5
    terminal.expect("q quit")
    terminal.send("2")
    terminal.expect("last answer")
    assert marks(course) == {"ada": 2}
    terminal.send("u")
    terminal.expect("q quit")
    terminal.close(force=True)
    assert marks(course) == {"ada": None}


@pytest.mark.long
def test_answers_that_differ_only_in_a_picture_are_not_the_same(course):
    def drawn(picture):
        book = course.solved(why="![image.png](attachment:image.png)")
        nb.find(book, "why")["attachments"] = {"image.png": {"image/png": picture}}
        return book

    course.submit("ada", drawn("AAAA"))
    course.submit("bob", drawn("BBBB"))
    course.grade()
    assert "mark it in the staff app" in course.run("mark", "hw", input="f", expect=1)
    [marked] = [student for student, mark in marks(course).items() if mark]
    course.submit(marked, drawn("CCCC"))
    assert course.grade(expect=1)[marked]["final_score"] is None


@pytest.mark.long
def test_a_mark_is_not_given_to_an_answer_that_came_in_meanwhile(course):
    course.submit("ada", course.solved())
    course.grade()
    terminal = pexpect.spawn(
        "sh", ["-c", "exec autograder mark hw"], cwd=course.root, env=course.environment(), timeout=60
    )
    terminal.expect("q quit")
    course.submit("ada", course.solved(why="No idea."))
    course.grade()
    terminal.send("2")
    terminal.expect("not saved")
    terminal.close(force=True)
    assert marks(course) == {"ada": None}


@pytest.mark.long
def test_a_mark_counts_again_when_a_change_is_taken_back(course):
    course.submit("ada", course.solved())
    course.grade()
    course.run("mark", "hw", input="f")
    for points, final in ((1, None), (2, 12)):
        nb.find(book := nb.read(course.source), "why")["metadata"]["nbgrader"]["points"] = points
        nb.write(course.source, book)
        assert course.grade(expect=None)["ada"]["final_score"] == final
