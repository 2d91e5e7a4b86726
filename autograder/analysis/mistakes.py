"""Groups the wrong answers to each automatic question, so that each answer stands in one group.

Answers are together only if they fail in the same way: the same causes, and the same points from every check. So an
answer with a second mistake is never among those that have only the first.
"""

import ast
import difflib
import functools
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from autograder.analysis.scores import StudentScore, settled
from autograder.analysis.similarity import TOKEN, without_names
from autograder.formats.python import all_nodes, statements_with_magics
from autograder.model.digests import short_digest
from autograder.model.result import UNWRITTEN, Fault, Marked, Question, Verdict, faulty_lines, text_fingerprint
from autograder.record.standing import Standing

LONGEST_EDIT = 400  # tokens of a repair that are compared; a longer one is like no other
FindAssert = Callable[[Standing, Question], str]  # the plain assert that an answer failed, or nothing


@dataclass(frozen=True)
class Code:
    """One text of a wrong answer, and everyone who wrote it."""

    text: str
    lines: Marked  # the faulty ones
    answers: list[StudentScore]
    find_assert: FindAssert

    @property
    def failed_assert(self) -> str:
        """That of its first writer. Asking may read a notebook."""
        return self.find_assert(self.answers[0][0], self.question)

    @property
    def question(self) -> Question:
        return self.answers[0][1].question

    @property
    def edits(self) -> list[str]:
        return list(dict.fromkeys(fault.edit for fault in self.question.faults if fault.edit))


@dataclass(frozen=True)
class Group:
    id: str
    failure: str  # what `failure_of` gives for each of its answers
    codes: list[Code]  # the commonest first
    is_one_mistake: bool  # whether one repair fixes them all, or they are one program; else they only fail alike

    @property
    def question(self) -> Question:
        return self.codes[0].question

    @property
    def answers(self) -> list[StudentScore]:
        return [answer for code in self.codes for answer in code.answers]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for verdict in _findings(self.question) for name in _names(verdict)))

    @property
    def title(self) -> str:
        if self.names:
            return " and ".join(self.names)
        if self.is_one_mistake and (statement := self.codes[0].failed_assert):
            return f"Fails `{statement.replace('`', '')}`"
        return "The same code" if self.is_one_mistake and len(self.answers) > 1 else "Other answers"

    @property
    def finding(self) -> str:
        """What the writers of the commonest code were told."""
        told = dict.fromkeys(each.feedback or f"Not met: {each.sentence}" for each in _findings(self.question))
        return "\n".join(told) or self.question.feedback

    @property
    def is_unwritten(self) -> bool:
        return bool(self.names) and UNWRITTEN.issuperset(self.names)


def wrong_answers(standings: list[Standing]) -> dict[str, list[StudentScore]]:
    """The answers that lose automatic points, by the key of each automatic question. Held work is left out."""
    wrong: dict[str, list[StudentScore]] = {}
    for standing in settled(standings):
        for scored in standing.scores:
            question = scored.question
            if not question.by_hand:
                answers = wrong.setdefault(question.key, [])
                if (question.score or 0) < question.points:
                    answers.append((standing, scored))
    return wrong


def mistake_groups(answers: list[StudentScore], find_assert: FindAssert = lambda standing, question: "") -> list[Group]:
    """Group the wrong answers to one question, with the commonest first."""
    by_failure = defaultdict(list)
    for standing, scored in answers:
        by_failure[failure_of(scored.question)].append((standing, scored))
    groups = [group for failure, alike in by_failure.items() for group in _split(failure, _codes(alike, find_assert))]
    return sorted(
        groups, key=lambda group: (-len(group.answers), group.is_unwritten, not group.is_one_mistake, group.id)
    )


def failure_of(question: Question) -> str:
    """A name that is equal for answers which fail in the same way."""
    causes = [_cause(verdict) for verdict in _findings(question)] or [_without_numbers(question.feedback)]
    checks = [(round(each.earned, 4), each.feedback if each.follows else "") for each in question.verdicts]
    return short_digest(question.key, round(question.score or 0, 4), causes, checks)


def _findings(question: Question) -> list[Verdict]:
    return [verdict for verdict in question.verdicts if verdict.earned < verdict.points and not verdict.follows]


def _slips(verdict: Verdict) -> list[str]:
    """The slips that name the finding. An author's named mistake stands in their place, whatever its repair is."""
    kinds = {fault.kind for fault in verdict.faults if fault.edit}
    return [name for name in verdict.mistakes if name in kinds]


def _names(verdict: Verdict) -> list[str]:
    """A slip says more than the symptom that comes with it."""
    return _slips(verdict) or list(verdict.mistakes)


def _cause(verdict: Verdict) -> object:
    """Return a value that is equal for verdicts with the same cause. Only its digest is used."""
    if slips := _slips(verdict):
        return sorted(slips), [_change(edit) for edit in verdict.edits]
    crashes = [fault.remark for fault in verdict.faults if not fault.edit]
    return sorted(verdict.mistakes) or crashes or _without_numbers(verdict.feedback), crashes, bool(verdict.edits)


@functools.lru_cache(4096)
def _change(edit: str) -> object:
    """What a repair takes out and puts in, whatever the student's names and the rest of the line are."""
    lines = edit.split("\n")
    old, new = (
        without_names(TOKEN.findall(" ".join(line[1:] for line in lines if line.startswith(sign)))) for sign in "-+"
    )
    if len(old) + len(new) > LONGEST_EDIT:
        return edit
    steps = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [(old[a:b], new[c:d]) for step, a, b, c, d in steps if step != "equal"]


def _codes(answers: list[StudentScore], find_assert: FindAssert) -> list[Code]:
    codes: dict[tuple[str, tuple[str, ...]], Code] = {}
    for standing, scored in answers:
        faults = scored.question.faults
        text = _text_with_faults(standing, scored.question)
        key = text_fingerprint(text), tuple(fault.edit for fault in faults)
        if key not in codes:
            shown = [fault for fault in faults if not fault.elsewhere or _stands_in(text, fault)]
            codes[key] = Code(text, faulty_lines(text, shown), [], find_assert)
        codes[key].answers.append((standing, scored))
    return sorted(codes.values(), key=lambda code: -len(code.answers))


def _text_with_faults(standing: Standing, question: Question) -> str:
    """The answer, or the student's other answer in which all its faulty lines stand."""
    if question.faults and all(fault.elsewhere for fault in question.faults):
        for scored in standing.scores:
            if all(_stands_in(scored.question.answer, fault) for fault in question.faults):
                return scored.question.answer
    return question.answer


def _stands_in(text: str, fault: Fault) -> bool:
    return fault.elsewhere in text and (fault.line, fault.line) in faulty_lines(text, [fault])


def _split(failure: str, codes: list[Code]) -> list[Group]:
    """Where the checks name no cause, as in a plain nbgrader course, each program that several wrote is a group."""
    findings = _findings(codes[0].question)
    if findings and all(verdict.edits for verdict in findings):
        return [Group(failure, failure, codes, True)]
    if any(verdict.mistakes for verdict in findings):
        return [Group(failure, failure, codes, len({_program(code.text) for code in codes}) == 1)]
    writers: Counter[str] = Counter()
    for code in codes:
        writers[_program(code.text)] += len(code.answers)
    parts = defaultdict(list)
    for code in codes:
        program = _program(code.text)
        parts[program if writers[program] > 1 else ""].append(code)
    return [
        Group(short_digest(failure, key), failure, part, bool(key) or len(part) == 1) for key, part in parts.items()
    ]


@functools.lru_cache(32768)
def _program(text: str) -> str:
    """A name that is equal for code which differs only in comments, spacing and the names of its variables."""
    statements = statements_with_magics(text)
    if statements is None:
        return text_fingerprint(text)
    nodes = list(all_nodes(statements))
    own: dict[str, str] = {}
    for node in nodes:
        if isinstance(node, ast.arg):
            node.arg = own.setdefault(node.arg, f"<{len(own)}>")
    # A name that is set outside any function is one that the tests may ask for.
    for node in all_nodes(each for each in statements if isinstance(each, ast.FunctionDef)):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            own.setdefault(node.id, f"<{len(own)}>")
    for node in nodes:
        if isinstance(node, ast.Name):
            node.id = own.get(node.id, node.id)
    return short_digest([ast.unparse(statement) for statement in statements])


def _without_numbers(message: str) -> str:
    return re.sub(r"-?\d[\d.]*(e[-+]?\d+)?", "0", message)
