"""What can be seen of the macOS back end on any system. tests/rounds/test_macos.py runs it."""

import re
from pathlib import Path

from autograder.model.limits import Limits
from autograder.sandbox.backend import Access
from autograder.sandbox.seatbelt import Seatbelt

ACCESS = Access((Path("/usr/lib"), Path('/data") (allow default')), Path("/r/scratch"), Path("/r/sockets/1"))


def test_the_profile_denies_by_default_and_takes_every_path_as_a_parameter():
    enclosure = Seatbelt().enclose(ACCESS, Limits())
    assert enclosure.profile.startswith("(version 1)\n(deny default)\n")
    assert "allow default" not in enclosure.profile
    assert enclosure.profile.count("(") == enclosure.profile.count(")")
    assert set(re.findall(r'\(param "(\w+)"\)', enclosure.profile)) == set(enclosure.parameters)
    assert set(enclosure.parameters.values()) == {*ACCESS.readable, ACCESS.scratch, ACCESS.sockets}


def test_processes_start_only_if_the_course_says_so():
    for allowed in (None, False, True):
        enclosure = Seatbelt().enclose(ACCESS, Limits(allow_subprocesses=allowed))
        assert ("process-fork" in enclosure.profile) == enclosure.has_children == bool(allowed)
