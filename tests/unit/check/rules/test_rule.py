import pytest

from autograder.check.rules import Rule, require_known


@pytest.mark.parametrize("name", ["sorted", "builtins.sum", "list.sort", ".sort", "numpy.linalg", "np.sum", "plt.hist"])
def test_a_known_name_is_accepted(name):
    require_known(Rule((name,)))


@pytest.mark.parametrize("rule", [Rule(loops=True), Rule(recursion=True)])
def test_a_rule_needs_no_name(rule):
    require_known(rule)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ((), "forbids nothing"),
        (("nunpy.linalg",), "nunpy is neither a builtin nor an installed package"),
        (("sort",), "a method with a dot"),
        (("builtins.sort",), "no such builtin"),
        (("sorted()",), "Write a name in quotes"),
        ((".linalg.solve",), "Write a name in quotes"),
        (("",), "Write a name in quotes"),
        ((sorted,), "Write a name in quotes"),
    ],
)
def test_a_slip_is_refused(names, message):
    with pytest.raises(ValueError, match=message):
        require_known(Rule(names))
