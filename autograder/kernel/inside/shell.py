"""Runs the `!` lines of a notebook."""

import re
import subprocess
import sys

from IPython.core.interactiveshell import InteractiveShell

from autograder.internals import ipython
from autograder.internals.ipykernel import run_shell_lines_with
from autograder.model.obstacle import Barrier
from autograder.sandbox.journal import Journal

ONE_COMMAND = r"(?:>&|[^;&|\n])*"
INSTALLING = re.compile(
    rf"(?:^|(?<=[;&|\n]))\s*(?:\S+\s+){{0,3}}?\S*\b(?:pip[\d.]*|conda|mamba|uv|apt|apt-get|brew)['\"]?\s"
    rf"(?:\s*(?:-\S+|pip)\s)*\s*(?:install|uninstall|update|upgrade)\b{ONE_COMMAND}"
)
SKIPPED = " echo Not run while grading: the installation of packages "
INSTALLER_MAGICS = ("conda", "mamba", "micromamba", "uv")  # %pip becomes a `!` line
MOST_BYTES = 1 << 16


def install(shell: InteractiveShell, journal: Journal, has_children: bool, program: str) -> None:
    """Have `program` run the shell's `!` lines, less any installation of packages."""

    def runnable(command: str) -> str:
        """Return what is to be run of a command, which may be nothing."""
        command = INSTALLING.sub(SKIPPED, command)
        if command != SKIPPED and not has_children:
            journal.write(Barrier.PROCESSES)
        if command == SKIPPED or not has_children:
            print("Not run while grading.")
            return ""
        return command

    def system(command: str) -> int:
        return _run_and_print(program, command) if (command := runnable(command)) else 0

    def captured(command: str) -> str:
        if INSTALLING.search(command):  # the code may go by what the installer says
            journal.write(Barrier.NETWORK)
        return runnable(command)

    run_shell_lines_with(system)
    ipython.filter_captured_commands(shell, captured)
    for magic in INSTALLER_MAGICS:
        shell.register_magic_function(lambda _: print("Not run while grading."), "line", magic)


def _run_and_print(program: str, command: str) -> int:
    """IPython would use a terminal, which the sandbox does not have. As there, both streams become standard output."""
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([program, "-c", command], text=True, errors="replace", **pipes) as process:  # type: ignore[call-overload]
        try:
            while text := process.stdout.readline(MOST_BYTES):
                sys.stdout.write(text)
            return process.wait()
        finally:
            process.kill()
