"""A course that version 0.7.0 collected, graded and marked opens whole. Its class is generated."""

import tarfile
from pathlib import Path

from autograder.record.migrations import CURRENT_VERSION
from tests.courses import Course
from tests.staff import Staff

FIXTURE = Path(__file__).parents[3] / "fixtures/version_4.tar.gz"


def test_it_keeps_its_scores_and_is_closed_to_toolkits_that_know_no_practice(tmp_path):
    with tarfile.open(FIXTURE) as archive:
        archive.extractall(tmp_path, filter="data")
    database = Course(tmp_path, "hw")
    assert database.sql("select version from autograder_version") == [(4,)]
    assert Staff(tmp_path, create=False).graded() == {"ann": 9.5, "bob": 7.2, "cy": 9.5}
    assert database.sql("select version from autograder_version") == [(CURRENT_VERSION,)] != [(4,)]
