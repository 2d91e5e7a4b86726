import json

from autograder.gradescope.results import results_of
from autograder.model.obstacle import Barrier, Obstacle
from autograder.model.result import Fault, Question, Result, Status, Verdict
from tests.gradescope import has_no_score, seen_by_student


def question(**fields):
    return Question(
        **{"notebook": "hw", "id": "q", "title": "", "points": 2, "score": 1, "by_hand": False, "answer": ""} | fields
    )


def test_the_repair_of_a_slip_is_not_in_the_results():
    fault = Fault(2, "return a + b", "sign", "Look at the sign.", edit="return a - b")
    verdict = Verdict("It subtracts.", 2, 1, fault.sentence, faults=(fault,))
    results = results_of(Result(Status.GRADED, questions=(question(verdicts=(verdict,)),)), ())
    assert results["tests"][0]["output"] == "✗ 1/2  It subtracts.\n    Line 2, `return a + b`: Look at the sign."
    assert "a - b" not in json.dumps(results)


def test_only_staff_read_what_may_come_from_a_hidden_test():
    obstacle = Obstacle(Barrier.ABSENT_FILE, "SECRET.csv")
    held = Result(Status.GRADED, questions=(question(),), obstacles=(obstacle,), doubtful=("hw/q",))
    for result in (held, Result(Status.ERROR, "A check broke at SECRET.")):
        results = results_of(result, ())
        assert has_no_score(results)
        assert "SECRET" in results["tests"][0]["output"]
        assert "SECRET" not in json.dumps(seen_by_student(results))


def test_long_or_broken_text_is_cut_and_cleaned():
    result = Result(Status.GRADED, questions=(question(feedback="\0\ud800" + "x" * 10**6),))
    assert results_of(result, ())["tests"][0]["output"] == "?" + "x" * 19_998 + "\n[The rest is cut.]"


def test_staff_are_not_sent_to_a_setting_that_the_zip_leaves_out():
    obstacles = (Obstacle(Barrier.READING, "/data/a.csv"), Obstacle(Barrier.ABSENT_FILE, "b.csv"))
    held = Result(Status.GRADED, questions=(question(),), obstacles=obstacles, doubtful=("hw/q",))
    note = results_of(held, ())["tests"][0]["output"]
    assert note.count("put it into the assignment's folder") == 2
    assert "read_paths" not in note
