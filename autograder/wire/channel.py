"""One end of a conversation. The ends take turns, and either may answer a request with a request of its own.

The body of a message is `(verb, arguments, notices)`. The verb is "return", "raise", or what the other end is to do.
A notice is a verb with its arguments that needs no answer, such as text that was printed.
"""

import contextlib
import sys
import threading
import traceback
from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.wire import exceptions, handles
from autograder.wire.codec import Codec, Description, Entry
from autograder.wire.errors import CannotCross, Garbage, Refused
from autograder.wire.kinds import ATOMS
from autograder.wire.kinds.base import Parts, require
from autograder.wire.kinds.of_numpy import SCALARS
from autograder.wire.kinds.of_python import typed
from autograder.wire.operations import has_content, perform

Notices = list[tuple[Any, ...]]
LONGEST_TEXT = 10_000  # of an error
MOST_CLASSES = 2000
NEEDED_FRAMES = 100  # to finish a request
# The classes that cross as themselves. Calling one can do no harm.
PLAIN = (*ATOMS, object, complex, bytes, tuple, list, set, frozenset, dict, *SCALARS)
PLAIN_CLASSES = {handles.lineage_of(each)[0]: each for each in PLAIN if each not in (np.str_, np.bytes_)}


class Channel:
    """`exchange` sends bytes, and returns those that come back. The errors in `fatal` end the conversation."""

    fatal: tuple[type[BaseException], ...] = (Garbage,)

    def __init__(self, exchange: Callable[[bytes], bytes], is_first: bool) -> None:
        self.codec = Codec(self, is_first)
        self.is_guarded, self.is_broken = is_first, False
        self._exchange = exchange
        self._classes: dict[Any, Any] = {}  # the stand-ins that we have made, by what was said of them
        self._thread = 0  # the one that last worked on a message
        self._turn = threading.Condition(threading.Lock())
        self._open: list[object] = []  # the requests under way, of which only the last can go on

    def request(self, verb: str, *arguments: Any) -> Any:
        """Ask the other end for something, and serve its requests until it answers."""
        if self.codec.is_busy and self._thread == threading.get_ident():
            raise Refused("a handle cannot be used in the middle of a message")
        if self._open and _free_frames() < NEEDED_FRAMES and self.is_guarded:
            raise Refused("calls go back and forth too deeply between the test and the notebook")
        with self._turn:
            self._open.append(own := object())
            try:
                verb, arguments = self._converse(own, self._encode(verb, arguments, self.notices(is_reply=False)))
            finally:
                self._open.remove(own)
                self._turn.notify_all()
        if verb == "raise":
            raise self.error_for(*arguments)
        return arguments[0]

    def _converse(self, own: object, data: bytes) -> tuple[str, Parts]:
        """Send a request, and return its reply. After an error in here, nobody knows whose turn it is."""
        try:
            while not self.is_broken:
                verb, arguments = self._decode(self._exchange(data))
                if verb in ("return", "raise"):
                    return verb, arguments
                reply = self._serve_in_turn(own, verb, arguments)
                del arguments  # or they would count as still in use
                data = self._encode_reply(*reply)
        except BaseException:
            self.is_broken = self.is_guarded
            raise
        raise Garbage("the conversation has broken off")

    def answer(self, data: bytes) -> bytes:
        """Serve a request with which the other end takes the first turn."""
        with self._turn:
            self._open.append(own := object())
            try:
                return self._encode_reply(*self._serve_in_turn(own, *self._decode(data)))
            finally:
                self._open.remove(own)

    def apply(self, operation: str, target: Any, *arguments: Any) -> Any:
        if operation in ("__eq__", "__ne__") and self.codec.is_busy:  # as a dict is built
            return (target is arguments[0]) == (operation == "__eq__")
        return self.request("apply", operation, target, *arguments)

    # What the two ends do differently

    def serve(self, verb: str, *arguments: Any) -> Any:
        """Do what the other end asks."""
        if verb != "apply":
            raise Garbage("the request is unknown")
        return perform(*arguments)

    def notices(self, is_reply: bool) -> Notices:
        """Return what is to go with the next message."""
        return []

    def take_notice(self, verb: str, *arguments: Any) -> None:
        raise Garbage("the notice is unknown")

    def error_for(self, cls: type[Exception], text: str, arguments: Parts, original: Any) -> BaseException:
        """Make the exception that stands for one of the other end."""
        if cls is StopIteration:
            return StopIteration(*arguments)
        return exceptions.imitation(cls, text, arguments, original)

    def on_error(self, error: BaseException) -> None:
        """Hear of an error that is about to be sent."""

    def admit(self, value: Any) -> Any:
        """Return what is to be used for data that has arrived."""
        return value

    def before_change(self, entry: Entry) -> None:
        """Hear that the other end has changed its copy of some data, before ours is."""

    # Objects and classes

    def describe(self, value: Any, why_not_data: CannotCross | None) -> Description:
        if handles.is_handle(value):
            raise CannotCross("it belongs to an earlier check, or to a kernel that had to be stopped")
        if exceptions.is_exception_class(value):
            bases = filter(exceptions.is_exception_class, value.__bases__)
            return Description("*exception", (*handles.lineage_of(value)[0], *bases))
        if not issubclass(type(value), type):
            return Description("*object", (self.class_of(value), _hash_of(value), has_content(value)))
        if PLAIN_CLASSES.get(name := handles.lineage_of(value)[0]) is value:
            return Description("*plain class", name, is_numbered=False)
        return Description("*class", describe_class(value))

    def class_of(self, value: Any) -> Any:
        """Return the class of an object of ours, or only its description if the other end gets no handle on that."""
        cls = type(value)
        is_plain = exceptions.is_exception_class(cls) or PLAIN_CLASSES.get(handles.lineage_of(cls)[0]) is cls
        return describe_class(cls) if is_plain else cls

    def stand_in(self, form: str, parts: Parts) -> Any:
        if form == "*plain class":
            return PLAIN_CLASSES[parts]
        if form == "*exception":
            return exceptions.exception_class(typed(parts[0], str), typed(parts[1], str), *parts[2:])
        if form == "*class":
            return self._new_class(*parts)
        cls, number, is_data = parts
        if type(cls) is tuple:
            cls = self._classes.get(cls) or self._classes.setdefault(cls, self._new_class(*cls))
        about = handles.ObjectFacts(typed(number, int, type(None)), typed(is_data, bool))
        require(form == "*object" and type(cls) is handles.HandleType)
        return handles.new_handle(cls, about)

    def _new_class(self, lineage: Any, special_methods: Any, has_own_equality: bool) -> Any:
        require(0 < len(typed(lineage, tuple)) <= 100 and len(self._classes) < MOST_CLASSES)
        names = tuple((typed(module, str)[:200], typed(name, str)[:200]) for module, name in lineage)
        made = handles.new_class(handles.ClassFacts(self, names, bool(has_own_equality)), special_methods)
        self._classes[id(made)] = made
        return made

    # Messages

    def _encode(self, verb: str, arguments: Parts, notices: Notices, as_object: Any = None) -> bytes:
        self._thread = threading.get_ident()
        return self.codec.encode((verb, arguments, tuple(notices)), as_object)

    def _encode_reply(self, verb: str, arguments: Parts) -> bytes:
        notices = self.notices(is_reply=True)
        with contextlib.suppress(CannotCross):
            return self._encode(verb, arguments, notices)
        try:  # what is too large as a whole may cross in pieces
            return self._encode(verb, arguments, notices, arguments[0])
        except CannotCross as error:
            self.codec.forget_data(set())
            return self._encode(*self._reply_for(Refused(f"a value cannot be passed on, since {error}")), [])

    def _decode(self, data: bytes) -> tuple[str, Parts]:
        self._thread = threading.get_ident()
        match self.codec.decode(data):
            case (verb, arguments, notices) if type(verb) is str and type(arguments) is type(notices) is tuple:
                for notice in notices:
                    if type(notice) is not tuple or not notice:
                        raise Garbage("the notice is malformed")
                    self.take_notice(*notice)
                if _is_well_formed(verb, arguments):
                    return verb, arguments
        raise Garbage("the message is malformed")

    def _serve_in_turn(self, own: object, verb: str, arguments: Parts) -> tuple[str, Parts]:
        """Other threads may make requests meanwhile, and must have their answers before ours is sent."""
        self._turn.release()
        try:
            return "return", (self.serve(verb, *arguments),)
        except self.fatal:
            raise
        except BaseException as error:
            return self._reply_for(error)
        finally:
            self._turn.acquire()
            self._turn.wait_for(lambda: self._open[-1] is own)

    def _reply_for(self, error: BaseException) -> tuple[str, Parts]:
        self.on_error(error)
        cls, original = type(error), error
        if isinstance(error, exceptions.RemoteError):  # it is on its way back
            cls, original = cls.__bases__[-1], error.original
        arguments = tuple(each for each in error.args[:10] if type(each) in ATOMS)
        return "raise", (cls, exceptions.text_of(error)[:LONGEST_TEXT], arguments, original)


def describe_class(cls: type) -> Parts:
    has_own_equality = any("__eq__" in vars(each) for each in cls.__mro__ if each.__module__ != "builtins")
    return handles.lineage_of(cls), handles.special_methods_of(cls), has_own_equality


def _free_frames() -> int:
    return sys.getrecursionlimit() - sum(1 for _ in traceback.walk_stack(sys._getframe()))


def _hash_of(value: object) -> int | None:
    try:
        return hash(value)
    except Exception:
        return None


def _is_well_formed(verb: str, arguments: Parts) -> bool:
    if verb == "raise":
        forms = len(arguments) == 4 and type(arguments[1]) is str and type(arguments[2]) is tuple
        return forms and exceptions.is_exception_class(arguments[0]) and issubclass(arguments[0], Exception)
    return verb != "return" or len(arguments) == 1
