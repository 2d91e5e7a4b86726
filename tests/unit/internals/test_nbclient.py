from autograder.internals.nbclient import OutputRecorder


def message(kind, **content):
    return {"msg_type": kind, "header": {"msg_type": kind}, "parent_header": {}, "content": content}


def display(kind, text):
    return message(kind, data={"text/plain": text}, metadata={}, transient={"display_id": "bar"})


def test_a_later_cell_updates_the_display_of_an_earlier_one():
    cells = [{}, {}]
    recorder = OutputRecorder(cells)
    recorder.begin(0)
    recorder.record(display("display_data", "0%"))
    recorder.begin(1)
    recorder.record(display("update_display_data", "100%"))
    assert [[output["data"] for output in cell["outputs"]] for cell in cells] == [[{"text/plain": "100%"}], []]


def test_clearing_waits_for_the_next_output_and_changes_the_list_in_place():
    cells = [{}, {}]
    recorder = OutputRecorder(cells)
    outputs = recorder.begin(0)
    recorder.record(message("stream", name="stdout", text="old"))
    recorder.record(message("clear_output", wait=True))
    assert recorder.clears_before_next_output
    recorder.record(message("stream", name="stdout", text="new"))
    assert [output["text"] for output in outputs] == ["new"]
    assert cells[0]["outputs"] is outputs
    recorder.record(message("clear_output", wait=True))
    recorder.begin(1)
    assert not recorder.clears_before_next_output
