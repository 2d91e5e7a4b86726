from autograder.kernel.scratch import Scratch
from autograder.model.assignment import Surroundings
from autograder.model.limits import MB, Limits


def test_only_what_the_code_writes_counts_against_the_limit(tmp_path):
    scratch = Scratch(tmp_path, {"given": bytes(2 * MB)}, Limits(disk_mb=1), Surroundings())
    assert not scratch.overflows()
    assert scratch.overflows(unlinked=MB)
    (scratch.work / "big").write_bytes(bytes(MB))
    assert scratch.overflows()


def test_a_reset_leaves_only_the_submitted_files(tmp_path):
    scratch = Scratch(tmp_path, {"given": b"1"}, Limits(file_count=3), Surroundings())
    for name in ("given", "a", "b", "c", "d"):
        (scratch.work / name).write_text("2")
    assert scratch.overflows()
    scratch.reset()
    assert {path.name: path.read_text() for path in scratch.work.iterdir()} == {"given": "1"}
