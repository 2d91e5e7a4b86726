"""The handle on a worker process. Everything that grades goes through one."""

import contextlib
import os
import pickle
import subprocess
import sys
from typing import Any

from autograder.formats.tokens import withdraw_token
from autograder.model.assignment import Assignment, Files
from autograder.model.errors import Refusal
from autograder.model.limits import REPEATABLE
from autograder.model.result import Graded, Result, Status, Trial


class Worker:
    """Grades in a process of its own. That starts by exec, so it is safe inside a Jupyter server or a Dask worker."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._assignment: Assignment | None = None
        self._start()  # now, so that its imports overlap the caller's

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def grade(self, assignment: Assignment, files: Files) -> Graded:
        """Grade one submission. A fault of ours becomes a status, and the next submission gets a new process."""
        try:
            return self._ask(assignment, "grade", files)
        except RuntimeError as error:
            last_line = str(error).strip().splitlines()[-1]
            return Graded(Result(Status.ERROR, f"The grader failed ({last_line}).", "Grade again."))

    def try_solution(self, assignment: Assignment) -> Trial:
        """Grade the source notebook, and say where it loses points."""
        try:
            return self._ask(assignment, "try")
        except RuntimeError as error:
            return Trial(Result(Status.ERROR), [str(error).strip()])

    def verify(self, assignment: Assignment) -> list[str]:
        """Say which points a blank earns, and which named mistakes the checks miss."""
        try:
            return self._ask(assignment, "verify")
        except RuntimeError as error:
            return [str(error).strip()]

    def hang_up(self) -> None:
        """Tell the process to end, without waiting for it."""
        process = self._process  # another thread may close us meanwhile
        if process and process.stdin:
            with contextlib.suppress(OSError):
                process.stdin.close()

    def close(self) -> None:
        self.hang_up()
        process, self._process, self._assignment = self._process, None, None
        if process and process.stdout:
            process.wait()
            process.stdout.close()

    def _start(self) -> subprocess.Popen[bytes]:
        withdraw_token()
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "autograder.scoring.server"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment | REPEATABLE,
            start_new_session=True,  # Ctrl-C is for the coordinator, which then hangs up
        )
        return self._process

    def _ask(self, assignment: Assignment, *request: Any) -> Any:
        if self._assignment is not None and self._assignment != assignment:
            self.close()
        process = self._process or self._start()
        assert process.stdin and process.stdout
        try:
            if self._assignment is None:
                self._assignment = assignment
                pickle.dump(assignment, process.stdin)
            pickle.dump(request, process.stdin)
            process.stdin.flush()
            reply = pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            reply = RuntimeError("a worker process died")
        if isinstance(reply, Refusal | RuntimeError):
            self.close()
            raise reply
        return reply
