"""Workers on a Dask cluster. Files travel with each task, so no file system is shared."""

import functools
import importlib.metadata
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import autograder
from autograder import sandbox
from autograder.formats.folder import digest
from autograder.grade.pool import Answer
from autograder.model.assignment import Assignment
from autograder.model.errors import Refusal
from autograder.scoring.worker import Worker

WAIT_SECONDS = 600  # a batch system may queue the first worker
_local = threading.local()


class ClusterPool:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise Refusal('--scheduler needs Dask. Install it from the checkout: pip install ".[cluster]"') from None
        try:
            self._client = distributed.Client(address, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise Refusal(f"No Dask scheduler answers at {address}: {error}") from None
        self._executor = self._client.get_executor(pure=False, retries=2)

    def prepare(self, assignment: Assignment, tasks: int) -> int:
        try:
            self._client.wait_for_workers(1, timeout=WAIT_SECONDS)
            answers = self._client.run(_vet, versions(), assignment, on_error="return")
        except (TimeoutError, OSError, ImportError) as error:
            raise Refusal(f"The cluster has no worker that answers ({error}). Start one, and grade again.") from None
        if refused := [f"The worker {address} is refused: {why}" for address, why in answers.items() if why]:
            raise Refusal("\n".join([*refused, "Mend or stop those workers, and grade again."]))
        # As a task and not as scattered data, so that it is sent once and outlives any worker.
        self._assignment = self._client.submit(tuple, [_Sealed(assignment)], pure=False)
        return max(sum(self._client.nthreads().values()), 16)  # more workers may join

    def submit(self, method: Callable[..., Answer], assignment: Assignment, *arguments: Any) -> Future[Answer]:
        return self._executor.submit(_run, versions(), self._assignment, _Sealed(method, *arguments))

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()


class _Sealed:
    """Dask looks for its own keys and tasks inside the dicts, tuples and dataclasses that it is given."""

    def __init__(self, *content: Any) -> None:
        self.content = content


@functools.cache
def versions() -> dict[str, str]:
    """What must be the same on every worker, for marks to be."""
    package = Path(autograder.__file__).parent
    code = digest({path.relative_to(package).as_posix(): path.read_bytes() for path in package.rglob("*.py")})
    libraries = {name: importlib.metadata.version(name) for name in ("numpy", "matplotlib")}
    return {"autograder": f"{autograder.__version__} ({code[:8]})", **libraries}


def _vet(wanted: dict[str, str], assignment: Assignment) -> None:
    for name, version in versions().items():
        if wanted.get(name) != version:
            raise Refusal(f"It has {name} {version}, and this machine has {wanted.get(name)}.")
    if assignment.limits.sandbox:
        sandbox.require(assignment.limits, assignment.secrets)


def _run(wanted: dict[str, str], shared: tuple[_Sealed], task: _Sealed) -> Any:
    """Runs in one of a Dask worker's threads, each of which keeps a worker process of ours."""
    (assignment,), (method, *arguments) = shared[0].content, task.content
    _vet(wanted, assignment)  # again, for a worker that joined later
    if not hasattr(_local, "worker"):
        _local.worker = Worker()
    return method(_local.worker, assignment, *arguments)
