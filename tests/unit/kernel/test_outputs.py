import nbformat
import pytest

from autograder.kernel.outputs import Outputs
from autograder.kernel.protocol import TOO_LARGE, Message
from autograder.model.limits import MB, Limits
from autograder.scoring.scoring import score_of_asserts
from tests import notebooks as nb

CUT = {"output_type": "display_data", "data": {"text/plain": "... output cut: it passed the limit ..."}, "metadata": {}}


def message(kind, size=100, **content):
    return Message(kind, content, size)


def text(words, name="stdout"):
    return message("stream", name=name, text=words)


def outputs_of(*messages):
    cells = [nb.cell("")]
    outputs = Outputs(Limits(cell_characters=1000, output_mb=1))
    outputs.begin(cells[0])
    for each in messages:
        outputs.add(each)
    return cells[0]["outputs"]


def test_text_is_joined_and_cut_at_the_limit():
    assert outputs_of(text("a" * 600), text("b" * 600), text("c")) == [
        {"output_type": "stream", "name": "stdout", "text": "a" * 600 + "b" * 400},
        CUT,
    ]


def test_what_decides_a_score_is_kept_after_a_flood():
    flood = [text("a" * 2000), message("display_data", size=2 * MB, data={}, metadata={})]
    result = message("execute_result", data={"text/plain": "0.5"}, metadata={}, execution_count=1)
    kept = outputs_of(*flood, text("oops", "stderr"), result, message("error", ename="E", evalue=""))
    assert [output["output_type"] for output in kept] == ["stream", "display_data", "stream", "execute_result", "error"]


def test_a_flood_of_errors_is_cut():
    assert len(outputs_of(*[message("error", ename="E", evalue="")] * 50)) == 1


@pytest.mark.parametrize(
    "forged",
    [
        text(5),
        text("a", "other"),
        message("display_data"),
        message("display_data", data={"a": float("nan")}, metadata={}),
        message("display_data", data={"application/json": [float("inf")]}, metadata={}),
        message("display_data", data={"text/plain": 5}, metadata={}),
        message("display_data", data={}, metadata=None),
        message("display_data", data={}, metadata={}, transient={"display_id": []}),
        message("execute_result", data={}, metadata={}, execution_count=-1),
    ],
)
def test_a_malformed_output_is_dropped(forged):
    assert outputs_of(forged) == []


def display(kind, words):
    return message(kind, data={"text/plain": words}, metadata={}, transient={"display_id": "bar"})


def test_a_later_cell_updates_the_display_of_an_earlier_one():
    cells, outputs = [nb.cell(""), nb.cell("")], Outputs(Limits())
    outputs.begin(cells[0])
    outputs.add(display("display_data", "0%"))
    outputs.begin(cells[1])
    outputs.add(display("update_display_data", "100%"))
    assert [[output["data"] for output in cell["outputs"]] for cell in cells] == [[{"text/plain": "100%"}], []]


def test_clearing_may_wait_for_the_next_output():
    waiting = message("clear_output", wait=True)
    assert outputs_of(text("old"), message("clear_output")) == []
    assert [each["text"] for each in outputs_of(text("old"), waiting)] == ["old"]
    assert [each["text"] for each in outputs_of(text("old"), waiting, text("new"), text("er"))] == ["newer"]
    assert [each["output_type"] for each in outputs_of(text("old"), waiting, display("display_data", ""))] == [
        "display_data"
    ]


def test_an_output_that_was_too_large_to_send_is_said_to_be_cut():
    assert outputs_of(message(TOO_LARGE)) == [CUT]


def test_what_is_kept_is_valid_in_a_notebook():
    forms = {"text/plain": ["a", "\ud800"], "application/vnd.x+json": {"n": [1, None]}}
    kept = outputs_of(
        text("a"), message("execute_result", data=forms, metadata={}, execution_count=1), display("display_data", "b")
    )
    assert len(kept) == 3
    nbformat.validate(nb.notebook([nb.cell("") | {"outputs": kept}]))


@pytest.mark.parametrize("hidden", [True, False])
def test_a_cell_that_we_interrupted_is_not_blamed_on_a_keyboard(hidden):
    errors = [
        message("error", ename="KeyboardInterrupt", evalue=""),
        message("error", ename="Stopped", evalue="The cell was stopped."),
    ]
    cell = nb.asserts("test", "f()") | {
        "outputs": [each for error in errors for each in outputs_of(error)],
        "execution_count": 1,
    }
    score, feedback = score_of_asserts(cell, hidden, None)
    assert score == 0 and "stopped" in feedback
