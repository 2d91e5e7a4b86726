"""Pairs of students whose answers share passages that few others have. A lead is for a person, never a mark."""

import builtins
import itertools
import keyword
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.model.assignment import Assignment
from autograder.model.cells import is_answer, is_code
from autograder.model.result import Question
from autograder.record.standing import Standing

TOKEN = re.compile(r"\.?[^\W\d]\w*|\d[\d.]*|\S")
KEPT = {*keyword.kwlist, *dir(builtins)}
LONGEST = 20_000  # characters of an answer that are compared
SHORT_LINES = 3  # of the student's own; anyone might write an answer so short
MOST_LEADS = 50
# For each way of comparing: how many tokens make a passage, and how many rare passages make a lead.
WAYS = {"code": (12, 30), "renamed code": (20, 60), "prose": (7, 8)}


@dataclass(frozen=True)
class Lead:
    students: tuple[str, str]
    strength: float
    reasons: list[str]
    answers: list[tuple[Question, Question]]


def leads(assignment: Assignment, found: list[Standing]) -> list[Lead]:
    given = [text for master in assignment.masters for text in (*master.released, *master.solved)]
    common = {passage for text in given for is_prose in (False, True) for passage in _passages(text, is_prose)}
    stub_lines = {
        line.strip() for master in assignment.masters for text in master.released for line in text.splitlines()
    }
    prose_cells = {
        cell["metadata"]["nbgrader"]["grade_id"]
        for master in assignment.masters
        for cell in master.cells
        if is_answer(cell) and not is_code(cell)
    }
    questions = {s.person.id: {scored.question.key: scored.question for scored in s.scores} for s in found}
    writers: dict[tuple[str, str], list[str]] = defaultdict(list)
    for student, own in questions.items():
        for question in {question.answer: question for question in reversed(own.values())}.values():
            writers[question.key, question.answer].append(student)
    rare = max(4, len(found) // 100)
    holders: dict[tuple[str, str, int], list[str]] = defaultdict(list)
    for (key, answer), students in writers.items():
        own_lines = [line for line in answer[:LONGEST].splitlines() if line.strip() not in stub_lines]
        is_prose = key.partition("/")[2] in prose_cells
        for way, passage in set(_passages("\n".join(own_lines), is_prose)) - common:
            if way == "prose" or len(own_lines) > SHORT_LINES:
                holders[key, way, passage] += students[: rare + 1]
    shared: dict[tuple[str, str], Counter[tuple[str, str]]] = defaultdict(Counter)
    for (key, way, _), students in holders.items():
        if 1 < len(students) <= rare:
            for pair in itertools.combinations(sorted(students), 2):
                shared[pair][key, way] += 1
    ranked = filter(None, (_lead(pair, counts, questions) for pair, counts in shared.items()))
    return sorted(ranked, key=lambda lead: (-lead.strength, lead.students))[:MOST_LEADS]


def _lead(
    pair: tuple[str, str], counts: Counter[tuple[str, str]], questions: dict[str, dict[str, Question]]
) -> Lead | None:
    totals = {
        way: sum(n for (_, each), n in counts.items() if each == way) / needed for way, (_, needed) in WAYS.items()
    }
    if not (ways := [way for way, total in totals.items() if total >= 1]):
        return None
    keys = {key for key, way in counts if way in ways}
    answers = [(question, questions[pair[1]][key]) for key, question in questions[pair[0]].items() if key in keys]
    reasons = [way for way in ways if way != "renamed code" or "code" not in ways]
    return Lead(pair, sum(totals.values()), reasons, answers)


def _passages(text: str, is_prose: bool) -> Iterator[tuple[str, int]]:
    prose = text if is_prose else " ".join(re.findall("#(.*)", text))
    code = [] if is_prose else TOKEN.findall(re.sub("#.*", "", text))
    renamed = ["name" if token.isidentifier() and token not in KEPT else token for token in code]
    for way, tokens in zip(WAYS, (code, renamed, re.findall(r"\w+", prose.casefold())), strict=True):
        for passage in zip(*(tokens[start:] for start in range(WAYS[way][0])), strict=False):
            yield way, hash(passage)
