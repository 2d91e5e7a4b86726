"""Runs one check on one student's notebook, and decides what its end means."""

import contextlib
import re
import traceback
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pytest

from autograder.check.failure import Failure
from autograder.kernel.watch import OutOfTime
from autograder.model.errors import NoScore
from autograder.scoring import identity_tests
from autograder.scoring.checks.calls import Calls
from autograder.scoring.checks.purity import is_about_arguments
from autograder.scoring.checks.session import Check, Session
from autograder.wire.captured import Transcript

# What a check raises if it takes a result for something that it is not.
MISUSES = (ArithmeticError, AttributeError, LookupError, OSError, RuntimeError, StopIteration, TypeError, ValueError)
SETS_TENSOR_TYPE = re.compile(r"(?m)^[^#\n]*\bset_default_(?:dtype|tensor_type)\((?!.*(?:float32|FloatTensor))")
NOT_RAISED = re.compile(r"DID NOT (RAISE|WARN)\W+(?:class ')?(?:No warnings of type \(<class ')?(?:\w+\.)*(\w+)")


class BrokenCheck(Exception):
    """A check neither passed nor failed. That is the author's fault or ours, and never the student's zero."""


def run_check(session: Session, check: Check, calls: Calls) -> Failure | None:
    """Return the check's failure if it fails. Raises BrokenCheck."""
    error = _run(session, check, calls, on_copies=False)
    if calls.is_solution:
        check.precedent = calls.trace
    elif error is None and calls.trace.has_changed_a_copy and not check.precedent.has_changed_a_copy:
        calls.doubt("the code changes or returns an object that a check gave it")
        error = Failure("Your code changes or returns an object that it is given, so a person has to look at it.")
    elif calls.trace.has_changed_arguments and not check.precedent.has_changed_arguments:
        # The student's code has spoilt the check's data, and with it perhaps the expected values.
        error_on_copies = _run(session, check, calls, on_copies=True)
        if error_on_copies or not (error and _is_assertion(error) and is_about_arguments(error, session.root)):
            error = error_on_copies
    if error is None:
        return None
    if isinstance(error, NoScore):
        raise error
    failure = _as_failure(error, session, check, calls)
    own = [source for source in calls.run.code_so_far() if source not in calls.background.given]
    if identity_tests.depends_on_identity(own, calls.trace.given_classes):
        calls.doubt(identity_tests.REASON)
    if any("set_default_" in source and SETS_TENSOR_TYPE.search(source) for source in own):
        calls.doubt("the code changes the default type of tensors, and the checks keep their own")
    if calls.doubts:
        calls.run.note_doubt(calls.doubts[0])
    return failure


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Keep what the author's and the student's code print or warn of from the terminal."""
    with (
        contextlib.redirect_stdout(Transcript()),
        contextlib.redirect_stderr(Transcript()),
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
    ):
        yield


def _run(session: Session, check: Check, calls: Calls, on_copies: bool) -> BaseException | None:
    try:
        with quietly(), calls.checking(check.precedent, check.seconds, on_copies):
            return session.run(check, calls)
    except OutOfTime as error:
        return error


def _is_assertion(error: BaseException) -> bool:
    return isinstance(error, Failure | AssertionError | pytest.fail.Exception)


def _as_failure(error: BaseException, session: Session, check: Check, calls: Calls) -> Failure:
    if isinstance(error, Failure):
        return error.as_plain()
    if isinstance(error, pytest.fail.Exception) and (missed := NOT_RAISED.match(str(error))):
        verb = "raise" if missed[1] == "RAISE" else "warn with"
        return Failure(f"Your code should {verb} {missed[2]} here, and does not.")
    if _is_assertion(error):
        # Libraries put the expected value into the messages of their assertions.
        frames = [each for each in traceback.extract_tb(error.__traceback__) if each.name not in ("fail", "__call__")]
        return Failure(str(error) if session.root in Path(frames[-1].filename).parents else "")
    if isinstance(error, OutOfTime):
        return Failure(f"The check {error} with your code. Does every loop and generator in it end?", "stopped")
    if isinstance(error, MISUSES):
        if calls.doubts:
            return Failure("The check could not use your result.")
        if surprise := calls.trace.first_surprise(check.precedent):
            return Failure(f"{surprise[0]} gave {surprise[1]}, and the check could not go on with that.")
    if not calls.is_solution:
        raise BrokenCheck(session.describe(error, check.place))
    session.broken[session.describe(error, check.place)] = None  # so that the author hears of them all at once
    return Failure("")
