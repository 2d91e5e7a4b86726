"""What each workflow has done, in the sentences that both the commands and the app show.

Where a file lies and what to do next differ between the two, so each adds that itself.
"""

import statistics
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from autograder.formats.dates import in_full
from autograder.formats.text import count, some
from autograder.model.result import Result
from autograder.record.standing import Standing, State, shared_identities

if TYPE_CHECKING:  # a command loads only its own workflow
    from autograder.workflow.collecting.filing import Collected
    from autograder.workflow.grading.grade import GradedClass
    from autograder.workflow.handing_out.release import Released
    from autograder.workflow.results.feedback import Returned
    from autograder.workflow.term.roster import Imported

MOST_REPAIRS = 10
MOST_NAMED = 3  # students beside one repair
LONGEST_REPAIR = 200  # characters


@dataclass(frozen=True)
class Summary:
    message: str
    notes: Sequence[str] = ()
    lists: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by title; an empty one is not shown


def as_lines(pairs: Iterable[tuple[str, str]]) -> list[str]:
    return [f"{who}: {what}" for who, what in pairs]


def of_roster(imported: "Imported") -> Summary:
    source = f" from a {imported.lms} sheet" if imported.lms else ""
    links = [f"{old} -> {new}" for old, new in imported.linked.items()]
    sizes = Counter(person.section for person in imported.people if person.section)
    sections = [f"{section} ({size})" for section, size in sorted(sizes.items())]
    notes = (
        _named({"Sections": sections, "Work that was collected earlier now belongs to these students": links})
        + imported.notes
    )
    return Summary(f"Imported {count(len(imported.people), 'student')}{source} ({imported.added} new).", notes)


def of_release(released: "Released") -> Summary:
    notes = _named({"Kept back from students, since only hidden tests read them": released.kept_back})
    return Summary(
        "Verified: the solution earns every automatic point, a blank earns none, and no solution or test is leaked.",
        notes + released.notes,
    )


def of_deadline(assignment: str, due: datetime | None, standings: list[Standing], zone: ZoneInfo) -> Summary:
    groups = {
        "These students keep their extensions": [standing.person.id for standing in standings if standing.due != due],
        "These students are now late": [standing.person.id for standing in standings if standing.is_late],
    }
    message = f"{assignment} is due on {in_full(due, zone)}." if due else f"{assignment} has no deadline."
    return Summary(message, _named(groups))


def of_extension(standing: Standing, zone: ZoneInfo) -> Summary:
    student, due = standing.person.id, standing.extension
    if due is None:
        return Summary(f"{student} has no extension.")
    notes = []
    if standing.due is None:
        notes.append("The extension counts once the class has a deadline.")
    elif standing.due != due:
        notes.append("The extension ends before the class's deadline, so it does not count. Check both dates.")
    return Summary(f"{student} has an extension until {in_full(due, zone)}.", notes)


def of_collecting(collected: "Collected") -> Summary:
    message = f"Collected {count(len(collected.new), 'new submission')}."
    if collected.unchanged:
        message += f" {len(collected.unchanged)} had been collected before."
    if files := sum(concern.left_out is not None for concern in collected.concerns):
        message += f" Left out {count(files, 'file')}."
    enrolled = "These senders are not on the roster, so their work is filed under these ids until you import one"
    notes = _named({enrolled: collected.enrolled}) + collected.remarks
    return Summary(message, notes, {"Not changed": as_lines(collected.notes)})


def of_grading(graded: "GradedClass", seconds: float) -> Summary:
    results = {standing.person.id: standing.result for standing in graded.standings if standing.result}
    ran = {standing.person.id: standing.key for standing in graded.standings if standing.key in graded.ran}
    held = {standing.person.id for standing in graded.standings if standing.obstacles}
    fresh = {student: result for student, result in results.items() if student in ran}
    people = {standing.person.id: standing.person for standing in graded.standings}
    moved = []
    for student, result in fresh.items():
        before = graded.before.get(ran[student])
        if before is not None and before != result.score:
            now = "no score" if result.score is None else f"{result.score:g}"
            moved.append(f"{people[student]}: from {before:g} to {now}" + (", and held" if student in held else ""))
    groups = {
        "These notebooks reached a limit": [student for student, result in fresh.items() if result.incidents],
        "These notebooks were run without the sandbox": [
            student for student, result in results.items() if not result.sandboxed
        ],
        "Not handed in": [standing.person.id for standing in graded.standings if standing.state is State.MISSING],
    }
    for identity, students in shared_identities(graded.standings).items():
        groups[f"These students typed the same data-set id, {identity}"] = students
    repaired = [student for student, result in fresh.items() if result.repairs]
    unchanged = f"; {len(results) - len(ran)} had not changed" if len(results) > len(ran) else ""
    return Summary(
        f"Graded {count(len(ran), 'submission')} in {seconds:.1f} s{unchanged}.",
        _range([result for student, result in results.items() if student not in held]) + _named(groups),
        {
            "Scores that changed": moved,
            f"Repaired: {some(repaired)}": _repairs(fresh),
            "Hidden asserts that the judge cannot settle": as_lines(graded.notes),
        },
    )


def of_feedback(returned: "Returned") -> Summary:
    notes = []
    if returned.through_exchange:
        fetch = f"nbgrader fetch_feedback {returned.assignment}"
        notes.append(f"Returned {count(returned.through_exchange, 'page')} through the exchange. Students run: {fetch}")
    if returned.unmarked:
        notes.append(f"Marks are missing on {count(returned.unmarked, 'page')}. Return feedback again after marking.")
    return Summary(f"Wrote {count(returned.pages, 'feedback page')}.", notes)


def _named(groups: dict[str, list[str]]) -> list[str]:
    """A line for each group that is not empty."""
    return [f"{title}: {some(names)}" for title, names in groups.items() if names]


def _range(results: list[Result]) -> list[str]:
    scores = [result.score for result in results if result.score is not None]
    if not scores:
        return []
    points = max(sum(question.points for question in result.questions if not question.by_hand) for result in results)
    median = statistics.median(scores)
    return [f"Automatic points, of {points:g}: median {median:g}, lowest {min(scores):g}, highest {max(scores):g}."]


def _repairs(results: dict[str, Result]) -> list[str]:
    """Say who was repaired and how: one line for each repair, the commonest first."""
    students_by_repair = defaultdict(list)
    for student, result in results.items():
        for repair in dict.fromkeys(result.repairs):
            students_by_repair[repair].append(student)
    commonest = sorted(students_by_repair.items(), key=lambda each: -len(each[1]))
    lines = []
    for repair, students in commonest[:MOST_REPAIRS]:
        who = ", ".join(students) if len(students) <= MOST_NAMED else count(len(students), "student")
        lines.append(f"{textwrap.shorten(repair, LONGEST_REPAIR)} ({who})")
    if rest := commonest[MOST_REPAIRS:]:
        lines.append(f"The report lists {count(len(rest), 'other repair')}.")
    return lines
