"""An exchange that is a service. tests/rounds/test_ngshare.py tries the real ngshare."""

from pathlib import Path

import pytest
from nbgrader.exchange import abc

from autograder.model.errors import Refusal
from autograder.workflow.handing_out.release import release
from tests import notebooks as nb
from tests.staff import WRONG, RememberingPool, at, work

SERVER = {}


class Release(abc.ExchangeReleaseAssignment):
    """Like ngshare's, it deletes the submissions when it is forced."""

    def start(self):
        if SERVER.get("is released") and not self.force:
            self.fail("Destination already exists")
        SERVER.clear()
        SERVER["is released"] = True


class Collect(abc.ExchangeCollect):
    """Like ngshare's, it logs an error and raises none."""

    def start(self):
        if "ann" not in SERVER:
            self.log.error("The service is down.")
            return
        folder = Path(self.coursedir.format_path(self.coursedir.submitted_directory, "ann", "hw"))
        content, time = SERVER["ann"]
        nb.write(folder / "hw.ipynb", content)
        nb.write(folder / "timestamp.txt", f"{time} UTC".encode())


@pytest.fixture
def served(strict):
    SERVER.clear()
    strict.configure(f"c.ExchangeFactory.release_assignment = '{__name__}.Release'")
    strict.configure(f"c.ExchangeFactory.collect = '{__name__}.Collect'\nc.ExchangeReleaseAssignment.force = True")
    return strict


def test_a_second_release_deletes_no_submission(served):
    assert not release(served.record, "hw", RememberingPool()).unpublished
    SERVER["ann"] = work(), at(1)
    assert "never replaced" in release(served.record, "hw", RememberingPool()).unpublished
    assert "ann" in SERVER


def test_each_attempt_is_kept_and_a_logged_error_is_told(served):
    with pytest.raises(Refusal, match="The service is down"):
        served.collect_exchange()
    for content, day in ((work(WRONG), 1), (work(), 2)):
        SERVER["ann"] = content, at(day)
        assert served.collect_exchange().new == ["ann"]
    assert served.graded()["ann"] == 7.2 and len(served.standings()["ann"].attempts.by_work) == 2
