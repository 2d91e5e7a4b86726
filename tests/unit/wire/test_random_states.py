import numpy as np

from autograder.wire.random_states import RandomStates


def test_every_draw_is_seen_once_even_that_of_a_spare_normal_number():
    np.random.seed(0)
    states = RandomStates()
    for draw in (np.random.random, np.random.randn, np.random.randn, lambda: np.random.seed(0)):
        assert states.changes() == ()
        draw()
        assert [name for name, _ in states.changes()] == ["numpy"]
