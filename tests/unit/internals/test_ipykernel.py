import asyncio
import faulthandler
import json
import os
import signal
import sys
import threading

import pytest
from ipykernel import compiler, ipkernel, kernelbase, zmqshell
from ipykernel.kernelapp import IPKernelApp
from ipykernel.zmqshell import ZMQInteractiveShell
from traitlets.config import Config

from autograder.internals.ipykernel import BareKernel, ForkableKernel, file_name_of, run_shell_lines_with

# The steps of ipykernel's own start that ForkableKernel takes, does in its own way, or leaves out on purpose.
WEIGHED = """init_io init_signal init_sockets init_kernel init_pdb init_blackhole init_connection_file init_poller
    init_heartbeat init_path init_shell init_gui_pylab init_extensions init_code"""


def test_ipykernel_has_no_step_in_its_start_that_we_have_not_weighed():
    steps = {name for name in IPKernelApp.initialize.__wrapped__.__code__.co_names if name.startswith("init_")}
    assert steps == set(WEIGHED.split())


@pytest.fixture
def undone(monkeypatch, tmp_path):
    """Put back all that a kernel takes over in its process."""
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    for name in ("stdout", "stderr", "displayhook", "excepthook"):
        monkeypatch.setattr(sys, name, getattr(sys, name))
    for name in ("enable", "register"):
        monkeypatch.setattr(faulthandler, name, getattr(faulthandler, name))
    monkeypatch.setattr(compiler, "get_tmp_directory", compiler.get_tmp_directory)
    monkeypatch.setattr(ipkernel, "_accepts_parameters", ipkernel._accepts_parameters)
    monkeypatch.setattr(zmqshell, "system", zmqshell.system)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    monkeypatch.setitem(sys.modules, "debugpy", None)
    del sys.modules["debugpy"]  # blocking it is the kernel's job
    monkeypatch.setattr("atexit.register", lambda function, *_: function)
    monkeypatch.setattr(os, "register_at_fork", lambda **_: None)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(kernelbase, "signal", lambda *_: None)


@pytest.mark.usefixtures("undone")
def test_the_kernel_runs_cells_caps_their_text_and_hands_over_its_messages():
    threads, published = threading.active_count(), []
    kernel = ForkableKernel(Config())

    async def started():
        kernel.start(
            "kernel.json", lambda kind, request, content: published.append((kind, request, json.loads(content)))
        )
        kernel.shell.events.register("pre_run_cell", lambda _: sys.stdout.make_room(40))
        await try_out(kernel, published)

    try:  # here and not in a fixture, since pytest would take the streams back
        asyncio.run(started())
        assert threading.active_count() == threads
    finally:
        for singleton in (IPKernelApp, BareKernel, ZMQInteractiveShell):
            singleton.clear_instance()


async def try_out(kernel, published):
    async def run(code):
        published.clear()
        reply = await kernel.run_cell(code, code, "other")
        assert {request for _, request, _ in published} <= {code}
        return reply

    async def printed_by(code):
        await run(code)
        return [content["text"] for kind, _, content in published if kind == "stream"]

    assert await printed_by("print('abc', 'd' * 50)") == ["abc " + "d" * 36]
    assert await printed_by("for _ in range(13): print()") == ["\n"] * 10 + ["\n\n\n"]
    assert await printed_by("print('\\ud800', end='')") == ["?"]
    assert await printed_by("import asyncio\nawait asyncio.sleep(0)\nprint(6 * 7)") == ["42\n"]
    await run("print(1, end=''); display(2); 3")
    assert [kind for kind, _, _ in published] == ["stream", "display_data", "execute_result"]
    assert (await run("1 / 0"))["ename"] == published[0][2]["ename"] == "ZeroDivisionError"

    await run(code := "def f(): pass")
    assert kernel.shell.user_ns["f"].__code__.co_filename == file_name_of(code)
    assert file_name_of(code).startswith("/tmp/ipykernel_0/")
    run_shell_lines_with(len)
    assert await printed_by("n = 12\n!echo {n}\nprint(_exit_code)") == ["7\n"]
    assert ipkernel._accepts_parameters(kernel.shell.run_cell, ["cell_id"])["cell_id"]
    assert not sys.modules["ipykernel.debugger"]._is_debugpy_available
