"""What a submission may use."""

from dataclasses import dataclass

MB = 1 << 20
# The environment of workers and kernels: one thread each, and the same order of a set in every run.
REPEATABLE = {"PYTHONHASHSEED": "0"} | {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMEXPR")}


@dataclass(frozen=True)
class Limits:
    """These settings say what a submission may use.

    Seconds count while the code computes or sleeps. They do not count while it waits for a free CPU, so a busy machine
    does not change scores. If a student loses a point after reaching the limit on memory, threads or files, the score
    is held for a person.
    """

    cell_seconds: float = 30
    """One cell may run this long. Past the limit, it is stopped, but its imports and functions are kept. If you set
    only nbgrader's `c.Execute.timeout`, that value is used. The shipped course sets 10."""
    call_seconds: float = 5
    """One call by a hidden check may run this long. Past the limit, the check fails. Once anything in a notebook with
    hidden checks has run out of time, this is also the limit for its locked cells that earn no points. The shipped
    course sets 2."""
    notebook_seconds: float = 900
    """One notebook may run this long. Past the limit, its status is `unfinished`. If you do not set it, it is at least
    10 times `cell_seconds`."""
    memory_mb: int = 2048
    """The kernel and its processes may use this much memory, beyond the libraries that are already loaded. Past the
    limit, the code gets a `MemoryError`, or the cell is stopped."""
    output_mb: int = 30
    """One notebook may show this much in figures and other displays. The rest is cut."""
    cell_characters: int = 100_000
    """One cell may print this much text. The rest is cut."""
    disk_mb: int = 500
    """All the files that the code writes may be this large together. Past the limit, the cell is stopped, and the
    folder is reset."""
    file_count: int = 10_000
    """The code may write this many files. Past the limit, the cell is stopped. A submission that holds more files is
    `unreadable`."""
    thread_count: int = 256
    """The code may run this many threads and processes. No more can start."""
    submission_mb: int = 200
    """One submission may be this large, also after its archives are unpacked. A larger one is `unreadable`."""
    download_mb: int = 20_000
    """One LMS download may be this large when it is unpacked. A larger one is refused."""
    archive_depth: int = 3
    """A submission may have this many levels of zips inside zips. One with more is `unreadable`."""

    sandbox: bool = True
    """`False` turns the sandbox off for every command and for Formgrader's button, as --no-sandbox does."""
    allow_subprocesses: bool | None = None
    """This says whether student code may start processes, which run in the same sandbox. `None` allows them wherever
    the sandbox can limit their number. `False` never allows them. `True` allows them even with no limit. See
    docs/sandbox.md."""
    read_paths: tuple[str, ...] = ()
    """Student code may also read the files and folders in this list."""
    environment: tuple[tuple[str, str], ...] = ()
    """This dict holds environment variables for the kernel, which gets none of yours. If it has a `PYTHONPATH`, student
    code may read those folders."""
    landlock_abi: int = 0
    """The sandbox uses no Landlock feature above this level. With 0, it uses all that the machine has."""
