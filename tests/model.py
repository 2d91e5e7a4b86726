"""What one student of the course in tests/staff.py should get: the rules of docs/record.md, with nothing stored."""

import math
from collections import defaultdict
from datetime import timedelta
from typing import NamedTuple

from tests.staff import WRONG

QUESTIONS = {"test_double": "double", "why": "why"}  # each with the cell that takes its comments


class Work(NamedTuple):
    code: str
    why: str


def answer_to(cell, work):
    return {"all": work, "why": work and work.why}.get(cell, work and work.code)


def automatic(cell, work):
    if cell == "why":
        return None if work.why else 0
    return 0 if work.code == WRONG else 8


class Student:
    def __init__(self, id):
        self.id, self.extension = id, None
        self.times = {}  # when each work was first handed in, in the order of collecting; None if nobody knows
        self.uploaded, self.graded = set(), set()
        self.counting = self.shown = None  # the work that counts, and the one that Formgrader shows
        self.is_chosen = self.is_unclear = False
        self.given = defaultdict(dict)  # by kind and cell, then by answer, the latest last
        self.ways = {}  # how each mark was given, by cell and answer

    def hand_in(self, work, time):
        """Each upload is later than all before it."""
        is_new = work not in self.times
        self.times[work] = self.times.get(work) or time
        self.uploaded.add(work)
        if self.counting is None:
            if is_new:
                self.counting, self.is_chosen = work, False
        elif self.counting not in self.uploaded:  # it came by mail, before this upload or after it
            self.is_unclear |= is_new
        elif self.is_chosen:
            self.is_unclear |= work != self.counting
        else:
            self.counting = work

    def mail(self, work):
        if work not in self.times:
            self.times[work] = None
            self.counting, self.is_chosen, self.is_unclear = work, False, False

    def choose(self, work):
        self.counting, self.is_chosen, self.is_unclear = work, True, False

    def value(self, kind, cell, work):
        return self.given[kind, cell].get(answer_to(cell, work))

    def is_set_aside(self, kind, cell, work):
        """Was the last thing of this kind given for another answer, and nothing yet for this one?"""
        given = self.given[kind, cell]
        return answer_to(cell, work) not in given and [*given.values()][-1:] not in ([], [None])

    def give(self, kind, cell, work, value, again=False):
        if again or value != self.value(kind, cell, work) or self.is_set_aside(kind, cell, work):
            self.given[kind, cell].pop(answer_to(cell, work), None)
            self.given[kind, cell][answer_to(cell, work)] = value

    def mark(self, cell, work, score, way):
        """Marking an answer dismisses whatever was set aside on its question."""
        for kind, own in (("extra", cell), ("comment", QUESTIONS[cell])):
            if self.is_set_aside(kind, own, work):
                self.give(kind, own, work, None)
        is_repeat = way == self.ways.get((cell, answer_to(cell, work))) == "override"
        self.give("score", cell, work, score, again=not is_repeat)
        self.ways[cell, answer_to(cell, work)] = way

    def edit_in_formgrader(self, kind, cell, value):
        """An edit is for the answer that Formgrader shows. Saving a number there also clears the question's flag."""
        work = self.shown
        if kind == "score":
            self.mark(cell, work, value, "by name")
            return
        is_flagged = kind == "extra" and any(self.is_set_aside(each, cell, work) for each in ("score", "extra"))
        self.give(kind, cell, work, value)
        if is_flagged and self.value("score", cell, work) is None and automatic(cell, work) is not None:
            self.mark(cell, work, None, "by name")

    def take_the_mark_of_an_identical_answer(self, classmates):
        work = self.counting
        alike = [each for each in classmates if each.counting.why == work.why]
        marks = {each.value("score", "why", work) for each in alike if each.ways.get(("why", work.why)) == "blind"}
        is_waiting = work.why and self.value("score", "why", work) is None and self.value("total", "all", work) is None
        needs_a_look = any(self.is_set_aside(kind, "why", work) for kind in ("score", "extra", "comment"))
        if is_waiting and not needs_a_look and len(marks) == 1:
            self.mark("why", work, marks.pop(), "blind")

    def comments(self):
        return [text for cell in QUESTIONS.values() if (text := self.value("comment", cell, self.counting))]

    def final(self, deadline):
        """The final score, or else the status."""
        work = self.counting
        if self.is_unclear or self.is_set_aside("total", "all", work):
            return "held"
        if self.value("total", "all", work) is not None:
            return self.value("total", "all", work)
        if work is None:
            return "missing"
        if work not in self.graded:
            return "not graded"
        total = 0
        for cell in QUESTIONS:
            mark = self.value("score", cell, work)
            score = automatic(cell, work) if mark is None else mark
            if score is None or self.is_set_aside("score", cell, work) or self.is_set_aside("extra", cell, work):
                return "not yet marked"
            total += score + (self.value("extra", cell, work) or 0)
        if deadline is None:
            return total
        if self.times[work] is None:
            return "lateness unknown"
        days_late = math.ceil((self.times[work] - max(deadline, self.extension or deadline)) / timedelta(days=1))
        return total * (1 - min(max(days_late, 0), 10) / 10)
