"""What we rely on in matplotlib and matplotlib-inline beyond their documented interfaces."""

import contextlib
from collections.abc import Iterator
from typing import Any

import matplotlib
from matplotlib import pyplot

INLINE = "module://matplotlib_inline.backend_inline"


def fix_inline_backend(shell: Any) -> None:
    """Show figures in this IPython shell's outputs, and ignore every later request for another backend."""
    from matplotlib_inline.backend_inline import configure_inline_support

    pyplot.switch_backend(INLINE)
    matplotlib.interactive(True)
    configure_inline_support(shell, INLINE)
    matplotlib.use = pyplot.switch_backend = _do_nothing


@contextlib.contextmanager
def figures_kept_open() -> Iterator[None]:
    """Make `plt.show` and `plt.close` do nothing within the block."""
    show, close = pyplot.show, pyplot.close
    pyplot.show = pyplot.close = _do_nothing
    try:
        yield
    finally:
        pyplot.show, pyplot.close = show, close


def _do_nothing(*args: Any, **kwargs: Any) -> None:
    pass
