"""What a marker sees of an answer, in a class that was really graded."""

import dataclasses
import json

import pytest

from autograder.model.person import Person
from autograder.pages.answers import answer_html, cells_html, notebook_html
from autograder.pages.cells import CellRenderer
from autograder.workflow.results.feedback import preview_feedback
from tests import notebooks as nb
from tests.staff import CELLS, Staff, at, blackboard, work
from tests.unit.pages.reading import encoded, parsed, pictures_in, png, text_of

SHOW = nb.cell("pass", grade_id="show", grade=True, solution=True, points=1)
TASK = nb.task("tidy", "Be tidy.\n=== BEGIN MARK SCHEME ===\nsecret scheme\n=== END MARK SCHEME ===")
CODE = f"""print('printed <b>')
display({{'text/html': '<style>p {{}}</style><table id=sum onclick=f()><tr><td>42</td></tr></table>'}}, raw=True)
display({{'text/latex': '$x^2$', 'text/plain': 'x**2'}}, raw=True)
display({{'image/png': '{encoded("figure")}'}}, raw=True)
display({{'text/html': '<script>f()</script>', 'text/plain': 'a widget'}}, raw=True)
1 / 0"""


def book(why, code="", extra=()):
    given = [*CELLS[:3], why, SHOW | {"source": code}, nb.task("tidy", "Be tidy.")]
    return json.dumps(nb.notebook([*given, *extra])).encode()


def answers(staff, student):
    with staff.record.assignment("hw") as opened:
        standing = opened.standing(opened.roster.keys[student])
        return {scored.question.id: scored.question for scored in standing.scores}, opened.graded_files(standing.key)


@pytest.fixture(scope="module")
def staff(tmp_path_factory):
    staff = Staff(tmp_path_factory.mktemp("answers"))
    nb.write(staff.root / "source/hw/hw.ipynb", nb.notebook([*CELLS, SHOW, TASK]))
    staff.roster("id,name\nann,Ann Lee\nbob,Bob Ray\n")
    why = nb.written("why", "As $x^2$: ![](attachment:a.png) ![](figures/b.png)")
    why["attachments"] = {"a.png": {"image/png": encoded("attached")}}
    own = [nb.cell("me = 'ann'  # Ann Lee\nprint(6 * 7)"), nb.text("My **own** words")]
    folder = staff.root / "submitted"
    nb.write(folder / "ann/hw/hw.ipynb", book(why, CODE, own))
    nb.write(folder / "ann/hw/figures/b.png", png("linked"))
    stray = json.loads(book(nb.written("why", "")))
    stray["cells"].insert(1, nb.text("It doubles, since $v+v$.") | {"id": "own"})
    nb.write(folder / "bob/hw/hw.ipynb", stray)
    nb.write(folder / "cy/hw/hw.ipynb", book(nb.written("why", "long " * 4100 + "the end")))
    staff.grade()
    return staff


def test_a_written_answer_comes_with_its_maths_and_pictures(staff):
    questions, files = answers(staff, "ann")
    html = answer_html(questions["why"], files)
    assert pictures_in(html) == ["attached", "linked"]
    assert parsed(html).msup.get_text() == "x2"


@pytest.mark.parametrize("question", ["why", "tidy"])
def test_an_answer_is_shown_beyond_the_end_of_its_stored_text(staff, question):
    questions, files = answers(staff, "cy")
    assert "the end" not in questions[question].answer
    assert "long the end" in text_of(answer_html(questions[question], files))


def test_a_code_answer_comes_with_every_kind_of_output(staff):
    questions, files = answers(staff, "ann")
    outputs = parsed(answer_html(questions["show"], files)).find(class_="outputs")
    assert (outputs.td.get_text(), outputs.table.attrs, outputs.msup.get_text()) == ("42", {}, "x2")
    assert pictures_in(str(outputs)) == ["figure"] and not outputs(["script", "style"])
    for part in ("printed <b>", "a widget", "cannot be shown here: text/html", "ZeroDivisionError: division by zero"):
        assert part in outputs.get_text()


def test_a_task_shows_own_cells_and_files_but_not_who_wrote_them(staff):
    questions, files = answers(staff, "ann")
    text = text_of(answer_html(questions["tidy"], files))
    assert "me = '[name hidden]' # [name hidden] print(6 * 7) 42My own words" in text
    assert text.endswith("Files beside the notebook: figures/b.png") and "assert" not in text


def test_an_id_that_is_a_word_or_a_result_is_not_taken_out_of_an_answer(staff):
    questions, files = answers(staff, "ann")
    for name in ("print", "42"):
        html = answer_html(questions["tidy"], dataclasses.replace(files, person=Person(name, "Words")))
        assert "print(6 * 7) 42My own words" in text_of(html)


@pytest.mark.parametrize("question", ["why", "show"])
def test_text_from_elsewhere_reaches_the_marker_of_a_blank_answer(staff, question):
    questions, files = answers(staff, "bob")
    text = text_of(answer_html(questions[question], files))
    assert text.startswith("No answer was found in this cell.") and "It doubles, since" in text


def test_a_notebook_has_an_anchor_for_each_graded_cell(staff):
    _, files = answers(staff, "ann")
    page = parsed(notebook_html(files.notebooks()["hw"], files))
    assert [tag["id"] for tag in page(id=True)] == [
        f"cell-{id}" for id in ("double", "test_double", "why", "show", "tidy")
    ]


def test_an_instructors_cells_may_hold_their_text_as_lines():
    cell = nb.text(["Look: ", "![](attachment:a.png)"]) | {"attachments": {"a.png": {"image/png": [encoded("a")]}}}
    assert pictures_in(cells_html([cell])) == ["a"]


def test_many_cells_share_the_limits_and_lose_no_text():
    renderer = CellRenderer(lambda name, _: png("x" * 9_000_000))
    assert renderer.cells([nb.text("![](a.png)")] * 100).count("<img") == 4
    html = renderer.cells([nb.text(f"**{number}** {'word ' * 5000}") for number in range(8)])
    assert "<strong>4</strong>" in html and "**7**" in html and "this is plain text" in html


def test_the_students_page_has_their_work_and_no_output_or_mark_scheme(staff):
    page = parsed(preview_feedback(staff.record, "hw", "ann"))
    assert pictures_in(str(page.find(id="hw/why"))) == ["attached", "linked"]
    assert "My own words" in page.find(id="hw/tidy").get_text()
    assert not page(class_="outputs") and "secret scheme" not in page.get_text()
    page = preview_feedback(staff.record, "hw", "cy")
    assert b"Your work is cut here" in page and b"secret scheme" not in page


def test_no_file_is_read_through_a_link_or_outside_the_folder(staff):
    _, files = answers(staff, "ann")
    (files.folder / "figures/link.png").symlink_to(staff.root / "nbgrader_config.py")
    (files.folder / "figures/up").symlink_to(staff.root)
    outside = ["figures/link.png", "figures/up/nbgrader_config.py", "../../../nbgrader_config.py", "hw.ipynb"]
    assert [files.read(name, 99) for name in [*outside, str(staff.root / "nbgrader_config.py")]] == [None] * 5
    assert files.read("./figures/b.png", 99) == png("linked")


def test_files_that_were_kept_never_show_another_attempt(tmp_path):
    staff = Staff(tmp_path)
    staff.roster()
    kept = []
    for day, picture in ((1, "first"), (2, "second")):
        files = {"hw.ipynb": work(why="See ![](a.png)"), "a.png": png(picture)}
        staff.collect({blackboard("ann", at(day), name): content for name, content in files.items()})
        assert answers(staff, "ann")[1].notebooks() == {}
        staff.grade()
        questions, graded = answers(staff, "ann")
        kept.append((questions["why"], graded))
        assert pictures_in(answer_html(*kept[-1])) == [picture]
    stale = answer_html(*kept[0])
    assert not pictures_in(stale) and "as plain text. Its pictures are missing." in stale and "See ![](a.png)" in stale
    (graded.folder / "hw.ipynb").write_bytes(work(why="Changed"))
    assert graded.notebooks() == {}


def test_a_cell_added_below_an_answer_is_shown_and_tells_answers_apart(tmp_path):
    staff = Staff(tmp_path)
    staff.roster()
    for student, code in (("ann", "print(double(21))"), ("bob", "print(0)")):
        handed_in = json.loads(work(why="See below."))
        handed_in["cells"].append(nb.cell(code) | {"id": "added"})
        staff.collect({blackboard(student, at(1)): json.dumps(handed_in).encode()})
    staff.grade()
    assert [len(answer.students) for answer in staff.to_mark()] == [1, 1]
    questions, files = answers(staff, "ann")
    assert text_of(answer_html(questions["why"], files)).endswith("below the answer. print(double(21)) 42")
    own = text_of(str(parsed(preview_feedback(staff.record, "hw", "ann")).find(id="hw/why")))
    assert "print(double(21))" in own and "42" not in own


def test_cells_that_may_belong_to_the_next_question_are_labelled_and_tell_answers_apart(tmp_path):
    staff, why = Staff(tmp_path), nb.written("why", "See below.", 2)
    title, double, test, _ = json.loads(work())["cells"]
    nb.write(tmp_path / "source/hw/hw.ipynb", nb.notebook([CELLS[0], CELLS[3], CELLS[1], CELLS[2]]))
    staff.roster()
    for student, code in (("ann", "v = 3"), ("bob", "v = 7")):
        handed_in = nb.notebook([title, why, nb.cell(code), double, test])
        staff.collect({blackboard(student, at(1)): json.dumps(handed_in).encode()})
    staff.grade()
    assert [len(answer.students) for answer in staff.to_mark()] == [1, 1]
    questions, files = answers(staff, "ann")
    assert text_of(answer_html(questions["why"], files)).endswith("may belong to the next question. v = 3")
