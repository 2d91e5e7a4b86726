"""What we rely on in ipykernel beyond its documented interface: a kernel that starts in two halves.

The first half needs no thread, socket or event loop, so it can be built once and then forked.
"""

import importlib
import os
import sys
from collections.abc import Callable
from typing import Any

import zmq
from ipykernel import compiler, zmqshell
from ipykernel.compiler import XCachingCompiler, get_file_name
from ipykernel.iostream import IOPubThread, OutStream
from ipykernel.kernelapp import IPKernelApp
from ipykernel.zmqshell import ZMQInteractiveShell
from traitlets.config import Config


def file_name_of(source: str) -> str:
    """Return the file name that the code of a cell has in frames."""
    return get_file_name(source)


def run_shell_lines_with(system: Callable[[str], int]) -> None:
    """Have `!command` call `system` with the expanded command. It returns the exit status."""
    zmqshell.system = system  # type: ignore[assignment]


class CappedStream(OutStream):
    """Standard output or error that drops all text beyond `room` characters."""

    room = 0
    is_dirty = False
    choose_stream: "Callable[[], CappedStream] | None" = None  # says where a write is to go instead

    def write(self, string: str) -> int:
        if not isinstance(string, str):
            return super().write(string)  # which raises the usual TypeError
        stream = self.choose_stream() if self.choose_stream else self
        if string and stream.room > 0:
            OutStream.write(stream, string[: stream.room])
            stream.room -= len(string)
            stream.is_dirty = True
        return len(string)

    def fileno(self) -> int:
        return 1  # as in ipykernel, what is written there never counts as a cell's standard error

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
        compiler.get_tmp_directory = lambda: "/tmp/ipykernel_0"  # warnings show it, and outputs must repeat
        config.HistoryManager.enabled = False  # it would start a thread
        config.Kernel._execute_sleep = 0
        self._app = BareApp.instance(config=config, outstream_class=f"{__name__}.CappedStream", capture_fd_output=False)
        self._app.init_profile_dir()
        self.shell = ZMQInteractiveShell.instance(
            parent=self._app, profile_dir=self._app.profile_dir, compiler_class=XCachingCompiler
        )

    def bind(self, connection_file: str) -> None:
        """Open the sockets, and make sys.stdout and sys.stderr capped streams, which have no room as yet."""
        self._app.connection_file = connection_file
        self._app.initialize()
        self.shell.parent = self.shell.kernel = self._app.kernel
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._print_to_descriptors)

    def _print_to_descriptors(self) -> None:
        """A forked child has no thread to send its text. Streams that the code has replaced stay as they are."""
        for name, descriptor in (("stdout", 1), ("stderr", 2)):
            if isinstance(getattr(sys, name), CappedStream):
                setattr(sys, name, os.fdopen(descriptor, "w", buffering=1, errors="replace", closefd=False))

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
