"""What we rely on in matplotlib and matplotlib-inline beyond their documented interfaces."""

import contextlib
import os
from collections.abc import Callable, Iterator
from typing import Any

import matplotlib
from matplotlib import pyplot
from matplotlib._pylab_helpers import Gcf
from matplotlib.backends import BackendFilter, backend_registry

INLINE = "module://matplotlib_inline.backend_inline"


def replace_windows_by_inline(shell: Any) -> Callable[[str | None], None]:
    """Show figures in this IPython shell's outputs, also when the code asks for a backend with windows or widgets.

    Backends that only write files work as usual. Returns the function that carries out `%matplotlib NAME`.
    """
    from matplotlib_inline.backend_inline import InlineBackend, configure_inline_support

    without_windows = backend_registry.list_builtin(BackendFilter.NON_INTERACTIVE)
    switch = pyplot.switch_backend

    def switch_backend(name: Any, *_: Any, **__: Any) -> None:
        switch(name if str(name).lower() in without_windows else INLINE)

    def magic(name: str | None) -> None:
        switch_backend(name)
        InlineBackend.instance().close_figures = name in (None, "inline")  # a window stays open from cell to cell

    os.environ["MPLBACKEND"] = INLINE  # as ipykernel sets it
    switch(INLINE)
    matplotlib.interactive(True)
    configure_inline_support(shell, INLINE)
    matplotlib.use = pyplot.switch_backend = switch_backend  # type: ignore[assignment]
    return magic


@contextlib.contextmanager
def only_new_figures() -> Iterator[None]:
    """Hide the open figures within the block, and make `plt.show` and `plt.close` do nothing there."""
    show, close, earlier = pyplot.show, pyplot.close, Gcf.figs.copy()
    pyplot.show = pyplot.close = _do_nothing
    Gcf.figs.clear()
    try:
        yield
    finally:
        pyplot.show, pyplot.close = show, close
        Gcf.destroy_all()
        Gcf.figs.update(earlier)


def _do_nothing(*args: Any, **kwargs: Any) -> None:
    pass
