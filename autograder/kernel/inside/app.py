"""A real ipykernel, set up for grading. docs/kernel.md lists every way in which it differs from Jupyter's."""

import functools
import importlib
import os

from traitlets.config import Config

from autograder.internals import ipython
from autograder.internals.ipykernel import ForkableKernel
from autograder.kernel.inside import agent, elsewhere, figures, fresh, shell
from autograder.kernel.inside.cells import Cells
from autograder.kernel.inside.imports import Imports
from autograder.kernel.inside.line import Line
from autograder.kernel.inside.observer import Observer
from autograder.kernel.inside.serving import Server
from autograder.kernel.inside.streams import Streams
from autograder.model.limits import MB, Limits
from autograder.sandbox.journal import Journal
from autograder.wire import seeds


@functools.cache
def prepared() -> ForkableKernel:
    """Build all of the kernel that can be made once, before the forks and before confinement."""
    importlib.import_module("numpy.random")
    config = Config()
    config.IPKernelApp.quiet = True  # libraries know a notebook by this section
    config.InteractiveShell.xmode = "Plain"
    kernel = ForkableKernel(config)
    kernel.shell.extension_manager.load_extension("storemagic")  # type: ignore[union-attr]
    figures.show_inline(kernel.shell)
    ipython.warm_up(kernel.shell)
    ipython.transform_each_cell_once(kernel.shell)
    ipython.skip_needless_work(kernel.shell)
    ipython.ignore_exit(kernel.shell)
    return kernel


def run(line: Line, connection_file: str, limits: Limits, journal: Journal, has_children: bool) -> None:
    """Serve cells and calls until the process is killed."""
    kernel = prepared()
    server = Server(kernel, line, limits.output_mb * MB)
    kernel.start(connection_file, server.publish)
    fresh.start_here(kernel.shell, connection_file)
    ipython.keep_database_in_memory(kernel.shell)  # the profile is outside the sandbox
    cells = Cells(kernel.shell)
    # This stops a flood where it starts. The grader enforces the limit itself, and sees by one more that it was passed.
    Streams(kernel.shell, cells, journal, limits.cell_characters + 1)
    Imports(kernel.shell, cells, journal)
    shell.install(kernel.shell, journal, has_children, os.environ["SHELL"])
    elsewhere.stay_in_working_folder(journal)
    observer = Observer(kernel.shell, cells, journal)
    seeds.fix()
    seeds.vary_in_children()
    if limits.sandbox:
        observer.listen(has_children)
    server.serve(agent.Switchboard(line, kernel.shell.user_ns, observer).serve)
