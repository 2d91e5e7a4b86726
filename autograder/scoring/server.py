"""A worker process. It runs the checks and never student code, and answers one request at a time.

Both ends of its pipes are ours, so they carry pickles.
"""

import io
import os
import pickle
import queue
import sys
import threading
import traceback
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any, BinaryIO

from autograder import skip_slow_imports
from autograder.kernel.launcher import Launcher, new_launcher
from autograder.model.assignment import Assignment, imports_of
from autograder.model.errors import Refusal
from autograder.model.limits import MB
from autograder.model.result import Trial


def main() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # a check may print
    sys.stdin = io.StringIO()  # or ask for input
    launcher = new_launcher()  # first, so that it warms up while we do
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(os.fdopen(os.dup(0), "rb"), requests, launcher), daemon=True).start()

    def reply(value: Any) -> None:
        pickle.dump(value, replies)
        replies.flush()

    try:
        _serve(launcher, requests.get, reply)
    except Refusal as refusal:
        reply(refusal)
    except Exception:
        reply(RuntimeError(traceback.format_exc(limit=-3)))
    threading.Event().wait()  # for the listener to end the process


def _listen(pipe: BinaryIO, requests: "queue.SimpleQueue[Any]", launcher: Launcher) -> None:
    """Queue the requests. When the pipe ends, the coordinator is done or dead, so clean up and exit."""
    try:
        while True:
            requests.put(pickle.load(pipe))
    finally:
        os.dup2(1, 2)  # to nowhere: a run that is under way now fails, and that is no news
        launcher.close()
        os._exit(0)


def _serve(launcher: Launcher, receive: Callable[[], Any], reply: Callable[[Any], None]) -> None:
    skip_slow_imports()
    from autograder.formats.folder import write_files
    from autograder.kernel.proof import prove
    from autograder.scoring import audit
    from autograder.scoring.checks.session import CHECK_FILES, Session
    from autograder.scoring.grader import Grader, sample

    assignment: Assignment = receive()
    launcher.prepare(imports_of(assignment), assignment.limits)
    _limit_memory(assignment)
    session = Session(launcher.root / "checks", assignment)
    session.root.mkdir(mode=0o700)
    grader = Grader(assignment, launcher, session)
    if assignment.limits.sandbox:
        prove(launcher, assignment.limits, assignment.secrets)

    def try_solution() -> Trial:
        result = grader.grade(sample(assignment, solved=True)).result
        reading_data = frozenset(check.cell for check in session.checks if check.precedent.has_read_data)
        subjects: dict[str, frozenset[str]] = {}
        for check in session.checks:
            subjects[check.cell] = subjects.get(check.cell, frozenset()) | check.precedent.subjects
        problems = list(audit.lost_points(grader, result))
        if problems and not result.obstacles:  # a name that is gone would be the cause of them
            problems = audit.missing_names(grader) or problems
        return Trial(result, problems, audit.unjudged_cells(grader), reading_data, subjects)

    def verify() -> list[str]:
        return [*audit.free_points(grader), *audit.failed_self_checks(grader), *audit.missed_mistakes(grader)]

    def work() -> None:
        if misfits := list(audit.misfits(assignment, session)):
            raise Refusal("\n".join(misfits))
        operations: dict[str, Callable[..., Any]] = {"grade": grader.grade, "try": try_solution, "verify": verify}
        while True:
            operation, *arguments = receive()
            reply(operations[operation](*arguments))

    if any(PurePosixPath(name).match(CHECK_FILES) and name.count("/") == 1 for name in assignment.reference):
        write_files(session.root / "reference", assignment.reference)
        write_files(session.root / "source" / assignment.name, assignment.files | assignment.test_files)
        session.serve(work)
    else:
        work()


def _limit_memory(assignment: Assignment) -> None:
    """Cap this process's memory, so that a kernel that floods our sockets fails one submission, not the machine."""
    if sys.platform == "linux":
        import resource

        import psutil

        ceiling = resource.getrlimit(resource.RLIMIT_AS)[1]
        allowed = psutil.Process().memory_info().vms + (2 * assignment.limits.memory_mb + 2048) * MB
        if ceiling == resource.RLIM_INFINITY or allowed < ceiling:
            resource.setrlimit(resource.RLIMIT_AS, (allowed, ceiling))


if __name__ == "__main__":
    main()
