"""Feedback pages and the report, in a real browser."""

import pytest

from tests import notebooks as nb
from tests.courses import SAMPLE_VARIANCE, Course

ATTACK = "</pre><script>window.ran = 1</script><img src=//127.0.0.1:9/x onerror='window.ran = 1'>"
UNUSUAL = """def variance({0}):
    {1} = 0
    for position in range(len({0})):
        for other in range(position + 1, len({0})):
            {2} = {0}[position] - {0}[other]
            if {2} != 0:
                {1} = {1} + {2} * {2}
            else:
                continue
    {1} = {1} / len({0})
    while len({0}) > 0:
        return {1} / len({0})
    raise ValueError("no " + str({0}))"""


def opened(browser, path, width=1100):
    """The page, after seeing that it runs nothing, loads nothing and fits the screen, even without its policy."""
    page, requests = browser.new_page(viewport={"width": width, "height": 800}, bypass_csp=True), []
    page.route("http*://**", lambda route: (requests.append(route.request.url), route.abort()))
    page.goto(path.as_uri())
    assert page.evaluate("[window.ran, document.scripts.length]") == [None, 0]
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert not requests
    return page


@pytest.fixture(scope="module")
def graded(template, tmp_path_factory):
    course = template.copy(tmp_path_factory.mktemp("pages"))
    course.configure("c.LatePolicy.percent_per_day = 10")
    course.run("due", "hw", "2025-01-04 12:00")
    (course.root / "roster.csv").write_text("id,last_name\nada,<script>window.ran=1</script>\nzed,Absent\n")
    course.run("roster", "roster.csv")
    hostile = f"""import matplotlib.pyplot as plt
plt.plot([1, 2]); plt.show()
attack = {ATTACK!r}
display({{"text/html": attack, "image/svg+xml": attack, "application/javascript": "window.ran = 1"}}, raw=True)
display({{"image/png": '">' + attack}}, raw=True)
shift = attack
raise ValueError(attack + "\\x1b]0;title\\x07")"""
    course.submit("ada", course.solved(variance=SAMPLE_VARIANCE, shift=hostile, why=ATTACK), time="2025-01-05 13:00:00")
    course.submit("bob", course.solved(variance=UNUSUAL.format("values", "total", "gap")))
    course.submit("cy", course.solved(variance=UNUSUAL.format("xs", "acc", "d"), why=ATTACK))
    for student in ("dee", "eve"):
        course.submit(student, course.solved(variance=SAMPLE_VARIANCE))
    course.submit("fay", b"%PDF", name="<script>\x1b[2J.ipynb")
    assert "\x1b" not in course.run("grade", "hw", expect=1)
    assert "\x1b" not in course.run("check", "submitted/ada/hw/hw.ipynb")
    course.sql("update comment set manual_comment = ?", rf"**Well put.** $\frac{{1}}{{n}}$ {ATTACK}")
    course.run("feedback", "hw")
    course.run("report", "hw")
    return course


@pytest.mark.parametrize("width", [360, 1100])
def test_feedback(graded, browser, width):
    page = opened(browser, graded.folder("feedback", "ada") / "hw.html", width)
    text = page.inner_text("body")
    for part in ("You divide by n - 1", "len(v) - 1", "Well put.", "1 day 1 hour late", "late penalty is 0.6", ATTACK):
        assert part in text
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 100)") == [True]
    assert page.locator(".note strong").first.inner_text() == "Well put."
    above, below = (part.bounding_box() for part in page.locator(".note mfrac").first.locator("> *").all())
    assert above["y"] < below["y"]
    assert "SAMPLES" not in page.content() and "NBGRADER_EXECUTION" not in page.content()


def test_the_unreadable_are_told_why(graded, browser):
    [path] = graded.folder("feedback", "fay").glob("*.html")
    text = opened(browser, path).inner_text("body")
    assert "is a PDF" in text and "not a zero" in text and "Ask the student" not in text


def test_report(graded, browser):
    page = opened(browser, graded.root / "outbox/hw-report.html")
    text = page.inner_text("body")
    ada = "<script>window.ran=1</script>"
    for part in ("5 of 7", "3\tdivides-by-n-minus-1", "Missing: Absent", "fay: unreadable", f"{ada} (1 day 1 hour)"):
        assert part in text
    assert sorted(page.locator(".lead summary").all_inner_texts()) == [
        f"{ada} and cy share rare prose",
        "bob and cy share rare renamed code",
    ]
    page.click("text=divides-by-n-minus-1")
    assert page.locator(":target .names a").all_inner_texts() == [ada, "dee", "eve"]
    assert "len(v) - 1" in page.inner_text(":target pre")
    page.click(":target >> text=dee")
    page.click(":target >> text=Feedback")
    assert page.url == (graded.folder("feedback", "dee") / "hw.html").as_uri()


@pytest.mark.long
def test_an_ordinary_course_shows_no_hidden_test(tmp_path):
    test = "assert f(1) == 1, 'visible'\n### BEGIN HIDDEN TESTS\nassert f(2) == 8675309, 'should be 8675309'\n### END HIDDEN TESTS"
    scheme = "Be tidy.\n=== BEGIN MARK SCHEME ===\nsecret scheme\n=== END MARK SCHEME ==="
    cells = [nb.function("f", "v", "return 8675309 if v > 1 else 1"), nb.asserts("test", test), nb.task("tidy", scheme)]
    course = Course.ordinary(tmp_path, cells)
    course.execute("nbgrader", "generate_assignment", "ps")
    book = course.solved(f="def f(v):\n    return 1")
    book["cells"].append(nb.cell("print(In)\nraise ValueError(In[-2])"))
    book["cells"].insert(2, book["cells"][-1])
    course.submit("ada", book)
    course.grade()
    course.run("feedback", "ps")
    page = (course.folder("feedback", "ada") / "ps.html").read_text()
    assert "A test failed with AssertionError" in page
    assert "8675309" not in page and "secret scheme" not in page
