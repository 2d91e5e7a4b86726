"""Makes `issubclass` and `inspect.getsource` understand handles. Unlike `isinstance`, they ask their object nothing."""

import builtins
import functools
import inspect
from typing import Any

from autograder.wire.handles import HandleType, class_facts, is_handle, local_likeness


@functools.cache
def install() -> None:
    is_subclass, source_lines = builtins.issubclass, inspect.getsourcelines

    def issubclass(cls: Any, others: Any, /) -> bool:
        return is_subclass(cls, others) or (type(cls) is HandleType and is_subclass(local_likeness(cls), others))

    def getsourcelines(value: Any) -> Any:
        if resolve := getattr(type(value), "__resolved__", None):
            value = resolve(value)
        return class_facts(value).peer.apply("source", value) if is_handle(value) else source_lines(value)

    builtins.issubclass, inspect.getsourcelines = issubclass, getsourcelines  # type: ignore[assignment]
