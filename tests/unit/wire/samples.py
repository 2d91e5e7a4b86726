"""One value of every kind that crosses as data."""

import collections
import datetime
import importlib.util
import pathlib
import random
import zoneinfo
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
from scipy import sparse

from autograder.wire.channel import Channel

DAYS = pd.date_range("2026-01-01", periods=3, tz="Europe/Oslo")
TABLE = pd.DataFrame(
    {
        "text": ["a", None, "c"],
        "when": DAYS,
        "kind": pd.Categorical(["x", "y", "x"], ordered=True),
        "maybe": pd.array([1, None, 3], "Int64"),
        "mixed": [1, "b", (2,)],
        "month": pd.period_range("2026-01", periods=3, freq="M"),
    },
    index=pd.MultiIndex.from_tuples([(1, "a"), (1, "b"), (2, "a")], names=["n", "m"]),
)
SAMPLES = [
    *(None, True, -3, 3**900, 0.1, float("inf"), "é\n", b"\0", bytearray(b"x"), 1 + 2j, ..., NotImplemented),
    *(Fraction(1, 3), Decimal("1.10"), range(1, 9, 2), slice(1, None), frozenset({1}), pathlib.Path("a/b")),
    *((1, [2, {3: {4}}]), collections.OrderedDict(b=1, a=2), collections.Counter("aab"), collections.deque([1], 5)),
    collections.defaultdict(list, a=[1]),
    *(datetime.date(2026, 1, 2), datetime.time(3, 4), datetime.timedelta(1, 2), datetime.UTC),
    datetime.datetime(2026, 1, 2, 3, tzinfo=zoneinfo.ZoneInfo("Asia/Tokyo")),
    *(np.uint8(3), np.float32(0.1), np.datetime64("2026-01-02"), np.str_("a"), np.dtype("int16"), np.zeros((0, 3))),
    *(np.arange(6, dtype=np.uint8).reshape(2, 3).T, np.array(["ab", "c"]), np.array([1, "a", None], object)),
    *(np.zeros(2, [("x", "f4"), ("n", "i2")]), np.ma.masked_equal([1, 2], 2), np.array(1.5), np.eye(2).view(np.matrix)),
    *(np.random.default_rng(1), np.random.RandomState(1), random.Random(1)),
    *(TABLE, TABLE["when"], TABLE["kind"], TABLE.iloc[:0], pd.Series([1.5, np.nan], DAYS[:2], name=("a", 1))),
    *(DAYS, pd.RangeIndex(3), pd.cut([1, 5], 2), pd.NA, pd.NaT, DAYS[0], pd.Timedelta(1), pd.Period("2026-01")),
    *(pd.Int64Dtype(), pd.CategoricalDtype(["a"]), sparse.csr_array(np.eye(2)), sparse.dia_matrix(np.eye(2))),
]


def tensors():
    if not importlib.util.find_spec("torch"):
        return []
    import torch

    parameter = torch.nn.Parameter(torch.ones(2))
    return [torch.eye(2).T, torch.ones(1, dtype=torch.bfloat16), parameter, torch.float16, torch.Size([2, 3])]


def encoded(value):
    return Channel(None, is_first=False).codec.encode((value,))


def decoded(data):
    return Channel(None, is_first=True).codec.decode(data)
