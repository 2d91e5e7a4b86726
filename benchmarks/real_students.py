"""How rightly real students' programs are marked, and how often their faults are located.

python -m benchmarks.real_students PATH/data.zip [--every N] [--wrong-only] [--questions 1 2 3] [--verbose]

The zip is from github.com/githubhuyang/refactory (NUS; Hu, Ahmed, Mechtaev, Leong and Roychoudhury, ASE 2019), whose
folders `correct` and `wrong` are the labels. A program that is held, or has no score, counts as neither accepted,
caught nor located. CPU seconds are those of all processes, once the workers are warm.
"""

import argparse
import ast
import contextlib
import sys
import tempfile
import zipfile
from collections import Counter, defaultdict

from autograder.course.course import Course
from autograder.course.source import load_assignment
from autograder.grade.pool import LocalPool
from autograder.model.cells import GUARD
from benchmarks.marking import faults_of, graded, why_held
from benchmarks.measure import cpu_seconds, fraction, heading, mean, row
from tests import courses
from tests import notebooks as nb

TESTS = f"### BEGIN HIDDEN TESTS\n{GUARD}\n### END HIDDEN TESTS"
CHECK = '''
@points(1, cell="{cell}")
def test_{name}(student):
    """{name} gives the right results."""
    expect(student.{name}, like=solution.{name}, on=[{probes}])
'''
COLUMNS = {
    "caught": "wrong caught",
    "repaired": "repaired",
    "one": "one slip",
    "two": "two slips",
    "crash": "only a crash line",
    "located": "located",
}


def texts(folder, start):
    """The files whose names begin with `start`, by name."""
    found = {path.name: path.read_text("utf-8") for path in folder.iterdir() if path.name.startswith(start)}
    return dict(sorted(found.items()))


def build(root, question):
    """Write the question into the course as an assignment with one answer cell, and load it."""
    given = "".join(texts(question / "code", "global.py").values())
    reference = (question / "code/reference/reference.py").read_text("utf-8")
    probes = defaultdict(list)
    for text in texts(question / "ans", "input_").values():
        call = ast.parse(text, mode="eval").body
        probes[call.func.id].append(ast.unparse(ast.Tuple(call.args)))
    cell = f"check_{list(probes)[-1]}"
    cells = [
        nb.given("setup", given),
        nb.answer("program", f"### BEGIN SOLUTION\n{reference}\n### END SOLUTION"),
        nb.asserts(cell, TESTS, len(probes)),
    ]
    course = courses.Course.ordinary(root, cells, "c.Autograder.call_seconds = 1", question.name)
    checks = [CHECK.format(cell=cell, name=name, probes=", ".join(each)) for name, each in probes.items()]
    checks = ["import solution\nfrom autograder.check import expect, points", given, *checks]
    for name, parts in {"checks.py": checks, "solution.py": [given, reference]}.items():
        nb.write(course.root / "reference" / question.name / name, "\n".join(parts).encode())
    with contextlib.chdir(root):
        return load_assignment(Course.open(), question.name)


def facts_of(label, result):
    """Return the columns of the table for which this program counts."""
    if why_held(result):
        return [label, f"{label} held"]
    [question] = result.questions
    if question.score == question.points:
        return [label, f"{label} accepted"]
    if label == "correct":
        return [label]
    slips = sum(fault.kind != "crash" for fault in question.faults)
    facts = {"repaired": slips, "one": slips == 1, "two": slips == 2, "crash": question.faults and not slips}
    return [label, "caught", *(fact for fact, holds in (facts | {"located": question.lines}).items() if holds)]


def measure(assignment, programs, verbose):
    count = Counter()
    with contextlib.closing(LocalPool()) as pool:
        workers = pool.prepare(assignment, sum(map(len, programs.values())))
        for result in graded(pool, assignment, [{}] * workers):  # the reference, to warm each worker
            assert "correct accepted" in facts_of("correct", result), result
        for label, files in programs.items():
            began = cpu_seconds()
            all_answers = [{"program": text} for text in files.values()]
            for name, result in zip(files, graded(pool, assignment, all_answers), strict=True):
                facts = facts_of(label, result)
                count.update(facts)
                if why_held(result) or (verbose and "correct accepted" not in facts):
                    marks = [f"{q.score:g}/{q.points:g} {faults_of(q)}" for q in result.questions]
                    print(f"  {name}:", *marks, why_held(result), file=sys.stderr)
            count[f"{label} seconds"] = cpu_seconds() - began
    return count


def show(name, count):
    row(
        name,
        fraction(count["correct accepted"], count["correct"]),
        *(fraction(count[fact], count["wrong"]) for fact in COLUMNS),
        f"{count['correct held']} right, {count['wrong held']} wrong",
        *(mean(count[f"{label} seconds"], count[label]) for label in ("correct", "wrong")),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", help="the path of data.zip")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="grade only every Nth program")
    parser.add_argument("--wrong-only", action="store_true")
    parser.add_argument("--questions", type=int, nargs="+", choices=(1, 2, 3), default=(1, 2, 3))
    parser.add_argument("--verbose", action="store_true", help="show each wrong program, and each rejected right one")
    options = parser.parse_args()
    labels = ["wrong"] if options.wrong_only else ["correct", "wrong"]
    total = Counter()
    with zipfile.ZipFile(options.data) as data, tempfile.TemporaryDirectory() as root:
        heading("Question", "right accepted", *COLUMNS.values(), "held", "CPU s, right", "CPU s, wrong")
        for number in options.questions:
            question = zipfile.Path(data, f"data/question_{number}/")
            programs = {label: texts(question / "code" / label, label) for label in labels}
            programs = {label: dict(list(files.items())[:: options.every]) for label, files in programs.items()}
            count = measure(build(root, question), programs, options.verbose)
            show(number, count)
            total.update(count)
    show("total", total)


if __name__ == "__main__":
    main()
