"""What we rely on in pytest beyond its documented interface: running a collected test again and again, quickly."""

from collections.abc import Generator
from typing import Any

import pytest

# Built-in plugins that only report, or that take over the streams, signals and warnings of the process.
UNNEEDED_PLUGINS = (
    "terminal",
    "cacheprovider",
    "faulthandler",
    "logging",
    "junitxml",
    "warnings",
    "unraisableexception",
    "threadexception",
)
BARE_OPTIONS = (
    "--assert=plain",
    "--capture=no",
    "--disable-plugin-autoload",
    *(f"-pno:{name}" for name in UNNEEDED_PLUGINS),
)


class Rerunner:
    """A plugin that runs a test on demand, and hands back its exception in place of a report."""

    def __init__(self) -> None:
        self._error: BaseException | None = None

    def run(self, item: pytest.Item) -> BaseException | None:
        """Run the test with new fixtures. Return the first exception of its set-up, call and teardown, if any."""
        self._error = None
        item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
        return self._error

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
        if call.excinfo is None:
            return (yield)
        if self._error is None:
            self._error = call.excinfo.value
        call.excinfo = None  # pytest's own account of an exception is slow, and nobody would read it
        report = yield
        report.outcome = "failed"  # or the test would still be called after its set-up has failed
        return report
