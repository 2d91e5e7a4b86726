import sys

import numpy as np

from autograder.internals.numpy import global_twister_bytes, seed_new_generators


def test_generators_with_no_seed_repeat_and_still_differ_from_each_other(monkeypatch):
    monkeypatch.setattr(np.random.bit_generator, "randbits", np.random.bit_generator.randbits)  # to put it back
    runs = []
    for _ in range(2):
        seed_new_generators(0)
        runs.append([np.random.default_rng().random(), np.random.default_rng().random()])
    assert runs[0] == runs[1]
    assert runs[0][0] != runs[0][1]


def test_the_bytes_of_the_global_generator_are_its_words_and_its_position():
    np.random.random(5)
    _, words, position, *_ = np.random.get_state()
    assert global_twister_bytes() == words.tobytes() + position.to_bytes(4, sys.byteorder)
