"""Workers on a Dask cluster. Files travel with each task, so no file system is shared.

Only a vetted worker is sent anything secret. Each task names the workers that may run it, and the assignment is kept
out of Dask's own store, which Dask copies to any worker at all when it retires another.
"""

import contextlib
import functools
import importlib.metadata
import threading
import time
import uuid
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import autograder
from autograder import sandbox
from autograder.formats.folder import digest
from autograder.grade import encryption
from autograder.grade.pool import Answer
from autograder.model.assignment import Assignment, imports_of
from autograder.model.errors import Refusal
from autograder.scoring.worker import Worker

WAIT_SECONDS = 600  # a batch system may queue the first worker
WATCH_SECONDS = 0.5  # between looks at who has joined or left
MOST_SENDS = 5  # of one task, which may be what kills its workers
_assignments: dict[str, Assignment] = {}  # on a worker, by the id of the run
_workers: dict[str, dict[int, Worker]] = {}  # likewise, and then by thread


@dataclass
class _Task:
    call: "_Sealed"
    answer: Future[Any] = field(default_factory=Future)
    sent: Future[Any] | None = None
    workers: frozenset[str] = frozenset()  # those that may run what was sent
    sends: int = 0


class ClusterPool:
    """Unless `unencrypted`, nothing secret leaves a machine without TLS. `warn` hears of workers that are left out."""

    def __init__(
        self, address: str, *, unencrypted: bool = False, warn: Callable[[str], None] = lambda message: None
    ) -> None:
        self._client = _connect(address, unencrypted)
        self._executor = self._client.get_executor(pure=False, retries=2)
        self._unencrypted, self._warn = unencrypted, warn
        self._run_id = uuid.uuid4().hex
        self._seen: set[str] = set()
        self._vetted: frozenset[str] = frozenset()
        self._tasks: list[_Task] = []
        self._lock = threading.Lock()  # of the tasks
        self._closed = threading.Event()
        self._failure: Refusal | None = None

    def prepare(self, assignment: Assignment, tasks: int) -> int:
        self._assignment = assignment
        try:
            self._client.wait_for_workers(1, timeout=WAIT_SECONDS)
            refused = self._vet_newcomers(assignment)
        except (TimeoutError, OSError, ImportError) as error:
            raise Refusal(f"The cluster has no worker that answers ({error}). Start one, and grade again.") from None
        if refused:
            lines = [f"The worker {address} is refused: {why}" for address, why in refused.items()]
            raise Refusal("\n".join([*lines, "Fix or stop those workers, and grade again."]))
        threading.Thread(target=self._watch, args=[assignment], daemon=True).start()
        return max(sum(self._client.nthreads().values()), 16)  # more workers may join

    def submit(self, method: Callable[..., Answer], assignment: Assignment, *arguments: Any) -> Future[Answer]:
        assert assignment is self._assignment, "a cluster runs only the assignment that it was prepared for"
        task = _Task(_Sealed(method, *arguments))
        with self._lock:
            self._tasks.append(task)
            self._send(task)
        return task.answer

    def close(self) -> None:
        self._closed.set()
        with contextlib.suppress(Exception):  # the cluster may be gone
            self._client.run(_forget, self._run_id, workers=list(self._vetted), on_error="ignore", callback_timeout=2)
        self._executor.shutdown(wait=False)
        self._client.close()

    def _vet_newcomers(self, assignment: Assignment) -> dict[str, str]:
        """Hand the assignment to each new worker that may have it. Returns why the others may not, by address."""
        present = set(self._client.nthreads())
        new, self._seen = present - self._seen, present
        self._vetted &= present
        refused = {} if self._unencrypted else self._exposed(new)
        wanted = versions(frozenset(imports_of(assignment))) if new else {}
        for address, error in self._ask(new - set(refused), _admit, wanted, self._run_id, assignment).items():
            if error is None:
                self._vetted |= {address}
            else:
                refused[address] = str(error)
        return refused

    def _exposed(self, workers: set[str]) -> dict[str, str]:
        """Why each of these workers cannot be sent secrets, if it cannot.

        A worker has two links. Others fetch its results from its own address, and its tasks arrive over the
        connection that it made to the scheduler, which may listen on several addresses.
        """
        step = f"Start it with TLS (see docs/cluster.md), {encryption.ALLOW_UNENCRYPTED}."
        exposed = {}
        for address in workers:
            if not encryption.is_protected(address):
                exposed[address] = f"Its address is neither TLS nor loopback, so answers would go unencrypted. {step}"
        for address, link in self._ask(workers - set(exposed), _scheduler_address).items():
            if isinstance(link, Exception):
                exposed[address] = f"It does not answer, or lacks this version of the toolkit ({link})."
            elif not encryption.is_protected(link):
                exposed[address] = f"It reaches the scheduler at {link}, so answers would go unencrypted. {step}"
        return exposed

    def _ask(self, workers: set[str], function: Callable[..., Any], *arguments: Any) -> dict[str, Any]:
        """Call the function on these workers alone. Returns what it returned or raised, by address."""
        if not workers:
            return {}
        return self._client.run(function, *arguments, workers=sorted(workers), on_error="return")

    def _send(self, task: _Task) -> None:
        """Send the task to the vetted workers. While there is none it waits: to Dask, an empty list means any."""
        workers = self._vetted
        if self._failure:
            _fail(task, self._failure)
        elif task.sends == MOST_SENDS:
            _fail(task, Refusal(f"The cluster lost the workers for this work {MOST_SENDS} times."))
        elif workers:
            task.workers, task.sends = workers, task.sends + 1
            task.sent = self._executor.submit(
                _run, self._run_id, task.call, workers=sorted(workers), allow_other_workers=False
            )
            task.sent.add_done_callback(functools.partial(_pass_on, task))

    def _watch(self, assignment: Assignment) -> None:
        """Vet the workers that join, and keep the tasks moving, until the pool is closed."""
        staffed = time.monotonic()
        try:
            while not self._closed.wait(WATCH_SECONDS):
                for address, why in self._vet_newcomers(assignment).items():
                    self._warn(f"The worker {address} joined, and is left out: {why}")
                self._resend_stranded()
                if self._vetted:
                    staffed = time.monotonic()
                elif time.monotonic() - staffed > WAIT_SECONDS:
                    raise TimeoutError(f"it has had no usable worker for {WAIT_SECONDS} seconds")
        except Exception as error:  # whatever it is, no task may wait for ever
            with self._lock:
                self._failure = Refusal(f"The cluster stopped grading: {error}.")
                for task in self._tasks:
                    _fail(task, self._failure)

    def _resend_stranded(self) -> None:
        """Send again each task whose workers have all left, or whose worker was replaced at the same address."""
        with self._lock:
            self._tasks = [task for task in self._tasks if not task.answer.done()]
            for task in self._tasks:
                sent = task.sent
                if sent and sent.done():
                    error = None if sent.cancelled() else sent.exception()
                    if not isinstance(error, _NotVetted):
                        continue
                    self._seen.discard(str(error))
                    self._vetted -= {str(error)}
                elif sent and task.workers & self._vetted:
                    continue
                task.sent = None
                if sent:
                    sent.cancel()
                self._send(task)


def _connect(address: str, unencrypted: bool) -> Any:
    """A Dask client of the scheduler. An address that is not allowed is refused before any connection."""
    try:
        import distributed
    except ImportError:
        raise Refusal('--scheduler needs Dask. Install it from the checkout: pip install ".[cluster]"') from None
    address = distributed.comm.normalize_address(address)  # Dask's settings say what no scheme means
    if not unencrypted:
        encryption.require_protected(address)
    try:
        if not distributed.dask.config.get("distributed.client.security-loader"):  # a loader replaces the settings
            encryption.require_settings(address, distributed.Security())
        return distributed.Client(address, set_as_default=False, direct_to_workers=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise Refusal(encryption.why_not_connected(address, error)) from None


def _pass_on(task: _Task, sent: Future[Any]) -> None:
    """Make Dask's outcome the task's answer, unless the task is to be sent again."""
    if sent is not task.sent:
        return
    error = Refusal("The cluster cancelled this work.") if sent.cancelled() else sent.exception()
    if error is None:
        with contextlib.suppress(InvalidStateError):
            task.answer.set_result(sent.result())
    elif not isinstance(error, _NotVetted):
        _fail(task, error)


def _fail(task: _Task, error: BaseException) -> None:
    with contextlib.suppress(InvalidStateError):  # it has its answer
        task.answer.set_exception(error)


class _NotVetted(Exception):
    """The worker at this address is a new one, which has not been given the assignment."""


class _Sealed:
    """Dask looks for its own keys and tasks inside the dicts, tuples and dataclasses that it is given."""

    def __init__(self, *content: Any) -> None:
        self.content = content


@functools.cache
def versions(modules: frozenset[str]) -> dict[str, str]:
    """Return what must be the same on every worker, for marks to be: our code, and the packages of these modules."""
    package = Path(autograder.__file__).parent
    code = digest({path.relative_to(package).as_posix(): path.read_bytes() for path in package.rglob("*.py")})
    owners = importlib.metadata.packages_distributions()
    names = {name for module in {"numpy", "matplotlib", *modules} for name in owners.get(module.split(".")[0], ())}
    libraries = {name: importlib.metadata.version(name) for name in sorted(names)}
    return {"autograder": f"{autograder.__version__} ({code[:8]})", **libraries}


def _scheduler_address(dask_worker: Any) -> str:
    """Where this worker reaches the scheduler. Dask fills the argument in by its name."""
    return dask_worker.scheduler.address


def _admit(wanted: dict[str, str], run_id: str, assignment: Assignment) -> None:
    """Keep the assignment on this worker, or refuse if it cannot grade as the caller's machine would."""
    found = versions(frozenset(imports_of(assignment)))
    for name, version in wanted.items():
        if found.get(name) != version:
            raise Refusal(f"It has {name} {found.get(name, 'not installed')}, and this machine has {version}.")
    if assignment.limits.sandbox:
        sandbox.require(assignment.limits, assignment.secrets)
    _assignments[run_id] = assignment


def _forget(run_id: str) -> None:
    _assignments.pop(run_id, None)
    for worker in _workers.pop(run_id, {}).values():
        worker.close()


def _run(run_id: str, task: _Sealed) -> Any:
    """Runs in one of a Dask worker's threads, each of which keeps a worker process of ours."""
    from distributed import get_worker

    assignment = _assignments.get(run_id)
    if assignment is None:
        raise _NotVetted(get_worker().address)
    method, *arguments = task.content
    workers, thread = _workers.setdefault(run_id, {}), threading.get_ident()
    if thread not in workers:
        workers[thread] = Worker()
    return method(workers[thread], assignment, *arguments)
