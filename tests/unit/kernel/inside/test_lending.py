import numpy as np
import pytest

from autograder.kernel.inside.lending import lending


def namespace_of(source):
    namespace = {"np": np}
    exec(source, namespace)
    return namespace


def test_an_alias_gets_the_lent_function_too_until_the_block_ends():
    namespace = namespace_of("def f(*, word='own'): return word\nalias = f")
    with lending(namespace, {"f": (lambda: "lent", True)}):
        assert namespace["alias"]() == "lent"
    assert namespace["alias"]() == namespace["f"]() == "own"


@pytest.mark.parametrize("source", ["", "f = 3", "f = (lambda x: lambda: x)(1)"], ids=["none", "number", "closure"])
def test_anything_else_is_replaced_by_name_and_put_back_after_an_error(source):
    namespace = namespace_of(source)
    before = dict(namespace)
    with pytest.raises(ZeroDivisionError), lending(namespace, {"f": (lambda: "lent", True)}):
        assert namespace["f"]() == "lent"
        raise ZeroDivisionError
    assert namespace == before


def test_the_students_own_keywords_are_accepted():
    namespace = namespace_of("def f(left, right): pass")
    with lending(namespace, {"f": (lambda a, b: a - b, True)}):
        assert namespace["f"](right=1, left=5) == 4


@pytest.mark.parametrize(("own_is_safe", "expected"), [(True, [[1.0], [2.0]]), (False, [1.0, 2.0])])
def test_the_result_has_the_students_shape_if_their_function_can_be_called(own_is_safe, expected):
    namespace = namespace_of("def f(): return np.zeros((2, 1))")
    with lending(namespace, {"f": (lambda: np.array([1.0, 2.0]), own_is_safe)}):
        assert namespace["f"]().tolist() == expected
