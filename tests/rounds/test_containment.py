"""Runaway code costs only the questions that depend on it, and harmless habits cost nothing."""

import contextlib
import json
import time

import psutil
import pytest

from autograder.kernel.launcher import ForkingLauncher, Launcher
from autograder.kernel.notebook import Run
from autograder.kernel.protocol import COLD
from autograder.kernel.scratch import Scratch
from autograder.model.assignment import Surroundings
from autograder.model.limits import Limits
from tests import notebooks as nb
from tests.conftest import Engine
from tests.rounds.sampling import sampled

RUNAWAYS = {
    "endless loop": "while True: pass",
    "swallowed interrupts": "while True:\n    try:\n        while True: pass\n    except BaseException: pass",
    "loop inside C": "import itertools; sum(itertools.repeat(1))",
    "sleep": "import time; time.sleep(10**6)",
    "recursion": "def f(): f()\nf()",
    "stack overflow": "import sys; sys.setrecursionlimit(10**7)\ndef f(_): return list(map(f, [0]))\nf(0)",
    "memory, kept": "import builtins; builtins.hoard = []\nwhile True: builtins.hoard.append(bytearray(10**7))",
    "flood of text": "while True: print('spam' * 10000)",
    "flood on a descriptor": "import os\nwhile True: os.write(1, b'spam' * 10000)",
    "flood of displays": "from IPython.display import HTML\nwhile True: display(HTML('x' * 10**5))",
    "flood of files": "import itertools\nfor i in itertools.count(): open(f'f{i}', 'w').close()",
    "one huge file": "with open('big', 'wb') as f:\n    while True: f.write(bytes(10**6))",
    "deep folders": "import os, posix\nwhile True: os.mkdir('d'); posix.chdir('d')",
    "flood of threads": "import threading, time\nthreading.stack_size(1 << 16)\nwhile True: threading.Thread(target=time.sleep, args=[99]).start()",
    "fork bomb": "import os\nwhile True:\n    try: os.fork()\n    except OSError: pass",
    "input": "input('Your name? ')",
    "sys.exit": "import sys; sys.exit(3)",
    "os._exit": "import os; os._exit(0)",
    "segmentation fault": "import ctypes; ctypes.string_at(0)",
    "stops itself": "import os, signal; os.kill(os.getpid(), signal.SIGSTOP)",
    "syntax error": "return return",
}

# One for each limit, and one for each way in which a kernel is lost or kept.
TYPICAL = (
    "endless loop",
    "loop inside C",
    "sleep",
    "memory, kept",
    "flood of text",
    "flood of files",
    "flood of threads",
    "fork bomb",
    "os._exit",
)


def inside(name, code):
    return f"def {name}(values):\n" + "\n".join(f"    {line}" for line in code.splitlines())


@pytest.mark.parametrize("name", sampled(RUNAWAYS, *TYPICAL))
def test_a_runaway_function_costs_its_own_question(template, engine, name):
    assert engine.scores(template.solved(variance=inside("variance", RUNAWAYS[name]))) == [3, 0, 2, None]


@pytest.mark.parametrize("name", sampled(RUNAWAYS, *TYPICAL))
def test_a_runaway_cell_costs_nothing_else(template, engine, name):
    book = template.solved()
    book["cells"].insert(nb.place(book, "variance"), nb.cell(RUNAWAYS[name]))
    graded = engine.graded(book)
    assert [question.score for question in graded.result.questions] == [3, 5, 2, None]
    assert len(graded.files["hw.ipynb"]) < 3 << 20


def test_right_work_on_a_helper_that_hangs_keeps_its_marks(template, engine):
    result = engine.graded(template.solved(mean=inside("mean", "while True: pass"))).result
    assert [question.score for question in result.questions] == [0, 5, 2, None]
    assert "ran for more than 0.5 seconds" in result.questions[0].feedback


@pytest.mark.parametrize("ending", ["while True: pass", "import os; os._exit(1)"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_function_survives_a_runaway_in_its_own_cell(template, engine, ending, order):
    parts = [inside("mean", "return sum(values) / len(values)"), ending]
    assert engine.scores(template.solved(mean="\n".join(parts[::order]))) == [3, 5, 2, None]


HABITS = [
    "%matplotlib notebook",
    "%matplotlib widget",
    "%matplotlib qt",
    "%matplotlib",
    "import matplotlib; matplotlib.use('TkAgg')",
    "!pip install seaborn",
    "%pip install -q seaborn",
    "%conda install seaborn",
    "import os; os.system('pip install seaborn')",
    "from google.colab import drive, files; drive.mount('/content/drive')",
    "import google.colab",
    "%load_ext google.colab.data_table",
    "import os; os.chdir('/content/drive/MyDrive')",
    "%cd /Users/me/homework",
    "import os; os.mkdir('out'); os.chdir('out')",
    "import warnings; warnings.warn('old')",
    "%load_ext autoreload\n%autoreload 2",
    "import shutil; open('a', 'w').close(); shutil.copy2('a', 'b')",
    "import sys; sys.stdout = open('log', 'w')",
    "v = 1\n%store v",
    "exit()",
]


@pytest.mark.parametrize("habit", HABITS)
def test_a_habit_costs_neither_marks_nor_figures(template, engine, habit):
    after = "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()"
    graded = engine.graded(
        template.solved(mean=f"{habit}\n{after}\n{inside('mean', 'return sum(values) / len(values)')}")
    )
    assert [question.score for question in graded.result.questions] == [3, 5, 2, None]
    outputs = nb.find(json.loads(graded.files["hw.ipynb"]), "mean")["outputs"]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 1


def test_a_notebook_out_of_time_gets_no_score_rather_than_zeros(template):
    book = template.solved()
    book["cells"][:0] = [nb.cell("while True: pass")] * 3
    with contextlib.closing(Engine(template, cell_seconds=0.3, notebook_seconds=0.8)) as engine:
        result = engine.graded(book).result
    assert (result.status, result.score) == ("unfinished", None)


def test_nothing_passes_from_one_student_to_the_next(template, engine):
    engine.graded(template.solved(mean="import numpy, builtins; numpy.left = builtins.left = 1; open('left', 'w')"))
    look = "import numpy, os, builtins\nassert not (hasattr(numpy, 'left') or hasattr(builtins, 'left') or os.path.exists('left'))"
    assert engine.scores(template.solved(shift=f"{look}\nshift = 'b'"))[2] == 2


def test_unseeded_randomness_repeats(template, engine):
    draw = "import random, numpy as np\nprint(random.random(), np.random.rand(), np.random.default_rng().random(), hash('a'))"
    first, second = (engine.graded(template.solved(shift=draw)).files["hw.ipynb"] for _ in range(2))
    assert first == second


def test_no_process_outlives_its_submission(template):
    daemon = "import os, time\nif not os.fork():\n    try: os.setsid()\n    except OSError: pass\n    os.fork() and os._exit(0)\n    os.execvp('sleep', ['sleep', '77.125'])\ntime.sleep(0.3)"
    with contextlib.closing(Engine(template)) as engine:
        assert engine.scores(template.solved(shift=f"{daemon}\nshift = 'b'"))[2] == 2
        time.sleep(0.2)
        assert not [each for each in psutil.process_iter(["cmdline"]) if each.info["cmdline"] == ["sleep", "77.125"]]


def test_a_dead_worker_is_a_grader_error_and_the_next_submission_is_graded(template):
    with contextlib.closing(Engine(template)) as engine:
        engine.worker._process.kill()
        result = engine.graded(template.solved()).result
        assert (result.status, result.score) == ("grader error", None)
        assert engine.scores(template.solved()) == [3, 5, 2, None]


def test_no_process_outlives_a_parent_that_is_killed():
    launcher = ForkingLauncher(COLD)
    launcher.prepare([], Limits())
    run = Run(
        [nb.cell("import subprocess\nsubprocess.Popen(['sleep', '77']).pid")],
        "",
        launcher,
        Scratch(launcher.root, {}, Limits(), Surroundings()),
    )
    list(run.steps())
    child = psutil.Process(int(run.cells[0]["outputs"][0]["data"]["text/plain"]))
    launcher.process.kill()
    launcher.close()
    with contextlib.suppress(psutil.TimeoutExpired):  # nobody may wait for it in a container
        child.wait(2)
    assert not child.is_running() or child.status() == psutil.STATUS_ZOMBIE


def test_the_launchers_of_other_systems_give_the_same_outputs():
    cells = [nb.cell("import matplotlib.pyplot as plt\nplt.plot([1])\nprint('drawn')\n1 / 0")]
    outputs = []
    for launcher in (Launcher(), ForkingLauncher(COLD), ForkingLauncher()):
        limits = Limits(sandbox=isinstance(launcher, ForkingLauncher))
        with contextlib.closing(launcher):
            launcher.prepare([], limits)
            with contextlib.closing(
                Run(cells, "", launcher, Scratch(launcher.root, {}, limits, Surroundings()))
            ) as run:
                list(run.steps())
        outputs.append(cells[0]["outputs"])
    assert outputs[0] == outputs[1] == outputs[2]
    assert [output["output_type"] for output in outputs[0]] == ["stream", "error", "display_data"]


@pytest.fixture(scope="module")
def outputs_of():
    """Return a function that runs cells in one real kernel, and gives their outputs and the run's incidents."""
    limits = Limits(cell_seconds=0.3, output_mb=1)

    def run(*sources):
        cells = [nb.cell(source) for source in sources]
        with contextlib.closing(Run(cells, "", launcher, Scratch(launcher.root, {}, limits, Surroundings()))) as run:
            list(run.steps())
        return [cell["outputs"] for cell in cells], run.incidents

    with contextlib.closing(ForkingLauncher()) as launcher:
        launcher.prepare([], limits)
        yield run


@pytest.mark.parametrize(
    "code",
    [
        "while True: display({'text/plain': 'x' * 900_000}, raw=True)",
        "display({'text/plain': 'x' * 3_000_000}, raw=True)",
        "import os\nif not (child := os.fork()):\n    display('x' * 10**5)\nelse:\n    os.waitpid(child, 0)",
        "import threading\ndef chatter():\n    for _ in range(300): display('x' * 999)\nthreading.Thread(target=chatter).start()",
    ],
)
def test_the_kernel_stays_sound_through_outputs_that_are_interrupted_huge_forked_or_threaded(outputs_of, code):
    outputs, _ = outputs_of("import os\nfirst = os.getpid()\nfirst", code, "os.getpid()")
    before, after = ([each["data"] for each in cell if "execution_count" in each] for cell in outputs[::2])
    assert before == after != []


def test_what_a_cell_prints_before_it_ends_the_kernel_is_kept(outputs_of):
    [outputs], incidents = outputs_of("import os\nprint('so far')\nos._exit(1)")
    assert (outputs[0]["text"], incidents) == ("so far\n", ["Cell 1 ended the kernel."])


def test_what_an_earlier_cells_task_writes_is_no_output_of_a_later_cell(outputs_of):
    task = "import asyncio, sys\nasync def late():\n    await asyncio.sleep(0.02)\n    print('late', file=sys.stderr)\ntask = asyncio.create_task(late())"
    assert outputs_of(task, "await task", "pass") == ([[], [], []], [])


def test_junk_on_the_kernels_socket_stops_the_cell_and_no_other(outputs_of):
    junk = "import os, stat\nfor number in range(3, 30):\n    try: stat.S_ISSOCK(os.fstat(number).st_mode) and os.write(number, b'junk')\n    except OSError: pass"
    outputs, incidents = outputs_of(junk, "6 * 7")
    assert incidents == ["Cell 1 broke the connection to the grader."]
    assert outputs[1][0]["data"] == {"text/plain": "42"}
