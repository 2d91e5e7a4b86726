"""What we rely on in IPython beyond its documented interface."""

import sys
from collections.abc import Callable

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList


def warm_up(shell: InteractiveShell) -> None:
    """Load what the shell would load at its first magic, traceback and result."""
    shell.transform_cell("%time f(1)")
    try:
        raise ValueError
    except ValueError:
        shell.InteractiveTB.structured_traceback(*sys.exc_info())  # the first loads a syntax highlighter
    shell.display_formatter.format(0)  # type: ignore[union-attr]


def ignore_matplotlib_magic(shell: InteractiveShell) -> None:
    """Make `%matplotlib` succeed and change nothing, whichever backend it names."""
    shell.enable_matplotlib = lambda gui=None: (None, "inline")  # type: ignore[method-assign]


def ignore_exit(shell: InteractiveShell) -> None:
    """Make `exit()` and `quit()` do nothing."""
    shell.ask_exit = lambda: None  # type: ignore[attr-defined]


def keep_database_in_memory(shell: InteractiveShell) -> None:
    """Keep `%cd` and `%store` from writing to the profile folder."""
    shell.db = {}


def divert_shell_commands(shell: InteractiveShell, handle: Callable[[str], None]) -> None:
    """Pass the command of `!command` and `lines = !command` to `handle`, and start no process."""

    def get_output(command: str = "", *args: object, **kwargs: object) -> SList:
        handle(command)
        return SList()

    shell.system, shell.getoutput = handle, get_output  # type: ignore[assignment, method-assign]
