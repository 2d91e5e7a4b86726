"""Times a function in the same way on both sides."""

import copy
from collections.abc import Callable
from time import process_time
from typing import Any


def time_calls(
    function: Callable[..., Any], arguments: tuple[Any, ...], repeats: int, on_copies: bool, most: float
) -> float:
    """Return the CPU seconds of so many calls, or of fewer once those have taken `most`."""
    forget = getattr(function, "cache_clear", lambda: None)
    began = process_time()
    for _ in range(repeats):
        forget()
        function(*(copy.deepcopy(arguments) if on_copies else arguments))
        if process_time() - began > most:
            break
    return process_time() - began
