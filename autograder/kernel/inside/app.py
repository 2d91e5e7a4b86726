"""A real ipykernel, set up for grading. Nothing in the machine's own set-up may change a mark."""

import functools
import importlib

import zmq
from traitlets.config import Config

from autograder.internals import ipython
from autograder.internals.ipykernel import ForkableKernel
from autograder.kernel.channel import SERVE_CALLS
from autograder.kernel.inside import agent, figures, leniency
from autograder.model.limits import Limits


@functools.cache
def prepared() -> ForkableKernel:
    """Build all of the kernel that can be made once, before the forks and before confinement."""
    importlib.import_module("numpy.random")
    config = Config()
    config.InteractiveShell.xmode = "Plain"
    kernel = ForkableKernel(config)
    kernel.shell.extension_manager.load_extension("storemagic")  # type: ignore[union-attr]
    figures.show_inline(kernel.shell)
    ipython.warm_up(kernel.shell)
    return kernel


def run(connection_file: str, limits: Limits) -> None:
    """Serve cells and calls until the process is killed."""
    kernel = prepared()
    # This stops a flood where it starts. The grader enforces the limit itself, and sees by one more that it was passed.
    kernel.bind(connection_file, limits.cell_characters + 1)
    calls = agent.Agent(kernel.bind_spare_socket(zmq.PAIR), kernel.shell.user_ns)
    kernel.on_request(SERVE_CALLS, calls.serve)
    leniency.install(kernel.shell, limits)
    agent.fix_seeds()
    kernel.serve()
