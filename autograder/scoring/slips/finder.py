"""Finds what is wrong with one student's failing answers, and remembers which slips have been paid for."""

import difflib
from dataclasses import dataclass, replace

from autograder.model.result import Fault
from autograder.scoring.checks.calls import Calls
from autograder.scoring.checks.session import Session
from autograder.scoring.checks.trial import CheckGroup, Trial
from autograder.scoring.slips.candidates import Candidate, Program, Slip
from autograder.scoring.slips.examples import examples_of, plain_examples
from autograder.scoring.slips.merit import Merit
from autograder.scoring.slips.pieces import count_operations
from autograder.scoring.slips.programs import StudentCode
from autograder.scoring.slips.runner import Outcome, Overrun, Runner
from autograder.scoring.slips.search import Search, Task

NOT_SEARCHED = {"breaks-rule", "too-slow"}  # the failures of `forbid` and `limit_cost`, which no slip explains
LONGEST_LINE = 200  # characters that are quoted
MOST_LINES_SHOWN = 24  # of a repair


@dataclass(frozen=True)
class Diagnosis:
    """What the search found. Without a repair, it may still know the line of a crash."""

    faults: tuple[Fault, ...] = ()
    is_repaired: bool = False
    deserves_credit: bool = False
    new_slips: int = 0  # those that no earlier question has paid for
    made_pure: frozenset[str] = frozenset()  # the functions that changed an argument, and do not once repaired

    @property
    def is_paid(self) -> bool:
        return self.deserves_credit and not self.new_slips


@dataclass(frozen=True)
class EditableProgram:
    """The program behind some checks, and how much of it is the student's answer."""

    program: Program
    editable: list[int]  # the positions of the pieces that may be edited
    given_operations: int  # those that the stubs had when they were handed out


class SlipFinder:
    """Serves one run of one notebook."""

    def __init__(self, session: Session, calls: Calls, code: StudentCode) -> None:
        self._session, self._calls, self._code = session, calls, code
        self._paid: list[tuple[frozenset[str], Slip]] = []  # each with the subjects that it was found for
        self._diagnoses: dict[tuple[CheckGroup, Program], Diagnosis] = {}

    def diagnose(self, group: CheckGroup, trial: Trial, most_slips: int) -> Diagnosis:
        """Search for a repair of a group's code with at most so many slips, unless that has been done already."""
        calls, program = self._calls, self._code.program(group)
        code = EditableProgram(
            program, self._code.editable(group, program), self._code.given_operations(group, program)
        )
        if not self._is_worth_a_search(trial, code):
            return Diagnosis()
        if (group, program) not in self._diagnoses:
            try:
                with calls.experimenting():
                    self._diagnoses[group, program] = self._search(group, trial, code, most_slips)
            except Overrun:
                calls.run.note_doubt("the search for a slip in the code ran out of time")
                self._diagnoses[group, program] = Diagnosis()
            if self._code.leaves_traces(group):
                calls.run.start_afresh()
        calls.impure -= self._diagnoses[group, program].made_pure
        return self._diagnoses[group, program]

    def _is_worth_a_search(self, trial: Trial, code: EditableProgram) -> bool:
        own = [code.program[position] for position in code.editable]
        if not own or any(NOT_SEARCHED.intersection(failure.mistakes) for failure in trial.failures):
            return False
        if self._calls.met_unknown_name and self._code.needs_a_later_cell(code.program):
            return False  # it is marked again at the end
        written = sum(count_operations(piece.nodes) for piece in own)
        return written > code.given_operations or not all(piece.nodes for piece in own)

    def _search(self, group: CheckGroup, trial: Trial, code: EditableProgram, most_slips: int) -> Diagnosis:
        calls, program = self._calls, code.program
        examples = examples_of(case for result in trial.results for case in result.cases)
        precedents = [check.precedent for check in group.checks]
        if not examples and any(precedent.calls for precedent in precedents):
            examples = plain_examples(calls, precedents, self._session.reference_functions())
        mistakes = [failure.named for failure in trial.failures if failure.named]
        task = Task(
            program=program,
            editable=code.editable,
            known=self._code.names() | group.subjects,
            checks=group.checks,
            failed=[result.check for result in trial.results if result.failure],
            examples=examples,
            paid=[slip for subjects, slip in self._paid if subjects != group.subjects],
            most_slips=most_slips,
            is_named=bool(mistakes) and not any(mistake.may_be_slip for mistake in mistakes),
            has_hung=any(failure.was_stopped for failure in trial.failures),
            impure=calls.impure & group.subjects,
        )
        search = Search(task, Runner(self._session, calls, group.checks, trial.substitutes))
        repair = search.run()
        if repair is None:
            return Diagnosis(self._crash(group, task, search.first_outcome) if trial.has_crashed else ())
        self._code.keep_repair(group, program, repair.program)
        has_a_share = any(self._session.slip_shares(group.cell))
        merit = Merit(repair, code.editable, code.given_operations, search.passes)
        deserves_credit = has_a_share and (any(each.as_slips for each in mistakes) or merit.is_mostly_own_work())
        unpaid = [slip for slip in repair.slips if not any(map(slip.repeats, task.paid))]
        if deserves_credit:
            self._paid += [(group.subjects, slip) for slip in unpaid]
        new_slips = sum(not any(map(slip.goes_with, unpaid[:position])) for position, slip in enumerate(unpaid))
        made_pure = frozenset(task.impure - search.impure)
        shown = search.likeliest_to_blame(repair, calls.background.formulas)  # last, so that it changes no mark
        return Diagnosis(self._faults(group, program, shown), True, deserves_credit, new_slips, made_pure)

    def _faults(self, group: CheckGroup, program: Program, repair: Candidate) -> tuple[Fault, ...]:
        faults, edit = [], _difference(program, repair.program)
        for slip in repair.slips:
            for site in slip.sites:
                fault = self._fault(group, program, site.cell, site.line)
                faults.append(replace(fault, kind=slip.kind.label, remark=slip.kind.value, edit=edit))
        return tuple(sorted(dict.fromkeys(faults), key=lambda each: each.line))

    def _crash(self, group: CheckGroup, task: Task, outcome: Outcome) -> tuple[Fault, ...]:
        """Return the innermost line of the group's own code that was running when it crashed."""
        places = [place for place in outcome.crash if place[0] in task.editable]
        if not places or outcome.is_endless or outcome.error == NotImplementedError.__name__:
            return ()
        position, line = places[-1]
        fault = self._fault(group, task.program, task.program[position].cell, task.program[position].line_in_cell(line))
        return (replace(fault, kind="crash", remark=f"the code stops here with {outcome.error}."),)

    def _fault(self, group: CheckGroup, program: Program, cell: int, line: int) -> Fault:
        """Return a fault that so far says only where it is."""
        lines = self._calls.run.cells[cell]["source"].encode(errors="replace").splitlines()
        fault = Fault(line, lines[line - 1].decode().strip()[:LONGEST_LINE], kind="", remark="")
        if cell in self._code.answer_cells(group):
            return fault
        names = [name for piece in program if piece.cell == cell and line in piece.lines for name in piece.binds]
        return replace(fault, elsewhere=min(names, default="it")[:LONGEST_LINE])


def _difference(before: Program, after: Program) -> str:
    """Show staff the lines that a repair removes and adds."""
    old, new = ("".join(piece.text for piece in program).splitlines() for program in (before, after))
    changed = [line for line in list(difflib.unified_diff(old, new, n=0, lineterm=""))[2:] if not line.startswith("@@")]
    return "\n".join(f"{line[0]} {line[1:LONGEST_LINE]}" for line in changed[:MOST_LINES_SHOWN])
