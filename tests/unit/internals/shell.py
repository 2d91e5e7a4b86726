"""A real IPython shell that leaves nothing behind in the process."""

import contextlib
import os
import sys
from unittest import mock

import pytest
from ipykernel.zmqshell import ZMQInteractiveShell
from traitlets.config import Config


@contextlib.contextmanager
def kernel_shell(folder):
    with mock.patch.dict(os.environ), pytest.MonkeyPatch.context() as patch:
        patch.setenv("IPYTHONDIR", str(folder))
        patch.setitem(sys.modules, "__main__", sys.modules["__main__"])
        patch.setattr(sys, "path", list(sys.path))
        patch.setattr("atexit.register", lambda function, *_: function)
        shell = ZMQInteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
        try:
            yield shell
        finally:
            ZMQInteractiveShell.clear_instance()


def run(shell, code):
    """Run a cell's code with IPython's syntax, letting its errors through."""
    with shell.builtin_trap:
        exec(shell.transform_cell(code), shell.user_ns)
