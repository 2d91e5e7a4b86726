"""Random sequences of staff actions, Formgrader's edits, resubmissions and crashes, against a simple model.

RECORD_SECONDS=3600 runs new random sequences for an hour, in the place of the seeded few.
"""

import collections
import contextlib
import os
import shutil
import tempfile
import time
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from autograder.model.errors import Refusal
from autograder.workflow import attempts, deadlines, override, students
from autograder.workflow.mark import MarkingSession
from tests import notebooks as nb
from tests.crashes import Crash, crashing_at
from tests.staff import ALSO_RIGHT, LATE_POLICY, RIGHT, WRONG, Staff, at, blackboard, work

NAMES = {"ann": "Ann Lee", "bob": "Bob Ray"}
who = st.sampled_from(list(NAMES))
works = st.tuples(st.sampled_from([RIGHT, ALSO_RIGHT, WRONG]), st.sampled_from(["", "Signs.", "No idea."]))
days = st.integers(1, 6).map(at)
crashes = st.none() | st.integers(1, 14)
COUNTS = collections.Counter()


@dataclass
class Student:
    """What one student should get. A piece of work is a pair of its code and its written answer."""

    id: str
    times: dict = field(default_factory=dict)  # by work, in the order of collecting: when it was first handed in
    counting: tuple | None = None
    is_chosen: bool = False
    is_undecided: bool = False
    extension: object = None
    graded: set = field(default_factory=set)
    shown: tuple | None = None  # the work that Formgrader shows
    given: dict = field(default_factory=lambda: collections.defaultdict(dict))  # by (kind, cell), then by answer
    last: dict = field(default_factory=dict)  # by (kind, cell): the value that was given last, for any answer

    def give(self, kind, cell, piece, value):
        self.given[kind, cell][answer_to(cell, piece)] = self.last[kind, cell] = value

    def value(self, kind, cell, piece):
        return self.given[kind, cell].get(answer_to(cell, piece))

    def is_outdated(self, kind, cell, piece):
        return answer_to(cell, piece) not in self.given[kind, cell] and self.last.get((kind, cell)) is not None

    def mark(self, cell, piece, score):
        """Marking a question dismisses whatever was given for another answer to it."""
        for kind, own in (("extra", cell), ("comment", "double" if cell == "test_double" else cell)):
            if self.is_outdated(kind, own, piece):
                self.give(kind, own, piece, None)
        self.give("mark", cell, piece, score)

    def expected(self, deadline):
        piece = self.counting
        if self.is_undecided or self.is_outdated("total", "all", piece):
            return "held"
        if self.value("total", "all", piece) is not None:
            return self.value("total", "all", piece)
        if piece is None:
            return "missing"
        if piece not in self.graded:
            return "not graded"
        total = 0
        for cell, automatic in (("test_double", 0 if piece[0] == WRONG else 8), ("why", None if piece[1] else 0)):
            score = automatic if self.value("mark", cell, piece) is None else self.value("mark", cell, piece)
            if score is None or self.is_outdated("mark", cell, piece) or self.is_outdated("extra", cell, piece):
                return "not yet marked"
            total += score + (self.value("extra", cell, piece) or 0)
        if deadline is None:
            return total
        if self.times[piece] is None:
            return "lateness unknown"
        days_begun = -((max(deadline, self.extension or deadline) - self.times[piece]) // timedelta(1))
        return pytest.approx(total * max(1 - max(days_begun, 0) / 10, 0))


def answer_to(cell, piece):
    return piece if cell == "all" else piece[cell == "why"]


class Term(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.staff = Staff(self.folder, LATE_POLICY)
        self.students = {}  # by login; a student is known from their first upload, or from the roster
        self.has_roster, self.deadline, self.clock = False, None, at(1, 1)
        self.downloads, self.ids = [], 0
        COUNTS["sequences"] += 1

    def teardown(self):
        shutil.rmtree(self.folder)

    def do(self, action, crash):
        """Run a command, perhaps after a run of it that was cut short. Then run it again: that must change nothing."""
        COUNTS["commands"] += 1
        if crash:
            try:
                with crashing_at(crash):
                    action()
            except Crash:
                COUNTS["crashes"] += 1
        action()
        before = self.staff.entries()
        action()
        assert self.staff.entries() == before

    def known(self, login):
        return self.students.get(login)

    @initialize(roster_first=st.booleans(), piece=works)
    def begin(self, roster_first, piece):
        if roster_first:
            self.import_roster(None)
        self.upload("ann", piece, 5, None)
        self.grade(None)

    @rule(crash=crashes)
    def import_roster(self, crash):
        """Once a student's id was corrected, the LMS's sheet still has the old one."""
        self.do(lambda: self.staff.roster("id,name\n" + "".join(f"{id},{name}\n" for id, name in NAMES.items())), crash)
        self.has_roster = True
        for login in NAMES:
            self.students.setdefault(login, Student(login))

    @rule(login=who, piece=works, hours=st.integers(1, 40), crash=crashes)
    def upload(self, login, piece, hours, crash):
        self.clock += timedelta(hours=hours)
        self.downloads.append(download := {blackboard(login, self.clock): work(*piece)})
        self.do(lambda: self.staff.collect(download), crash)
        student = self.students.setdefault(login, Student(login))
        is_new, current = piece not in student.times, student.counting
        student.times[piece] = student.times.get(piece) or self.clock
        if current is None:
            if is_new:
                student.counting, student.is_chosen = piece, False
        elif piece != current and (is_new or current in self.uploaded(login)):
            if student.is_chosen or current not in self.uploaded(login):  # nothing says whether a mail came before
                student.is_undecided = True
            else:
                student.counting = piece

    def uploaded(self, login):
        contents = {
            content for download in self.downloads for name, content in download.items() if f"_{login}_" in name
        }
        return {piece for piece in self.students[login].times if work(*piece) in contents}

    @rule(data=st.data(), crash=crashes)
    def collect_an_old_download(self, data, crash):
        download = data.draw(st.sampled_from(self.downloads))
        self.do(lambda: self.staff.collect(download), crash)

    @rule(login=who, piece=works, crash=crashes)
    def collect_from_mail(self, login, piece, crash):
        if student := self.known(login):
            self.do(lambda: self.staff.collect({f"{student.id}/hw.ipynb": work(*piece)}), crash)
            if piece not in student.times:
                student.times[piece] = None
                student.counting, student.is_chosen, student.is_undecided = piece, False, False

    @rule(crash=crashes)
    def grade(self, crash):
        if any(student.counting for student in self.students.values()):
            self.do(self.staff.grade, crash)
            for student in self.students.values():
                if student.counting:
                    student.graded.add(student.counting)
                    student.shown = student.counting

    @rule(day=st.none() | days, crash=crashes)
    def set_deadline(self, day, crash):
        self.do(lambda: self.staff.due(day), crash)
        self.deadline = day

    @rule(day=days)
    def set_deadline_in_formgrader(self, day):
        with self.staff.nbgrader() as book:
            book.update_or_create_assignment("hw", duedate=day)
        self.deadline = day

    @rule(login=who, day=st.none() | days, crash=crashes)
    def extend(self, login, day, crash):
        if student := self.known(login):
            self.do(lambda: self.staff.due(day, student.id), crash)
            student.extension = day

    @rule(login=who, day=days, crash=crashes)
    def received(self, login, day, crash):
        if (student := self.known(login)) and student.counting:
            self.do(lambda: deadlines.set_handed_in(self.staff.record, "hw", student.id, day), crash)
            student.times[student.counting] = day

    @rule(login=who, number=st.integers(0, 3), crash=crashes)
    def choose_attempt(self, login, number, crash):
        if (student := self.known(login)) and number <= len(student.times):
            self.do(lambda: attempts.choose_attempt(self.staff.record, "hw", student.id, number or None), crash)
            student.counting = list(student.times)[number - 1] if number else None
            student.is_chosen, student.is_undecided = True, False

    @rule(login=who, score=st.none() | st.integers(0, 10), crash=crashes)
    def override_total(self, login, score, crash):
        if student := self.known(login):
            self.do(lambda: override.override_total(self.staff.record, "hw", student.id, score, "asked"), crash)
            piece = student.counting
            if score != student.value("total", "all", piece) or student.is_outdated("total", "all", piece):
                student.give("total", "all", piece, score)

    @rule(login=who, cell=st.sampled_from(["test_double", "why"]), score=st.integers(0, 2), crash=crashes)
    def override_question(self, login, cell, score, crash):
        if (student := self.known(login)) and student.counting in student.graded:
            self.do(
                lambda: override.override_question(self.staff.record, "hw", student.id, cell, score, "asked"), crash
            )
            last, is_same = student.last.get(("mark", cell)), score == student.value("mark", cell, student.counting)
            is_blind = student.value("blind", cell, student.counting)
            student.mark(cell, student.counting, score)
            student.given["blind", cell][answer_to(cell, student.counting)] = False
            if is_same and not is_blind:
                student.last["mark", cell] = last

    @rule(score=st.integers(0, 2), undo=st.booleans())
    def mark_the_first_answer(self, score, undo):
        graded = [student for student in self.students.values() if student.counting in student.graded]
        if not graded:
            with pytest.raises(Refusal, match="Nothing is graded"):
                MarkingSession(self.staff.record, "hw")
            return
        blind = collections.defaultdict(set)
        for student in graded:
            if student.value("blind", "why", student.counting):
                blind[student.counting[1]].add(student.value("mark", "why", student.counting))
        for student in graded:  # an identical answer gets the mark, unless something about it needs a look
            piece = student.counting
            is_plain = not any(student.is_outdated(kind, "why", piece) for kind in ("mark", "extra", "comment"))
            is_waiting = (
                piece[1]
                and student.value("mark", "why", piece) is None
                and student.value("total", "all", piece) is None
            )
            if is_plain and is_waiting and len(blind[piece[1]]) == 1:
                self.mark_blind(student, *blind[piece[1]])
        with contextlib.closing(MarkingSession(self.staff.record, "hw", "why")) as session:
            for answer in session.answers[:1]:
                assert session.claim(answer) and not session.give(answer, score)
                if undo:
                    session.undo(answer)
                    return
                standings = self.staff.standings()
                for student in graded:
                    if standings[student.id].key in answer.students:
                        self.mark_blind(student, score)

    @staticmethod
    def mark_blind(student, score):
        student.mark("why", student.counting, score)
        student.given["blind", "why"][student.counting[1]] = True

    @rule(
        login=who,
        cell=st.sampled_from(["test_double", "why"]),
        kind=st.sampled_from(["mark", "extra", "comment"]),
        value=st.integers(1, 2),
    )
    def edit_in_formgrader(self, login, cell, kind, value):
        """It is for the answer that Formgrader shows, which may not be the one that counts."""
        if not ((student := self.known(login)) and student.shown):
            return
        if kind == "comment":
            cell, value = cell.removeprefix("test_"), f"Note {value} for {login}"
        if student.value(kind, cell, student.shown) == value:
            return
        self.staff.formgrader(student.id, cell, **{{"mark": "score"}.get(kind, kind): value})
        if kind == "mark":
            student.mark(cell, student.shown, value)
            student.given["blind", cell][answer_to(cell, student.shown)] = False
            return
        automatic = cell == "test_double" or not student.shown[1]
        is_waiting = student.is_outdated("mark", cell, student.shown) or student.is_outdated(
            "extra", cell, student.shown
        )
        student.give(kind, cell, student.shown, value)
        if kind == "extra" and automatic and is_waiting and student.value("mark", cell, student.shown) is None:
            student.mark(cell, student.shown, None)  # Formgrader clears its flag, which accepts the automatic score

    @precondition(lambda self: self.has_roster)
    @rule(login=who, by_merging=st.booleans(), crash=crashes)
    def change_id(self, login, by_merging, crash):
        self.ids += 1
        old, new = self.students[login].id, f"u{self.ids}"
        if by_merging:
            self.staff.roster(f"id,name\n{new},{NAMES[login]}\n")
            self.do(lambda: students.merge(self.staff.record, old, new), crash)
        else:
            self.do(lambda: students.rename(self.staff.record, old, new), crash)
        self.students[login].id = new

    @rule()
    def restore_from_a_backup(self):
        """The database and submitted/ are all that is needed."""
        shutil.rmtree(self.folder / "autograded", ignore_errors=True)

    @invariant()
    def everyone_has_what_they_should(self):
        COUNTS["steps"] += 1
        standings = self.staff.standings()
        finals = {id: each.status if each.final_score is None else each.final_score for id, each in standings.items()}
        assert finals == {student.id: student.expected(self.deadline) for student in self.students.values()}
        for student in self.students.values():
            piece, path = student.counting, self.folder / "submitted" / student.id / "hw/hw.ipynb"
            assert (path.read_bytes() if path.exists() else None) == (piece and work(*piece))
            kept = {each.read_bytes() for each in path.parent.parent.glob(".hw.attempts/[!.]*/hw.ipynb")}
            assert kept == {work(*each) for each in student.times}
            if piece in student.graded:
                comments = [
                    judged.value for scored in standings[student.id].scores for judged in scored.comments.values()
                ]
                assert comments == list(
                    filter(None, (student.value("comment", cell, piece) for cell in ("double", "why")))
                )
            if student.shown:
                self.formgrader_shows(student)

    def formgrader_shows(self, student):
        with self.staff.nbgrader() as book:
            for cell in ("test_double", "why"):
                row = book.find_grade(cell, "hw", "hw", student.id)
                assert (row.manual_score, row.extra_credit) == tuple(
                    student.value(kind, cell, student.shown) for kind in ("mark", "extra")
                )
        if (path := self.folder / "autograded" / student.id / "hw/hw.ipynb").exists():
            assert nb.find(nb.read(path), "double")["source"].endswith(student.shown[0])


def test_the_record_agrees_with_the_model():
    if seconds := float(os.environ.get("RECORD_SECONDS", 0)):
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            run_state_machine_as_test(
                Term, settings=settings(derandomize=False, phases=["generate"], max_examples=10, stateful_step_count=50)
            )
        print(dict(COUNTS))
    else:
        run_state_machine_as_test(Term, settings=settings(max_examples=8, phases=["generate"], stateful_step_count=25))
    assert COUNTS["crashes"], "no command was cut short, so recovery was not tried"
