"""What we rely on in IPython beyond its documented interface."""

import contextlib
import importlib
import re
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList

ESCAPE = re.compile(r"[!?%]|^\s*[,;/]")  # all of IPython's own syntax has one of these signs


def warm_up(shell: InteractiveShell) -> None:
    """Load what the shell would load at its first magic, traceback and result."""
    shell.transform_cell("%time f(1)")
    shell.find_line_magic("load_ext")
    for module in ("bdb", "IPython.core.logger"):
        importlib.import_module(module)
    try:
        raise ValueError
    except ValueError:
        shell.InteractiveTB.structured_traceback(*sys.exc_info())  # the first loads a syntax highlighter
    shell.display_formatter.format(0)  # type: ignore[union-attr]


def on_matplotlib_magic(shell: InteractiveShell, handle: Callable[[str | None], None]) -> None:
    """Make `%matplotlib NAME` call `handle` with the name, and do nothing else."""

    def enable(gui: str | None = None) -> tuple[None, str]:
        handle(gui)
        return None, "inline"

    shell.enable_matplotlib = enable  # type: ignore[method-assign]


def as_in_a_cell(shell: InteractiveShell) -> AbstractContextManager[object]:
    """Within the block, a library that is imported finds `get_ipython`, and so sets itself up for a notebook."""
    return shell.builtin_trap


def start_in(shell: InteractiveShell, folder: Path) -> None:
    """Have `%cd` know this folder as the first, and the present home folder as home."""
    shell.user_ns["_dh"][:] = [folder]
    shell.starting_dir, shell.home_dir = str(folder), str(Path.home())


def ignore_exit(shell: InteractiveShell) -> None:
    """Make `exit()` and `quit()` do nothing."""
    shell.ask_exit = lambda: None  # type: ignore[attr-defined]


def keep_database_in_memory(shell: InteractiveShell) -> None:
    """Keep `%cd` and `%store` from writing to the profile folder."""
    shell.db = {}


def filter_captured_commands(shell: InteractiveShell, change: Callable[[str], str]) -> None:
    """Have `lines = !command` run what `change` makes of the command, and start no process if that is nothing."""
    get_output = shell.getoutput

    def get_filtered_output(command: str, split: bool = True, depth: int = 0) -> SList | str:
        command = change(command)
        return get_output(command, split, depth + 1) if command else SList()

    shell.getoutput = get_filtered_output  # type: ignore[method-assign]


def transform_each_cell_once(shell: Any) -> None:
    """ipykernel has a cell turned into Python to see whether it awaits, and IPython then does the same again."""
    transform = shell.transform_cell
    spare: dict[str, str] = {}

    def transform_cell(source: str) -> str:
        if source in spare:
            return spare.pop(source)
        spare.clear()
        return spare.setdefault(source, transform(source))

    shell.transform_cell = transform_cell
    shell.events.register("pre_execute", spare.clear)


def skip_needless_work(shell: Any) -> None:
    """Leave out the slow steps that cannot change what a cell does."""
    shell._tee = lambda channel: contextlib.nullcontext()  # these two copy outputs into the history, for %notebook
    shell._format_exception_for_storage = lambda error: {}
    manager = shell.input_transformer_manager
    should_run_async, replace_magics = shell.should_run_async, manager.do_token_transforms

    def may_await(source: str, *, transformed_cell: str, **options: Any) -> bool:
        has_the_words = "await" in transformed_cell or "async" in transformed_cell
        return has_the_words and should_run_async(source, transformed_cell=transformed_cell, **options)

    shell.should_run_async = may_await
    manager.do_token_transforms = lambda lines: replace_magics(lines) if any(map(ESCAPE.search, lines)) else lines
