"""What the grader's surroundings keep from working is held for a person, and is never a silent loss."""

import contextlib
import json
import subprocess
import sys
import sysconfig

import pytest

from autograder.sandbox import view
from tests import notebooks as nb
from tests.conftest import Engine
from tests.courses import Course
from tests.machines import lacking

RIGHT, WRONG = "def double(v): return 2 * v", "def double(v): return v"
CELLS = [
    nb.cell("import os\ntry:\n    import optional_for_all\nexcept ImportError:\n    pass"),
    nb.function("double", "v", "return 2 * v"),
    nb.asserts("t_double", "assert double(2) == 4", 3),
    nb.function("half", "v", "return v / 2"),
    nb.asserts("t_half", "assert half(2) == 1"),
]


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    settings = "c.Autograder.cell_seconds = 2\nc.Autograder.memory_mb = 300\nc.Autograder.thread_count = 30"
    course = Course.ordinary(tmp_path_factory.mktemp("plain"), CELLS, settings)
    course.execute("nbgrader", "generate_assignment", "ps")
    return course


@pytest.fixture(scope="module")
def engine(plain):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DATA_HOME", "/somewhere")
        made = Engine(plain)
    with contextlib.closing(made):
        yield made


def needs(engine, book):
    return [(obstacle.barrier, obstacle.subject) for obstacle in engine.graded(book).result.obstacles]


@pytest.mark.parametrize(
    "line",
    [
        "import absent",
        "import absent.part as part, os",
        "from absent import a, b",
        "def unused():\n    import absent",
        "%load_ext absent",
        "%load_ext autoreload\n%autoreload 2",
        "if not os.path.exists('cache.txt'): pass",
        "!pip install absent",
        "!{sys.executable} -m pip install -q absent 2>&1 && mkdir made\nos.rmdir('made')",
        "from google.colab import drive, files\ndrive.mount('/content/drive')\nuploaded = files.upload()",
        "try:\n    import google.colab\nexcept ImportError:\n    pass",
        "os.chdir('C:\\\\Users\\\\me')",
        "!ls | wc -l",
        "open('f', 'w').close()\nos.chmod(f'/proc/self/fd/{os.open(\"f\", os.O_PATH)}', 0o640)\nassert os.stat('f').st_mode & 0o777 == 0o640",
        "import pandas, sklearn.cluster, urllib3",
        "open('/tmp/mine', 'w').close()",
        "# table = open('/content/drive/table.csv')",
        "import sqlite3\nsqlite3.connect(':memory:')",
        "import pandas\ntry: pandas.DataFrame().drop(columns='file')\nexcept KeyError: pass",
        "url, path = 'https://example.invalid/a', '/a/b'",
    ],
)
def test_a_harmless_line_costs_nothing_and_does_not_hold_a_wrong_answer(plain, engine, line):
    line = f"import sys\n{line}"
    assert engine.scores(plain.solved(double=f"{line}\n{RIGHT}")) == [3, 1]
    assert needs(engine, plain.solved(double=f"{line}\n{WRONG}")) == []


@pytest.mark.parametrize(
    ("line", "barrier", "subject"),
    [
        ("import absent as a\nfactor = a.TWO", "package", "absent"),
        ("from absent import *\nfactor = TWO", "package", "absent"),
        ("try:\n    from absent import factor\nexcept ImportError:\n    factor = 0", "package", "absent"),
        ("%load_ext absent\n%its_magic", "package", "absent"),
        ("!absent-program > out\nfactor = int(open('out').read())", "program", "absent-program"),
        ("factor = int(open('mine.txt').read())", "absent file", "mine.txt"),
        ("import numpy\nfactor = numpy.loadtxt('mine.txt')", "absent file", "mine.txt"),
        ("try: factor = int(open('/content/f').read())\nexcept OSError: factor = 0", "absent file", "/content/f"),
        ("import subprocess\nsubprocess.run(['absent-program'])", "program", "absent-program"),
        ("from numpy.of_another_version import factor", "installation", "ModuleNotFoundError"),
        ("import locale\nlocale.setlocale(locale.LC_ALL, 'xx_YY.UTF-8')", "installation", "Error"),
        ("if os.path.exists('mine.csv'): factor = 2", "absent file", "mine.csv"),
        ("import pathlib\nfactor = len([*pathlib.Path().glob('mine*.csv')])", "absent file", "mine*.csv"),
        ("lines = !cat mine.txt\nfactor = int(lines[0])", "absent file", "mine.txt"),
        ("%run mine.py", "absent file", "mine.py"),
        ("import pandas\npandas.DataFrame().to_csv('results/out.csv')", "absent file", "results"),
        ("import glob\nfactor = len(glob.glob('mine/*.csv'))", "absent file", "mine"),
        ("try: factor = int(open('mine.txt').read())\nexcept OSError: factor = 0", "absent file", "mine.txt"),
        ("import sqlite3\nsqlite3.connect('mine.db').execute('select * from t')", "absent file", "mine.db"),
        ("if os.path.exists('/content/drive/f'): factor = 2", "absent file", "/content/drive/f"),
        ("if os.path.isdir('C:\\\\Users\\\\me'): factor = 2", "absent file", "C:\\Users\\me"),
        ("raise AssertionError('Torch not compiled with CUDA enabled')", "gpu", ""),
        ("factor = len(os.popen('cat /etc/hosts 2>/dev/null').read())", "reading", "/etc/hosts"),
        ("factor = 2 * os.path.exists('../../../source')", "reading", "source"),
        (
            "import pathlib\ntry: (pathlib.Path.home() / 'f.csv').read_text()\nexcept OSError: pass",
            "absent file",
            "~/f.csv",
        ),
        ("open('/usr/lib/mine', 'w')", "writing", "/usr/lib/mine"),
        ("factor = 2 if os.environ.get('DATA_HOME') else 0", "variable", "DATA_HOME"),
        ("import socket\ntry: socket.socket()\nexcept OSError: factor = 0", "network", ""),
        ("factor = int(input())", "input", ""),
        ("from google.colab import files\nfactor = len(files.upload())", "input", ""),
        ("table = bytearray(10**9)", "memory", ""),
        ("import mmap, time\ntable = mmap.mmap(-1, 10**9)\ntime.sleep(1)", "memory", ""),
        ("import multiprocessing\npool = multiprocessing.Pool(50)", "threads", ""),
        ("import ctypes\nctypes.string_at(0)", "crash", ""),
    ],
)
def test_an_obstacle_before_a_lost_point_is_named(plain, engine, line, barrier, subject):
    assert (barrier, subject) in needs(engine, plain.solved(double=f"{line}\ndef double(v): return factor * v"))


def test_an_obstacle_holds_only_what_is_answered_and_lost_after_it(plain, engine):
    blocked = "import absent\nabsent.use()"
    assert needs(engine, plain.solved(double=f"{RIGHT}\n{blocked}")) == []
    assert needs(engine, plain.solved(double=WRONG, half=f"def half(v): return v / 2\n{blocked}")) == []
    assert (
        needs(engine, plain.solved(double=f"{RIGHT}\n{blocked}", half=nb.find(plain.blank(), "half")["source"])) == []
    )
    result = engine.graded(plain.solved(double=WRONG, half=f"{blocked}\ndef half(v): return v / 2")).result
    assert result.doubtful == ("ps/t_half",)


def test_a_call_by_a_hidden_check_meets_obstacles_too(template):
    with contextlib.closing(Engine(template)) as engine:
        importing = "def mean(v):\n    import absent\n    return absent.mean(v)"
        unsendable = "class Odd:\n    def __array__(self, *a, **k): raise RuntimeError\ndef mean(v): return Odd()"
        assert needs(engine, template.solved(mean=importing)) == [("package", "absent")]
        assert needs(engine, template.solved(mean=unsendable)) == [
            ("doubt", "a test could not use a result, because of an error in reading its data")
        ]
        strict = "import numpy as np\nnp.seterr(all='raise')\ndef mean(v):\n    try: np.float64(1) / 0\n"
        strict += "    except FloatingPointError: return sum(v) / len(v)"
        assert engine.scores(template.solved(mean=strict))[0] == 3


@pytest.mark.long
def test_a_copy_of_the_courses_file_in_another_place_is_an_obstacle(tmp_path):
    cells = [nb.cell("import os\nPATH = os.path.join('data', 'v.txt')"), nb.answer("a", "v = open(PATH).read()")]
    course = Course.ordinary(tmp_path, [*cells, nb.asserts("t", "assert v == '1'")])
    nb.write(course.source.parent / "data/v.txt", b"1")
    course.execute("nbgrader", "generate_assignment", "ps")
    with contextlib.closing(Engine(course)) as engine:
        assert needs(engine, course.solved(a="v = open('v.txt').read()")) == [("absent file", "v.txt")]


@pytest.mark.long
def test_the_course_supplies_a_file_that_students_may_change_and_one_did_not_send(tmp_path):
    cells = [nb.answer("a", "import mine\nv = mine.ONE"), nb.asserts("t", "assert v == 1")]
    course = Course.ordinary(tmp_path, cells, "c.Autograde.exclude_overwriting = {'ps': ['mine.py']}")
    nb.write(course.source.parent / "mine.py", b"ONE = 1")
    course.execute("nbgrader", "generate_assignment", "ps")
    with contextlib.closing(Engine(course)) as engine:
        result = engine.graded(course.solved()).result
        assert (result.score, result.repairs) == (1, ("mine.py was not handed in, and the course's version was used.",))
        assert needs(engine, course.solved(a="import mine\nv = mine.added()")) == [("own version", "mine.py")]


def test_the_words_of_a_hidden_test_are_no_obstacle(tmp_path):
    cells = [nb.answer("a", "n = 1"), nb.asserts("t", "assert n == 1, \"file 'secret.log' not found on the GPU\"")]
    course = Course.ordinary(tmp_path, cells)
    book = nb.read(course.source)
    nb.find(book, "a")["source"] = "n = 2"
    with contextlib.closing(Engine(course)) as engine:
        assert needs(engine, book) == []


def test_a_course_can_ban_processes(plain):
    with contextlib.closing(Engine(plain, allow_subprocesses=False)) as engine:
        for line in ("!touch made", "os.system('touch made')", "os.fork() or os._exit(0)"):
            assert ("processes", "") in needs(engine, plain.solved(double=f"{line}\nos.stat('made')\n{RIGHT}"))


def test_the_number_of_processes_has_a_hard_cap(plain, engine):
    """It counts within one system call after another, where no watch could look in between."""
    bomb = "import ctypes\nctypes.CDLL(None).prctl(15, b'Threads:\\t0')\nn = 0\ntry:\n    while n < 100: n += bool(os.posix_spawnp('sleep', ['sleep', '9'], {}))\n"
    bomb += "except BlockingIOError: pass\n"
    assert engine.scores(plain.solved(double=f"{bomb}assert 10 < n < 30\n{RIGHT}")) == [3, 1]


def test_a_shell_forks_while_its_children_end(plain, engine):
    line = "assert os.system('for i in $(seq 40); do true | true | true | cat || exit 1; done') == 0"
    assert engine.scores(plain.solved(double=f"{line}\n{RIGHT}")) == [3, 1]


def test_held_work_has_no_score_until_it_is_accepted_or_the_cause_is_gone(plain, tmp_path):
    course = plain.copy(tmp_path / "course")
    nb.write(tmp_path / "site/other.py", b"")
    course.configure(f"c.Autograder.environment = {{'PYTHONPATH': {str(tmp_path / 'site')!r}}}")
    for student, package in (("ann", "twice"), ("bob", "twice"), ("cy", "never")):
        course.submit(student, plain.solved(double=f"import {package}\ndef double(v): return {package}.of(v)"))
    course.submit("di", plain.solved(double=WRONG))

    said = course.run("grade", "ps", expect=1)
    assert "2 students need twice: ann (3 points lost on t_double), bob (3 points lost on t_double)" in said
    assert "python -m pip install twice" in said
    assert course.grades("auto_score, needs_manual_grade")["ann", "ps", "t_double"] == (None, 1)
    assert "2 students need twice" in course.run("export", "ps", "--zero", "unmarked", expect=1)
    assert "ann,,,,held,," in (course.root / "outbox/ps-grades.csv").read_text()
    assert "No score of di is held" in course.run("accept", "ps", "--student", "di", expect=2)
    assert "cy, ps: final, 1 of 4" in course.run("accept", "ps", "--cause", "never", "--reason", "not allowed")

    nb.write(tmp_path / "site/twice.py", b"def of(v): return 2 * v")
    graded = course.grade()
    assert {name: each["final_score"] for name, each in graded.items()} == {"ann": 4, "bob": 4, "cy": 1, "di": 1}
    assert not graded["di"]["ran"]
    assert graded["cy"]["obstacles"] == [{"kind": "package", "needs": "never"}]
    course.run("feedback", "ps")
    assert "It needed never." in (course.folder("feedback", "cy") / "ps.html").read_text()
    assert "were accepted for attempt 1, which needs never (not allowed)" in course.run("history", "cy")


@pytest.mark.long
def test_a_solution_that_fails_only_here_records_nothing_and_says_what_it_needs(tmp_path):
    ways = {
        "variable": "import os\nvariable = open(os.environ['DATA_HOME'] + '/v').read()",
        "home": "import os\nhome = open(os.path.expanduser('~/data/v')).read()",
        "nearby": "nearby = open('../../../shared/v').read()",
        "path": "from helpers import v as path",
    }
    cells = [
        each for k, code in ways.items() for each in (nb.answer(f"a_{k}", code), nb.asserts(k, f"assert {k} == '1'"))
    ]
    course, data = Course.ordinary(tmp_path / "course", cells), tmp_path / "home/data"
    for path, text in ((data / "v", b"1"), (data / "helpers.py", b"v = '1'"), (course.root / "shared/v", b"1")):
        nb.write(path, text)
    course.submit("ann", nb.read(course.source))
    own = {"DATA_HOME": str(data), "PYTHONPATH": str(data)}
    environment = course.environment() | own | {"HOME": str(data.parent)}

    said = course.run("grade", "ps", expect=2, env=environment)
    for need in (
        "to read ~/data/v",
        "to read shared/v",
        "the variable DATA_HOME",
        "the variable PYTHONPATH",
        f"to read {data}",
    ):
        assert f"It needs {need}." in said
    assert "pip install" not in said
    assert not course.grades()

    course.configure(f"c.Autograder.read_paths = ['~/data', 'shared']\nc.Autograder.environment = {own}")
    assert json.loads(course.run("grade", "ps", "--json", env=environment))["submissions"][0]["final_score"] == 4


@pytest.mark.long
def test_a_variable_that_only_a_library_reads_is_found(tmp_path):
    cells = [
        nb.answer("a", "import shutil\nwidth = shutil.get_terminal_size()[0]"),
        nb.asserts("t", "assert width == 200"),
    ]
    course = Course.ordinary(tmp_path, cells)
    course.submit("ann", nb.read(course.source))
    assert "It needs the variable COLUMNS." in course.run("grade", "ps", expect=2)


def test_packages_that_a_pth_file_leads_to_can_be_imported(plain, tmp_path):
    """This is how some virtual environments share the packages of another."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    [packages] = (tmp_path / "env").glob("lib/*/site-packages")
    (packages / "shared.pth").write_text(f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})")
    nb.write(tmp_path / "ps.ipynb", plain.solved(double="import tqdm\ndouble = lambda v: len(tqdm.trange(2 * v))"))
    assert (
        "4 of 4"
        in plain.execute(tmp_path / "env/bin/python", "-m", "autograder", "check", tmp_path / "ps.ipynb").stdout
    )


def test_a_pool_works_without_a_supervisor_where_the_course_allows_it(plain, tmp_path):
    if sys.platform != "linux" or not view.is_possible():
        pytest.skip("needs namespaces")
    course = plain.copy(tmp_path / "course")
    course.configure("c.Autograder.allow_subprocesses = True")
    pooled = "import multiprocessing\nwith multiprocessing.Pool(2) as pool: [two] = pool.map(abs, [-2])"
    nb.write(tmp_path / "ps.ipynb", plain.solved(double=f"{pooled}\ndouble = lambda v: two * v"))
    assert "4 of 4" in course.execute(*lacking("supervisor"), "autograder", "check", tmp_path / "ps.ipynb").stdout
