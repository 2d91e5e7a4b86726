"""Marking in a real browser, by keyboard alone, with two TAs at once."""

import pytest
from playwright.sync_api import expect

from autograder.workflow.corrections.override import override_question
from tests.staff import at, blackboard, work

ANSWERS = {"ann": "Since $x^2 \\ge 0$.", "bob": "Signs <img src=x onerror=alert(1)>", "cy": "Size.", "dee": "No idea."}
WHY = {"question": "hw/why"}


@pytest.fixture
def graded(staff):
    staff.roster("id,section\nann,A\nbob,A\ncy,B\ndee,B\neve,B\n")
    answers = ANSWERS | {"eve": ANSWERS["cy"]}
    staff.collect({blackboard(student, at(1)): work(why=why, note=student) for student, why in answers.items()})
    staff.grade()
    return staff


def on_screen(page):
    """Whose answer the page shows, once it shows one."""
    expect(page.locator("#marking[aria-busy]")).to_have_count(0)
    expect(page.locator("#answer h2")).to_be_visible()
    text = page.inner_text("#answer")
    [student] = (student for student, why in ANSWERS.items() if why[:4] in text)
    return student


def press(page, *keys):
    for key in keys:
        expect(page.locator("#marking[aria-busy]")).to_have_count(0)
        page.keyboard.press(key)


def saved(page):
    expect(page.locator("#marking[aria-busy]")).to_have_count(0)
    expect(page.locator("#saving")).to_have_text("Saved")


def marks(staff):
    return {student: (each.scores[1].score, each.scores[1].marker) for student, each in staff.standings().items()}


def test_two_tas_mark_a_question_by_keys(graded, app):
    tess, uma = app.browse("mark", **WHY), app.browse("mark", "Uma Ñ", **WHY)
    expected = {}
    for page, name, key, score in [(tess, "tess", "1", 2), (uma, "Uma Ñ", "2", 1)] * 2:
        student = on_screen(page)
        assert student not in expected and student not in page.inner_text("main").split()
        assert page.locator("#answer math").count() == (student == "ann")
        expected[student] = score, name
        press(page, key, "Enter")
    for page in (tess, uma):
        saved(page)
        expect(page.locator("#finished")).to_be_visible()
    assert marks(graded) == expected | {"eve": expected["cy"]}

    uma.get_by_role("button", name="Edit").nth(1).press("Enter")
    uma.keyboard.press("Control+a")
    uma.keyboard.type("1,5\n")
    expect(uma.locator("#items b").nth(1)).to_have_text("+1.5")
    assert {score for score, marker in marks(graded).values() if marker == "Uma Ñ"} == {1.5}
    listed = app.get("question", marker="Uma Ñ", **WHY)
    assert len(listed.select(".answers tbody tr")) == 2 and "5 of 5" in app.get("questions").text


def test_undo_going_back_a_new_item_and_a_typed_score(graded, app):
    page = app.browse("mark", section="A", **WHY)
    first = on_screen(page)
    press(page, "Enter")
    expect(page.locator("#mark .error")).to_contain_text("Choose an item")
    press(page, "3", "Enter", "u")
    assert on_screen(page) == first and marks(graded)[first] == (None, "")
    press(page, "i", "0", ".", "5", "Tab")
    page.keyboard.type("Half of **one** idea.\n")
    expect(page.locator("#score")).to_have_text("0.5")
    press(page, "c")
    page.keyboard.type("See 2 and n.\n")
    second = on_screen(page)
    press(page, "s", "3", "Enter")
    expect(page.locator("#mark .error")).to_contain_text("between 0 and 2")
    press(page, "Backspace", "1", "Enter", "ArrowLeft", "ArrowLeft")
    assert on_screen(page) == first and page.input_value("#comment") == "See 2 and n."
    press(page, "1", "2", "Enter")  # one level replaces another
    saved(page)
    assert {first, second} == {"ann", "bob"} and graded.comments(first) == ["See 2 and n."]
    assert [marks(graded)[each][0] for each in (first, second, "cy")] == [1.5, 1, None]


def test_a_failed_save_is_shown_and_outlasts_the_page(graded, app):
    page = app.browse("mark", **WHY)
    student = on_screen(page)
    page.route("**/mark/save*", lambda route: route.abort())
    press(page, "1", "Enter")
    expect(page.locator("#troubles")).to_contain_text("Not saved yet: 1 mark")
    assert marks(graded)[student][0] is None
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(app.url("questions"))
    page.unroute("**/mark/save*")
    page.get_by_role("link", name="Open the question again").press("Enter")
    page.wait_for_selector("#marking")
    assert on_screen(page) != student and marks(graded)[student] == (2, "tess")


def test_a_colleagues_mark_is_never_overwritten_silently(graded, app):
    tess = app.browse("mark", student="dee", **WHY)
    assert on_screen(tess) == "dee"
    uma = app.browse("mark", "uma", student="dee", **WHY)
    expect(uma.locator("#notice")).to_be_visible()
    press(uma, "3", "c")
    uma.keyboard.type("Try again.\n")
    saved(uma)
    press(tess, "1", "Enter")
    expect(tess.locator("#troubles")).to_contain_text(
        "uma changed the answer's mark or comment in the meantime, and it now has 0 of 2"
    )
    assert marks(graded)["dee"] == (0, "uma")
    on_screen(tess)
    tess.get_by_role("button", name="Look again").press("Enter")
    expect(tess.locator("#answer")).to_contain_text("uma gave 0")
    press(tess, "Enter")
    saved(tess)
    assert marks(graded)["dee"] == (2, "tess") and graded.comments("dee") == ["Try again."]


def test_the_answers_of_a_page_that_has_gone_are_free_again(graded, app):
    def take(page):
        return app.send("mark/next", {"page": page}, **WHY)["answer"]["id"]

    first = take("one")
    assert take("two") != first
    app.send("mark/leave", {"page": "one"}, **WHY)
    assert take("three") == first


@pytest.mark.parametrize(("typed", "deducts", "points"), [("1", True, -1), ("+1", True, 1), ("− ,5", False, -0.5)])
def test_the_points_of_an_item_as_people_type_them(graded, app, typed, deducts, points):
    reply = app.send("rubric/item", {"points": typed, "comment": "New.", "deducts": deducts}, **WHY)
    assert reply["rubric"]["items"][-1]["item"]["points"] == points


def test_changing_the_points(graded, app):
    graded.mark(1)
    assert "not a number" in app.post("question/points", shown="2.0", points="four", **WHY)["error"]
    app.post("question/points", shown="2.0", points="4", **WHY)
    assert not app.finished_job().is_failure and set(graded.finals().values()) == {10}


def test_a_correction_that_is_left_without_enter_is_pointed_out(graded, app):
    page = app.browse("mark", **WHY)
    student = on_screen(page)
    press(page, "3", "Enter", "ArrowLeft", "1", "ArrowRight")
    expect(page.locator("#troubles")).to_contain_text("You changed answer 1, and left it")
    page.get_by_role("button", name="Go back to it").press("Enter")
    assert on_screen(page) == student
    press(page, "Enter")
    saved(page)
    assert marks(graded)[student] == (2, "tess")


def test_a_mark_from_a_students_page_is_theirs_alone_and_asks_before_it_replaces_an_override(graded, app):
    graded.mark(1)
    page = app.browse("mark", student="eve", **WHY)
    assert on_screen(page) == "cy" and "1 other student gave the same answer" in page.inner_text("#answer")
    press(page, "1", "Enter")
    saved(page)
    assert (marks(graded)["cy"][0], marks(graded)["eve"][0]) == (1, 2)

    override_question(graded.record, "hw", "dee", "why", 0, "copied")
    page.goto(app.url("mark", student="dee", **WHY))
    assert on_screen(page) == "dee" and "copied" in page.inner_text("#answer")
    press(page, "1", "Enter")
    expect(page.locator("dialog[open]")).to_contain_text("tess set this score by hand")
    assert marks(graded)["dee"][0] == 0
    page.get_by_role("button", name="Replace it").press("Enter")
    expect(page.locator("#finished")).to_be_visible()
    saved(page)
    assert marks(graded)["dee"][0] == 2
