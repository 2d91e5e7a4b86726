from pathlib import Path

import pytest

from autograder.internals import ipython
from tests.unit.internals.shell import kernel_shell, run


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    with kernel_shell(tmp_path_factory.mktemp("ipython")) as made:
        yield made


def test_warming_up_shows_nothing_and_counts_no_cell(shell, capsys):
    count = shell.execution_count
    ipython.warm_up(shell)
    assert (capsys.readouterr(), shell.execution_count) == (("", ""), count)


def test_any_backend_may_be_asked_for(shell):
    with pytest.raises(Exception, match="nonsense"):
        run(shell, "%matplotlib nonsense")
    ipython.ignore_matplotlib_magic(shell)
    run(shell, "%matplotlib nonsense")


def test_exit_does_nothing(shell):
    ipython.ignore_exit(shell)
    run(shell, "exit()\nquit()")
    assert not shell.exit_now
    assert shell.payload_manager.read_payload() == []


def test_what_is_stored_stays_out_of_the_profile(shell):
    ipython.keep_database_in_memory(shell)
    shell.extension_manager.load_extension("storemagic")
    run(shell, "kept = 1\n%store kept\ndel kept\n%store -r kept")
    assert shell.user_ns["kept"] == 1
    assert not list(Path(shell.profile_dir.location).rglob("kept"))


def test_shell_commands_are_diverted(shell):
    commands = []
    ipython.divert_shell_commands(shell, commands.append)
    run(shell, "!echo one\nlines = !echo two")
    assert (commands, shell.user_ns["lines"]) == (["echo one", "echo two"], [])
