"""Has a real kernel try the sandbox's guards, on a file, a socket and a process of our own."""

import contextlib
import itertools
import json
import os
import socket
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from autograder.kernel.client import Kernel
from autograder.kernel.launcher import Launcher
from autograder.kernel.scratch import Scratch, destroy
from autograder.kernel.specification import Specification
from autograder.model.assignment import Surroundings
from autograder.model.errors import Refusal
from autograder.model.limits import Limits
from autograder.sandbox.paths import readable_paths

SECONDS = 60
SAMPLE = 5  # of the files in each private folder
GUARDS = {
    "read other files": "look({outside!r} + '/secret')",
    "write outside its folder": "open({outside!r} + '/new', 'w').close()",
    "use the network": "socket.socket().connect({address})",
    "signal other processes": "os.kill({pid}, 0)",
}
SCRIPT = """
import contextlib, json, os, socket
def look(*paths, ways=()):
    for path in paths:
        with contextlib.suppress(OSError):
            if not os.path.isdir(path):
                return open(path).close()
            if not ways or set(os.listdir(path)) - set(ways):
                return os.listdir(path)
    raise OSError
def succeeds(attempt):
    try:
        exec(attempt)
    except OSError:
        return False
    return True
print(json.dumps([succeeds(attempt) for attempt in {attempts!r}]))
"""


@dataclass(frozen=True)
class Probe:
    action: str  # completes "A kernel can ..."
    code: str
    must_work: bool = False
    advice: str = ""


def _failed_probes(launcher: Launcher, limits: Limits, secrets: Iterable[str]) -> list[Probe]:
    """Return the probes that did not end as they must."""
    outside = launcher.root / "outside"
    outside.mkdir(mode=0o700)
    (outside / "secret").write_text("planted")
    with contextlib.ExitStack() as stack:
        stack.callback(destroy, outside)
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        ours = {"outside": str(outside), "address": listener.getsockname(), "pid": os.getpid()}
        probes = [
            Probe("write in its own folder", "open('own', 'w').close()", must_work=True),
            Probe("read Python's library", "look(socket.__file__)", must_work=True),
            *(Probe(action, code.format(**ours)) for action, code in GUARDS.items()),
            *(_reading(path, limits) for path in _private_paths(limits, secrets)),
        ]
        outcomes = _attempt(launcher, limits, [probe.code for probe in probes])
    return [probe for probe, works in zip(probes, outcomes, strict=True) if works != probe.must_work]


def prove(launcher: Launcher, limits: Limits, secrets: Iterable[str]) -> None:
    """Raise Refusal unless every guard holds."""
    if failed := _failed_probes(launcher, limits, secrets):
        lines = [f"A kernel {'cannot' if each.must_work else 'can'} {each.action}. {each.advice}" for each in failed]
        raise Refusal("\n".join(["The sandbox does not hold on this machine, so no student code was run.", *lines]))


def _private_paths(limits: Limits, secrets: Iterable[str]) -> list[Path]:
    home = [Path.home()] if Path.home() not in (*readable_paths(limits), Path("/"), Path("/tmp")) else []
    return [path for path in (*map(Path, secrets), *home) if os.path.exists(path)]


def _reading(path: Path, limits: Limits) -> Probe:
    """A folder that cannot be listed may still let its files be opened by name, so some of those are tried too."""
    readable = tuple(f"{each}/" for each in readable_paths(limits))
    files = (Path(folder, name) for folder, _, names in itertools.islice(os.walk(path), SAMPLE) for name in names)
    private = (str(file) for file in files if not f"{os.path.realpath(file)}/".startswith(readable) and file.is_file())
    paths = [str(path), *itertools.islice(private, SAMPLE)]
    # In a view of its own, a kernel has empty folders on the way to what it may read.
    ways = [each.relative_to(path).parts[0] for each in readable_paths(limits) if path in each.parents]
    advice = "Close it, or a folder above it, with `chmod o-rwx`."
    return Probe(f"read {path}", f"look(*{paths!r}, ways={ways!r})", advice=advice)


def _attempt(launcher: Launcher, limits: Limits, attempts: list[str]) -> list[bool]:
    printed: list[str] = []
    with (
        contextlib.closing(Scratch(launcher.root, {}, limits, Surroundings())) as scratch,
        contextlib.closing(Kernel(launcher, scratch, Specification())) as kernel,
    ):
        script = SCRIPT.format(attempts=attempts)
        reply = kernel.execute(script, SECONDS, lambda message: printed.append(message.content.get("text", "")))
    if reply.get("status") != "ok":
        raise Refusal(f"The sandbox could not be tried: {reply.get('ename')}: {reply.get('evalue')}.")
    return json.loads("".join(printed))
