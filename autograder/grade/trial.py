"""Judges the run of the instructor's own solution, by comparing it with a run in their real environment."""

import dataclasses
import importlib.util
import os
from collections.abc import Iterable
from importlib.machinery import PathFinder
from pathlib import Path

from autograder.kernel.environment import withheld
from autograder.model.assignment import Assignment
from autograder.model.errors import Refusal
from autograder.model.obstacle import Barrier, Obstacle
from autograder.model.result import Result, Trial
from autograder.sandbox.paths import readable_paths
from autograder.scoring.mentions import variables_in
from autograder.scoring.worker import Worker

PLENTY = 1 << 20


def judge_trial(assignment: Assignment, trial: Trial) -> list[str]:
    """Refuse if the class would lose points through no fault of its own. Returns what is worth a warning."""
    if not trial.problems:
        return []
    real = _run_as_in_jupyter(assignment, set(os.environ))
    if _earns_more(real, trial.result):
        variables = _needed_variables(assignment, trial.result, real)
        obstacles = [_as_folder(each) for each in trial.result.obstacles if not _is_on_import_path(each)]
        obstacles += [Obstacle(Barrier.VARIABLE, name) for name in sorted(variables)]
        steps = _steps(obstacles + _paths_in(variables - {"PYTHONPATH"}, assignment))
        heading = "The source notebook passes in your own environment, but not in the grader's. Nothing was recorded."
        raise Refusal("\n".join([heading, *trial.problems, *(steps or ["See docs/kernel.md for how the two differ."])]))
    problems = trial.problems + _steps(trial.result.obstacles)
    if assignment.checked_cells:
        raise Refusal("\n".join(["The source notebook does not pass its own checks:", *problems]))
    return problems  # an ordinary nbgrader source need not hold solutions


def _steps(obstacles: Iterable[Obstacle]) -> list[str]:
    return [each.advice for each in dict.fromkeys(obstacles)]


def _paths_in(variables: set[str], assignment: Assignment) -> list[Obstacle]:
    """A variable that names a file or a folder is of no use to a kernel that cannot read it."""
    paths = sorted(os.environ[name] for name in variables if os.path.exists(os.environ[name]))
    readable = readable_paths(assignment.limits)
    closed = [path for path in paths if not any(map(Path(path).resolve().is_relative_to, readable))]
    return [Obstacle(Barrier.READING, path) for path in closed]


def _is_on_import_path(obstacle: Obstacle) -> bool:
    """Tell whether a package is missing only because the kernel does not get our PYTHONPATH."""
    folders = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    return obstacle.barrier is Barrier.PACKAGE and bool(
        PathFinder.find_spec(obstacle.subject, list(filter(None, folders)))
    )


def _as_folder(obstacle: Obstacle) -> Obstacle:
    """A package that was installed with `pip install -e` lies in a folder of its own, which the kernel cannot read."""
    is_package = obstacle.barrier is Barrier.PACKAGE and obstacle.subject.isidentifier()
    spec = importlib.util.find_spec(obstacle.subject) if is_package else None
    if spec is None or spec.origin is None:
        return obstacle
    return Obstacle(Barrier.READING, str(Path(spec.origin).parents[1 if spec.submodule_search_locations else 0]))


def _run_as_in_jupyter(assignment: Assignment, variables: set[str]) -> Result:
    """Run the solution unconfined, with these of our variables, beside the course's folders, and in a stock kernel."""
    environment = {name: os.environ[name] for name in sorted(variables)} | dict(assignment.limits.environment)
    limits = dataclasses.replace(
        assignment.limits,
        sandbox=False,
        environment=tuple((environment | {"NBGRADER_EXECUTION": "autograde", "PIP_NO_INDEX": "1"}).items()),
        **dict.fromkeys(("memory_mb", "disk_mb", "file_count", "thread_count"), PLENTY),  # type: ignore[arg-type]
    )
    course = Path(assignment.surroundings.course)
    surroundings = dataclasses.replace(
        assignment.surroundings,
        nearby=(
            *((f"{course.name}/{path.name}", str(path)) for path in course.iterdir()),
            *assignment.surroundings.nearby,
        ),
        is_stock_kernel=not assignment.checked_cells,  # hidden checks need ours
        has_judge=False,
    )
    with Worker() as worker:
        return worker.try_solution(dataclasses.replace(assignment, limits=limits, surroundings=surroundings)).result


def _earns_more(one: Result, other: Result) -> bool:
    """Tell whether one result is better than the other on any question."""
    scores = {question.key: question.score or 0 for question in other.questions}
    return any((question.score or 0) > scores.get(question.key, 0) for question in one.questions)


def _needed_variables(assignment: Assignment, ours: Result, real: Result) -> set[str]:
    """Find the variables that the solution needs: those that its code names, or else those that a library reads."""
    unknown = withheld(assignment.limits)
    code = [text for master in assignment.masters for text in master.solved]
    code += [data.decode(errors="replace") for name, data in assignment.files.items() if name.endswith(".py")]
    needed = variables_in("\n".join(code)) & unknown
    if any(map(_is_on_import_path, ours.obstacles)):
        needed.add("PYTHONPATH")
    if not needed and all(each.barrier is Barrier.ABSENT_FILE for each in ours.obstacles):
        return _search(assignment, sorted(unknown), real)
    return needed


def _search(assignment: Assignment, suspects: list[str], real: Result) -> set[str]:
    """Find a variable without which the solution loses points, by halving the list."""

    def is_missed(names: list[str]) -> bool:
        return _earns_more(real, _run_as_in_jupyter(assignment, set(os.environ) - set(names)))

    if not suspects or not is_missed(suspects):
        return set()
    while len(suspects) > 1:
        half = len(suspects) // 2
        suspects = suspects[:half] if is_missed(suspects[:half]) else suspects[half:]
    return set(suspects)
