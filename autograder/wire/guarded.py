"""The end of a channel that a test holds. It trusts nothing, and keeps expected values from the student's process."""

import contextlib
import enum
import inspect
import itertools
import operator
import sys
import warnings
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from autograder.wire import offers
from autograder.wire.channel import Channel, Notices, describe_class
from autograder.wire.codec import Description, Entry
from autograder.wire.errors import CannotCross, Garbage, Refused
from autograder.wire.exceptions import RemoteError, is_exception_class
from autograder.wire.folder import CODE_FILES, Folder
from autograder.wire.handles import BINARY, HandleType, class_facts, facts, is_handle, lineage_of
from autograder.wire.kinds.base import Parts
from autograder.wire.patches import ABSENT, Patches
from autograder.wire.random_states import RandomStates

MOST_OBJECTS = 20
MOST_PRINTED = 2_000_000  # characters during one request


@dataclass
class Permissions:
    """The operators and methods of a student's objects that may be given values, by name.

    A value may be the expected one, as in `abs(result - 3.5) < 0.01`. So these are only the ones that the test uses
    on the objects of the instructor's solution.
    """

    granted: Collection[str] | None = None  # None grants all, for the run of the solution
    asked: set[str] = field(default_factory=set)

    def allow(self, name: str) -> bool:
        self.asked.add(name)
        return self.granted is None or name in self.granted


class Guarded(Channel):
    def __init__(self, exchange: Callable[[bytes], bytes], patches: Patches) -> None:
        super().__init__(exchange, is_first=True)
        self.permissions = Permissions(())
        self.doubts: list[str] = []  # the ways in which the split into two processes may have spoilt a right answer
        self.objects_met: list[Any] = []  # the first handles on results that one process would treat otherwise
        self.has_changed_ours = False  # whether the student's code has changed data that it was given
        self.has_changed_a_copy = False  # the same for a library's object, where we cannot see the change
        self.given_classes: set[str] = set()  # the names of the classes of our objects that it has handles on
        self.originals = offers.Originals()
        self.patches = patches
        self.random = RandomStates()
        self.folder: Folder | None = None
        self.queued: Notices = []
        self._patches_sent: dict[tuple[str, str], Any] = {}
        self._was_given_a_graph = False  # in this request
        self._copied: dict[int, list[Any]] = {}  # for each pickle, the library objects in it
        self._pickle_numbers = itertools.count()
        self._room = MOST_PRINTED
        self._warnings: list[tuple[type[Warning], str]] = []

    def share_folder(self, folder: Folder, name: str, fixed: Collection[str] = ()) -> None:
        """From now on, keep a folder of ours in step with the one of this name in the notebook's."""
        self.folder = folder
        self.queued.append(("share folder", name, tuple(fixed)))

    def restore(self) -> None:
        """Undo all that the student's code has done to our data and objects."""
        self.originals.restore()
        self._copied.clear()

    def forget_patches(self) -> None:
        """Take note that the kernel has undone our patches, so that those in force are sent again."""
        self._patches_sent.clear()

    def patches_in_force(self) -> dict[tuple[str, str], Any]:
        return self.patches.in_force()

    def apply(self, operation: str, target: Any, *arguments: Any) -> Any:
        if operation in ("__eq__", "__ne__") and not self.codec.is_busy:
            return self._compare(operation, target, arguments[0])
        if operation in BINARY and not is_handle(arguments[0]) and not self.permissions.allow(operation):
            return self._calculate(operation, target, *arguments)
        if operation == "__contains__" and not is_handle(arguments[0]) and not self.permissions.allow(operation):
            return arguments[0] in (self.content(target) if facts(target).has_content else self._items(target))
        if operation == "call" and (method := facts(target).method) and not self._may_call(method, *arguments):
            raise self._refusal(f"its method {method}")
        if operation == "content":
            return self.content(target)
        result = super().apply(operation, target, *arguments)
        if operation == "getattr" and is_handle(result) and not facts(result).label:
            facts(result).label = f"{facts(target).label or type(target).__name__}.{arguments[0]}"
            facts(result).method = "" if type(result) is HandleType else arguments[0]
        return result

    def content(self, handle: Any) -> Any:
        """Return the plain data that an object is a form of. Raises Refused if that cannot cross."""
        try:
            content = self.request("apply", "content", handle)
        except RemoteError:
            raise self._refusal("an error in reading its data") from None
        if is_handle(content):
            raise self._refusal("its size")
        return content

    def _compare(self, operation: str, handle: Any, other: Any) -> Any:
        """An object is never believed if it claims to equal everything, and hears of a value only by permission."""
        compare = operator.eq if operation == "__eq__" else operator.ne
        if facts(handle).has_content and not is_handle(other):
            return compare(self.content(handle), other)
        if not is_handle(other) and isinstance(other, enum.Enum):
            is_alike = type(handle).__name__ == type(other).__name__
            return compare(is_alike and getattr(handle, "name", None), other.name)
        has_opinion = class_facts(handle).has_own_equality or facts(handle).has_content
        if has_opinion and not self.equals_anything(handle):
            if other is None or type(type(other)) is HandleType:
                return super().apply(operation, handle, other)
            if not self.permissions.allow("__eq__"):
                self.doubts.append(f"a {type(handle).__name__} was compared with a value")
            elif not self._equals_both(handle, other):
                return super().apply(operation, handle, other)
        return compare(id(handle), id(other))

    def _equals_both(self, handle: Any, value: Any) -> bool:
        """Tell whether an object claims to equal a value, and also another of its type."""
        if type(value) not in (int, float, complex, str, tuple, list):
            return False
        decoy = value * 2 + type(value)("?" if isinstance(value, str | tuple | list) else 4093)
        return all(self.request("apply", "__eq__", handle, each) is True for each in (value, decoy))

    def equals_anything(self, handle: Any) -> bool:
        try:
            return self.request("apply", "equals anything", handle) is True
        except (AttributeError, TypeError, ValueError, NotImplementedError, AssertionError):
            return False  # an honest __eq__ may take the other's attributes for granted

    def _calculate(self, operation: str, handle: Any, *operands: Any) -> Any:
        if facts(handle).has_content:
            name = operation.strip("_")
            if operation.startswith("__r") and operation != "__rshift__":
                return getattr(operator, f"__{name[1:]}__", divmod)(operands[0], self.content(handle))
            return getattr(operator, operation, divmod)(self.content(handle), *operands)
        if self.equals_anything(handle):
            return NotImplemented
        raise self._refusal(f"its operator {operation}")

    def _items(self, handle: Any) -> Any:
        if "__iter__" not in vars(type(handle)):
            raise self._refusal("its operator `in`")
        return iter(handle)

    def _may_call(self, method: str, arguments: Parts, keywords: Parts) -> bool:
        values = [each for each in (*arguments, *dict(keywords).values()) if not is_handle(each)]
        return not values or self.permissions.allow(method)

    def _refusal(self, what: str) -> Refused:
        self.doubts.append(f"a test could not use a result, because of {what}")
        return Refused(f"an object of another type than the solution's cannot be used here, because of {what}")

    # Our own objects

    def serve(self, verb: str, *arguments: Any) -> Any:
        if verb != "apply" or len(arguments) < 2 or type(arguments[0]) is not str:
            raise Garbage("the request is malformed")
        operation, target, *rest = arguments
        entry = self.codec.entry_of(target)
        if entry is None or entry.kind or not entry.is_ours or not offers.stays_here(target):
            raise Refused("there is no such object")
        is_compared_with_handle = operation in ("__eq__", "__ne__") and rest and is_handle(rest[0])
        if is_compared_with_handle and type(rest[0]).__name__ == type(target).__name__:
            self.doubts.append("the code compared one of the test's objects with its own")
        if operation == "call" and type(rest[0]) is tuple:
            self._was_given_a_graph |= any(not is_handle(a) and getattr(a, "requires_grad", False) for a in rest[0])
        if operation == "getattr" and offers.is_withheld_dict(target, *rest):
            return {}
        offers.require_allowed(operation, target, tuple(rest))
        return super().serve(verb, *arguments)

    def error_for(self, cls: type[Exception], text: str, arguments: Parts, original: Any) -> BaseException:
        self.note_error(cls)
        return super().error_for(cls, text, arguments, original)

    def note_error(self, cls: type[Exception]) -> None:
        if self._was_given_a_graph and cls is RuntimeError:  # only `backward` finds its way through a callback
            self.doubts.append("the code takes a gradient through a function of the test")

    def on_error(self, error: BaseException) -> None:
        if type(error) is Refused:
            self.doubts.append(str(error))

    def describe(self, value: Any, why_not_data: CannotCross | None) -> Description:
        if why_not_data:
            raise why_not_data
        if (behind := getattr(type(value), "__stands_for__", None)) and not is_handle(value):
            return Description("*name", (behind(value),), is_numbered=False)
        if is_handle(value) or is_exception_class(value):
            return super().describe(value, None)
        offers.require_offerable(value)
        if not offers.stays_here(value):
            number = next(self._pickle_numbers)
            parts, self._copied[number] = offers.pickled(value)
            self._copied.pop(number - offers.MOST_COPIES, None)
            return Description("*pickle", (number, *parts), is_numbered=False)
        self.originals.keep_all_within(value)
        told = super().describe(value, None)
        if isinstance(value, enum.Enum):  # the notebook may have the same class
            return Description("*member", (*lineage_of(type(value))[0], value.name, told.parts))
        if not (inspect.isroutine(value) or isinstance(value, BaseException | type)):
            self.given_classes.add(type(value).__name__)
        return told

    def admit(self, value: Any) -> Any:
        """NumPy's assertions pass whatever is masked, so a mask counts only where the solution's results have one."""
        if type(value) is np.ma.MaskedArray and value.mask.any() and not self.permissions.allow("masked values"):
            if not value.mask.all():
                self.doubts.append("a result is a masked array, and the solution's is not")
            return np.where(value.mask, np.nan, value.data.astype(float if value.dtype.kind in "biuf" else object))
        return value

    def class_of(self, value: Any) -> Any:
        return super().class_of(value) if offers.is_authors(type(value)) else describe_class(type(value))

    def stand_in(self, form: str, parts: Parts) -> Any:
        made = super().stand_in(form, parts)
        is_of_note = form == "*object" and (facts(made).has_content or lineage_of(type(made))[0][0] != "builtins")
        is_an_error = is_of_note and ("builtins", "BaseException") in lineage_of(type(made))
        if is_of_note and not is_an_error and len(self.objects_met) < MOST_OBJECTS:
            self.objects_met.append(made)
        return made

    def before_change(self, entry: Entry) -> None:
        if entry.is_ours and entry.kind:
            self.originals.keep(entry.value, entry.kind, entry.parts)
            self.has_changed_ours |= not entry.kind.is_stream

    # Notices

    def notices(self, is_reply: bool) -> Notices:
        notices, self.queued = self.queued, []
        if not is_reply and len(self._open) == 1:
            self._room, self._was_given_a_graph = MOST_PRINTED, False
        if is_reply:  # the test itself has not gone on
            return notices
        notices += [("random", *change) for change in self.random.changes()]
        notices += [("file", *change) for change in (self.folder.changes() if self.folder else ())]
        sent, self._patches_sent = self._patches_sent, self.patches_in_force()
        notices += [("unpatch", *place) for place in sent.keys() - self._patches_sent.keys()]
        for place, value in self._patches_sent.items():
            if place not in sent or sent[place] is not value:
                notices.append(("patch", *place, *(() if value is ABSENT else (value,))))
        return notices

    def take_notice(self, verb: str, *arguments: Any) -> None:
        types = tuple(map(type, arguments))
        if verb == "printed" and types[:2] == (str, str):
            self._room -= len(arguments[0]) + len(arguments[1])
            if self._room > 0:
                self.show(*arguments[:2])
        elif verb == "warned" and len(types) == 2 and is_exception_class(arguments[0]) and types[1] is str:
            self._warnings.append((arguments[0] if issubclass(arguments[0], Warning) else UserWarning, arguments[1]))
        elif verb == "changed a copy" and types[:3] == (int, int, str) and len(types) == 4:
            self._change_original(*arguments)
        elif verb == "used a copy":  # it was changed in another way, or was returned
            self.has_changed_a_copy = True
        elif verb == "drew":
            self.random.move_on()
        elif verb == "file" and len(types) == 2 and types[0] is str:
            if self.folder and not PurePosixPath(arguments[0]).name.lower().endswith(CODE_FILES):
                self.folder.apply(*arguments)
        else:
            raise Garbage("the notice is malformed")

    def _change_original(self, pickle: int, position: int, name: str, value: Any) -> None:
        """Follow a change to an attribute of a library's object, if it is one of numbers."""
        originals = self._copied.get(pickle, [])
        if not 0 <= position < len(originals):  # the pickle is forgotten, or the notice is forged
            return
        if name.startswith("_") or not offers.is_numeric(value):
            self.has_changed_a_copy = True
        else:
            self.originals.keep_attributes(originals[position])
            vars(originals[position])[name] = value
            self.has_changed_ours = True

    def show(self, output: str, errors: str) -> None:
        """Write what the student's code has printed, as if it had run here."""
        with contextlib.suppress(UnicodeError):
            sys.stdout.write(output)
            sys.stderr.write(errors)

    def request(self, verb: str, *arguments: Any) -> Any:
        try:
            return super().request(verb, *arguments)
        finally:
            issued, self._warnings = self._warnings[:100], []
            for category, text in issued:
                warnings.warn_explicit(text, category, "<the notebook>", 0)
