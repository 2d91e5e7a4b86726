"""Finds an author's errors in the checks, and says where they are."""

import ast
import contextlib
import functools
import json
import math
import re
import sys
from collections.abc import Callable, Iterator
from typing import Any

from autograder.check.compare import plain
from autograder.check.mistakes import Mistakes
from autograder.check.student import Arguments, Keywords, Reply, call_on_copies
from autograder.formats.markdown import last_heading
from autograder.formats.python import names_bound, names_read, statements_that_run
from autograder.kernel.notebook import Unfinished
from autograder.model.assignment import Assignment
from autograder.model.cells import GUARD, Cell, grade_id, has_hidden_checks, is_code, points_of
from autograder.model.result import Result
from autograder.scoring.asserts.placement import Place, key_of
from autograder.scoring.checks.calls import Calls
from autograder.scoring.checks.conversation import as_raised
from autograder.scoring.checks.session import Session
from autograder.scoring.grader import Grader, sample
from autograder.scoring.marking.follow_through import Marking
from autograder.wire.copies import copied

UNDEFINED = re.compile(r"NameError: name '(\w+)' is not defined")  # a self-check may quote it
OF_A_LIBRARY_CLASS = r"\b(?:patch\.object|monkeypatch\.setattr)\((?!student\.|solution\.)(?:\w+\.)+[A-Z]\w*,"


class CallsWithStandIn(Calls):
    """Calls into a notebook, except that one of the author's own functions answers for one name."""

    name = ""
    stand_in: Callable[..., Any]

    def call(self, name: str, arguments: Arguments, keywords: Keywords) -> Any:
        if name != self.name:
            return super().call(name, arguments, keywords)
        try:
            return plain(self.stand_in(*copied(arguments), **keywords))
        except Exception as error:
            raise as_raised(name, type(error), str(error), error.args, None) from None

    def probe(self, name: str, arguments: Arguments, keywords: Keywords) -> Reply:
        if name != self.name:
            return super().probe(name, arguments, keywords)
        return call_on_copies(functools.partial(self.call, name), arguments, keywords)


def misfits(assignment: Assignment, session: Session) -> Iterator[str]:
    """Say where the checks and the notebook's cells disagree."""
    cells = {grade_id(cell): cell for cell in assignment.checked_cells}
    if len(cells) < len(assignment.checked_cells):
        yield f"source/{assignment.name}: two notebooks use one grade id for hidden checks. Rename one."
    for name, data in assignment.reference.items():
        if not name.endswith(".py"):
            continue
        for node in statements_that_run(data.decode(errors="replace")):
            if re.search(OF_A_LIBRARY_CLASS, ast.unparse(node)):
                yield f"reference/{name}:{node.lineno}: a patch of a library's class cannot reach students. Use forbid."
    orphans = {check.cell: check for check in reversed(session.checks) if check.cell not in cells}
    for check in orphans.values():
        yield (
            f"{check.place}: no cell {check.cell!r} is marked by hidden checks. If you dropped that exercise, delete "
            f"its checks too. If not, give that id to an autograder test cell with the line\n    {GUARD}"
        )
    for name, cell in cells.items():
        own = session.checks_of(name)
        total = sum(check.points for check in own)
        if not own:
            yield (
                f"{_titled_place(assignment, cell)}: reference/{assignment.name} has no check for it. Write one in "
                f"checks_{name.removeprefix('check_')}.py. To drop the exercise, delete this cell and its answer cell."
            )
        elif not math.isclose(total, points_of(cell)):
            yield (
                f"{own[0].place}: the checks for {name} add up to {total:g} points, "
                f"but {assignment.place_of(cell)} is worth {points_of(cell):g}."
            )


def lost_points(grader: Grader, solution: Result) -> Iterator[str]:
    """Say where the instructor's own solution falls short."""
    if solution.reason:
        yield solution.reason
    for place, earned, worth, feedback in _items(grader, solution):
        if earned < worth:
            yield f"{place}: the source notebook earns {earned:g} of {worth:g} points. {feedback}"


def free_points(grader: Grader) -> Iterator[str]:
    """Say where a blank notebook earns points."""
    blank = grader.grade(sample(grader.assignment, solved=False)).result
    if blank.reason and not grader.session.broken:
        yield blank.reason
    for place, earned, _, _ in _items(grader, blank):
        if earned:
            yield f"{place}: a blank notebook earns {earned:g} points here. Make the check need an answer."


def failed_self_checks(grader: Grader) -> Iterator[str]:
    """Say which cells need a name that is gone, or else where the solution fails a self-check."""
    if missing := missing_names(grader):
        yield from missing
        return
    for cell, error in _errors_of_solution(grader):
        if has_hidden_checks(cell):
            place = grader.assignment.place_of(cell)
            yield f"{place}: the solution fails the self-check that students see ({error[:300].rstrip(': ')})."


def missing_names(grader: Grader) -> list[str]:
    """Name the cells that need what no cell has defined, as after an exercise is dropped, and say what to do."""
    assignment = grader.assignment
    errors = [(cell, UNDEFINED.findall(error)) for cell, error in _errors_of_solution(grader)]
    if not errors or not errors[0][1]:  # after any other error, names may be missing only because of that
        return []
    missing = {name for _, names in errors for name in names}
    lines = []
    for master in assignment.masters:
        for cell, text in zip(master.cells, master.solved, strict=True):
            needed = {name for failed, names in errors if failed is cell for name in names}
            if is_code(cell):
                statements = statements_that_run(text)
                needed |= (missing & names_read(statements)).difference(*map(names_bound, statements))
            if needed:
                lines.append(f"{_titled_place(assignment, cell)}: it needs {', '.join(sorted(needed))}.")
    advice = (
        "These names are not defined when the solution runs. Define them, for example in a given cell. Or change or "
        f"delete the cells above, with their text. If you delete a tests cell, delete its checks in "
        f"reference/{assignment.name} too. If a cell is meant to fail, give it the tag raises-exception."
    )
    return [*lines, advice]


@functools.lru_cache(1)
def _errors_of_solution(grader: Grader) -> list[tuple[Cell, str]]:
    """Run the solution with the self-checks that students get, and list the master's cells that end in an error."""
    assignment = grader.assignment
    if not assignment.checked_cells:
        return []
    found = []
    with grader.executor.scratch(grader.repairer.repair(sample(assignment, solved=True)).files) as scratch:
        for master in assignment.masters:
            cells = json.loads(sample(assignment, solved=True)[f"{master.name}.ipynb"])["cells"]
            with grader.executor.running(master, cells, scratch) as run, contextlib.suppress(Unfinished):
                list(run.steps())
            for original, cell in zip(master.cells, cells, strict=True):
                error = next((output for output in cell.get("outputs", ()) if "ename" in output), None)
                if error and "raises-exception" not in cell["metadata"].get("tags", ()):
                    found.append((original, f"{error['ename']}: {error['evalue']}"))
    return found


def _titled_place(assignment: Assignment, cell: Cell) -> str:
    """Say where a cell stands, with the last heading above it."""
    master = next(master for master in assignment.masters if cell in master.cells)
    above = master.cells[: master.cells.index(cell)]
    titles = [title for each in above if not is_code(each) and (title := last_heading(each["source"]))]
    place = assignment.place_of(cell).removesuffix(" ()")
    return f'{place}, under "{titles[-1]}"' if titles else place


def unjudged_cells(grader: Grader) -> list[tuple[str, str]]:
    """List the cells whose hidden asserts the judge cannot settle."""
    assignment, places = grader.assignment, grader.executor.placement.places
    consequences = {
        Place.KERNEL: "it cannot run outside the student's kernel, so its score can be forged.",
        Place.UNPROVEN: "the source notebook fails it, so work that passes it only in its own kernel is held.",
    }
    return [
        (assignment.place_of(cell), consequences[place])
        for master in assignment.masters
        for cell in master.cells
        if (place := places.get(key_of(master, grade_id(cell)))) in consequences
    ]


def _items(grader: Grader, result: Result) -> Iterator[tuple[str, float, float, str]]:
    """Yield the place, points earned, worth and feedback of each hidden check and each assert cell."""
    cells = {(m.name, grade_id(cell)): cell for m in grader.assignment.masters for cell in m.cells}
    for question in result.questions:
        for check, verdict in zip(grader.session.checks_of(question.id), question.verdicts, strict=False):
            yield check.place, verdict.earned, verdict.points, verdict.feedback
        if not question.by_hand and not question.verdicts:
            place = grader.assignment.place_of(cells[question.notebook, question.id])
            yield place, question.score or 0, question.points, question.feedback


def missed_mistakes(grader: Grader) -> Iterator[str]:
    """Put each named mistake into the solution, and say where the checks do not charge it by its name."""
    untried = _catalogues(grader.session)
    if not untried or grader.session.broken:
        return
    repaired = grader.repairer.repair(sample(grader.assignment, solved=True))
    for master in grader.assignment.masters:
        cells = repaired.notebooks[master.name].cells
        with grader.executor.scratch(repaired.files) as scratch, grader.executor.running(master, cells, scratch) as run:
            calls = CallsWithStandIn(run, grader.executor.background)  # a kernel has only one such conversation
            for name in map(grade_id, run.steps()):
                for catalogue in [each for each in untried if name == f"check_{each.function}"]:
                    untried.remove(catalogue)
                    yield from _try_mistakes(grader.session, calls, catalogue, name)
    for catalogue in untried:
        if catalogue.known:
            yield f"{grader.session.relative(catalogue.known[0].place)}: there is no cell check_{catalogue.function}."


def _catalogues(session: Session) -> set[Mistakes]:
    """Find the catalogues of mistakes in the reference's modules that the checks have imported."""
    names = {path.stem for path in (session.root / "reference").rglob("*.py")}
    modules = [sys.modules[name] for name in names if name in sys.modules]
    return {value for module in modules for value in vars(module).values() if isinstance(value, Mistakes)}


def _try_mistakes(session: Session, calls: CallsWithStandIn, catalogue: Mistakes, cell: str) -> Iterator[str]:
    for mistake in catalogue.known:
        calls.name, calls.stand_in = catalogue.function, mistake.function
        calls.passed_cells, calls.impure = set(), set()
        verdicts = Marking(session, calls, searches=False).mark(cell)
        what = f"{session.relative(mistake.place)}: the mistake {'+'.join(mistake.names)!r}"
        if all(verdict.earned == verdict.points for verdict in verdicts):
            yield f"{what} passes every check of {cell}. Add a check or a probe that it fails."
        elif not any(verdict.mistakes == mistake.names for verdict in verdicts):
            yield f"{what} is caught but not named. Pass `mistakes=`, or add a probe that tells it from the rest."
