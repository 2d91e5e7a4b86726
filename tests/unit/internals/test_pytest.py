import sys

import pytest

from autograder.internals.pytest import BARE_OPTIONS, UNNEEDED_PLUGINS, Rerunner

TESTS = """
import pytest

events = []

@pytest.fixture
def fixture():
    events.append("set-up")
    yield
    events.append("teardown")

@pytest.fixture
def broken():
    raise KeyError

def test_fails_once(fixture):
    assert events.count("set-up") > 1

@pytest.mark.usefixtures("broken")
def test_never_called():
    events.append("called")
"""


def test_every_plugin_that_is_turned_off_exists():
    from _pytest.config import default_plugins

    assert set(UNNEEDED_PLUGINS) <= set(default_plugins)


def test_a_test_runs_again_with_new_fixtures_and_its_error_is_handed_back(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv("PYTEST_CURRENT_TEST", "")  # the inner session removes it
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)
    (tmp_path / "run_again.py").write_text(TESTS)
    rerunner, errors, accounts = Rerunner(), [], []

    class Loop:
        def pytest_runtest_logreport(self, report):
            accounts.append(report.longrepr)

        def pytest_runtestloop(self, session):
            once, never = session.items
            errors.extend(type(rerunner.run(item)) for item in (once, once, never))
            return True

    pytest.main([str(tmp_path / "run_again.py"), *BARE_OPTIONS], plugins=[Loop(), rerunner])
    assert errors == [AssertionError, type(None), KeyError]
    assert set(accounts) == {None}
    assert sys.modules.pop("run_again").events == ["set-up", "teardown"] * 2
