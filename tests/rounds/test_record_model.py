"""Random sequences of staff actions, Formgrader's edits, resubmissions and crashes, against tests/model.py.

RECORD_SECONDS=3600 runs new random sequences for an hour, in the place of the seeded few.
"""

import collections
import os
import shutil
import tempfile
import time
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from autograder.workflow.corrections import attempts, override
from autograder.workflow.marking import marks
from autograder.workflow.marking.answers import Selection
from autograder.workflow.term import deadlines, students
from tests import notebooks as nb
from tests.crashes import Crash, crashing_at
from tests.model import QUESTIONS, Student, Work
from tests.staff import ALSO_RIGHT, LATE_POLICY, RIGHT, WRONG, Staff, at, blackboard, work

NAMES = {"ann": "Ann Lee", "bob": "Bob Ray"}
logins = st.sampled_from(list(NAMES))
works = st.builds(Work, st.sampled_from([RIGHT, ALSO_RIGHT, WRONG]), st.sampled_from(["", "Signs.", "No idea."]))
days = st.integers(1, 6).map(at)
questions = st.sampled_from(list(QUESTIONS))
# No crash; or the write at which it comes, and whether another command runs before this one is run again.
crashes = st.none() | st.tuples(st.integers(1, 14), st.booleans())
COUNTS = collections.Counter()


class Term(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.staff = Staff(self.folder, LATE_POLICY)
        self.students = {}  # by login; a student is known from their first upload, or from the roster
        self.has_roster, self.deadline, self.clock = False, None, at(1, 1)
        self.downloads, self.exchange, self.ids = [], {}, 0
        COUNTS["sequences"] += 1

    def teardown(self):
        shutil.rmtree(self.folder)

    def do(self, command, crash):
        """Run a command, perhaps after a run of it that was cut short. Then run it again: that must change nothing."""
        if crash:
            point, is_followed = crash
            try:
                with crashing_at(point):
                    command()
            except Crash:
                COUNTS["crashes"] += 1
            if is_followed:
                self.staff.standings()
        command()
        before = self.staff.entries()
        command()
        assert self.staff.entries() == before

    def graded(self):
        return [student for student in self.students.values() if student.counting in student.graded]

    @initialize(roster_first=st.booleans(), piece=works)
    def begin(self, roster_first, piece):
        if roster_first:
            self.import_roster(None)
        self.hand_in("ann", piece, 5, False, None)
        self.grade(None)

    @rule(crash=crashes)
    def import_roster(self, crash):
        """Once a student's id was corrected, the LMS's sheet still has the old one."""
        self.do(lambda: self.staff.roster("id,name\n" + "".join(f"{id},{name}\n" for id, name in NAMES.items())), crash)
        self.has_roster = True
        for login in NAMES:
            self.students.setdefault(login, Student(login))

    @rule(login=logins, piece=works, hours=st.integers(1, 40), by_exchange=st.booleans(), crash=crashes)
    def hand_in(self, login, piece, hours, by_exchange, crash):
        self.clock += timedelta(hours=hours)
        if by_exchange:
            folder = self.folder / f"exchange/plain/inbound/{login}+hw+{self.clock} UTC"
            nb.write(folder / "hw.ipynb", work(*piece))
            nb.write(folder / "submission_secret.txt", f"{self.clock:%j%H}".encode())
            self.exchange[login] = folder, self.clock
            self.do(self.staff.collect_exchange, crash)
        else:
            self.downloads.append(download := {blackboard(login, self.clock): work(*piece)})
            self.do(lambda: self.staff.collect(download), crash)
        self.students.setdefault(login, Student(login)).hand_in(piece, self.clock)

    @precondition(lambda self: self.downloads)
    @rule(data=st.data(), crash=crashes)
    def collect_an_old_download(self, data, crash):
        download = data.draw(st.sampled_from(self.downloads))
        self.do(lambda: self.staff.collect(download), crash)

    @precondition(lambda self: self.exchange)
    @rule()
    def press_collect_in_formgrader(self):
        """It puts the exchange's latest into the folder of each login."""
        for login, (source, handed_in) in self.exchange.items():
            shutil.rmtree(folder := self.folder / "submitted" / login / "hw", ignore_errors=True)
            nb.write(shutil.copytree(source, folder) / "timestamp.txt", f"{handed_in} UTC".encode())

    @rule(login=logins, piece=works, crash=crashes)
    def collect_from_mail(self, login, piece, crash):
        if student := self.students.get(login):
            self.do(lambda: self.staff.collect({f"{student.id}/hw.ipynb": work(*piece)}), crash)
            student.mail(piece)

    @rule(crash=crashes)
    def grade(self, crash):
        if handed_in := [student for student in self.students.values() if student.counting]:
            self.do(self.staff.grade, crash)
            for student in handed_in:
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

    @rule(login=logins, day=st.none() | days, crash=crashes)
    def extend(self, login, day, crash):
        if student := self.students.get(login):
            self.do(lambda: self.staff.due(day, student.id), crash)
            student.extension = day

    @rule(login=logins, day=days, crash=crashes)
    def received(self, login, day, crash):
        if (student := self.students.get(login)) and student.counting:
            self.do(lambda: deadlines.set_handed_in(self.staff.record, "hw", student.id, day), crash)
            student.times[student.counting] = day

    @rule(login=logins, number=st.integers(0, 3), crash=crashes)
    def choose_attempt(self, login, number, crash):
        if (student := self.students.get(login)) and number <= len(student.times):
            self.do(lambda: attempts.choose_attempt(self.staff.record, "hw", student.id, number or None), crash)
            student.choose(list(student.times)[number - 1] if number else None)

    @rule(login=logins, score=st.none() | st.integers(0, 10), crash=crashes)
    def override_total(self, login, score, crash):
        if student := self.students.get(login):
            self.do(lambda: override.override_total(self.staff.record, "hw", student.id, score, "asked"), crash)
            student.give("total", "all", student.counting, score)

    @rule(login=logins, cell=questions, score=st.integers(0, 2), crash=crashes)
    def override_question(self, login, cell, score, crash):
        if (student := self.students.get(login)) and student in self.graded():
            self.do(
                lambda: override.override_question(self.staff.record, "hw", student.id, cell, score, "asked"), crash
            )
            student.mark(cell, student.counting, score, "override")

    @precondition(lambda self: self.graded())
    @rule(score=st.integers(0, 2), comment=st.sampled_from([None, "Good.", "Thin."]), undo=st.booleans())
    def mark_one_answer(self, score, comment, undo):
        for student in self.graded():
            student.take_the_mark_of_an_identical_answer(self.graded())
        self.staff.pass_marks_on()
        keys = {standing.key: id for id, standing in self.staff.standings().items()}
        for answer in self.staff.board().selected(Selection("hw/why"))[:1]:
            saved = self.staff.give(answer, score, comment)
            assert not saved.conflicts
            if undo:
                marks.undo(self.staff.record, "hw", "hw/why", answer.students, saved.versions)
                return
            marked = [student for student in self.graded() if student.id in map(keys.get, answer.students)]
            assert len({student.counting.why for student in marked}) == 1
            for student in marked:
                student.mark("why", student.counting, score, "blind")
                if comment:
                    student.give("comment", "why", student.counting, comment)

    @rule(login=logins, cell=questions, kind=st.sampled_from(["score", "extra", "comment"]), value=st.integers(1, 2))
    def edit_in_formgrader(self, login, cell, kind, value):
        if (student := self.students.get(login)) and student.shown:
            if kind == "comment":
                cell, value = QUESTIONS[cell], f"Note {value} for {login}"
            if student.value(kind, cell, student.shown) != value:
                self.staff.formgrader(student.id, cell, **{kind: value})
                student.edit_in_formgrader(kind, cell, value)

    @precondition(lambda self: self.has_roster)
    @rule(login=logins, by_merging=st.booleans(), crash=crashes)
    def change_id(self, login, by_merging, crash):
        self.ids += 1
        old, new = self.students[login].id, f"u{self.ids}"
        if by_merging:
            self.staff.roster(f"id,name\n{new},{NAMES[login]}\n")
            self.do(lambda: students.merge(self.staff.record, old, new, force=True), crash)
        else:
            self.do(lambda: students.rename(self.staff.record, old, new), crash)
        self.students[login].id = new

    @rule()
    def lose_autograded(self):
        """The database and submitted/ are all that is needed."""
        shutil.rmtree(self.folder / "autograded", ignore_errors=True)

    @invariant()
    def everyone_has_what_they_should(self):
        COUNTS["steps"] += 1
        standings = self.staff.standings()
        finals = {id: each.status if each.final_score is None else each.final_score for id, each in standings.items()}
        assert finals == pytest.approx({student.id: student.final(self.deadline) for student in self.students.values()})
        for student in self.students.values():
            self.check_files(student)
            if student.shown:
                self.check_formgrader(student)
        for student in self.graded():
            comments = [judged.value for scored in standings[student.id].scores for judged in scored.comments.values()]
            assert comments == student.comments()
        if self.graded():
            scores = {id: float(score) for id, score in self.staff.exported().items() if score}
            assert scores == pytest.approx({id: final for id, final in finals.items() if not isinstance(final, str)})

    def check_files(self, student):
        path = self.folder / "submitted" / student.id / "hw/hw.ipynb"
        assert (path.read_bytes() if path.exists() else None) == (student.counting and work(*student.counting))
        kept = {each.read_bytes() for each in path.parent.parent.glob(".hw.attempts/[!.]*/hw.ipynb")}
        assert kept == {work(*piece) for piece in student.times}

    def check_formgrader(self, student):
        with self.staff.nbgrader() as book:
            for cell in QUESTIONS:
                row = book.find_grade(cell, "hw", "hw", student.id)
                assert [row.manual_score, row.extra_credit] == [
                    student.value(kind, cell, student.shown) for kind in ("score", "extra")
                ]
        if (path := self.folder / "autograded" / student.id / "hw/hw.ipynb").exists():
            assert nb.find(nb.read(path), "double")["source"].endswith(student.shown.code)


def test_the_record_agrees_with_the_model():
    unshrunk = settings(phases=[Phase.generate])  # a step takes so long that shrinking would take many minutes
    if seconds := float(os.environ.get("RECORD_SECONDS", 0)):
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            run_state_machine_as_test(
                Term, settings=settings(unshrunk, derandomize=False, max_examples=10, stateful_step_count=50)
            )
        print(dict(COUNTS))
    else:
        run_state_machine_as_test(Term, settings=settings(unshrunk, max_examples=8, stateful_step_count=30))
    assert COUNTS["crashes"], "no command was cut short, so recovery was not tried"
