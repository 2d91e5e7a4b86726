"""Picks from a student's notebook the program that some checks are about, with earlier repairs in place."""

from collections.abc import Iterable

from autograder.model.cells import Cell, grade_id, is_code, is_test
from autograder.scoring.checks.calls import Calls
from autograder.scoring.checks.session import Session
from autograder.scoring.checks.trial import CheckGroup
from autograder.scoring.slips.candidates import Program
from autograder.scoring.slips.pieces import Piece, count_operations, misnamed, pieces_of, reached


class StudentCode:
    """Serves one run of one notebook."""

    def __init__(self, session: Session, calls: Calls) -> None:
        self._session, self._run, self._background = session, calls.run, calls.background
        self._repaired: dict[tuple[int, int], tuple[frozenset[str], Piece]] = {}  # with the subjects it was found for

    def program(self, group: CheckGroup) -> Program:
        """Return the student's definitions that a group uses, and the other statements of its answer."""
        home = self.answer_cells(group)
        pieces = [self._repaired[each.key][1] if self._is_repaired(each, group) else each for each in self._pieces()]
        return tuple(
            piece
            for piece in reached(pieces, group.names_used | misnamed(pieces, group.subjects, home))
            if self._run.cells[piece.cell]["source"] not in self._background.given
            and (piece.is_definition or piece.cell in home or self._is_repaired(piece, group))
        )

    def keep_repair(self, group: CheckGroup, program: Program, repaired: Program) -> None:
        for old, new in zip(program, repaired, strict=True):
            if old != new:
                self._repaired[new.key] = group.subjects, new

    def repairs_for(self, group: CheckGroup) -> tuple[tuple[str, ...], set[str]]:
        """Return the statements that put earlier repairs in place for a group, and the names that they put right."""
        program = self.program(group) if self._repaired and group.subjects else ()
        repaired = [piece for piece in program if self._is_repaired(piece, group)]
        if not repaired:
            return (), set()
        needed = [piece for piece in program if piece in repaired or not piece.is_definition]
        return tuple(piece.text for piece in needed), _names_bound(repaired)

    def helpers_of(self, group: CheckGroup) -> set[str]:
        """Return the notebook's other names that a group's code depends on."""
        return _names_bound(reached(self._pieces(), group.names_used)) - group.subjects

    def names(self) -> set[str]:
        return _names_bound(self._pieces())

    def needs_a_later_cell(self, program: Program) -> bool:
        later = _names_bound(self._pieces(self._run.cells)) - self.names()
        return any(piece.reads & later for piece in program)

    def answer_cells(self, group: CheckGroup) -> set[int]:
        answers = self._background.stubs.get(group.cell, {})
        return {position for position, cell in enumerate(self._run.cells) if grade_id(cell) in answers}

    def editable(self, group: CheckGroup, program: Program) -> list[int]:
        """Return the positions of the pieces that are no other exercise's answer."""
        others = (self._background.worked_out & self._session.subjects) - group.subjects
        return [position for position, piece in enumerate(program) if piece.is_editable and not piece.binds & others]

    def given_operations(self, group: CheckGroup, program: Program) -> int:
        """Count the operations that the program's stubs had when they were handed out."""
        stubs = [piece for text in self._background.stubs.get(group.cell, {}).values() for piece in pieces_of(0, text)]
        names = _names_bound(program) | group.subjects
        return sum(count_operations(piece.nodes) for piece in stubs if piece.binds & names)

    def _pieces(self, cells: Iterable[Cell] | None = None) -> list[Piece]:
        numbered = enumerate(self._run.cells_so_far() if cells is None else cells)
        code = [(position, cell["source"]) for position, cell in numbered if is_code(cell) and not is_test(cell)]
        return [piece for position, source in code for piece in pieces_of(position, source)]

    def _is_repaired(self, piece: Piece, group: CheckGroup) -> bool:
        """A second group about the very same code gets no help, or a slip would cost only a share of the first."""
        return piece.key in self._repaired and self._repaired[piece.key][0] != group.subjects


def _names_bound(pieces: Iterable[Piece]) -> set[str]:
    return {name for piece in pieces for name in piece.binds}
