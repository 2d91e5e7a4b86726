"""Picks from a student's notebook the program that some checks are about, with earlier repairs in place."""

import re
from collections.abc import Iterable

from autograder.formats.python import names_declared_global
from autograder.model.cells import Cell, grade_id, is_code, is_test
from autograder.scoring.checks.calls import Calls
from autograder.scoring.checks.session import Session
from autograder.scoring.checks.substitutes import Substitutes
from autograder.scoring.checks.trial import CheckGroup
from autograder.scoring.slips.candidates import Program
from autograder.scoring.slips.pieces import Piece, count_operations, misnamed, pieces_of, reached, with_pieces

REACHES_OUTSIDE = re.compile(
    r"open|os|sys|shutil|Path|save\w*|dump|to_(?!numpy|list|dict)\w+|write\w*|seterr|set_\w*options?|rcParams"
)


class StudentCode:
    """Serves one run of one notebook."""

    def __init__(self, session: Session, calls: Calls) -> None:
        self._session, self._run, self._background = session, calls.run, calls.background
        self._repaired: dict[tuple[int, int], tuple[frozenset[str], Piece]] = {}  # with the subjects it was found for
        self._settled: list[CheckGroup] = []

    def program(self, group: CheckGroup) -> Program:
        """Return the student's definitions that a group uses, and the other statements of its answer."""
        home = self.answer_cells(group)
        pieces = self._repaired_pieces(group)
        return tuple(
            piece
            for piece in reached(pieces, group.names_used | misnamed(pieces, group.subjects, home))
            if self._run.cells[piece.cell]["source"] not in self._background.given
            and (piece.is_definition or piece.cell in home)
            and not piece.needs_ipython
        )

    def keep_repair(self, group: CheckGroup, program: Program, repaired: Program) -> None:
        for old, new in zip(program, repaired, strict=True):
            if old != new:
                self._repaired[new.key] = group.subjects, new

    @property
    def repaired_subjects(self) -> set[str]:
        return {name for subjects, _ in self._repaired.values() for name in subjects}

    def settle(self, group: CheckGroup) -> None:
        """Note that a group passes, by itself or once repaired. No later search may change the code that it uses."""
        self._settled.append(group)

    def repairs_for(self, group: CheckGroup) -> tuple[Substitutes, set[str]]:
        """Return what puts earlier repairs in place for a group, and the names that they put right."""
        if not self._repaired or not group.subjects:
            return Substitutes(), set()
        pieces = self._repaired_pieces(group)
        used = reached(pieces, group.names_used)
        repaired = [piece for piece in used if self._is_repaired(piece, group)]
        names = _names_bound(repaired)
        # A class, a decorator or a variable is made once, from what it uses. Only a new run makes it from the repair.
        made_once = _names_bound(piece for piece in used if not piece.is_plain_function)
        if not any(piece in repaired for piece in reached(pieces, made_once)):
            return Substitutes(statements=tuple(piece.text for piece in repaired)), names
        sources = {piece.cell: self._run.cells[piece.cell]["source"] for piece in repaired}
        cells = {text: with_pieces(text, [p for p in repaired if p.cell == cell]) for cell, text in sources.items()}
        return Substitutes(cells=cells), names

    def leaves_traces(self, group: CheckGroup) -> bool:
        """Tell whether edits of a group's code could change the notebook's data, its files or a library's settings."""
        used = reached(self._pieces(), group.names_used)
        words = {word for piece in used for word in re.findall(r"\w+", piece.text)}
        for name, data in self._run.scratch.files.items():
            if name.endswith(".py") and words.intersection(name.removesuffix(".py").split("/")):
                used += reached(pieces_of(0, data.decode(errors="replace")), words)
        return any(map(_has_state, used))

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
        """Return the positions of the pieces that are no other exercise's answer, and no helper of a right one."""
        others = self._background.worked_out & self._session.subjects
        settled = {name for each in self._settled if each.subjects != group.subjects for name in each.subjects}
        others |= _names_bound(piece for piece in reached(self._pieces(), settled) if piece.is_definition)
        others -= group.subjects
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

    def _repaired_pieces(self, group: CheckGroup) -> list[Piece]:
        return [self._repaired[each.key][1] if self._is_repaired(each, group) else each for each in self._pieces()]

    def _is_repaired(self, piece: Piece, group: CheckGroup) -> bool:
        """A second group about the very same code gets no help, or a slip would cost only a share of the first."""
        return piece.key in self._repaired and self._repaired[piece.key][0] != group.subjects


def _names_bound(pieces: Iterable[Piece]) -> set[str]:
    return {name for piece in pieces for name in piece.binds}


def _has_state(piece: Piece) -> bool:
    if not (piece.is_definition or piece.is_import) or names_declared_global(piece.nodes):
        return True
    if any(getattr(node, "decorator_list", None) for node in piece.nodes):  # such as a cache
        return True
    return any(map(REACHES_OUTSIDE.fullmatch, piece.identifiers | piece.binds))
