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
    names = []
    ipython.on_matplotlib_magic(shell, names.append)
    run(shell, "%matplotlib nonsense\n%matplotlib")
    assert names == ["nonsense", None]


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


def test_captured_commands_are_filtered(shell):
    ipython.filter_captured_commands(shell, lambda command: command.replace("skip", ""))
    run(shell, "def f(word):\n    lines = !echo {word}skip\n    return lines\nsome = f('local')\nnone = !skip")
    assert (shell.user_ns["some"], shell.user_ns["none"]) == (["local"], [])


def test_cd_goes_back_to_where_the_kernel_started(shell, tmp_path, monkeypatch):
    (tmp_path / "data").mkdir()
    monkeypatch.chdir(tmp_path)
    ipython.start_in(shell, tmp_path)
    run(shell, "%cd -q data\n%cd -q -")
    assert Path.cwd() == tmp_path


def test_a_library_finds_the_shell_while_it_is_preloaded(shell):
    with ipython.as_in_a_cell(shell):
        assert eval("get_ipython()", {}) is shell


def test_a_cell_that_was_just_transformed_is_not_transformed_again(shell):
    seen = []
    shell.input_transformers_post.append(lambda lines: seen.append(lines) or lines)
    ipython.transform_each_cell_once(shell)
    for _ in range(2):
        shell.transform_cell("x = 1")
        shell.run_cell("x = 1")
    assert len(seen) == 2


SOURCES = [
    "x = 1",
    "x = 5 % 2",
    "%time 1",
    "x = !ls",
    "len?",
    ",f a",
    "  ;f a",
    "/f a",
    "x = (1\n, 2)",
    "if 1:\n  %pwd",
]


def test_skipping_needless_work_changes_no_cell(shell, monkeypatch):
    def awaits(code):
        return shell.should_run_async(code, transformed_cell=code, preprocessing_exc_tuple=None)

    def results():
        codes = ["await f()", "[x async for x in y]", "async def f(): await g()", "x = 1"]
        return [*map(shell.transform_cell, SOURCES), *map(awaits, codes)]

    usual = results()
    monkeypatch.setattr(shell, "should_run_async", shell.should_run_async)
    ipython.skip_needless_work(shell)
    assert results() == usual and usual[-4:] == [True, True, False, False]
    for private in ("_tee", "_format_exception_for_storage"):
        assert hasattr(type(shell), private)
