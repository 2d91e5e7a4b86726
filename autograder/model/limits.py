"""What a submission may use."""

from dataclasses import dataclass

MB = 1 << 20
# The environment of workers and kernels: one thread each, and the same order of a set in every run.
REPEATABLE = {"PYTHONHASHSEED": "0"} | {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMEXPR")}


@dataclass(frozen=True)
class Limits:
    """Each field is a setting: `c.Autograder.<field>` in nbgrader_config.py."""

    # Seconds count while the code computes or sleeps, and not while it waits for a free CPU.
    cell_seconds: float = 30
    call_seconds: float = 5
    notebook_seconds: float = 900
    memory_mb: int = 2048
    output_mb: int = 30
    cell_characters: int = 100_000
    disk_mb: int = 500
    file_count: int = 10_000
    thread_count: int = 256
    submission_mb: int = 200
    download_mb: int = 20_000
    archive_depth: int = 3

    sandbox: bool = True
    allow_subprocesses: bool | None = None  # None: wherever the back end can cap their number
    read_paths: tuple[str, ...] = ()
    environment: tuple[tuple[str, str], ...] = ()
    landlock_abi: int = 0  # use no Landlock feature above this level; 0 for all that the machine has
