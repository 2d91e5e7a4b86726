import pickle
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from autograder import sandbox
from autograder.model.errors import Refusal
from autograder.model.limits import Limits
from autograder.sandbox.paths import readable_paths


def backend(name, reason=""):
    return SimpleNamespace(describe=lambda: name, missing=lambda: reason)


def test_the_first_back_end_that_can_be_used_is_chosen(monkeypatch):
    monkeypatch.setattr(sandbox, "BACKENDS", (backend("one", "it is off"), backend("two"), backend("three")))
    assert sandbox.choose_backend().describe() == "two"
    assert (sandbox.missing(), sandbox.describe()) == ("", "Sandbox: two")


def test_with_no_back_end_every_reason_is_given(monkeypatch):
    monkeypatch.setattr(sandbox, "BACKENDS", (backend("one", "it is off"), backend("two", "it needs root")))
    assert sandbox.missing() == "it is off; it needs root"
    assert sandbox.describe().startswith("No sandbox: it is off; it needs root.")


def test_another_platform_is_refused_with_the_way_out(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(Refusal, match=r"needs Linux.*WSL2.*--no-sandbox") as caught:
        sandbox.require(Limits(), [])
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)  # as it comes from a cluster


@pytest.mark.parametrize("readable", [".", "reference", "reference/hw"])
def test_a_readable_path_above_or_within_a_secret_is_refused(monkeypatch, tmp_path, readable):
    monkeypatch.setattr(sandbox, "BACKENDS", (backend("one"),))
    for folder in ("reference/hw", "data"):
        (tmp_path / folder).mkdir(parents=True)
    secrets = [str(tmp_path / "reference")]
    sandbox.require(Limits(read_paths=(str(tmp_path / "data"),)), secrets)
    with pytest.raises(Refusal, match="would show it"):
        sandbox.require(Limits(read_paths=(str(tmp_path / readable),)), secrets)


def test_programs_are_readable_and_the_import_path_is_not(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(tmp_path)
    readable = readable_paths(Limits(cell_seconds=1.25))
    assert Path(sys.prefix, "bin").resolve() in readable
    assert tmp_path not in readable
    assert tmp_path in readable_paths(Limits(environment=(("PYTHONPATH", str(tmp_path)),)))
