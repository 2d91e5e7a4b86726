"""Finds what is wrong with one student's failing answers, and keeps the repairs for their later questions."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from autograder.check.failure import Failure
from autograder.model.cells import Cell, grade_id, is_code, is_test
from autograder.model.result import Fault
from autograder.scoring.checks.calls import Calls
from autograder.scoring.checks.session import Session
from autograder.scoring.checks.trial import Part, Trial
from autograder.scoring.slips.bench import Bench, Outcome, Overrun
from autograder.scoring.slips.candidates import Candidate, Program, Slip
from autograder.scoring.slips.examples import examples_of, plain_examples
from autograder.scoring.slips.merit import has_merit
from autograder.scoring.slips.pieces import Piece, count_operations, misnamed, pieces_of, reached
from autograder.scoring.slips.search import Search, Task

NOT_SEARCHED = {"breaks-rule", "too-slow"}  # the failures of `forbid` and `limit_cost`, which no slip explains
# Edits of code with these words could leave traces in files or libraries, which later questions must not meet.
REACHES_OUTSIDE = re.compile(
    r"\b(?:open|os|sys|shutil|Path|save\w*|dump|to_(?!numpy|list|dict)\w+|write\w*|seterr|set_\w*options?|rcParams)\b"
)


@dataclass(frozen=True)
class Diagnosis:
    """What the search found. Without a repair, it may still know the line of a crash."""

    faults: tuple[Fault, ...] = ()
    is_repaired: bool = False
    new_slips: int = 0  # those that no earlier question has paid for
    has_merit: bool = False
    made_pure: frozenset[str] = frozenset()  # the functions that changed an argument, and do not once repaired


class Mender:
    """Serves one run of one notebook."""

    def __init__(self, session: Session, calls: Calls) -> None:
        self._session, self._calls = session, calls
        # Each of these goes with the subjects of the part that it was found for.
        self._repaired: dict[tuple[int, int], tuple[frozenset[str], Piece]] = {}
        self._paid: list[tuple[frozenset[str], Slip]] = []
        self._diagnoses: dict[tuple[Part, Program], Diagnosis] = {}

    def repairs_for(self, part: Part) -> tuple[tuple[str, ...], set[str]]:
        """Return the statements that put earlier repairs in place for a part, and the names that those mend."""
        if not self._repaired or not part.subjects:
            return (), set()
        program = self._program(part)
        mended = [piece for piece in program if self._is_repaired(piece, part)]
        needed = [piece for piece in program if piece in mended or not piece.is_definition] if mended else []
        return tuple(piece.text for piece in needed), {name for piece in mended for name in piece.binds}

    def names_used_by(self, part: Part) -> set[str]:
        """Return the notebook's other names that a part's code depends on."""
        return {name for piece in reached(self._pieces(), part.subjects) for name in piece.binds} - part.subjects

    def diagnose(self, part: Part, trial: Trial, most_slips: int) -> Diagnosis:
        program = self._program(part)
        if not self._is_worth_a_search(part, trial, program):
            return Diagnosis()
        if (part, program) not in self._diagnoses:
            try:
                with self._calls.experimenting():
                    self._diagnoses[part, program] = self._search(part, trial, program, most_slips)
            except Overrun:
                self._calls.run.note_doubt("the search for a slip in the code ran out of time")
                self._diagnoses[part, program] = Diagnosis()
            if any(REACHES_OUTSIDE.search(piece.text) for piece in program):
                self._calls.run.start_afresh()
        self._calls.impure -= self._diagnoses[part, program].made_pure
        return self._diagnoses[part, program]

    # The student's code

    def _pieces(self, cells: Iterable[Cell] | None = None) -> list[Piece]:
        numbered = enumerate(self._calls.run.cells_so_far() if cells is None else cells)
        code = [(position, cell["source"]) for position, cell in numbered if is_code(cell) and not is_test(cell)]
        return [piece for position, source in code for piece in pieces_of(position, source)]

    def _answer_cells(self, part: Part) -> set[int]:
        answers = self._calls.background.stubs.get(part.cell, {})
        return {position for position, cell in enumerate(self._calls.run.cells) if grade_id(cell) in answers}

    def _program(self, part: Part) -> Program:
        """Return the student's definitions that a part uses, and the other statements of its answer.

        The repairs of other parts are in place.
        """
        pieces, cells, home = self._pieces(), self._calls.run.cells, self._answer_cells(part)
        pieces = [self._repaired[piece.place][1] if self._is_repaired(piece, part) else piece for piece in pieces]
        return tuple(
            piece
            for piece in reached(pieces, part.subjects | misnamed(pieces, part.subjects, home))
            if cells[piece.cell]["source"] not in self._calls.background.given
            and (piece.is_definition or piece.cell in home or self._is_repaired(piece, part))
        )

    def _is_repaired(self, piece: Piece, part: Part) -> bool:
        """A second part about the same code gets no help, or a slip would cost only a share of the first."""
        return piece.place in self._repaired and self._repaired[piece.place][0] != part.subjects

    def _editable(self, part: Part, program: Program) -> list[int]:
        """Return the positions of the pieces that are no other exercise's answer."""
        others = self._calls.background.worked_out & self._session.subjects - part.subjects
        return [position for position, piece in enumerate(program) if piece.is_editable and not piece.binds & others]

    def _given_operations(self, part: Part, program: Program) -> int:
        stubs = [
            piece for text in self._calls.background.stubs.get(part.cell, {}).values() for piece in pieces_of(0, text)
        ]
        names = {name for piece in program for name in piece.binds} | part.subjects
        return sum(count_operations(piece.nodes) for piece in stubs if piece.binds & names)

    def _is_worth_a_search(self, part: Part, trial: Trial, program: Program) -> bool:
        own = [program[position] for position in self._editable(part, program)]
        if not own or any(NOT_SEARCHED.intersection(failure.mistakes) for failure in trial.failures):
            return False
        if self._calls.met_unknown_name:  # it will be marked again if a later cell defines what it lacks
            so_far, ever = (
                {n for p in self._pieces(cells) for n in p.binds} for cells in (None, self._calls.run.cells)
            )
            if (ever - so_far) & {name for piece in program for name in piece.reads}:
                return False
        written = sum(count_operations(piece.nodes) for piece in own)
        return written > self._given_operations(part, program) or not all(piece.nodes for piece in own)

    # The search

    def _search(self, part: Part, trial: Trial, program: Program, most_slips: int) -> Diagnosis:
        calls = self._calls
        examples = examples_of(case for ending in trial.endings for case in ending.cases)
        precedents = [check.precedent for check in part.checks]
        if not examples and any(precedent.calls for precedent in precedents):
            examples = plain_examples(calls, precedents, self._session.reference_functions())
        paid = [slip for subjects, slip in self._paid if subjects != part.subjects]
        task = Task(
            program=program,
            editable=self._editable(part, program),
            known={name for piece in self._pieces() for name in piece.binds} | part.subjects,
            checks=part.checks,
            failed=[ending.check for ending in trial.endings if ending.failure],
            examples=examples,
            paid=paid,
            most_slips=most_slips,
            has_hung=any(map(_is_a_stop, trial.failures)),
            impure=calls.impure & part.subjects,
        )
        search = Search(task, Bench(self._session, calls, part.checks, trial.aid))
        repair = search.run()
        if repair is None:
            return Diagnosis(self._crash(part, task, search.first_outcome) if trial.has_crashed else ())
        merit = has_merit(repair, task.editable, self._given_operations(part, program), search.passes)
        return replace(self._keep(part, program, repair, paid, merit), made_pure=frozenset(task.impure - search.impure))

    def _keep(self, part: Part, program: Program, repair: Candidate, paid: list[Slip], merit: bool) -> Diagnosis:
        for old, new in zip(program, repair.program, strict=True):
            if old != new:
                self._repaired[new.place] = part.subjects, new
        faults: list[Fault] = []
        new_slips: list[Slip] = []
        for slip in repair.slips:
            is_paid = any(map(slip.repeats, paid))
            if not is_paid and not any(map(slip.goes_with, new_slips)):
                new_slips.append(slip)
            for site in slip.sites:
                fault = self._fault(part, program, site.cell, site.line, slip.kind.label, slip.kind.value)
                faults.append(replace(fault, edit=site.difference))
        self._paid += [(part.subjects, slip) for slip in repair.slips if merit and not any(map(slip.repeats, paid))]
        return Diagnosis(tuple(sorted(faults, key=lambda each: each.line)), True, len(new_slips), merit)

    def _crash(self, part: Part, task: Task, outcome: Outcome) -> tuple[Fault, ...]:
        """Return the innermost line of the part's own code that was running when it crashed."""
        places = [place for place in outcome.crash if place[0] in task.editable]
        if not places or outcome.is_endless or outcome.error == "NotImplementedError":
            return ()
        piece = task.program[places[-1][0]]
        line = piece.line_in_cell(places[-1][1])
        return (
            self._fault(part, task.program, piece.cell, line, "crash", f"the code stops here with {outcome.error}."),
        )

    def _fault(self, part: Part, program: Program, position: int, line: int, kind: str, remark: str) -> Fault:
        code = (
            self._calls.run.cells[position]["source"].encode(errors="replace").splitlines()[line - 1].decode().strip()
        )
        if position in self._answer_cells(part):
            return Fault(line, code[:200], kind, remark)
        names = [name for piece in program if piece.cell == position and line in piece.lines for name in piece.binds]
        return Fault(line, code[:200], kind, remark, elsewhere=min(names, default="it")[:80])


def _is_a_stop(failure: Failure) -> bool:
    return "stopped" in failure.mistakes
