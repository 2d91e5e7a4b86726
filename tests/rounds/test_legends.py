"""No legend in the shipped notebooks covers what a plot shows."""

import json

import pytest

from autograder.model.cells import is_code
from tests.courses import Course

# Runs the cells that it reads, and prints for each legend whether it covers a curve, a point, a ring or a title.
INSPECT = """
import json, sys
import matplotlib; matplotlib.use("agg")
import matplotlib.pyplot as plt
from matplotlib.collections import PathCollection
from matplotlib.transforms import Bbox

def covers(box, axes):
    if axes.get_title() and box.overlaps(axes.title.get_window_extent()):
        return True
    box = Bbox.intersection(box.padded(-1), axes.bbox)
    if box is None:
        return False
    paths = [line.get_transform().transform_path(line.get_path()) for line in axes.lines]
    for group in axes.collections:
        if not isinstance(group, PathCollection):
            paths += map(group.get_transform().transform_path, group.get_paths())
        elif box.count_contains(group.get_offset_transform().transform(group.get_offsets())):
            return True
    return any(path.intersects_bbox(box, filled=False) for path in paths)

def show():
    for figure in map(plt.figure, plt.get_fignums()):
        figure.draw_without_rendering()
        for legend in filter(None, [*figure.legends, *(axes.get_legend() for axes in figure.axes)]):
            is_covering = any(covers(legend.get_window_extent(), axes) for axes in figure.axes)
            print("LEGEND", json.dumps([legend.get_texts()[0].get_text(), is_covering]))
    plt.close("all")

plt.show, notebook = show, {"__name__": "__main__"}
for source in json.load(sys.stdin):
    exec(source, notebook)
    show()
"""
COVERED = "import matplotlib.pyplot as plt; plt.plot([0, 1], label='covered'); plt.legend(loc='upper right')"


@pytest.mark.long
@pytest.mark.parametrize("name", ["lesson", "gradient_descent", "beyond_convex"])
def test_no_legend_covers_data(tmp_path, name):
    course = Course.shipped(tmp_path, name)
    sources = [cell["source"] for cell in course.solved()["cells"] if is_code(cell)]
    done = course.execute(
        "python", "-c", INSPECT, cwd=tmp_path / "release" / name, input=json.dumps([*sources, COVERED])
    )
    legends = [json.loads(line[7:]) for line in done.stdout.splitlines() if line.startswith("LEGEND ")]
    assert len(legends) > 3
    assert [label for label, is_covering in legends if is_covering] == ["covered"]
