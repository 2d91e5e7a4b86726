"""Finds the attributes of modules that a test has replaced, so that the code that it calls can see that too."""

import contextlib
import sys
from collections.abc import Collection, Iterator
from typing import Any

ABSENT = object()


class Patches:
    """Watches the attributes of modules that a test may replace. It is told their names, and finds the modules."""

    def __init__(self, names: Collection[str]) -> None:
        self._names = set(names) - {"stdout", "stderr"}  # what is printed is passed on anyway
        self._originals: dict[tuple[str, str], Any] = {}
        self._seen: set[str] = {"__main__"}
        self._note("builtins", {"input", "print"})
        self.look_for_modules()

    def look_for_modules(self) -> None:
        """Note what the attributes are now, in the modules that have been loaded since the last look."""
        if self._names:
            for module in sys.modules.keys() - self._seen:
                self._seen.add(module)
                self._note(module, self._names)

    def in_force(self) -> dict[tuple[str, str], Any]:
        """Return what stands in the place of each attribute that has been replaced; ABSENT for a deleted one."""
        now = {
            place: getattr(sys.modules.get(place[0]), "__dict__", {}).get(place[1], ABSENT) for place in self._originals
        }
        return {place: value for place, value in now.items() if value is not self._originals[place]}

    @contextlib.contextmanager
    def lifted(self) -> Iterator[None]:
        """Put the originals back within the block, for our own code, which may need the real `open`."""
        in_force = {place: value for place, value in self.in_force().items() if place[0] in sys.modules}
        for module, name in in_force:
            vars(sys.modules[module])[name] = self._originals[module, name]
        try:
            yield
        finally:
            for (module, name), value in in_force.items():
                if value is ABSENT:
                    del vars(sys.modules[module])[name]
                else:
                    vars(sys.modules[module])[name] = value

    def _note(self, module: str, names: set[str]) -> None:
        members = getattr(sys.modules[module], "__dict__", {})
        for name in names & members.keys():
            self._originals.setdefault((module, name), members[name])
