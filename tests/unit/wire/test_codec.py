"""Data keeps its type and value on the wire, and forged bytes raise Garbage and nothing else."""

import contextlib
import json
import os
import random
import time
import tracemalloc
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.wire.copies import identity
from autograder.wire.errors import CannotCross, Garbage
from autograder.wire.guarded import Guarded
from autograder.wire.kinds import BY_NAME
from autograder.wire.patches import Patches
from tests.unit.wire.samples import SAMPLES, TABLE, decoded, encoded, tensors

ATOMS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text() | st.binary()
DATA = st.recursive(ATOMS, lambda parts: st.lists(parts) | st.tuples(parts, parts) | st.dictionaries(ATOMS, parts))
ODD = [None, True, -1, 0, 1, 2, 10**9, 2**63, -(2**70), 1e308, "", "O", "|O", "<U9999999", "../x", "*object", "*class"]
ODD += [[], [[]], [10**9, 10**9], [0, 10**12], {}, {"@": 0}, {"@": 2}, {"bytes": "AAAA"}, {"range": [0, 10**6, 1]}]


@given(DATA)
def test_plain_data_arrives_as_it_was(value):
    assert repr(decoded(encoded(value))) == repr((value,))


def assert_crosses(value):
    [crossed] = decoded(encoded(value))
    assert type(crossed) is type(value)
    assert identity(crossed) == identity(value)
    assert "0x" in repr(value) or repr(crossed) == repr(value)


@pytest.mark.parametrize("value", SAMPLES, ids=lambda value: type(value).__name__)
def test_each_kind_keeps_its_type_and_value(value):
    assert_crosses(value)


@pytest.mark.long
def test_tensors_keep_their_type_and_value():
    assert tensors()
    for value in tensors():
        assert_crosses(value)


def test_a_table_keeps_its_labels_and_types():
    pd.testing.assert_frame_equal(decoded(encoded(TABLE))[0], TABLE)


def test_a_generator_goes_on_with_the_same_stream():
    stream = np.random.default_rng(7)
    stream.random()
    assert decoded(encoded(stream))[0].random() == stream.random()


def test_shared_parts_and_cycles_stay_so():
    row, loop = [0], []
    loop.append(loop)
    [(table, crossed)] = decoded(encoded(([row, row], loop)))
    assert table[0] is table[1] and crossed[0] is crossed


@pytest.mark.parametrize("value", [np.zeros(1 << 22), os, [0] * 600_000], ids=["array", "module", "list"])
def test_what_a_test_must_not_send_is_its_own_error(value):
    with pytest.raises(CannotCross):
        Guarded(None, Patches(())).request("call", "f", (value,), ())


def test_a_long_range_is_refused_before_anything_unpacks_it():
    with pytest.raises(Garbage):
        decoded(b'[[{"range": [0, 100000000, 1]}], [], []]')


def places_in(node):
    for key in range(len(node)) if type(node) is list else list(node):
        yield node, key
        if type(node[key]) in (list, dict):
            yield from places_in(node[key])


def forgeries(chance, samples):
    """Endless messages, each a sound one with a few parts replaced by odd values or by parts of another."""
    messages = [encoded(value).decode() for value in [*samples, object(), ValueError, int, iter(()), TABLE.groupby]]
    while True:
        message = json.loads(chance.choice(messages))
        for _ in range(chance.randint(1, 3)):
            node, key = chance.choice(list(places_in(message)))
            other, other_key = chance.choice(list(places_in(json.loads(chance.choice(messages)))))
            odd = json.loads(json.dumps(chance.choice(ODD)))
            node[key] = chance.choice([odd, odd, other[other_key], chance.choice(list(BY_NAME))])
        yield json.dumps(message).encode()


def test_a_forged_message_is_data_or_garbage():
    """FUZZ_SECONDS makes it a long run, with tensors too."""
    seconds = float(os.environ.get("FUZZ_SECONDS", "0"))
    began, count, peak = time.monotonic(), 0, 0
    tracemalloc.start()
    with warnings.catch_warnings(action="ignore"), contextlib.ExitStack() as stack:
        stack.callback(tracemalloc.stop)
        for count, data in enumerate(forgeries(random.Random(seconds), SAMPLES + (tensors() if seconds else []))):
            tracemalloc.reset_peak()
            with contextlib.suppress(Garbage):
                decoded(data)
            now, peak = tracemalloc.get_traced_memory()
            assert peak - now < 200 << 20, data
            if count >= 1000 and time.monotonic() - began > seconds:
                break
    print(count, "forged messages")
