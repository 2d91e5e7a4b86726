"""What the zip knows of an assignment. It holds no path or setting of the course's machine, and no student's data."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path

import msgspec

from autograder.kernel.specification import specification_of
from autograder.model.assignment import Assignment, Master, Surroundings
from autograder.model.cells import PYTHON_KERNEL
from autograder.model.errors import Refusal

BUNDLE_FILE = "assignment.msgpack"
OWN_MEMORY_MB = 384  # of the container, for the grader's processes and the libraries that a kernel starts with


@dataclass(frozen=True)
class Bundle:
    assignment: Assignment
    withheld: tuple[str, ...]  # the keys of the questions whose verdicts wait until grades are published

    def encode(self) -> bytes:
        return msgspec.msgpack.encode(self, order="deterministic")

    @classmethod
    def read(cls, folder: Path) -> "Bundle":
        return msgspec.msgpack.decode((folder / BUNDLE_FILE).read_bytes(), type=cls)


def portable(assignment: Assignment, container_mb: int) -> Assignment:
    """The assignment as it runs in Gradescope's container: always confined, and with nothing of this machine."""
    limits = assignment.limits
    memory_mb = min(limits.memory_mb, container_mb - OWN_MEMORY_MB)
    limits = dataclasses.replace(
        limits,
        sandbox=True,
        memory_mb=memory_mb,
        submission_mb=min(limits.submission_mb, memory_mb // 4),  # the grader holds several copies of it
        read_paths=(),
        environment=tuple((name, value) for name, value in limits.environment if name != "PYTHONPATH"),
    )
    return dataclasses.replace(
        assignment,
        masters=[_with_own_kernel(master) for master in assignment.masters],
        limits=limits,
        secrets=(),
        surroundings=Surroundings(assignment=assignment.name),
    )


def _with_own_kernel(master: Master) -> Master:
    if specification_of(master.kernel).command:
        raise Refusal(
            f"{master.name}.ipynb runs in the kernel {master.kernel!r}, and the zip can bring only the toolkit's own "
            "Python. Install the toolkit in that kernel's environment, and run this command there."
        )
    return dataclasses.replace(master, metadata=master.metadata | {"kernelspec": PYTHON_KERNEL})
