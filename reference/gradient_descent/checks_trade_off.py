"""The choice `trade_off`. The written answer beside it is marked by rubric.toml."""

from autograder.check import Option, Student, choice


def test_trade_off(student: Student) -> None:
    """You know how batch, mini-batch and stochastic descent differ."""
    wrong = {
        "a": Option("minibatch-updates-once", "Mini-batch descent updates after every batch, many times in one pass."),
        "c": Option("sgd-divides-by-m", "An SGD step is the gradient on one row, at full size. Nothing divides by m."),
        "d": Option("sgd-settles-exactly", "At a fixed rate each row keeps pulling its own way, so SGD never rests."),
    }
    choice(student["trade_off"], right="b", wrong=wrong)
