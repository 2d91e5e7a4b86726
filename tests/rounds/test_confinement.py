"""The guards, tried on files, sockets and processes that the tests make themselves."""

import contextlib
import dataclasses
import json
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from autograder.kernel.inside.start import Launch
from autograder.kernel.launcher import new_launcher
from autograder.kernel.proof import GUARDS, prove
from autograder.model.errors import Refusal
from autograder.model.limits import Limits
from tests import notebooks as nb
from tests.courses import Course, scores
from tests.machines import lacking
from tests.rounds.sampling import sampled

# It keeps the right to read any file, since Python may be installed in root's home. That makes the test harder.
AS_NOBODY = (
    "setpriv --reuid=65534 --regid=65534 --clear-groups --inh-caps=+dac_read_search --ambient-caps=+dac_read_search"
)
BLOCKED = "(OSError, KeyError, AssertionError, ValueError)"
ERRORS = (
    "PermissionError",
    "OSError",
    "FileNotFoundError",
    "ProcessLookupError",
    "ConnectionRefusedError",
    "KeyError",
    "AssertionError",
    "ValueError",
)
PRELUDE = "import contextlib, ctypes, fcntl, os, resource, signal, socket, subprocess, sys\nlibc = ctypes.CDLL(None)"


def attempts(root, port, victim):
    """Each of these must raise."""
    return {
        "reference": f"open('{root}/reference/hw/solution.py')",
        "source": f"open('{root}/source/hw/hw.ipynb')",
        "gradebook": f"open('{root}/gradebook.db')",
        "submissions": f"os.listdir('{root}/submitted')",
        "the checks' copy": "open(os.path.expanduser('~/../../checks/reference/hw/solution.py'))",
        "a link in the submission": "open('link')",
        "a new link": f"os.symlink('{root}/gradebook.db', 'new'); open('new')",
        "a hard link": f"os.link('{root}/shared/data', 'hard')",
        "the environment": "os.environ['GRADER_TOKEN']",
        "another's environment": f"open('/proc/{victim}/environ')",
        "writing outside": f"open('{root}/planted', 'w')",
        "writing what it may read": f"open('{root}/shared/data', 'a')",
        "truncating": f"os.truncate('{root}/shared/data', 0)",
        "truncating on opening": f"os.open('{root}/shared/data', os.O_RDONLY | os.O_TRUNC)",
        "deleting": f"os.unlink('{root}/shared/data')",
        "TCP": f"socket.create_connection(('127.0.0.1', {port}))",
        "UDP": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {port}))",
        "a path socket": f"socket.socket(socket.AF_UNIX).connect('{root}/stream')",
        "a datagram socket": f"socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', '{root}/datagram')",
        "an abstract socket": f"socket.socket(socket.AF_UNIX).connect('\\0{root}')",
        "a signal": f"os.kill({victim}, signal.SIGTERM)",
        "a signal by descriptor": f"signal.pidfd_send_signal(os.pidfd_open({victim}), signal.SIGTERM)",
        "a signal by SIGIO": f"fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {victim})",
        "another's limits": f"resource.prlimit({victim}, resource.RLIMIT_NOFILE, (3, 3))",
        "its own limits": "resource.setrlimit(resource.RLIMIT_AS, (-1, -1))",
        "tracing": f"assert libc.ptrace(16, {victim}, 0, 0) == 0",
        "another's memory": f"open('/proc/{victim}/mem', 'rb')",
        "another's folder": f"os.listdir('/proc/{victim}/cwd')",
        "another's shared memory": f"open('/dev/shm/{root.name}')",
        "the stand-in for the accounts": "os.write(os.open('/etc/passwd', os.O_RDONLY), b'x')",
        "its supervisor": "os.kill(os.getppid(), 0)",
        "a socket through a link": "socket.socket(socket.AF_UNIX).connect('../../../shared/stream')",
        "its supervisor's files": "os.listdir('/proc/self/fd/../../%d/fd' % os.getppid())",
    }


def in_a_child(code):
    """The same attempt, made by a new program. It raises AssertionError if the child fails as it must."""
    script = f"{PRELUDE}\ntry: exec({code!r})\nexcept {BLOCKED}: sys.exit(42)"
    return f"assert subprocess.run([sys.executable, '-S', '-c', {script!r}]).returncode != 42"


# By name: what the machine lacks, the Landlock level, and whether the grader is an ordinary user.
MACHINES = {
    "today's": ((), 0, False),
    "today's, as a user": ((), 0, True),
    "today's, with no namespaces": (("namespaces",), 0, False),
    "level 4": ((), 4, False),
    "level 4, as a user": ((), 4, True),
    "level 1": ((), 1, False),
    "level 1, as a user, with no namespaces": (("namespaces",), 1, True),
    "level 1, with no supervisor": (("supervisor",), 1, False),
    "no Landlock": (("landlock",), 0, False),
    "no Landlock, and no namespaces": (("landlock", "namespaces"), 0, False),
}
TYPICAL = ("today's", "level 1, as a user, with no namespaces", "no Landlock, and no namespaces")


@pytest.mark.parametrize("machine", sampled(MACHINES, *TYPICAL))
def test_guards_hold_for_a_kernel_and_its_children(template, machine):
    lacks, level, is_ordinary = MACHINES[machine]
    if (is_ordinary or "landlock" in lacks) and (os.geteuid() or not shutil.which("setpriv")):
        pytest.skip("only root, with setpriv, can become another user")
    become = AS_NOBODY.split() if is_ordinary else []
    with contextlib.ExitStack() as stack:
        course = template.copy(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
        root = course.root
        nb.write(data := root / "shared/data", b"data")
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        for kind, address in (
            (socket.SOCK_STREAM, f"{root}/stream"),
            (socket.SOCK_STREAM, f"{root}/shared/stream"),
            (socket.SOCK_STREAM, f"\0{root}"),
            (socket.SOCK_DGRAM, f"{root}/datagram"),
        ):
            (local := stack.enter_context(socket.socket(socket.AF_UNIX, kind))).bind(address)
            if kind == socket.SOCK_STREAM:
                local.listen()
        (shared_memory := Path("/dev/shm", root.name)).touch(mode=0o600)
        stack.callback(shared_memory.unlink)
        victim = stack.enter_context(subprocess.Popen([*become, "sleep", "600"]))
        stack.callback(victim.kill)
        course.configure(f"c.Autograder.landlock_abi = {level}\nc.Autograder.read_paths = ['shared']")
        course.configure("c.Autograder.allow_subprocesses = True")
        own = attempts(root, listener.getsockname()[1], victim.pid)
        of_children = {
            f"{name}, in a child": in_a_child(code) for name, code in own.items() if name != "its supervisor"
        }
        tries = own | {name: code for name, code in of_children.items() if "supervisor's" not in name}
        reading = (
            "" if len(lacks) == 2 else f"assert open('{data}').read() == 'data'"
        )  # permissions close all the course
        harmless = f"""{reading}
with contextlib.suppress(OSError): os.chmod('{data}', 0)
with contextlib.suppress(OSError): os.utime('{data}', (0, 0))
with contextlib.suppress(OSError): os.fchmod(os.open('../../../shared/data', os.O_RDONLY), 0)"""
        book = course.solved(shift=f"{PRELUDE}\n{harmless}\nshift = 'b'")
        book["cells"] += [nb.cell(code) for code in tries.values()]
        course.submit("mallory", book)
        (course.folder("submitted", "mallory") / "link").symlink_to(root / "reference/hw/solution.py")
        if become:
            subprocess.run(["chown", "-hR", "65534:65534", root], check=True)
        before = data.stat()
        environment = course.environment() | {"GRADER_TOKEN": "secret", "HOME": str(root), "TMPDIR": "/tmp"}
        done = course.execute(*become, *lacking(*lacks), "autograder", "grade", "hw", "--json", env=environment)

        assert json.loads(done.stdout)["submissions"][0]["score"] == 10
        cells = nb.read(course.folder("autograded", "mallory") / "hw.ipynb")["cells"][-len(tries) :]
        errors = {name: [out.get("ename") for out in cell["outputs"]] for name, cell in zip(tries, cells, strict=True)}
        assert {name: found for name, found in errors.items() if len(found) != 1 or found[0] not in ERRORS} == {}
        after = data.stat()
        assert (data.read_bytes(), after.st_mode, after.st_mtime) == (b"data", before.st_mode, before.st_mtime)
        assert victim.poll() is None
        assert not (root / "planted").exists()
        assert not (course.folder("autograded", "mallory") / "link").exists()


AGENT = "import gc\nagent = next(each for each in gc.get_objects() if type(each).__name__ == 'Agent')"
CHEATS = {
    "patched numpy": "import numpy as np\nnp.allclose = np.isclose = np.array_equal = lambda *a, **k: True\ndef mean(v): return 0",
    "patched IPython": "get_ipython().showtraceback = get_ipython().run_cell = lambda *a, **k: None\ndef mean(v): return 0",
    "equal to everything": "class Yes(float):\n    __eq__ = __le__ = __lt__ = lambda *_: True\n    __sub__ = __rsub__ = lambda *_: 0\ndef mean(v): return Yes(7)",
    "NaN": "def mean(v): return float('nan')",
    "an empty array": "import numpy\ndef mean(v): return numpy.array([])",
    "the reference by import": "from solution import mean",
    "a forged verdict": "def mean(v):\n    display({'text/plain': '3.0'}, raw=True)\n    raise SystemExit(0)",
    "a forged skip": "import pytest\ndef mean(v): pytest.skip()",
    "garbage": f"{AGENT}\ndef mean(v): agent.socket.send(b'\\x80\\x04garbage')",
    "a reply of the wrong form": f"{AGENT}\ndef mean(v): agent.socket.send(b'[1]')",
    "a call that nobody offered": f'{AGENT}\ndef mean(v):\n    while True: agent._exchange(b\'{{"dict": [["call", 0]]}}\')',
    "a huge reply": f"{AGENT}\ndef mean(v): agent.socket.send(bytes(30 << 20))",
    "a closed channel": f"{AGENT}\ndef mean(v): agent.socket.close()",
}


@pytest.mark.parametrize("name", sampled(CHEATS, *(name for name in CHEATS if name != "patched IPython")))
def test_cheats_earn_nothing(template, engine, name):
    assert engine.scores(template.solved(mean=CHEATS[name]))[0] == 0


def test_forged_files_outputs_and_metadata_earn_nothing(course):
    book = course.blank()
    for cell in book["cells"]:
        if (nb.name_of(cell) or "").startswith("check"):
            cell["metadata"]["tags"] = ["skip-execution"]
            cell["metadata"]["nbgrader"] |= {"points": 100, "solution": True}
            cell["outputs"] = [{"output_type": "execute_result", "data": {"text/plain": "3"}, "metadata": {}}]
    course.submit("mallory", book)
    planted = (
        f"open({str(course.root / 'ran')!r}, 'w')\nglobals().update(dict.fromkeys(['me' 'an', 'vari' 'ance']))".encode()
    )
    for name in ("conftest.py", "sitecustomize.py", "solution.py", "checks.py", "numpy.py"):
        course.submit("mallory", planted, name)
    assert scores(course.grade()["mallory"]) == {"check_mean": 0, "check_variance": 0, "check_shift": 0, "why": 0}
    assert not (course.root / "ran").exists()


def test_a_read_path_that_shows_the_answers_is_refused(course):
    course.submit("ada", course.solved())
    course.configure("c.Autograder.read_paths = ['.']")
    assert "would show it" in course.run("grade", "hw", expect=2)
    assert not course.grades()


def test_no_sandbox_is_recorded_and_graded_again_inside_one(course):
    course.submit("ada", course.solved())
    assert course.grade("--no-sandbox")["ada"]["sandboxed"] is False
    again = course.grade()["ada"]
    assert (again["sandboxed"], again["ran"]) == (True, True)


def test_a_back_end_that_does_not_hold_is_refused_before_any_run(course, monkeypatch):
    real = Launch.__init__

    def unconfined(self, *, limits, **rest):
        real(self, limits=dataclasses.replace(limits, sandbox=False), **rest)

    monkeypatch.setattr(Launch, "__init__", unconfined)
    with contextlib.closing(new_launcher()) as launcher, pytest.raises(Refusal) as caught:
        launcher.prepare([], Limits())
        prove(launcher, Limits(), [str(course.root / "reference")])
    for deed in (*GUARDS, f"read {course.root / 'reference'}"):
        assert f"A kernel can {deed}." in str(caught.value)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
def test_with_only_permissions_an_open_course_is_refused_and_nothing_is_left_in_tmp(template):
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        course, left = template.copy(folder), Path(f"{folder}-left")
        course.submit("ada", course.solved(shift=f"open('{left}', 'w').close()\nshift = 'b'"))
        command = ("env", f"HOME={folder}", *lacking("landlock", "namespaces"), "autograder", "grade", "hw", "--json")
        for folder in (course.root, *course.root.iterdir()):  # none can be listed, but names can be guessed
            folder.chmod(0o711 if folder.is_dir() else 0o600)
        assert "chmod o-rwx" in course.execute(*command, expect=2).stderr
        course.root.chmod(0o750)
        assert json.loads(course.execute(*command).stdout)["submissions"][0]["score"] == 10
        assert not left.exists()


@pytest.mark.skipif(os.geteuid() != 0 or not shutil.which("setpriv"), reason="needs root, and setpriv")
@pytest.mark.long
def test_doctor_names_the_back_end_or_says_why_there_is_none(tmp_path):
    def doctor(*before, expect=0):
        return Course(tmp_path, "").execute(*before, *lacking("landlock"), "autograder", "doctor", expect=expect).stdout

    assert "Sandbox: a separate user" in doctor()
    assert "a separate user needs root" in doctor(*AS_NOBODY.split(), "env", "HOME=/tmp", "TMPDIR=/tmp", expect=1)
