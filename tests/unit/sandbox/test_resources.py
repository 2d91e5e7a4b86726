import resource

from autograder.model.limits import MB, Limits
from autograder.sandbox.resources import limit_resources


def test_limits_are_hard_and_never_above_those_of_the_machine(monkeypatch):
    ceilings, applied = {resource.RLIMIT_NOFILE: 100}, {}
    monkeypatch.setattr(resource, "getrlimit", lambda kind: (0, ceilings.get(kind, resource.RLIM_INFINITY)))
    monkeypatch.setattr(resource, "setrlimit", applied.__setitem__)
    limit_resources(Limits(disk_mb=3, memory_mb=50))
    assert applied[resource.RLIMIT_FSIZE] == (3 * MB, 3 * MB)
    assert applied[resource.RLIMIT_NOFILE] == (100, 100)
    assert applied[resource.RLIMIT_DATA][1] > 50 * MB  # on top of what the process has already
