import matplotlib
from matplotlib import pyplot
from matplotlib_inline import backend_inline

from autograder.internals.matplotlib import INLINE, only_new_figures, replace_windows_by_inline
from tests.unit.internals.shell import kernel_shell


def test_figures_stay_inline_and_can_be_kept_open(monkeypatch, tmp_path):
    shown = []
    monkeypatch.setattr(backend_inline, "display", lambda figure, **_: shown.append(figure))
    with monkeypatch.context() as patch, matplotlib.rc_context(), kernel_shell(tmp_path) as shell:
        patch.setattr(matplotlib, "use", matplotlib.use)  # to put them back
        patch.setattr(pyplot, "switch_backend", pyplot.switch_backend)
        patch.setenv("MPLBACKEND", "agg")
        magic = replace_windows_by_inline(shell)
        matplotlib.use("pdf")
        assert matplotlib.get_backend() == "pdf"
        pyplot.switch_backend("TkAgg")
        assert matplotlib.get_backend() == INLINE
        figure = pyplot.figure()
        with only_new_figures():
            inner = pyplot.gcf()
            pyplot.show()
            pyplot.close()
            assert (inner is figure, pyplot.gcf() is inner) == (False, True)
        assert (shown, pyplot.gcf()) == ([], figure)
        magic("widget")
        shell.events.trigger("post_execute")  # as at the end of a cell
        assert (shown, pyplot.get_fignums()) == ([figure], [figure.number])
        magic("inline")
        pyplot.show()
        assert pyplot.get_fignums() == []
    pyplot.switch_backend("agg")
