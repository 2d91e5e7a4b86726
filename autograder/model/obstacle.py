"""What can stop code in the grader that would not stop it in the student's own Jupyter."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum


class Barrier(StrEnum):
    """The kinds of obstacle. Results store these words."""

    PACKAGE = "package"
    INSTALLATION = "installation"
    PROGRAM = "program"
    ABSENT_FILE = "absent file"
    OWN_VERSION = "own version"
    READING = "reading"
    WRITING = "writing"
    VARIABLE = "variable"
    NETWORK = "network"
    PROCESSES = "processes"
    INPUT = "input"
    MEMORY = "memory"
    GPU = "gpu"
    DISK = "disk"
    THREADS = "threads"
    PARALLEL_TIME = "parallel time"
    STANDARD_ERROR = "standard error"
    CONVERSION = "conversion"
    DOUBT = "doubt"
    CRASH = "crash"
    SYSTEM_CALL = "system call"


PATH_BARRIERS = (Barrier.READING, Barrier.WRITING, Barrier.ABSENT_FILE)
# For each: what the work needs, and how staff can give it. {} stands for the obstacle's subject.
WORDING = {
    Barrier.PACKAGE: (
        "{}",
        "If it is a module that they wrote, ask for it. If it is a package that you trust, "
        "run `python -m pip install {}`.",
    ),
    Barrier.INSTALLATION: (
        "something that may not be installed here, or another version of it ({})",
        "The error in autograded/ says what.",
    ),
    Barrier.PROGRAM: ("the program {}", "If you trust it, install it on this machine."),
    Barrier.ABSENT_FILE: (
        "the file {}, which the grader does not have",
        "If it is theirs, ask for it. If it is the course's, hand it out, or add it to c.Autograder.read_paths.",
    ),
    Barrier.OWN_VERSION: (
        "any changes to {}, which was not handed in",
        "If they changed it, ask for it, and put it beside their notebook in submitted/.",
    ),
    Barrier.READING: ("to read {}", "If students may read it, add it to c.Autograder.read_paths."),
    Barrier.WRITING: ("to write to {}", ""),
    Barrier.VARIABLE: ("the variable {}", "If students may see it, set it in c.Autograder.environment."),
    Barrier.NETWORK: ("the network", ""),
    Barrier.PROCESSES: ("to start a process", "To allow that, set c.Autograder.allow_subprocesses = True."),
    Barrier.INPUT: ("typed input or an upload", ""),
    Barrier.MEMORY: ("more memory", "To allow more, raise c.Autograder.memory_mb."),
    Barrier.GPU: ("a graphics card", ""),
    Barrier.DISK: ("more room for files", "To allow more, raise c.Autograder.disk_mb or file_count."),
    Barrier.THREADS: ("more threads or processes", "To allow more, raise c.Autograder.thread_count."),
    Barrier.PARALLEL_TIME: (
        "more time for several processes, whose seconds are added up",
        "To allow more, raise c.Autograder.cell_seconds or call_seconds.",
    ),
    Barrier.STANDARD_ERROR: ("a look at what a program or library wrote to standard error in a test cell", ""),
    Barrier.CONVERSION: ("a look at a result that could not be passed to the checks", ""),
    Barrier.DOUBT: ("a person's look, since {}", ""),
    Barrier.CRASH: ("a look at why the kernel ended", ""),
    Barrier.SYSTEM_CALL: ("something that the sandbox may have refused ({})", ""),
}
# Where a module is not installed by its own name.
DISTRIBUTIONS = {
    "sklearn": "scikit-learn",
    "skimage": "scikit-image",
    "cv2": "opencv-python",
    "PIL": "pillow",
    "yaml": "pyyaml",
    "bs4": "beautifulsoup4",
    "imblearn": "imbalanced-learn",
}


@dataclass(frozen=True, order=True)
class Obstacle:
    barrier: Barrier
    subject: str = ""  # the package, path or name. It comes from student code, and may be any text

    @property
    def need(self) -> str:
        """Completes "The work needs ...", in words that the student may read."""
        return WORDING[self.barrier][0].format(self.subject)

    @property
    def sentence(self) -> str:
        """Say what the work needs, in a whole sentence."""
        return f"It needs {self.need}."

    @property
    def advice(self) -> str:
        """Tell staff what the work needs, and how they can give it."""
        return f"{self.sentence} {self.remedy}".strip()

    @property
    def remedy(self) -> str:
        """How staff can remove the obstacle; empty if they cannot."""
        if self.barrier is Barrier.PACKAGE and not re.fullmatch(r"[A-Za-z]\w*", self.subject, re.ASCII):
            return ""  # a student's text must not become part of a command
        return WORDING[self.barrier][1].format(DISTRIBUTIONS.get(self.subject, self.subject))


def needs_for_student(obstacles: Iterable[Obstacle], own_work: str) -> list[str]:
    """List what the work needs. A name that is not in the student's own work may come from a hidden test."""
    needs = (each.need if each.subject in own_work else "something that the grader does not have" for each in obstacles)
    return list(dict.fromkeys(needs))
