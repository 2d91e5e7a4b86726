import contextlib
import tempfile
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from autograder.model.obstacle import Barrier, Obstacle
from autograder.sandbox.backend import Access, Enclosure
from autograder.sandbox.journal import NAME, Journal, JournalReader, Note


class Closed(Enclosure):
    also_writable = ()


@contextlib.contextmanager
def both_ends():
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(JournalReader(Path(folder))) as reader:
        access = Access((Path("/usr/lib"),), Path("/scratch"), Path(folder))
        with contextlib.closing(Journal(access, Closed())) as journal:
            yield journal, reader, Path(folder, NAME)


def test_only_refused_paths_are_noted_and_each_once():
    with both_ends() as (journal, reader, _):
        for path in ("/usr/lib/a", "/usr/library", "/usr/library", "/scratch/../data", "/scratch/a", "/dev/null"):
            journal.write_if_refused(path, writes=False)
        journal.write_if_refused("/usr/lib/a", writes=True)
        noted = [(note.obstacle.barrier, note.obstacle.subject) for note in reader.new_notes()]
        assert noted == [("reading", "/usr/library"), ("reading", "/data"), ("writing", "/usr/lib/a")]
        assert reader.new_notes() == []


@given(st.binary(), st.text(st.characters(), max_size=100))
def test_junk_is_passed_over_and_any_subject_can_be_stored(junk, subject):
    with both_ends() as (journal, reader, file):
        file.write_bytes(junk + b"\n")
        journal.write(Barrier.PACKAGE, subject)
        assert reader.new_notes() == [Note(Obstacle(Barrier.PACKAGE, subject.encode(errors="replace").decode()))]


def test_a_students_text_never_becomes_a_command():
    assert "pip install scikit-learn`" in Obstacle(Barrier.PACKAGE, "sklearn").remedy
    for subject in ("x; rm -rf ~", "-r/etc/x", "a b", "x\n"):
        assert Obstacle(Barrier.PACKAGE, subject).remedy == ""
