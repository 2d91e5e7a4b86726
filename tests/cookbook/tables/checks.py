import pandas as pd
import solution

from autograder.check import expect, finding

RAW = pd.DataFrame(
    {
        "city": ["rome ", " PARIS", None, "Rome", "oslo", "paris"],
        "date": ["2026-03-01", "soon", "2026-01-01", "2026-03-09", "2026-04-02", "2026-04-05"],
        "price": ["$2,000", "$5", "$7", "n/a", "$11", "$9"],
    }
)
TIDY = solution.clean(RAW)


def test_clean(student):
    """clean tidies the cities, dates and prices."""
    expect(student.clean, like=solution.clean, on=[(RAW,)], ignore_index=True)


def test_mean_by_city(student):
    """mean_by_city gives each city's mean price, in any order."""
    expect(student.mean_by_city, like=solution.mean_by_city, on=[(TIDY,)], any_order=True)


def test_monthly(student):
    """monthly counts and adds up the prices of each month."""
    expect(student.monthly, like=solution.monthly, on=[(TIDY,)])


def test_tidy(student):
    """tidy is the cleaned table."""
    finding(student, "tidy", like=solution, measure=lambda code: code.clean(solution.raw), hint="Call clean.")
