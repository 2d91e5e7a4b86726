"""Short names for an answer and for how it stands, by which a change is noticed that came after it was shown."""

from autograder.model.digests import short_digest
from autograder.model.result import Question, text_fingerprint
from autograder.record.judgements import Scored


def answer_id(question: Question) -> str:
    """Equal for identical answers to one question, with the same output, points and automatic score."""
    parts = [question.key, text_fingerprint(question.answer), question.output, question.points, question.score]
    return short_digest(*parts)


def version_of(scored: Scored) -> str:
    """Changes when the answer does, and when anyone gives or takes back a mark, extra credit or a comment for it."""
    return "-".join([answer_id(scored.question), *map(str, scored.entries)])


def parts_of(version: str) -> tuple[str, list[int]]:
    """The id of the answer, and the numbers of the entries that judged it."""
    answer, *entries = version.split("-")
    return answer, [int(entry) for entry in entries if entry.isdecimal()]
