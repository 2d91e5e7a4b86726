import pytest

from autograder.kernel.outputs import Outputs
from autograder.model.limits import MB, Limits
from tests import notebooks as nb

CUT = {"output_type": "display_data", "data": {"text/plain": "... output cut: it passed the limit ..."}, "metadata": {}}


def message(kind, size=100, **content):
    return {"msg_type": kind, "header": {"msg_type": kind}, "parent_header": {}, "content": content, "size": size}


def text(words, name="stdout"):
    return message("stream", name=name, text=words)


def outputs_of(*messages):
    cells = [nb.cell("")]
    outputs = Outputs(cells, Limits(cell_characters=1000, output_mb=1))
    outputs.begin(0)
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
    ],
)
def test_a_malformed_output_is_dropped(forged):
    assert outputs_of(forged) == []
