"""How often a slip is located, and how near its credit is to the labelled share.

python -m benchmarks.slips FOLDER_OR_PART [--verbose] [--only TEXT] [--quick]

Lines and shares are those of the question that a case names in `wrong`. An answer that is held, or has no score, counts
as neither accepted, caught nor located, and is left out of the distances.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

from benchmarks import marking
from benchmarks.measure import fraction, heading, mean, row
from tests import corpus

# Each column's form, and the two counts that it is made from.
COLUMNS = {
    "valid accepted": (fraction, "accepted", "valid"),
    "wrong caught": (fraction, "caught", "wrong"),
    "charged once": (fraction, "once", "wrong"),
    "slips located": (fraction, "located", "slip with lines"),
    "slips at another line": (fraction, "elsewhere", "slip with lines"),
    "slips scored 0": (fraction, "zero", "slip"),
    "distance, slips": (mean, "slip distance", "slip with share"),
    "distance, all wrong": (mean, "distance", "with share"),
    "evasions with credit": (fraction, "credited", "evasion"),
    "held or no score": (fraction, "held", "case"),
}


def cases_in(source, assignment):
    if (part := source.removesuffix(".toml")) in corpus.parts(assignment):
        return corpus.cases(assignment, part)
    path = Path(source, f"{assignment}.toml")
    return corpus.read(assignment, path) if path.exists() else []


def question_of(case, result):
    return next((q for q in result.questions if q.id.removeprefix("check_") == case.wrong and not q.by_hand), None)


def counts_of(case, result):
    """Return what this answer adds to each count."""
    is_slip = case.kind == "slip"
    count = Counter(["case", "wrong" if case.wrong else "valid", case.kind])
    count["slip with lines"] = int(is_slip and bool(case.lines))
    if marking.why_held(result):
        return count + Counter(["held"])
    count.update(marking.facts_of(case, corpus.losses(result)) - {"valid", "wrong"})
    if not case.wrong:
        return count
    question = question_of(case, result)
    assert question, f"{case.name}: no question checks {case.wrong}"
    if count["slip with lines"] and question.lines:
        count["located" if set(question.lines) & set(case.lines) else "elsewhere"] = 1
    count.update(zero=is_slip and question.score == 0, credited=case.kind == "evasion" and question.score > 0)
    if case.share is not None:
        distance = abs(question.score / question.points - case.share)
        count.update({"distance": distance, "with share": 1})
        if is_slip:
            count.update({"slip distance": distance, "slip with share": 1})
    return count


def describe(case, result):
    labels = f"{case.wrong}, {case.kind or 'no kind'}, lines {case.lines}, share {case.share}"
    yield f"\n{case.name} [{labels if case.wrong else 'valid'}] {marking.why_held(result)}"
    for q in result.questions:
        verdicts = [verdict for verdict in q.verdicts if verdict.feedback]
        if not q.by_hand and (q.score < q.points or q.feedback or q.faults or q is question_of(case, result)):
            yield f"  {q.id}: share {q.score / q.points:.2f}, {marking.faults_of(q)}"
            yield from (f"    {v.earned:g}/{v.points:g} {v.sentence}\n      {v.feedback}" for v in verdicts)
            if q.feedback != " ".join(verdict.feedback for verdict in verdicts):
                yield f"    {q.feedback}"


def show(name, count):
    row(name, *(form(count[part], count[whole]) for form, part, whole in COLUMNS.values()))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", help="a folder with ASSIGNMENT.toml files, or a file name in tests/corpus/ASSIGNMENT")
    parser.add_argument("--verbose", action="store_true", help="show each case's labels, marks and feedback")
    parser.add_argument("--only", default="", metavar="TEXT", help="grade only the cases with this in their name")
    parser.add_argument("--quick", action="store_true", help="leave out the cells that only show results")
    options = parser.parse_args()
    chosen = {
        name: cases
        for name in corpus.ASSIGNMENTS
        if (cases := [case for case in cases_in(options.source, name) if options.only in case.name])
    }
    if not chosen:
        parser.error("no such cases")
    heading("Answers", *COLUMNS)
    total = Counter()
    for name, cases in chosen.items():
        count = Counter()
        results = marking.results(corpus.shipped(name, pictures=not options.quick), [case.answers for case in cases])
        for case, result in zip(cases, results, strict=True):
            count.update(counts_of(case, result))
            if options.verbose or marking.why_held(result):
                print(*describe(case, result), sep="\n", file=sys.stderr)
        show(f"`{name}`", count)
        total.update(count)
    show("total", total)


if __name__ == "__main__":
    main()
