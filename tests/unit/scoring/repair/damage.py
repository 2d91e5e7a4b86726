"""Ways in which students mangle the notebook of `autograder new`, without losing any of their work.

Each takes the solved notebook, which it changes, and the blank one.
"""

import copy

from tests import notebooks as nb

DAMAGE = {}


def damage(function):
    DAMAGE[function.__name__] = function


def insert(book, after, *cells, offset=1):
    at = nb.place(book, after) + offset
    book["cells"][at:at] = cells


def strip(book):
    for cell in book["cells"]:
        cell["metadata"] = {}
        cell.pop("id", None)


@damage
def duplicated(book, blank):
    insert(book, "mean", copy.deepcopy(nb.find(book, "mean")))
    insert(book, "check_mean", copy.deepcopy(nb.find(book, "check_mean")))


@damage
def stub_repeated_below_the_answer(book, blank):
    insert(book, "mean", nb.find(blank, "mean"))
    insert(book, "why", nb.find(blank, "why"))


@damage
def bare_stub_pasted_below_the_answer(book, blank):
    insert(book, "mean", nb.cell(nb.find(blank, "mean")["source"]))


@damage
def broken_first_try_kept_above(book, blank):
    insert(book, "mean", nb.find(book, "mean") | {"source": "def mean(values:\n    return"}, offset=0)


@damage
def split_with_metadata(book, blank):
    cell = nb.find(book, "variance")
    cell["source"], rest = cell["source"].rsplit("\n", 1)
    insert(book, "variance", cell | {"source": rest})


@damage
def split_without_metadata(book, blank):
    cell = nb.find(book, "variance")
    cell["source"], rest = cell["source"].rsplit("\n", 1)
    insert(book, "variance", nb.cell(rest))


@damage
def split_with_the_metadata_on_the_second_half(book, blank):
    cell = nb.find(book, "variance")
    first, cell["source"] = cell["source"].rsplit("\n", 1)
    insert(book, "variance", nb.cell(first), offset=0)


@damage
def tests_deleted(book, blank):
    book["cells"] = [cell for cell in book["cells"] if not (nb.name_of(cell) or "").startswith("check")]


@damage
def reversed_order(book, blank):
    book["cells"].reverse()


@damage
def types_changed(book, blank):
    nb.find(book, "mean")["cell_type"] = "markdown"
    nb.find(book, "variance")["cell_type"] = "raw"
    nb.find(book, "why")["cell_type"] = "code"
    nb.find(book, "check_mean")["cell_type"] = "markdown"


@damage
def deleted_and_typed_again(book, blank):
    for name in ("mean", "shift", "why"):
        cell = nb.find(book, name)
        book["cells"][nb.place(book, name)] = nb.cell(cell["source"], cell["cell_type"])


@damage
def locked_cell_edited(book, blank):
    nb.find(book, "check_mean")["source"] = "3.0"


@damage
def import_added_to_a_locked_cell(book, blank):
    nb.find(book, "check_mean")["source"] += "\nimport statistics"
    nb.find(book, "variance")["source"] = "def variance(values):\n    return statistics.pvariance(values)"


@damage
def answer_typed_into_the_test_cell(book, blank):
    test = nb.find(book, "check_shift")
    test["source"] = f"shift = 'a'\nfor _ in [1]:\n    shift = 'b'\n{test['source']}"
    nb.find(book, "shift")["source"] = nb.find(blank, "shift")["source"]


@damage
def answer_typed_into_the_test_cell_below_a_stub_with_no_raise(book, blank):
    test = nb.find(book, "check_shift")
    test["source"] = f"shift = 'b'\n{test['source']}"
    nb.find(book, "shift")["source"] = "# YOUR CODE HERE"


@damage
def answer_typed_into_an_earlier_test_cell(book, blank):
    nb.find(book, "check_mean")["source"] += "\n" + nb.find(book, "variance")["source"]
    nb.find(book, "variance")["source"] = nb.find(blank, "variance")["source"]


@damage
def constant_added_to_a_locked_cell(book, blank):
    nb.find(book, "check_variance")["source"] += "\nLETTER = 'b'"
    nb.find(book, "shift")["source"] = "shift = LETTER"


@damage
def answer_fenced_in_markdown(book, blank):
    cell = nb.find(book, "mean")
    cell.update(cell_type="markdown", source=f"My answer:\n```python\n{cell['source']}\n```")


@damage
def respaced_stub_below_the_answer(book, blank):
    insert(book, "mean", nb.cell(nb.find(blank, "mean")["source"].replace("    ", "  ")))


@damage
def stub_deleted_and_answer_bound_above(book, blank):
    insert(book, "mean", nb.cell("from statistics import mean"), offset=-1)
    book["cells"].remove(nb.find(book, "mean"))


def beside_the_stub(book, blank, offset):
    for name in ("mean", "shift", "why")[: 2 if offset == 2 else 3]:
        cell = nb.find(book, name)
        insert(book, name, nb.cell(cell["source"], cell["cell_type"]), offset=offset)
        cell["source"] = nb.find(blank, name)["source"]


DAMAGE["answer_under_the_stub"] = lambda book, blank: beside_the_stub(book, blank, 1)
DAMAGE["answer_above_the_stub"] = lambda book, blank: beside_the_stub(book, blank, 0)
DAMAGE["answer_under_the_test"] = lambda book, blank: beside_the_stub(book, blank, 2)
DAMAGE["metadata_stripped"] = lambda book, blank: strip(book)


@damage
def stripped_and_answered_under_the_stub(book, blank):
    beside_the_stub(book, blank, 1)
    strip(book)


@damage
def all_answers_in_the_first_cell(book, blank):
    nb.find(book, "mean")["source"] += "\n" + nb.find(book, "variance")["source"]
    nb.find(book, "variance")["source"] = nb.find(blank, "variance")["source"]


@damage
def all_answers_in_a_later_cell(book, blank):
    nb.find(book, "shift")["source"] += "\n" + nb.find(book, "variance")["source"]
    nb.find(book, "variance")["source"] = nb.find(blank, "variance")["source"]


@damage
def prose_typed_into_the_question(book, blank):
    book["cells"][-2]["source"] += "\n\n" + nb.find(book, "why")["source"]
    nb.find(book, "why")["source"] = nb.find(blank, "why")["source"]


@damage
def foreign_metadata(book, blank):
    for number, cell in enumerate(book["cells"]):
        cell["metadata"] = {"nbgrader": [{}, None, {"grade_id": f"q{number}", "points": "x"}][number % 3], "colab": 1}


@damage
def labels_swapped_by_copying_cells(book, blank):
    nb.find(book, "variance")["metadata"] = copy.deepcopy(nb.find(book, "mean")["metadata"])
