"""Keeps a sample of a test's cases in the ordinary run, and leaves the rest to `make test-all`."""

import pytest


def sampled(cases, *sample):
    """Return the cases for `parametrize`, with all but those of the sample marked as long."""
    assert all(case in cases for case in sample)
    return [case if case in sample else pytest.param(case, marks=pytest.mark.long) for case in cases]
