"""NumPy's arrays, scalars and random generators."""

import contextlib
import math
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.wire.errors import CannotCross
from autograder.wire.kinds.base import LARGEST, Kind, Parts, few, require, require_room
from autograder.wire.kinds.of_python import typed

Array = NDArray[Any]
DTYPE = re.compile(r"[<>|](?:[biufcSU]\d{1,7}|[mM]8(?:\[\w{1,8}\])?|O)")
SCALARS = tuple({each for each in np.sctypeDict.values() if each not in (np.object_, np.void)})
BIT_GENERATORS = {each.__name__: each for each in (np.random.PCG64, np.random.PCG64DXSM, np.random.SFC64)}
TWISTER_WORDS = 624


def _split_dtype(dtype: np.dtype[Any]) -> Parts:
    if dtype.names and not dtype.hasobject:
        fields = tuple((name, _split_dtype(dtype[name])) for name in dtype.names)
        if _build_dtype(fields) == dtype:
            return (fields,)
    if not DTYPE.fullmatch(dtype.str):
        raise CannotCross(f"it has the type {dtype}")
    return (dtype.str,)


def _build_dtype(description: Any) -> np.dtype[Any]:
    if type(description) is tuple:
        dtype = np.dtype([(typed(name, str), _build_dtype(*parts)) for name, parts in description])
        require(dtype.names and not dtype.hasobject)
        return dtype
    require(DTYPE.fullmatch(description))
    return np.dtype(description)


def split_array(array: Array) -> Parts:
    """Return an array's type, shape and content."""
    require_room(array.nbytes)
    content = tuple(few(array.ravel())) if array.dtype == object else array.tobytes()
    return *_split_dtype(array.dtype), array.shape, content


def build_array(description: Any, shape: tuple[int, ...], content: Any) -> Array:
    dtype = _build_dtype(description)
    require_shape(shape)
    if dtype.hasobject:
        return np.fromiter(typed(content, tuple), object, len(content)).reshape(shape).copy()
    if dtype.kind == "U":  # NumPy would not check that these are characters
        require((np.frombuffer(typed(content, bytes), f"{dtype.str[0]}u4") <= 0x10FFFF).all())
    return np.frombuffer(typed(content, bytes), dtype).reshape(shape).copy()


def require_shape(shape: tuple[int, ...]) -> None:
    """Even an empty array must not have a long axis, since a test may loop over that."""
    require(len(typed(shape, tuple)) <= 32 and all(typed(size, int) >= 0 for size in shape))
    require(math.prod(max(size, 1) for size in shape) <= LARGEST)


def _refill_array(old: Array, new: Array) -> None:
    with contextlib.suppress(ValueError):  # the other has been resized
        old.flags.writeable = True
        if old.size == new.size and old.shape != new.shape:
            old.resize(new.shape, refcheck=False)  # which moves no memory
        np.copyto(old, new, casting="no" if old.dtype == new.dtype else "unsafe")


def split_view(view: Array) -> Parts:
    """Return the array that a view looks into, and where. `build_view` takes these after those of `split_array`."""
    assert view.base is not None
    return view.base, view.ctypes.data - view.base.ctypes.data, view.strides


def _build_view(description: Any, shape: Any, content: Any, base: Any, offset: int, strides: Any) -> Array:
    """Return a view of our copy of the base, or a plain copy if that is laid out in another way."""
    copy = build_array(description, shape, content)
    if type(base) is np.ndarray and base.flags.c_contiguous and base.dtype == copy.dtype and base.dtype.kind in "biufc":
        require(all(abs(typed(step, int)) <= LARGEST for step in (offset, *strides)) and base.size)
        view: Array = np.ndarray(shape, copy.dtype, base, offset, strides)  # this checks the bounds
        if view.tobytes() == content:
            return view
    return copy


def _split_masked(array: Any) -> Parts:
    return split_array(np.asarray(array.data)), split_array(np.ma.getmaskarray(array)), array.fill_value


def _split_generator(generator: np.random.Generator) -> Parts:
    state: Any = generator.bit_generator.state
    if state["bit_generator"] not in BIT_GENERATORS:
        raise CannotCross(f"it is based on {state['bit_generator']}")
    words = tuple((name, tuple(np.ravel(word).tolist())) for name, word in state["state"].items())
    return state["bit_generator"], words, state["has_uint32"], state["uinteger"]


def _build_generator(name: str, words: Any, has_half: int, half: int) -> np.random.Generator:
    bits: Any = BIT_GENERATORS[name](0)
    inner = {key: word[0] if len(word) == 1 else np.array(word, np.uint64) for key, word in words}
    bits.state = {"bit_generator": name, "state": inner, "has_uint32": has_half, "uinteger": half}
    return np.random.Generator(bits)


def _refill_generator(old: np.random.Generator, new: np.random.Generator) -> None:
    old.bit_generator.state = new.bit_generator.state


def _split_twister(stream: Any) -> Parts:
    _, words, *rest = stream.get_state()
    return words.tobytes(), *rest


def _build_twister(words: bytes, position: int, has_normal: int, normal: float) -> np.random.RandomState:
    require(0 <= typed(position, int) <= TWISTER_WORDS)  # NumPy would read outside its memory
    stream = np.random.RandomState(0)
    stream.set_state(("MT19937", np.frombuffer(words, np.uint32).reshape(TWISTER_WORDS), position, has_normal, normal))
    return stream


ARRAY = Kind("array", (np.ndarray,), split_array, build_array, _refill_array)
VIEW = Kind("view", (), split_array, _build_view, _refill_array)
KINDS = (
    ARRAY,
    VIEW,
    Kind("scalar", SCALARS, lambda value: split_array(np.asarray(value)), lambda a, _, c: build_array(a, (), c)[()]),
    Kind("dtype", tuple({type(np.dtype(each)) for each in np.sctypeDict.values()}), _split_dtype, _build_dtype),
    Kind("matrix", (np.matrix,), split_array, lambda *parts: build_array(*parts).view(np.matrix), _refill_array),
    Kind(
        "masked array",
        (np.ma.MaskedArray,),
        _split_masked,
        lambda data, mask, fill: np.ma.MaskedArray(build_array(*data), build_array(*mask), fill_value=fill),
    ),
    Kind("generator", (np.random.Generator,), _split_generator, _build_generator, _refill_generator, is_stream=True),
    Kind(
        "random state",
        (np.random.RandomState,),
        _split_twister,
        _build_twister,
        lambda old, new: old.set_state(new.get_state()),
        is_stream=True,
    ),
)
