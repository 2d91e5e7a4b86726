"""Makes Formgrader and nbgrader's commands for staff do what the toolkit's commands do.

Importing this package does it. nbgrader imports it because a setting names one of the two classes below, and a Jupyter
server because it is an extension. Students' commands import it too, so the workflows are loaded only when needed.
"""

from typing import Any

from nbgrader.exchange import default

from autograder.formgrader import links
from autograder.internals.nbgrader_formgrader import Guard, guard_formgrader
from autograder.internals.nbgrader_takeover import Settings, Step, take_over_steps


class Toolkit(default.Exchange):
    """A course names this as `c.ExchangeFactory.exchange`, which every command of nbgrader imports and none uses."""


class IfMovedOver(default.Exchange):
    """The installed settings name this. It leaves a course to stock nbgrader until the toolkit has been used in it."""


def _run(step: Step) -> Any:
    from autograder.formgrader.courses import is_ours

    if not is_ours(step.settings):
        return step.run_stock()
    from autograder.formgrader.steps import run

    return run(step)


def _guard_for(settings: Settings, user: str) -> Guard | None:
    from autograder.formgrader.courses import is_ours

    if not is_ours(settings):
        return None
    from autograder.formgrader.guard import CourseGuard

    return CourseGuard(settings, user)


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    links.guard_logout(server)


take_over_steps(_run)
guard_formgrader(_guard_for, links.check_course_folder)
