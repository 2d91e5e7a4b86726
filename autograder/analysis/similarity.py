"""Pairs of students whose answers share passages that few others have. A lead is for a person, never a mark."""

import builtins
import itertools
import keyword
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.model.assignment import Assignment
from autograder.model.cells import cell_key, is_answer, is_code
from autograder.model.result import Question
from autograder.record.standing import Standing

TOKEN = re.compile(r"\.?[^\W\d]\w*|\d[\d.]*|\S")
WORD = re.compile(r"\w+")
KEPT = {*keyword.kwlist, *dir(builtins)}
LONGEST = 20_000  # characters of an answer that are compared
SHORT_LINES = 3  # of the student's own; anyone might write an answer so short
MOST_LEADS = 50
# For each way of comparing: how many tokens make a passage, and how many rare passages make a lead.
WAYS = {"code": (12, 30), "renamed code": (20, 60), "prose": (7, 8)}

Passage = tuple[str, int]  # the way of comparing, and the hash of its tokens
Pieces = list[tuple[str, bool]]  # a text in pieces, each with whether it is shared


@dataclass(frozen=True)
class Comparison:
    """Two students' answers to one question."""

    question: Question
    is_prose: bool
    sides: list[Pieces]


@dataclass(frozen=True)
class Lead:
    students: list[Standing]
    reasons: list[str]
    comparisons: list[Comparison]


def leads(assignment: Assignment, standings: list[Standing]) -> list[Lead]:
    """The strongest leads in a class, with the strongest first. One member stands for a group's work."""
    standings = _one_for_each_group(standings)
    reader = _Reader(assignment)
    rare, shared = _rare_passages(reader, standings)
    ranked = []
    for pair, counts in shared.items():
        first, second = (standings[place].group for place in pair)
        if first and first == second:
            continue
        strengths = {way: counts[way] / needed for way, (_, needed) in WAYS.items()}
        if ways := [way for way, strength in strengths.items() if strength >= 1]:
            ranked.append((-sum(strengths.values()), pair, ways))
    return [_lead(reader, [standings[i] for i in pair], ways, rare) for _, pair, ways in sorted(ranked)[:MOST_LEADS]]


def without_names(tokens: list[str]) -> list[str]:
    """The tokens of some code, with one word for all the names that a student could change."""
    return ["name" if token.isidentifier() and token not in KEPT else token for token in tokens]


class _Reader:
    """Finds the passages of an answer that are the student's own, and not from the handout or the solution."""

    def __init__(self, assignment: Assignment) -> None:
        self.prose_keys: set[str] = set()
        self._given_passages: set[Passage] = set()
        self._given_lines: set[str] = set()
        for master in assignment.masters:
            for cell, released, solved in zip(master.cells, master.released, master.solved, strict=True):
                self._given_lines.update(line.strip() for line in released.splitlines())
                for text, is_prose in itertools.product((released, solved), (False, True)):
                    self._given_passages.update(passage for passage, _, _ in _passages(text, is_prose))
                if is_answer(cell) and not is_code(cell):
                    self.prose_keys.add(cell_key(master.name, cell))

    def passages(self, key: str, answer: str) -> set[Passage]:
        return {passage for passage, _, _ in self._own(key, answer)} - self._given_passages

    def pieces(self, key: str, answer: str, shared: set[Passage]) -> Pieces:
        """Cut an answer where the shared passages begin and end."""
        is_shared = [False] * len(answer)
        for passage, start, end in self._own(key, answer):
            if passage in shared:
                is_shared[start:end] = [True] * (end - start)
        runs = itertools.groupby(zip(answer, is_shared, strict=True), key=lambda pair: pair[1])
        return [("".join(character for character, _ in run), flag) for flag, run in runs]

    def _own(self, key: str, answer: str) -> Iterator[tuple[Passage, int, int]]:
        lines = answer[:LONGEST].splitlines(keepends=True)
        is_short = sum(line.strip() not in self._given_lines for line in lines) <= SHORT_LINES
        text = "".join(" " * len(line) if line.strip() in self._given_lines else line for line in lines)
        for (way, number), start, end in _passages(text, key in self.prose_keys):
            if way == "prose" or not is_short:
                yield (way, number), start, end


def _rare_passages(
    reader: _Reader, standings: list[Standing]
) -> tuple[dict[str, set[Passage]], dict[tuple[int, int], Counter[str]]]:
    """Find the passages that only a few students share.

    Return them by question. Also return, for each pair of places in the list, how many they share in each way.
    """
    most_holders = max(4, len(standings) // 100)
    holders: dict[str, dict[Passage, list[int]]] = defaultdict(lambda: defaultdict(list))  # by question
    for (key, answer), students in _writers(standings).items():
        for passage in reader.passages(key, answer):
            holders[key][passage] += students[: most_holders + 1]
    rare: dict[str, set[Passage]] = defaultdict(set)
    shared: dict[tuple[int, int], Counter[str]] = defaultdict(Counter)
    for key, passages in holders.items():
        for passage, students in passages.items():
            if 1 < len(students) <= most_holders:
                rare[key].add(passage)
                for pair in itertools.combinations(sorted(students), 2):
                    shared[pair][passage[0]] += 1
    return rare, shared


def _one_for_each_group(standings: list[Standing]) -> list[Standing]:
    """Copies of a group's work would make its passages look common. A member with other work is kept."""
    first: dict[object, Standing] = {}
    for standing in standings:
        work = (standing.group, standing.attempts.counting_work) if standing.group else standing.key
        first.setdefault(work, standing)
    return list(first.values())


def _writers(standings: list[Standing]) -> dict[tuple[str, str], list[int]]:
    """The places in the list of those who gave each answer to each question."""
    writers = defaultdict(list)
    for place, standing in enumerate(standings):
        for key, question in _distinct_answers(standing).items():
            writers[key, question.answer].append(place)
    return writers


def _distinct_answers(standing: Standing) -> dict[str, Question]:
    """An answer that several questions test counts once."""
    first: dict[str, Question] = {}
    for scored in standing.scores:
        first.setdefault(scored.question.answer, scored.question)
    return {question.key: question for question in first.values()}


def _lead(reader: _Reader, students: list[Standing], ways: list[str], rare: dict[str, set[Passage]]) -> Lead:
    first, second = map(_distinct_answers, students)
    comparisons = []
    for key in first:
        if key not in second or not rare[key]:
            continue
        answers = first[key].answer, second[key].answer
        common = rare[key].intersection(*(reader.passages(key, answer) for answer in answers))
        if shared := {passage for passage in common if passage[0] in ways}:
            sides = [reader.pieces(key, answer, shared) for answer in answers]
            comparisons.append(Comparison(first[key], key in reader.prose_keys, sides))
    if "code" in ways:  # equal code is also equal when its names are left out
        ways = [way for way in ways if way != "renamed code"]
    return Lead(students, ways, comparisons)


def _passages(text: str, is_prose: bool) -> Iterator[tuple[Passage, int, int]]:
    """Each passage, with where it starts and ends in the text. The prose of code is its comments."""
    if is_prose:
        code, words = [], list(WORD.finditer(text))
    else:
        code = list(TOKEN.finditer(re.sub("#.*", lambda comment: " " * len(comment[0]), text)))
        words = [word for comment in re.finditer("#.*", text) for word in WORD.finditer(text, *comment.span())]
    written = [token[0] for token in code]
    streams = (code, written), (code, without_names(written)), (words, [word[0].casefold() for word in words])
    for (way, (length, _)), (found, tokens) in zip(WAYS.items(), streams, strict=True):
        for first in range(len(tokens) - length + 1):
            end = first + length
            yield (way, hash(tuple(tokens[first:end]))), found[first].start(), found[end - 1].end()
