"""What we rely on in ipykernel beyond its documented interface: a kernel with no sockets or threads of its own.

It can be built once and then forked. Its owner hands it cells, and takes the messages that it would publish.
"""

import functools
import importlib
import logging
import os
import sys
import threading
import types
from collections.abc import Callable
from typing import Any

from ipykernel import compiler, ipkernel, zmqshell
from ipykernel.compiler import XCachingCompiler, get_file_name
from ipykernel.iostream import IOPubThread, OutStream
from ipykernel.ipkernel import IPythonKernel
from ipykernel.kernelapp import IPKernelApp
from ipykernel.zmqshell import ZMQInteractiveShell
from jupyter_client.session import Session
from tornado.ioloop import IOLoop
from traitlets.config import Config

Publish = Callable[[str, str, bytes], None]  # takes a message's type, the id of its request, and its content as JSON
LINES_AT_ONCE = 10
DROP = str.__len__  # what `write` does once a stream is full, at a tenth of the cost


def file_name_of(source: str) -> str:
    """Return the file name that the code of a cell has in frames."""
    return get_file_name(source)


def run_shell_lines_with(system: Callable[[str], int]) -> None:
    """Have `!command` call `system` with the expanded command. It returns the exit status."""
    zmqshell.system = system  # type: ignore[assignment]


class CappedStream(OutStream):
    """Standard output or error that drops all text beyond the room that it was given.

    Text is published when it is flushed, and at the end of its cell. No thread flushes it meanwhile. So the first
    lines of standard output are published at once, in case the cell ends the kernel.
    """

    choose_stream: "Callable[[], CappedStream] | None" = None  # says where a write is to go instead

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._room = 0
        self._texts: list[str] = []
        self._request: dict[str, Any] = {}  # of the cell that wrote them. A task may still write for an earlier one
        self._lines_at_once = 0

    def make_room(self, characters: int) -> None:
        self._room = characters
        if vars(self).get("write") is DROP:
            del self.write

    def write(self, string: str) -> int:
        if not isinstance(string, str):
            return super().write(string)  # it raises the usual TypeError
        stream = self.choose_stream() if self.choose_stream else self
        if stream._room > 0:
            stream._keep(string)
        elif not self.choose_stream:
            vars(self).setdefault("write", DROP)
        return len(string)

    def _keep(self, text: str) -> None:
        if self.parent_header is not self._request:
            self.flush()
            self._request = self.parent_header
            self._lines_at_once = LINES_AT_ONCE if self.name == "stdout" else 0
        if text:
            self._texts.append(text[: self._room])
            self._room -= len(text)
        if self._room <= 0 or (self._lines_at_once > 0 and "\n" in text):
            self._lines_at_once -= 1
            self.flush()

    def flush(self) -> None:
        if not self._texts:
            return
        with self._buffer_lock:
            texts = self._texts[:]
            del self._texts[: len(texts)]  # another thread may have added more
            content = {"name": self.name, "text": "".join(texts).encode(errors="replace").decode()}
            self.session.send(None, "stream", content, self._request)

    def fileno(self) -> int:
        return 1  # as in ipykernel, what is written there never counts as a cell's standard error


class DirectSession(Session):
    """Hands each message to `publish`, whichever socket it was meant for."""

    publish: Publish

    def send(self, stream: Any, msg_or_type: Any, content: Any = None, parent: Any = None, *_: Any, **__: Any) -> Any:
        if isinstance(msg_or_type, str):
            kind, request = msg_or_type, (parent or {}).get("header", parent or {})
        else:
            kind, request, content = msg_or_type["msg_type"], msg_or_type["parent_header"], msg_or_type["content"]
        self.publish(kind, request.get("msg_id", ""), self.pack(content or {}))


class NoThread(IOPubThread):
    """Stands for the thread that ipykernel's streams expect to be given."""

    def __init__(self) -> None:
        self.io_loop = None  # type: ignore[assignment]


class BareKernel(IPythonKernel):
    """ipykernel with no control channel and no subshells."""

    _supports_kernel_subshells = False

    @property
    def shell_channel_thread(self) -> Any:
        """A cell that awaits asks which thread started this one, even where there is none."""
        return types.SimpleNamespace(parent_thread=threading.main_thread())


class ForkableKernel:
    """A real kernel. Make one in a process. Then `start` it, in that process or in a fork of it, and run cells."""

    def __init__(self, config: Config) -> None:
        sys.modules["debugpy"] = None  # type: ignore[assignment]  # slow to import, and ipykernel does without
        for module in ("ipykernel.debugger", "tornado.platform.asyncio"):  # or each fork would import them
            importlib.import_module(module)
        compiler.get_tmp_directory = lambda: "/tmp/ipykernel_0"  # warnings show it, and outputs must repeat
        _inspect_signatures_once()
        config.HistoryManager.enabled = False  # it would start a thread
        app = IPKernelApp.instance(config=config, outstream_class=f"{__name__}.CappedStream", capture_fd_output=False)
        app.init_profile_dir()
        app.log.setLevel(logging.WARNING)  # or each message is formatted for a handler that drops it
        app.session = self._session = DirectSession(parent=app)
        self.shell = ZMQInteractiveShell.instance(
            parent=app, profile_dir=app.profile_dir, compiler_class=XCachingCompiler
        )
        self._kernel = BareKernel.instance(parent=app, session=app.session, log=app.log, profile_dir=app.profile_dir)
        self.shell.parent = self.shell.kernel = app.kernel = self._kernel
        self._app = app

    def start(self, connection_file: str, publish: Publish) -> None:
        """Make sys.stdout and sys.stderr capped streams, which have no room as yet. An event loop must be set."""
        app, kernel = self._app, self._kernel
        app.connection_file = connection_file
        self._session.publish = publish
        kernel.io_loop = IOLoop.current()
        kernel.iopub_thread = app.iopub_thread = NoThread()
        app.iopub_socket = None
        app.init_io()
        app.init_signal()
        app.displayhook.get_execution_count = lambda: kernel.execution_count
        self._streams = sys.stdout, sys.stderr
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=_print_to_descriptors)

    async def run_cell(self, code: str, request_id: str, cell_id: str) -> dict[str, Any]:
        """Run a cell as for an execute request, and return the reply. SIGINT interrupts it."""
        kernel = self._kernel
        header = {"msg_id": request_id, "msg_type": "execute_request"}
        kernel.set_parent([], {"header": header, "metadata": {}, "content": {"code": code}}, "shell")
        kernel.execution_count += 1
        kernel.pre_handler_hook()
        try:
            return await kernel.do_execute(code, silent=False, cell_id=cell_id)
        finally:
            kernel.post_handler_hook()
            for stream in self._streams:
                stream.flush()


def _print_to_descriptors() -> None:
    """A forked child publishes nothing. Streams that the code has replaced stay as they are."""
    for name, descriptor in (("stdout", 1), ("stderr", 2)):
        if isinstance(getattr(sys, name), CappedStream):
            setattr(sys, name, os.fdopen(descriptor, "w", buffering=1, errors="replace", closefd=False))


def _inspect_signatures_once() -> None:
    """ipykernel asks for every cell which parameters the shell takes, which is slow."""
    remembered = functools.cache(ipkernel._accepts_parameters)
    ipkernel._accepts_parameters = lambda method, names: remembered(method, tuple(names))
