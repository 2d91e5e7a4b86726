import runpy
from types import SimpleNamespace

import pytest

from autograder.check import Failure
from tests.courses import REPOSITORY
from tests.unit.scoring.no_kernel import student_of


@pytest.mark.filterwarnings("ignore:Unknown pytest.mark.points")
@pytest.mark.parametrize(
    ("in_loop", "message"),
    [
        ("plt.semilogy(costs); plt.show()", r"not all in one plot\. plt\.show"),
        ("plt.semilogy(costs); plt.close()", r"not all in one plot\. plt\.show"),
        ("axes.semilogy(costs); plt.show()", "Not every history"),
        ("axes.twinx().semilogy(costs)", r"not all in one plot\.$"),
    ],
)
def test_the_rates_of_gradient_descent_must_share_one_plot(in_loop, message, monkeypatch):
    monkeypatch.syspath_prepend(REPOSITORY / "reference/gradient_descent")
    checks = SimpleNamespace(**runpy.run_path(REPOSITORY / "reference/gradient_descent/checks_plot_rates.py"))
    source = f"def plot_rates(histories):\n axes = plt.gca()\n for costs in histories.values(): {in_loop}"
    with pytest.raises(Failure, match=message):
        checks.test_rates(student_of(f"import matplotlib.pyplot as plt\n{source}"))
