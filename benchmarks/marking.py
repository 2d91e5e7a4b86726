"""How rightly the shipped checks mark, on whole notebooks through the real engine.

python -m benchmarks.marking [corpus] [mutants] [chance] [--verbose]
"""

import ast
import contextlib
import sys
from collections import Counter

from autograder.grade.pool import LocalPool
from autograder.scoring.worker import Worker
from benchmarks.measure import heading, row
from benchmarks.mutants import is_equivalent, mutants
from tests import corpus


def graded(pool, assignment, all_answers):
    futures = [pool.submit(Worker.grade, assignment, corpus.submission(assignment, each)) for each in all_answers]
    return (future.result().result for future in futures)


def results(assignment, all_answers):
    with contextlib.closing(LocalPool()) as pool:
        pool.prepare(assignment, len(all_answers))
        yield from graded(pool, assignment, all_answers)


def judged(assignment, all_answers):
    return map(corpus.losses, results(assignment, all_answers))


def why_held(result):
    """Return why a result is left to a person, or "" if its score stands."""
    if result.score is None:
        return f"{result.status}: {result.reason}"
    return f"held: {result.obstacles}" if result.doubtful else ""


def faults_of(question):
    return f"lines {question.lines}" + "".join(f"; {f.line} {f.kind} {f.edit!r}" for f in question.faults)


def report(name, lost):
    print(f"  {name}: " + "; ".join(f"{cell} {q.mistakes} {q.feedback}" for cell, q in lost.items()), file=sys.stderr)


def run_corpus():
    heading("Answers", "valid accepted", "wrong caught", "charged once", "given a name", "rightly named")
    for name in corpus.ASSIGNMENTS:
        for part in corpus.parts(name):
            cases = corpus.cases(name, part)
            count = Counter()
            for case, lost in zip(cases, judged(corpus.shipped(name), [case.answers for case in cases]), strict=True):
                facts = facts_of(case, lost)
                count.update(facts)
                is_misjudged = facts.isdisjoint({"accepted", "once"}) or (case.named and "rightly" not in facts)
                if is_misjudged or "--verbose" in sys.argv:
                    report(f"{case.name} [{case.wrong or 'valid'}]", lost)
            shares = [f"{count[fact]} of {count['wrong']}" for fact in ("caught", "once", "named", "rightly")]
            if part != "catalogue":
                shares[-1] = "not labelled"
            row(f"`{name}`, {part}", f"{count['accepted']} of {count['valid']}", *shares)


def facts_of(case, lost):
    """Return the columns of the table for which this answer counts."""
    if not case.wrong:
        return {"valid"} if lost else {"valid", "accepted"}
    if case.wrong not in lost:
        return {"wrong"}
    facts = {"wrong", "caught"}
    if len(lost) == 1:
        facts.add("once")
    if lost[case.wrong].mistakes:
        facts.add("named")
    if case.named in lost[case.wrong].mistakes:
        facts.add("rightly")
    return facts


def run_mutants():
    heading("Mutants of", "made", "caught", "charged once", "survivors", "shown equivalent")
    for name in corpus.ASSIGNMENTS:
        assignment = corpus.shipped(name, pictures=False)
        [master] = assignment.masters
        own = {corpus.grade_id(cell): text for cell, text in zip(master.cells, master.solved, strict=True)}
        bases = [case.answers for case in corpus.cases(name) if case.name.startswith("complete")]
        bases.append({function: own[function] for function in bases[0]})
        made = [(base, *mutant) for base in bases for mutant in mutants(base)]
        count = Counter()
        all_answers = [base | {function: source} for base, function, source in made]
        for (base, function, source), lost in zip(made, judged(assignment, all_answers), strict=True):
            # A mutant may both give a wrong result and change an argument, which are two mistakes.
            once = lost and lost.keys() <= {function, "arguments"}
            equivalent = not lost and is_equivalent(name, base, function, source)
            count.update(caught=bool(lost), once=bool(once), equivalent=equivalent)
            if not (once or equivalent):
                changed = set(source.splitlines()) - set(ast.unparse(ast.parse(base[function])).splitlines())
                report(f"{function} {changed}", lost)
        row(
            f"`{name}`, {len(bases)} solutions",
            len(made),
            count["caught"],
            count["once"],
            len(made) - count["caught"],
            count["equivalent"],
        )


def run_chance(runs=1000):
    """SGD with replacement and shuffled mini-batches, both seeded by the operating system in every call."""
    assignment = corpus.shipped("gradient_descent", pictures=False)
    cases = {case.name: case for case in corpus.cases("gradient_descent", "catalogue")}
    answers = (
        cases["sgd: seeded by the operating system"].answers
        | cases["mini-batch: seeded by the operating system"].answers
    )
    print(f"{sum(map(bool, judged(assignment, [answers] * runs)))} failures in {runs} runs of a correct, unseeded SGD")


if __name__ == "__main__":
    parts = {"corpus": run_corpus, "mutants": run_mutants, "chance": run_chance}
    for part in [word for word in sys.argv if word in parts] or parts:
        parts[part]()
        print()
