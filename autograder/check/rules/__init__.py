"""Find out, without running it, whether a student's code uses what an exercise forbids."""

from autograder.check.rules.rule import Breach, Rule, require_known
from autograder.check.rules.search import first_breach

__all__ = ["Breach", "Rule", "first_breach", "require_known"]
