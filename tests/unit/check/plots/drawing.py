"""Has a few lines of a student's code drawn through the real agent and wire."""

import textwrap

import numpy as np
import pandas as pd

from tests.unit.scoring.no_kernel import student_of

DATA = """
names, heights, more = ["b", "c", "a"], np.array([3, 1, 2]), np.array([4, 6, 5])
x = np.arange(3)
values = np.array([0, 0.5, 0.6, 1.5, 3.2, 4])  # in four bins: 3, 1, 0, 2
others = np.array([1.1, 1.2, 2.5])  # in the same bins: 0, 2, 1, 0
edges, counts = np.arange(5), np.array([3, 1, 0, 2])
wide = pd.DataFrame({"one": heights, "two": more}, index=names)
long = pd.DataFrame({"name": names * 2, "height": [*heights, *more], "group": ["one"] * 3 + ["two"] * 3})
samples = pd.DataFrame({"value": [*values, *others], "group": ["one"] * 6 + ["two"] * 3})
kinds = pd.DataFrame({"name": list("bbbcaaba"), "group": ["one"] * 6 + ["two"] * 2})
days, months = pd.date_range("2024-03-01", periods=3), pd.date_range("2024-01-31", periods=3, freq="ME")
matrix = np.array([[1, 2, 3], [4, 5, 6], [7, 8, 0]])
photo = np.arange(18, dtype=np.uint8).reshape(2, 3, 3) * 14
"""
IMPORTS = (
    "import matplotlib.pyplot as plt, pandas as pd, seaborn as sns\nfrom matplotlib.figure import Figure\n"
    "plt.switch_backend('agg')"
)
data = {"np": np, "pd": pd}
exec(DATA, data)


def drawn(code):
    """Return the Plot of a function with this body."""
    source = f"{IMPORTS}\ndef f():\n{textwrap.indent(code, '    ')}"
    return student_of(f"{source}\nfrom {__name__} import data\nglobals().update(data)").f.draw()
