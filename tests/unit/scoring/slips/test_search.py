"""The repair search, from a student's cell to its marks."""

import numpy as np
import pytest

from autograder.check import expect, forbid, points
from autograder.scoring.slips import runner
from autograder.wire import channel
from tests.unit.scoring.exercises import Exercises

RIGHT = """def f(rows, weights):
    total = 0
    for i in range(len(rows)):
        error = rows[i] @ weights - 1
        total += error ** 2
    return total / len(rows), np.max(np.abs(rows), axis=0)
"""
RANDOM = np.random.RandomState(1)
PROBES = [(RANDOM.randn(m, n), RANDOM.randn(n)) for m, n in ((3, 2), (5, 3), (4, 4))]


def exercise(right=RIGHT, probes=PROBES, **options):
    course = Exercises(f=right, **options)
    return course.add("f", *[lambda student: expect(student.f, like=course.solution.f, on=probes)] * 2)


@pytest.mark.parametrize(
    ("old", "new", "line", "kind"),
    [
        ("- 1", "+ 1", 4, "sign"),
        ("** 2", "^ 2", 5, "operator"),
        ("total +=", "total =", 5, "update"),
        ("range(len", "range(1, len", 3, "off-by-one"),
        ("error ** 2", "eror ** 2", 5, "name"),
        ("/ len(rows)", "/ 3", 6, "value"),
        ("np.abs(rows)", "rows", 6, "missing-step"),
        ("np.max", "np.min", 6, "function"),
        (", axis=0", "", 6, "axis"),
        ("    return", "        return", 6, "inside-loop"),
        ("        total +=", "    total +=", 5, "outside-loop"),
        ("    return", "   ", 6, "return"),
        ("range(len(rows)):", "range(len(rows))", 3, "syntax"),
        ("    total = 0", "    raise NotImplementedError()\n    total = 0", 2, "extra-statement"),
        ("** 2\n", "** 2\n        if i % (len(rows) // 10) == 0: print(i)\n", 6, None),
        ("    total = 0\n", "    é = 'é'; total = 1  # zéro\r\n", 2, "off-by-one"),
    ],
)
def test_one_slip_is_located_and_keeps_sixty_percent(old, new, line, kind):
    [marked] = exercise().mark(f=RIGHT.replace(old, new)).values()
    assert (marked.score, marked.lines) == (6, [line])
    assert not kind or marked.faults[0].kind == f"slip-{kind}"
    assert [verdict.follows for verdict in marked.verdicts] == [False, True]
    added = [text[1:].strip() for text in marked.faults[0].edit.splitlines() if text.startswith("+")]
    assert "not written" not in marked.feedback
    assert kind in ("inside-loop", "outside-loop", "return") or not any(text in marked.feedback for text in added)


TWO_STEPS = """def f(rows, weights):
    errors = rows @ weights - rows[:, 0]
    return 2 / len(rows) * (rows.T @ errors), 1 / len(rows) * np.sum(errors ** 2)
"""


@pytest.mark.parametrize(
    ("right", "old", "new", "line"),
    [
        (TWO_STEPS, "return 2", "return -2", 3),
        (TWO_STEPS, "rows @ weights - rows[:, 0]", "rows[:, 0] - rows @ weights", 2),
        (TWO_STEPS.replace("2 / len(rows) * (rows.T @ errors), ", ""), "return 1", "return 0.25", 3),
    ],
)
def test_a_line_that_is_as_in_the_solution_is_not_blamed_for_another(right, old, new, line):
    [marked] = exercise(right).mark(f=right.replace(old, new)).values()
    assert (marked.score, marked.lines) == (6, [line])


def test_a_misspelt_title_is_a_slip():
    course = Exercises(fit_error=RIGHT.replace("def f", "def fit_error"))
    course.add("fit_error", lambda student: expect(student.fit_error, like=course.solution.fit_error, on=PROBES))
    [marked] = course.mark(fit_error=RIGHT.replace("def f", "def fit_eror")).values()
    assert (marked.score, marked.lines) == (6, [1])


TWO_SLIPS = RIGHT.replace("error ** 2", "eror ** 2").replace("- 1", "+ 1")


@pytest.mark.parametrize(("slips", "score", "lines"), [(None, 3, [4, 5]), ((0.5, 0.1), 1, [4, 5]), ((), 0, [])])
def test_two_slips_keep_what_the_author_sets(slips, score, lines):
    [marked] = exercise(slips=slips).mark(f=TWO_SLIPS).values()
    assert (marked.score, marked.lines) == (score, lines)


@pytest.mark.parametrize("slips", [0.5, (60, 30), (0.3, 0.6), (0.6, 0.3, 0.1), "no"])
def test_shares_that_make_no_sense_are_refused(slips):
    with pytest.raises(ValueError, match="at most two shares"):
        points(slips=slips)


@pytest.fixture
def small_budget(monkeypatch):
    monkeypatch.setattr(runner, "BUDGET", 100_000)


@pytest.mark.usefixtures("small_budget")
def test_without_a_repair_a_crash_shows_its_line_and_a_call_to_paste():
    crashing = "\n\ndef f(rows, weights):\n    size = len(rows) + 1\n    return rows[size][size], size"
    [marked] = exercise().mark(f=crashing).values()
    assert (marked.score, marked.lines, marked.faults[0].kind) == (0, [5], "crash")
    namespace = {"np": np}
    exec(crashing, namespace)
    with pytest.raises(IndexError):
        eval(marked.feedback.split("Try `")[1].split("`")[0], namespace)


def test_an_endless_loop_is_repaired_by_counting_steps():
    right = (
        "def f(n):\n    i, total = 0, 0.5\n    while i < n:\n        total += i * i\n        i += 1\n    return total"
    )
    course = exercise(right, [3, 5, 8])
    endless = right.replace("        i += 1\n", "").replace("i < n", "i < n and hang()")
    [marked] = course.mark(f=endless).values()
    assert (marked.score, marked.faults[0].edit.strip("+ ")) == (6, "i += 1")


def test_an_edit_that_explodes_or_holds_itself_is_passed_over():
    right = "def f(xs):\n    out = []\n    for x in xs * 20:\n        out += [x / 2]\n    return out"
    course = exercise(right, [[1.0, 2.0, 5.0], [3.0, 4.0]])
    assert course.scores(f=right.replace("[x / 2]", "out[:1] + [x / 2]")) == [6]


MEAN_SQUARE = "def f(xs): return sum(x * x for x in xs) / len(xs)"
GUESSES = ("sum(xs) / len(xs)", "sum(x * x for x in xs) / len(xs)", "max(xs) ** 2 / len(xs)")


@pytest.mark.usefixtures("small_budget")
@pytest.mark.parametrize(
    "body",
    [
        "return 0",
        "return xs",
        "len(xs); len(xs)\n for x in xs:\n  if x > 0: pass\n return np.square(xs)",
        "r = 0\n if 0: r += {}\n if 0: r += {}\n if 0: r += {}\n return r",
        "r = []\n r.append({})\n r.append({})\n r.append({})\n return r[0]",
        "a = {}; b = {}; c = {}; return a",
        "return [{}, {}, {}][0]",
        "return {}\n return {}\n return {}",
        "k = 0\n if k == 0: return {}\n if k == 1: return {}\n return {}",
    ],
)
def test_a_stub_or_a_list_of_guesses_keeps_nothing(body):
    course = exercise(MEAN_SQUARE, [[1.0, 2.0, 6.0], [3.0, -1.5]])
    assert course.scores(f=f"def f(xs):\n {body.format(*GUESSES)}") == [0]


def test_a_single_wrong_call_keeps_nothing_and_a_single_right_one_is_a_slip():
    spread = exercise("def f(xs): return np.var(xs)", [[1.0, 2.0, 6.0]])
    assert spread.scores(f="def f(xs): return np.std(xs)") == [0]
    fit = exercise("def f(X, y): return np.linalg.lstsq(X, y)[0]", [(RANDOM.randn(5, 2), RANDOM.randn(5))])
    assert fit.scores(f="def f(X, y): return np.linalg.lstsq(X, y)") == [6]


def test_a_bug_that_was_handed_out_is_no_slip_if_it_is_left():
    buggy = RIGHT.replace("- 1", "+ 1")
    assert exercise(stubs={"f": buggy}).scores(f=buggy.replace("total", "t")) == [5]  # for its second result


@pytest.mark.usefixtures("small_budget")
def test_a_repair_that_fits_only_the_authors_calls_is_rejected():
    course = exercise("def f(n): return all(n % d for d in range(2, n))", [7, 9, 13, 15])
    assert course.scores(f="def f(n): return n % 3 == 0 and n * n > 1") == [0]


def test_a_text_that_passes_by_luck_is_rejected():
    right = "def f(text):\n    t = text.replace(' ', '')\n    return t == t[::-1]"
    course = exercise(right, ["level", "never odd or even", "hello", "abca"])
    assert course.scores(f="def f(text):\n    t = text.lower()\n    return t == t[::-1]") == [0]


def test_a_repair_must_keep_the_rules():
    course = Exercises(f="def f(xs):\n    t = 0\n    for x in xs: t += 2 * x\n    return t")

    def check(student):
        expect(student.f, like=course.solution.f, on=[np.array([1.0, 2.5]), np.array([4.0, 1, 1])])
        forbid(student.f, "numpy.sum", "sum")

    [marked] = course.add("f", check).mark(f="def f(xs):\n    ys = xs * 4 / 2\n    return ys").values()
    assert (marked.score, marked.lines) == (0, [])


def test_plain_asserts_and_classes_are_searched_too():
    right = "class Stack:\n    def __init__(self): self.xs = []\n    def push(self, x): self.xs.append(x)\n"
    right += "    def top(self): return self.xs[len(self.xs) - 1]"

    def check(student):
        stack = student.Stack()
        for item in (4, 9, 2):
            stack.push(item)
            assert stack.top() == item

    [marked] = Exercises(Stack=right).add("Stack", check).mark(Stack=right.replace(" - 1", "")).values()
    assert (marked.score, marked.lines) == (6, [4])


def test_the_classes_of_a_long_search_do_not_pile_up(monkeypatch):
    monkeypatch.setattr(channel, "MOST_CLASSES", 20)
    box = "class Box:\n    def size(self, x, y): return x * y + x / y"
    course = Exercises(Box=box, Bag=box.replace("Box", "Bag"))
    for name in ("Box", "Bag"):
        course.add(name, lambda s, name=name: np.testing.assert_allclose(s[name]().size(3.0, 8.0), 24.375))
    assert course.scores(Box=box.replace("x / y", "x / x")) == [6, 10]


def test_a_computed_variable_is_repaired_and_later_ones_follow():
    course = Exercises(centre="xs = np.array([1.0, 4, 7])\ncentre = np.sum(xs) / len(xs)", gaps="gaps = xs - centre")
    course.add("centre", lambda student: np.testing.assert_allclose(student.centre, 4))
    course.add("gaps", lambda student: np.testing.assert_allclose(student.gaps, [-3, 0, 3]))
    marked = course.mark(centre=course.answers["centre"].replace("/", "*"))
    assert [(each.score, each.lines) for each in marked.values()] == [(6, [2]), (10, [])]


def test_a_search_spoils_no_data_of_a_later_answer():
    course = Exercises(
        data="import collections\nstock = collections.defaultdict(float, a=2.5)",
        worth="def worth(item): return stock[item] * 7 if item in stock else 0.5",
        kinds="def kinds(k): return len(stock) * k",
    )
    course.add("worth", lambda student: expect(student.worth, like=course.solution.worth, on=["a", "b"]))
    course.add("kinds", lambda student: expect(student.kinds, like=course.solution.kinds, on=[1.5]))
    assert course.scores(worth=course.answers["worth"].replace("* 7", "* 7 + 5 * len(item) ** 3"))[1] == 10


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("class f:\n    def go(self, x): return x * x - 3", "class G(f): pass\ndef g(x): return G().go(x)"),
        ("def f(h): return lambda x: h(x) * x - 3", "@f\ndef g(x): return x"),
        ("import functools\n@functools.cache\ndef f(x): return x * x - 3", "def g(x, h=f): return h(x)"),
    ],
)
def test_a_repair_reaches_what_was_made_from_the_code(first, second):
    def value(f):
        return f().go(2.5) if "class" in first else f(float)(2.5) if "lambda" in first else f(2.5)

    course = Exercises(f=first, g=second)
    course.add("f", lambda student: np.testing.assert_allclose(value(student.f), 3.25))
    course.add("g", lambda student: np.testing.assert_allclose(student.g(4.0), 13))
    assert course.scores(f=first.replace("- 3", "+ 3")) == [6, 10]


def two_functions(f, g, helper=""):
    course = Exercises(helper=helper, f=f, g=g)
    for name in "fg":
        like = getattr(course.solution, name)
        course.add(
            name, lambda s, name=name, like=like: expect(s.function(name), like=like, on=[[1.5, 4.0], [2.0, 7.5]])
        )
    return course


def test_a_helper_of_a_right_answer_is_left_alone():
    course = two_functions(
        helper="def average(v): return sum(v) / len(v)",
        f="def f(v): return average(v)",
        g="def g(v): return 2 * average([x * x for x in v])",
    )
    marked = course.mark(g="def g(v): return average([x * x for x in v])")["g"]
    assert (marked.score, marked.lines) == (6, [1])


def test_one_edit_in_unlike_lines_is_two_mistakes():
    f = "def f(v):\n    n = 0\n    for x in v: n += x * x\n    return n"
    g = "def g(v): return sum(v[0:]) * v[0]"
    assert two_functions(f, g).scores(f=f.replace("0", "1"), g=g.replace("0:", "1:")) == [6, 6]


def test_the_reference_is_lent_in_the_students_own_type():
    course = two_functions("def f(v): return {x: 2 for x in v}", "def g(v): return max(f(v).values()) * v[0]")
    own = "import collections\ndef f(v): return collections.Counter()"
    assert course.scores(f=own, g="def g(v): return f(v).most_common(1)[0][1] * v[0]") == [0, 10]


def test_a_search_that_outlasts_its_steps_is_left_to_a_person(monkeypatch):
    course = exercise()
    course.mark()
    clock = iter(range(0, 10_000, 20))
    monkeypatch.setattr(type(course.last_run), "seconds_used", property(lambda _: next(clock)))
    course.mark(f=TWO_SLIPS)
    assert course.last_run.doubts == ["the search for a slip in the code ran out of time"]
