"""A whole round through Formgrader's buttons, in a real browser and a course made by `init`."""

import pytest
from playwright.sync_api import expect

from tests import notebooks as nb
from tests.courses import Course
from tests.formgrader import scripts
from tests.formgrader.server import TOKEN, formgrader

DISPLAYS = f"""
from IPython.display import display
for bundle in {scripts.BUNDLES + scripts.TEXT_BUNDLES!r}:
    display(bundle, raw=True, metadata={scripts.METADATA!r})
import matplotlib.pyplot as plt
plt.figure(figsize=(3, 2)); plt.plot([1, 3, 2]);
"""


@pytest.fixture
def course(tmp_path):
    Course(tmp_path, "").run("init", "course")
    course = Course(tmp_path / "course", "hw")
    course.configure("c.Autograder.timezone = 'America/New_York'\nc.LatePolicy.percent_per_day = 10")
    course.run("new", "hw")
    book = nb.read(course.source)
    book["cells"].append(nb.written("why", "So that signs cannot cancel.") | {"id": "w"})
    nb.write(course.source, book)
    return course


def student(course, name, *words):
    home = course.root.parent / name
    settings = f"c.CourseDirectory.course_id = 'descent'\nc.Exchange.root = '{course.root}/exchange'"
    nb.write(home / "nbgrader_config.py", settings.encode())
    course.execute("nbgrader", *words, cwd=home, env=course.environment())
    return home


def press(page, button, outcome="success"):
    """Press a button, and close the dialog that it opens. Returns the dialog's text."""
    button.click()
    dialog = page.locator("#success-modal.in, #error-modal.in, #refusal-modal.in")
    text = dialog.inner_text()
    assert dialog.get_attribute("id") == f"{outcome}-modal" and "Traceback" not in text, text
    page.reload()
    return text


@pytest.mark.long
def test_a_round_through_the_buttons(course, browser):
    with formgrader(course, "jupyter-lab") as server, browser.new_page(viewport={"width": 1300, "height": 900}) as page:
        page.set_default_timeout(45_000)
        expect.set_options(timeout=45_000)
        logged = []
        page.on("console", lambda message: logged.append(message.text))
        home = f"{server.address}/formgrader"
        page.goto(f"{server.address}/api/status?token={TOKEN}")
        page.goto(f"{home}/manage_assignments")
        row = page.locator("tr", has=page.get_by_role("link", name="hw", exact=True))

        row.locator(".edit a").click()
        page.fill(".modal-duedate", "2026-03-08T02:30")
        assert "the clocks change" in press(page, page.locator("button.save"), "refusal")
        row.locator(".edit a").click()
        page.fill(".modal-duedate", "2026-07-01T17:00")
        page.click("button.save")
        expect(row.locator(".duedate")).to_have_text("2026-07-01 17:00:00 EDT")
        page.reload()

        source = course.source.read_text()
        course.source.write_text(source.replace("HIDDEN TESTS", "HIDEN TESTS"))
        assert "hw is not released" in press(page, row.locator(".assign a"), "error")
        course.source.write_text(source)
        press(page, row.locator(".assign a"))
        expect(row.locator(".preview a")).to_have_attribute("href", "/tree/./release/hw")
        assert "Published" in press(page, row.locator(".release a"))

        folder = student(course, "ada", "fetch_assignment", "hw") / "hw"
        student(course, "ada", "submit", "hw")
        assert "Collected 1 new" in press(page, row.locator(".collect a"))
        book = course.solved(why=scripts.PROSE)
        nb.find(book, "why")["attachments"] = scripts.ATTACHMENTS
        book["cells"].append(nb.cell(DISPLAYS) | {"id": "mine"})
        nb.write(folder / "hw.ipynb", book)
        nb.write(folder / "page.html", f"Mine {scripts.TAG}".encode())
        nb.write(folder / "drawing.svg", scripts.SVG.encode())
        student(course, "ada", "submit", "hw")
        assert "Collected 1 new" in press(page, row.locator(".collect a"))
        assert len(list(course.root.glob("submitted/*/.hw.attempts/*/hw.ipynb"))) == 2
        [login] = (path.name for path in course.root.glob("submitted/*"))
        course.submit("cut", b'{"cells": [', time="2026-07-01 09:00:00")
        course.run("due", "hw", "2026-06-01 17:00")
        course.run("received", "hw", "2026-06-01 18:00", "--student", login)

        page.goto(f"{home}/manage_submissions/hw")
        ada, cut = (page.locator("tr", has=page.get_by_text(name, exact=True)) for name in (login, "cut"))
        assert "truncated" in press(page, cut.locator(".autograde a"), "error")
        assert "not yet marked, 9 of 12" in press(page, ada.locator(".autograde a"))
        expect(cut.locator(".status")).to_have_text("unreadable")
        expect(cut.locator(".score")).to_have_text("–")
        page.screenshot(path=course.root / "submissions.png")

        [marked] = server.get(f"student_notebook_submissions/{login}/hw")
        notebook = f"{home}/submissions/{marked['id']}/"
        page.goto(f"{notebook}?index=1")  # as Next leads to it
        page.wait_for_function("() => document.querySelector('input#check_variance')?.placeholder == '5'")
        expect(page.locator(".tabbable").nth(1)).to_be_focused()
        assert page.locator("td", has_text="A cell").is_visible() and page.locator("mfrac").first.is_visible()
        with page.expect_response(lambda response: response.request.method == "PUT" and response.ok):
            page.fill("input#why", "1.5")
            page.press("input#why", "Tab")
        [grade] = (each for each in server.get(f"grades?submission_id={marked['id']}") if each["name"] == "check_mean")
        assert server.send("PUT", f"api/grade/{grade['id']}", {"manual_score": 3}).ok  # by a colleague
        no_credit = page.locator(".panel-heading", has=page.locator("#check_mean")).locator(".no-credit")
        assert "Someone else has changed this" in press(page, no_credit, "refusal")
        expect(page.locator("#check_mean")).to_have_value("3")
        page.click(".glyphicon.name-hidden")
        expect(page.locator("a.name-shown")).to_be_visible()
        page.screenshot(path=course.root / "notebook.png", full_page=True)
        for name in ("page.html", "drawing.svg"):
            assert page.goto(notebook + name).ok

        page.goto(f"{home}/manage_submissions/hw")
        expect(ada.locator(".score")).to_have_text("10.35 / 12")
        assert f"{login},,,,final,10.35," in course.run("export", "hw", "--output", "-", expect=1)
        press(page, ada.locator(".generate-feedback a"))
        assert "Returned 1" in press(page, ada.locator(".release-feedback a"))
        page.goto(f"{home}/manage_assignments")
        assert "Wrote 2 feedback pages" in press(page, row.locator(".generate-feedback a"))
        assert "Returned 1" in press(page, row.locator(".release-feedback a"))
        student(course, "ada", "fetch_feedback", "hw")
        [feedback] = folder.glob("feedback/*/hw.html")
        assert "10.35" in feedback.read_text()
        press(page, row.locator(".release a"))
        expect(row.locator(".status")).to_have_text("draft")

        page.goto(f"{server.address}/lab/tree/autograded/{login}/hw/hw.ipynb")
        page.locator(".jp-Notebook .jp-Cell").first.wait_for()
        page.locator(".jp-WindowedPanel-outer").evaluate("panel => panel.scrollTo(0, 1e6)")
        page.locator(".jp-OutputArea td", has_text="A cell").wait_for(state="attached")

        nb.write(course.folder("autograded", login) / "hw.ipynb", scripts.notebook())  # as stock nbgrader leaves it
        page.goto(notebook)  # still logged in, though JupyterLab has asked for the student's picture at /logout
        assert page.locator("td", has_text="A cell").is_visible()
        assert "ran" not in logged
