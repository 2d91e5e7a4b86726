"""What sending grades and sending pages share: a plan that staff see first, and the report of what was done."""

from dataclasses import dataclass, field

from autograder.formats.text import count
from autograder.model.digests import short_digest
from autograder.model.errors import Refusal
from autograder.record.assignment_record import AssignmentRecord
from autograder.record.standing import Standing
from autograder.workflow.advice import Findings
from autograder.workflow.remote.connection import Linked
from autograder.workflow.summaries import Summary


@dataclass(kw_only=True)
class Plan(Findings):
    """What would be sent. Its problems are the students who are left alone."""

    lms: str
    title: str  # of the assignment in the LMS
    noun: str
    standings: list[Standing]
    changes: dict[str, str] = field(default_factory=dict)  # in words, by the student's key
    unchanged: int = 0
    notes: list[str] = field(default_factory=list)

    @property
    def version(self) -> str:
        """Changes whenever what would be sent does."""
        return short_digest(self.assignment, self.title, self.noun, self.changes, self.notes)

    @property
    def review(self) -> Summary:
        message = f"{count(len(self.changes), self.noun)} would be sent to {self.title!r} in {self.lms}."
        notes = [f"{self.lms} already has {count(self.unchanged, self.noun)} from here."] if self.unchanged else []
        return Summary(message, notes + self.notes, {"What will change": list(self.changes.values())})

    def require_seen(self, seen: str) -> None:
        if seen != self.version:
            raise Refusal(
                f"Nothing was sent, since something has changed here or in {self.lms}. Review the changes again."
            )

    def sent(self, number: int) -> Summary:
        message = f"Sent {count(number, self.noun)} to {self.title!r} in {self.lms}"
        message += f", and read {'it' if number == 1 else 'them'} back." if number else "."
        if left := len(self.changes) - number:
            return Summary(message, [f"{count(left, self.noun)} could not be confirmed. It is safe to send again."])
        return Summary(message if number else f"There is nothing new to send to {self.lms}.")


def require_open(opened: AssignmentRecord, linked: Linked) -> None:
    """Refuse if the LMS cannot take our results as they are."""
    theirs, lms, terms = linked.assignment, linked.remote.name, opened.terms
    if theirs.obstacle:
        raise Refusal(f"Nothing can be sent to {theirs.name!r}. {theirs.obstacle}")
    if not theirs.charges_lateness or (terms.deadline and terms.deadline.is_waived):
        return
    if any(each.slip_days or (each.extra_days and each.attempt) for each in opened.standings()):
        raise Refusal(
            f"Nothing was sent, since {lms} takes points off for lateness, and does not know of the slip days or extra "
            f"days that students have here. Turn off the late policy in {lms}."
        )
    if terms.penalty:
        raise Refusal(
            f"Nothing was sent, since both {lms} and this course take points off for lateness, and late students would "
            f"lose them twice. Turn off the late policy in {lms}, or the one in nbgrader_config.py."
        )
