"""A real ipykernel, less the parts that only a person at a keyboard needs."""

import functools
import importlib
import os
import sys
from typing import Any

import zmq
from ipykernel.compiler import XCachingCompiler
from ipykernel.iostream import IOPubThread, OutStream
from ipykernel.kernelapp import IPKernelApp
from ipykernel.zmqshell import ZMQInteractiveShell
from traitlets.config import Config

from autograder.kernel.inside import agent, figures, leniency
from autograder.model.limits import Limits


class CappedStream(OutStream):
    """Drops a flood of text where it starts. The grader enforces the same limit, without trusting this."""

    room = 0
    is_dirty = False

    def write(self, string: str) -> int:
        if not isinstance(string, str) or self.room > 0:
            super().write(string[: self.room] if isinstance(string, str) else string)
            self.room -= len(string)
            self.is_dirty = True
        return len(string)

    def flush(self) -> None:
        # ipykernel flushes several times a cell, and each flush is a round trip to another thread.
        if self.is_dirty:
            self.is_dirty = False
            super().flush()


class App(IPKernelApp):
    def initialize(self, argv: Any = None) -> None:
        """No command line, settings, start-up files or heartbeat: a machine's set-up must not change marks."""
        self.load_connection_file()
        self.init_sockets()
        self.init_io()
        self.init_signal()
        self.init_kernel()

    def init_iopub(self, context: zmq.Context[Any]) -> None:
        socket = context.socket(zmq.XPUB)
        socket.sndhwm = 0  # a busy grader must not lose an output
        self.iopub_port = self._bind_socket(socket, self.iopub_port)
        self.iopub_thread = IOPubThread(socket, pipe=False, session=self.session)
        self.iopub_thread.start()
        self.iopub_socket = self.iopub_thread.background_socket


@functools.cache
def prepared() -> tuple[App, ZMQInteractiveShell]:
    """All of a kernel that needs no thread, socket or event loop, and so can be made once before the forks."""
    sys.modules["debugpy"] = None  # type: ignore[assignment]
    for module in ("ipykernel.debugger", "numpy.random", "tornado.platform.asyncio"):
        importlib.import_module(module)
    config = Config()
    config.HistoryManager.enabled = False  # it would start a thread
    config.InteractiveShell.xmode = "Plain"
    config.Kernel._execute_sleep = 0
    app = App.instance(config=config, outstream_class=f"{__name__}.CappedStream")
    app.init_profile_dir()
    shell = ZMQInteractiveShell.instance(parent=app, profile_dir=app.profile_dir, compiler_class=XCachingCompiler)
    shell.extension_manager.load_extension("storemagic")  # type: ignore[union-attr]
    figures.show_inline(shell)
    shell.transform_cell("%time f(1)")
    try:
        raise ValueError
    except ValueError:
        shell.InteractiveTB.structured_traceback(*sys.exc_info())  # the first loads a syntax highlighter
    shell.display_formatter.format(0)  # type: ignore[union-attr]
    return app, shell


def run(connection_file: str, limits: Limits) -> None:
    app, shell = prepared()
    app.connection_file = connection_file
    app.initialize()
    shell.parent = shell.kernel = app.kernel
    streams = [stream for stream in (sys.stdout, sys.stderr) if isinstance(stream, CappedStream)]

    def make_room(_: object) -> None:
        for stream in streams:
            stream.room = limits.cell_characters + 1

    shell.events.register("pre_run_cell", make_room)
    # The heartbeat's address serves the call channel.
    assert app.context is not None
    separator = "-" if app.transport == "ipc" else ":"
    calls = agent.Agent(app.context, f"{app.transport}://{app.ip}{separator}{app.hb_port}", shell.user_ns)
    app.kernel.shell_handlers["calls_request"] = lambda *_: calls.serve()
    leniency.install(shell, limits)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=app.reset_io)  # a child's text then comes through the descriptors
    agent.fix_seeds()
    app.start()
