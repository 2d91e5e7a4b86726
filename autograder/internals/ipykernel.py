"""What we rely on in ipykernel beyond its documented interface: a kernel that starts in two halves.

The first half needs no thread, socket or event loop, so it can be built once and then forked.
"""

import importlib
import os
import sys
from collections.abc import Callable
from typing import Any

import zmq
from ipykernel.compiler import XCachingCompiler
from ipykernel.iostream import IOPubThread, OutStream
from ipykernel.kernelapp import IPKernelApp
from ipykernel.zmqshell import ZMQInteractiveShell
from traitlets.config import Config


class CappedStream(OutStream):
    """Standard output or error that drops all text beyond `room` characters."""

    room = 0
    is_dirty = False

    def write(self, string: str) -> int:
        if not isinstance(string, str):
            return super().write(string)  # which raises the usual TypeError
        if self.room > 0:
            super().write(string[: self.room])
            self.room -= len(string)
            self.is_dirty = True
        return len(string)

    def flush(self) -> None:
        # ipykernel flushes several times a cell, and each flush is a round trip to another thread.
        if self.is_dirty:
            self.is_dirty = False
            super().flush()


class BareApp(IPKernelApp):
    """ipykernel with no command line, settings, start-up files or heartbeat."""

    def initialize(self, argv: Any = None) -> None:
        self.load_connection_file()
        self.init_sockets()
        self.init_io()
        self.init_signal()
        self.init_kernel()

    def init_iopub(self, context: zmq.Context[Any]) -> None:
        socket = context.socket(zmq.XPUB)
        socket.sndhwm = 0  # a busy client must not lose an output
        self.iopub_port = self._bind_socket(socket, self.iopub_port)
        self.iopub_thread = IOPubThread(socket, pipe=False, session=self.session)
        self.iopub_thread.start()
        self.iopub_socket = self.iopub_thread.background_socket


class ForkableKernel:
    """A real kernel. Make one in a process; then, in that process or a fork of it, `bind` it and `serve`."""

    def __init__(self, config: Config) -> None:
        sys.modules["debugpy"] = None  # type: ignore[assignment]  # slow to import, and ipykernel does without
        for module in ("ipykernel.debugger", "tornado.platform.asyncio"):  # or each fork would import them
            importlib.import_module(module)
        config.HistoryManager.enabled = False  # it would start a thread
        config.Kernel._execute_sleep = 0
        self._app = BareApp.instance(config=config, outstream_class=f"{__name__}.CappedStream")
        self._app.init_profile_dir()
        self.shell = ZMQInteractiveShell.instance(
            parent=self._app, profile_dir=self._app.profile_dir, compiler_class=XCachingCompiler
        )

    def bind(self, connection_file: str, cell_characters: int) -> None:
        """Open the sockets and take over the standard streams, on which each cell may print so many characters."""
        self._app.connection_file = connection_file
        self._app.initialize()
        self.shell.parent = self.shell.kernel = self._app.kernel
        streams = [stream for stream in (sys.stdout, sys.stderr) if isinstance(stream, CappedStream)]

        def make_room(_: object) -> None:
            for stream in streams:
                stream.room = cell_characters

        self.shell.events.register("pre_run_cell", make_room)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._app.reset_io)  # a child's text then goes through the descriptors

    def bind_spare_socket(self, kind: int) -> zmq.Socket[bytes]:
        """Listen on the heartbeat's address, which this kernel leaves unused."""
        assert self._app.context is not None
        socket: zmq.Socket[bytes] = self._app.context.socket(kind)
        self._app._bind_socket(socket, self._app.hb_port)
        return socket

    def on_request(self, message_type: str, handle: Callable[[], None]) -> None:
        """Call `handle` in the main thread for each shell message of this type."""
        self._app.kernel.shell_handlers[message_type] = lambda *_: handle()

    def serve(self) -> None:
        """Answer requests until the process ends."""
        self._app.start()
