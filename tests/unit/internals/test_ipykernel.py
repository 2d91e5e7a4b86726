import asyncio
import concurrent.futures
import contextlib
import faulthandler
import json
import os
import signal
import sys
import threading

import pytest
import zmq
from ipykernel import compiler, kernelbase, zmqshell
from ipykernel.kernelapp import IPKernelApp
from ipykernel.zmqshell import ZMQInteractiveShell
from jupyter_client.connect import write_connection_file
from jupyter_client.session import Session
from traitlets.config import Config

from autograder.internals.ipykernel import ForkableKernel, file_name_of, run_shell_lines_with
from autograder.internals.jupyter_client import message_parts, socket_address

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
    monkeypatch.chdir(tmp_path)  # so that the sockets' paths are short
    for name in ("stdout", "stderr", "displayhook", "excepthook"):
        monkeypatch.setattr(sys, name, getattr(sys, name))
    for name in ("enable", "register"):
        monkeypatch.setattr(faulthandler, name, getattr(faulthandler, name))
    monkeypatch.setattr(compiler, "get_tmp_directory", compiler.get_tmp_directory)
    monkeypatch.setattr(zmqshell, "system", zmqshell.system)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    monkeypatch.setitem(sys.modules, "debugpy", None)
    del sys.modules["debugpy"]  # blocking it is the kernel's job
    monkeypatch.setattr("atexit.register", lambda function, *_: function)
    monkeypatch.setattr(os, "register_at_fork", lambda **_: None)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(kernelbase, "signal", lambda *_: None)


async def end_other_tasks():
    """ipykernel leaves one pending, of which asyncio would complain."""
    others = asyncio.all_tasks() - {asyncio.current_task()}
    for task in others:
        task.cancel()
    await asyncio.gather(*others, return_exceptions=True)


@contextlib.contextmanager
def served():
    """Serve a kernel from a thread. Yield it, and a function that connects to one of its ports."""
    file, connection = write_connection_file("kernel.json", transport="ipc", ip="s", key=b"")
    started = concurrent.futures.Future()

    def serve():
        try:
            kernel = ForkableKernel(Config())
            kernel.bind(file)
            kernel.shell.events.register("pre_run_cell", lambda _: setattr(sys.stdout, "room", 5))
            spare = kernel.bind_spare_socket(zmq.PAIR)
            kernel.on_message(spare, lambda: spare.send(spare.recv()))
        except BaseException as error:
            started.set_exception(error)
            return
        started.set_result(kernel)
        kernel.serve()

    def connect(kind, port):
        sockets.append(context.socket(kind))
        sockets[-1].rcvtimeo = 20_000
        sockets[-1].connect(socket_address(connection, port))
        return sockets[-1]

    context, sockets = zmq.Context(), []
    thread = threading.Thread(target=serve, daemon=True)
    thread.start()
    kernel = started.result(20)
    try:
        yield kernel, connect
    finally:
        context.destroy(linger=0)
        kernel._loop.call_soon_threadsafe(kernel._loop.stop)
        thread.join(20)
        app = kernel._app
        app.reset_io()
        asyncio.run_coroutine_threadsafe(end_other_tasks(), app.iopub_thread.io_loop.asyncio_loop).result(20)
        app.iopub_thread.stop()
        kernel._context.destroy(linger=0)  # or the garbage collector would wait for its sockets for ever
        for singleton in (IPKernelApp, type(app.kernel), ZMQInteractiveShell):
            singleton.clear_instance()


@pytest.mark.usefixtures("undone")
def test_the_kernel_runs_cells_caps_their_text_and_serves_our_own_requests():
    with served() as (kernel, connect):  # here and not in a fixture, since pytest would take the streams back
        try_out(kernel, connect)


def try_out(kernel, connect):
    session = Session(key=b"")
    shell, iopub = connect(zmq.DEALER, "shell_port"), connect(zmq.SUB, "iopub_port")
    iopub.subscribe(b"")
    iopub.recv_multipart()  # the welcome, which shows that the subscription holds

    def printed_by(code):
        request = session.send(shell, "execute_request", {"code": code, "silent": False})
        text = ""
        while True:
            _, parent, _, content = map(json.loads, message_parts(iopub.recv_multipart()))
            text += content.get("text", "")
            if parent.get("msg_id") == request["msg_id"] and content.get("execution_state") == "idle":
                return text

    assert printed_by("print('abc', 'defgh')") == "abc d"
    assert printed_by("print(6 * 7)") == "42\n"
    printed_by(code := "def f(): pass")
    assert kernel.shell.user_ns["f"].__code__.co_filename == file_name_of(code)
    assert file_name_of(code).startswith("/tmp/ipykernel_0/")
    run_shell_lines_with(len)
    assert printed_by("n = 12\n!echo {n}\nprint(_exit_code)") == "7\n"
    assert kernel._app.kernel._execute_sleep == 0 < type(kernel._app.kernel)._execute_sleep.default_value
    assert kernel._app.iopub_thread.socket.sndhwm == 0
    assert not sys.modules["ipykernel.debugger"]._is_debugpy_available

    spare = connect(zmq.PAIR, "hb_port")
    spare.send(b"hello")
    assert spare.recv() == b"hello"
