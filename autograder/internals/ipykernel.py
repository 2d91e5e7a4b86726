"""What we rely on in ipykernel beyond its documented interface: a kernel that starts in two halves.

The first half needs no thread, socket or event loop, so it can be built once and then forked.
"""

import asyncio
import contextvars
import importlib
import json
import logging
import os
import sys
import threading
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

import zmq
from ipykernel import compiler, zmqshell
from ipykernel.compiler import XCachingCompiler, get_file_name
from ipykernel.iostream import IOPubThread, OutStream
from ipykernel.ipkernel import IPythonKernel
from ipykernel.kernelapp import IPKernelApp
from ipykernel.zmqshell import ZMQInteractiveShell
from tornado.ioloop import IOLoop
from traitlets.config import Config

from autograder.internals.jupyter_client import socket_address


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


class BareKernel(IPythonKernel):
    """ipykernel with no control channel and no subshells, which publishes nothing that the grader would drop."""

    shell_stream: Any = None  # a plain socket, which `ForkableKernel` reads
    _supports_kernel_subshells = False

    @property
    def shell_channel_thread(self) -> Any:
        """A cell that awaits asks which thread started this one, even where there is none."""
        return types.SimpleNamespace(parent_thread=threading.main_thread())

    async def execute_request(self, *arguments: Any) -> None:
        """End the process on an error of ours. With no reply, the cell would seem to hang, and lose its points."""
        try:
            await super().execute_request(*arguments)
        except Exception:
            os._exit(1)

    def _publish_status(self, status: str, channel: str, parent: Any = None) -> None:
        if status == "idle":
            super()._publish_status(status, channel, parent)

    def _publish_execute_input(self, *_: Any) -> None:
        pass


class ForkableKernel:
    """A real kernel. Make one in a process; then, in that process or a fork of it, `bind` it and `serve`."""

    def __init__(self, config: Config) -> None:
        sys.modules["debugpy"] = None  # type: ignore[assignment]  # slow to import, and ipykernel does without
        for module in ("ipykernel.debugger", "tornado.platform.asyncio"):  # or each fork would import them
            importlib.import_module(module)
        compiler.get_tmp_directory = lambda: "/tmp/ipykernel_0"  # warnings show it, and outputs must repeat
        config.HistoryManager.enabled = False  # it would start a thread
        config.Kernel._execute_sleep = 0
        config.Session.check_pid = False
        app = IPKernelApp.instance(config=config, outstream_class=f"{__name__}.CappedStream", capture_fd_output=False)
        app.init_profile_dir()
        app.log.setLevel(logging.WARNING)  # or each message is formatted for a handler that drops it
        app.session.key = b""  # a signature would prove nothing, since student code holds the key
        self.shell = ZMQInteractiveShell.instance(
            parent=app, profile_dir=app.profile_dir, compiler_class=XCachingCompiler
        )
        self._kernel = BareKernel.instance(parent=app, session=app.session, log=app.log, profile_dir=app.profile_dir)
        self.shell.parent = self.shell.kernel = app.kernel = self._kernel
        self._app = app
        self._readers: dict[zmq.Socket[bytes], Callable[[], None]] = {}
        self._is_busy = False

    def bind(self, connection_file: str) -> None:
        """Open the sockets, and make sys.stdout and sys.stderr capped streams, which have no room as yet."""
        app, kernel = self._app, self._kernel
        app.connection_file = connection_file
        self._connection = json.loads(Path(connection_file).read_bytes())
        self._loop = asyncio.new_event_loop()
        asyncio.set_event_loop(self._loop)
        self._context = zmq.Context()
        kernel.shell_stream = self._listen(zmq.ROUTER, "shell_port")
        self._readers[kernel.shell_stream] = self._dispatch
        kernel.iopub_thread = app.iopub_thread = IOPubThread(self._listen(zmq.XPUB, "iopub_port"), False, app.session)
        app.iopub_thread.start()
        kernel.iopub_socket = app.iopub_socket = app.iopub_thread.background_socket
        self.shell.displayhook.pub_socket = self.shell.display_pub.pub_socket = app.iopub_socket  # type: ignore[attr-defined]
        app.init_io()
        app.init_signal()
        app.displayhook.get_execution_count = lambda: kernel.execution_count
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._print_to_descriptors)

    def _print_to_descriptors(self) -> None:
        """A forked child has no thread to send its text. Streams that the code has replaced stay as they are."""
        for name, descriptor in (("stdout", 1), ("stderr", 2)):
            if isinstance(getattr(sys, name), CappedStream):
                setattr(sys, name, os.fdopen(descriptor, "w", buffering=1, errors="replace", closefd=False))

    def bind_spare_socket(self, kind: int) -> zmq.Socket[bytes]:
        """Listen on the heartbeat's address, which this kernel leaves unused."""
        return self._listen(kind, "hb_port")

    def on_message(self, socket: zmq.Socket[bytes], read: Callable[[], None]) -> None:
        """Call `read` in the main thread whenever the socket has a message and no cell is running."""
        self._readers[socket] = read

    def serve(self) -> None:
        """Answer requests until the process ends."""
        self._kernel.io_loop = IOLoop.current()
        self._variables = contextvars.copy_context()  # cells and calls share them
        for socket in self._readers:
            self._loop.add_reader(socket.fileno(), self._read)
        self._loop.call_soon(self._read)
        self._loop.run_forever()

    def _listen(self, kind: int, port: str) -> zmq.Socket[bytes]:
        socket: zmq.Socket[bytes] = self._context.socket(kind)
        socket.sndhwm = 0  # a busy client must not lose an output
        socket.bind(socket_address(self._connection, port))
        return socket

    def _read(self) -> None:
        """A socket signals only once for all that has arrived, so each is asked until none has more."""
        while ready := [socket for socket in self._readers if int(socket.getsockopt(zmq.EVENTS)) & zmq.POLLIN]:
            if self._is_busy:
                return
            self._variables.run(self._readers[ready[-1]])

    def _dispatch(self) -> None:
        def go_on(_: object) -> None:
            self._is_busy = False
            self._read()

        self._is_busy = True
        message = self._kernel.shell_stream.recv_multipart(copy=False)
        task = self._loop.create_task(self._kernel.dispatch_shell(message), context=self._variables)
        task.add_done_callback(go_on, context=contextvars.Context())
