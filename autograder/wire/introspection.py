"""Makes `issubclass` and `inspect.getsource` understand handles. Unlike `isinstance`, they ask their object nothing."""

import builtins
import functools
import inspect
from typing import Any

from autograder.wire.handles import HandleType, class_facts, is_handle, loaded_class


@functools.cache
def install() -> None:
    """Replace the two functions, for the rest of this process."""
    is_subclass, source_lines = builtins.issubclass, inspect.getsourcelines

    def issubclass(cls: Any, others: Any, /) -> bool:
        ancestors = map(loaded_class, class_facts(cls).lineage) if type(cls) is HandleType else ()
        return is_subclass(cls, others) or any(each and is_subclass(each, others) for each in ancestors)

    def getsourcelines(value: Any) -> Any:
        if resolve := getattr(type(value), "__resolved__", None):
            value = resolve(value)
        return class_facts(value).peer.apply("source", value) if is_handle(value) else source_lines(value)

    builtins.issubclass, inspect.getsourcelines = issubclass, getsourcelines  # type: ignore[assignment]
