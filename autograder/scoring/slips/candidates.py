"""Edited versions of a student's program, and the order in which they are worth trying."""

import difflib
import functools
import itertools
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Set
from dataclasses import dataclass, replace

from autograder.scoring.slips.edits import edits_of
from autograder.scoring.slips.edits.code import Edit, spliced
from autograder.scoring.slips.edits.kinds import Kind
from autograder.scoring.slips.pieces import Piece

IN_SEVERAL_PLACES, AT_A_CRASH, MADE_BEFORE = 0.3, -1.5, -3  # what each adds to the rarity of an edit
LEAST_LIKENESS = 0.75  # the share of the shorter line's words and signs that two lines with one mistake have in common
SHORTEST_FORMULA = 5  # words and signs
# These changes put right the same wrong habit, whatever else stands on the line.
HABITS = ("move Return", "add return", "print", "^ to **", "= to a call", "drop Raise", "unquote", "anew")

Program = tuple[Piece, ...]
Place = tuple[int, int]  # the position of a piece in a program, and a line of its text


@dataclass(frozen=True)
class Site:
    """One edit, at its line in the student's cell."""

    cell: int
    line: int


@dataclass(frozen=True)
class Slip:
    """One mistake. It may have been made at several sites."""

    kind: Kind
    change: str
    words: tuple[str, ...]  # and signs, of the line that it was made in
    subject: tuple[str, ...]  # those of the expression that it was made in
    sites: tuple[Site, ...] = ()

    def goes_with(self, other: "Slip") -> bool:
        """Tell whether two edits of one answer put one mistake right, such as two wrong arguments of a call."""
        is_one_place = self.kind is other.kind is not Kind.MISSING_STEP and self.sites == other.sites
        is_one_name = self.kind is Kind.NAME and self.change == other.change
        return is_one_place or is_one_name or self.repeats(other)

    def repeats(self, other: "Slip") -> bool:
        """Tell whether this is the same edit as another, of a line or a formula that is much the same."""
        if (self.kind, self.change) != (other.kind, other.change):
            return False
        is_same_line = self.words[:1] == other.words[:1] and _are_alike(self.words, other.words)
        is_formula = min(len(self.subject), len(other.subject)) >= SHORTEST_FORMULA
        return self.change in HABITS or is_same_line or (is_formula and _are_alike(self.subject, other.subject))


@dataclass(frozen=True)
class Candidate:
    """A program with one more slip put right than its parent. The student's own has no parent."""

    base: Program
    edits: tuple[tuple[int, Edit], ...] = ()  # each with the position of its piece
    parent: "Candidate | None" = None
    rarity: float = 0
    is_paid: bool = False  # whether its slip repeats one of an earlier question

    @functools.cached_property
    def texts(self) -> tuple[str, ...]:
        texts = [piece.text for piece in self.base]
        for position in {position for position, _ in self.edits}:
            splices = [splice for at, edit in self.edits if at == position for splice in edit.splices]
            texts[position] = spliced(texts[position], splices)
        return tuple(texts)

    @functools.cached_property
    def program(self) -> Program:
        pieces = list(self.base)
        for position, line in {position: edit.line for position, edit in self.edits}.items():
            pieces[position] = pieces[position].edited(self.texts[position], line)
        return tuple(pieces)

    @property
    def lineage(self) -> list["Candidate"]:
        """The candidates from the student's own program to this one."""
        return [*self.parent.lineage, self] if self.parent else [self]

    @property
    def slips(self) -> list[Slip]:
        if not self.parent:
            return []
        first = _slip_of(self.base[self.edits[0][0]], self.edits[0][1])
        sites = tuple(site for position, edit in self.edits for site in _sites_of(self.base[position], edit))
        return [*self.parent.slips, replace(first, sites=sites)]


def children(
    parent: Candidate, editable: Collection[int], known: Set[str], crash_lines: Collection[Place], paid: Iterable[Slip]
) -> list[Candidate]:
    """List the candidates with one more slip put right, the likeliest first.

    `paid` are the student's earlier slips, which they may well have made again.
    """
    program, paid = parent.program, list(paid)
    paid_changes = {slip.change for slip in paid}
    alike: dict[tuple[Kind, str, str], list[tuple[int, Edit]]] = defaultdict(list)
    inserted = {edit.subject for _, edit in parent.edits if edit.subject == edit.change}  # statements, not to be moved
    candidates = []

    def add(edits: list[tuple[int, Edit]]) -> None:
        position, edit = edits[0]
        is_suspect = any((at, each.line) in crash_lines for at, each in edits)
        is_paid = edit.change in paid_changes and any(map(_slip_of(program[position], edit).repeats, paid))
        rarity = edit.rarity
        if len(edits) > 1:
            rarity += IN_SEVERAL_PLACES
        if is_suspect:
            rarity += AT_A_CRASH
        if is_paid:
            rarity += MADE_BEFORE
        candidates.append(Candidate(program, tuple(edits), parent, rarity, is_paid))

    for position in editable:
        for edit in edits_of(program[position].text, known):
            if edit.subject in inserted:
                continue
            add([(position, edit)])
            subject = "" if edit.kind is Kind.AXIS else edit.subject  # whoever forgets one axis forgets them all
            alike[edit.kind, edit.change, subject].append((position, edit))
    for edits in alike.values():
        if len(edits) > 1 and edits[0][1].rarity <= 3.5 and _are_apart(edits):
            add(edits)
    return sorted(candidates, key=lambda each: each.rarity)


def _are_apart(edits: list[tuple[int, Edit]]) -> bool:
    spans = sorted((position, start, end) for position, edit in edits for start, end, _ in edit.splices)
    return all(a[0] != b[0] or a[2] < b[1] for a, b in itertools.pairwise(spans))


def _words(code: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+|\S", code))


def _are_alike(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    blocks = difflib.SequenceMatcher(None, first, second, autojunk=False).get_matching_blocks()
    return sum(block.size for block in blocks) >= LEAST_LIKENESS * min(len(first), len(second))


def _slip_of(piece: Piece, edit: Edit) -> Slip:
    lines = piece.text.splitlines()
    line = lines[min(edit.line, len(lines)) - 1].partition("#")[0]
    return Slip(edit.kind, edit.change, _words(line), _words(edit.subject))


def _sites_of(piece: Piece, edit: Edit) -> list[Site]:
    return [Site(piece.cell, piece.line_in_cell(line)) for line in (edit.line, edit.other_line) if line]
