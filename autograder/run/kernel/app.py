"""A real ipykernel, less the parts that only a person at a keyboard needs."""

import os
import sys
from typing import Any

import zmq
from ipykernel.iostream import IOPubThread, OutStream
from ipykernel.ipkernel import IPythonKernel
from ipykernel.kernelapp import IPKernelApp
from traitlets.config import Config

from autograder.model.limits import Limits
from autograder.run.kernel import agent, figures, leniency


class CappedStream(OutStream):
    """Drops a flood of text where it starts. The grader enforces the same limit, without trusting this."""

    room = 0

    def write(self, string: str) -> int:
        if not isinstance(string, str) or self.room > 0:
            super().write(string[: self.room] if isinstance(string, str) else string)
            self.room -= len(string)
        return len(string)

    def flush(self) -> None:
        # ipykernel flushes several times a cell, and each flush is a round trip to another thread.
        if self._flush_pending:
            super().flush()


class App(IPKernelApp):
    def init_heartbeat(self) -> None:
        """The grader watches the process itself, and the heartbeat's address serves the call channel."""

    def init_iopub(self, context: zmq.Context[Any]) -> None:
        socket = context.socket(zmq.XPUB)
        socket.sndhwm = 0  # a busy grader must not lose an output
        self.iopub_port = self._bind_socket(socket, self.iopub_port)
        self.iopub_thread = IOPubThread(socket, pipe=False, session=self.session)
        self.iopub_thread.start()
        self.iopub_socket = self.iopub_thread.background_socket

    def write_connection_file(self, **kwargs: Any) -> None:
        """The grader wrote it."""

    def log_connection_info(self) -> None:
        self._ports = {}

    def load_config_file(self, *args: Any, **kwargs: Any) -> None:
        """A machine's IPython settings must not change marks."""


def warm_up() -> None:
    """Import and exercise what every kernel needs. Starts no thread and opens no socket."""
    sys.modules["debugpy"] = None  # type: ignore[assignment]
    import ipykernel.debugger  # noqa: F401
    import IPython.core.completerlib
    import IPython.extensions.storemagic  # noqa: F401

    figures.warm_up()


def run(connection_file: str, limits: Limits) -> None:
    config = Config()
    config.HistoryManager.enabled = False
    config.InteractiveShell.xmode = "Plain"
    config.Kernel._execute_sleep = 0
    app = App.instance(config=config, connection_file=connection_file, outstream_class=f"{__name__}.CappedStream")
    app.initialize([])
    kernel: IPythonKernel = app.kernel
    streams = [stream for stream in (sys.stdout, sys.stderr) if isinstance(stream, CappedStream)]

    def make_room(_: object) -> None:
        for stream in streams:
            stream.room = limits.cell_characters + 1

    assert app.shell is not None and app.context is not None
    app.shell.events.register("pre_run_cell", make_room)
    separator = "-" if app.transport == "ipc" else ":"
    calls = agent.Agent(app.context, f"{app.transport}://{app.ip}{separator}{app.hb_port}", app.shell.user_ns)
    kernel.shell_handlers["calls_request"] = lambda *_: calls.serve()
    figures.show_inline(app.shell)
    leniency.install(app.shell, limits)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=app.reset_io)  # a child's text then comes through the descriptors
    agent.fix_seeds()
    app.start()
