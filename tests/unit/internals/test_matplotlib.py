import matplotlib
from matplotlib import pyplot
from matplotlib_inline import backend_inline

from autograder.internals.matplotlib import INLINE, figures_kept_open, fix_inline_backend
from tests.unit.internals.shell import kernel_shell


def test_figures_stay_inline_and_can_be_kept_open(monkeypatch, tmp_path):
    shown = []
    monkeypatch.setattr(backend_inline, "display", lambda figure, **_: shown.append(figure))
    with monkeypatch.context() as patch, matplotlib.rc_context(), kernel_shell(tmp_path) as shell:
        patch.setattr(matplotlib, "use", matplotlib.use)  # to put them back
        patch.setattr(pyplot, "switch_backend", pyplot.switch_backend)
        fix_inline_backend(shell)
        matplotlib.use("pdf")
        pyplot.switch_backend("svg")
        assert matplotlib.get_backend() == INLINE
        with figures_kept_open():
            figure = pyplot.figure()
            pyplot.show()
            pyplot.close()
        assert (shown, pyplot.get_fignums()) == ([], [figure.number])
        shell.events.trigger("post_execute")  # as at the end of a cell
        assert (shown, pyplot.get_fignums()) == ([figure], [])
    pyplot.switch_backend("agg")
