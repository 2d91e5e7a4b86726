"""Stand-ins for the objects and classes of the other process. Each use of one is a request."""

import contextlib
import dataclasses
import inspect
import sys
import types
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

ARITHMETIC = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor".split()  # noqa: SIM905
ORDERING = ("__lt__", "__le__", "__gt__", "__ge__")
BINARY = frozenset(ORDERING).union(f"__{form}{name}__" for name in ARITHMETIC for form in ("", "r", "i"))
OTHERS = """call len iter next reversed contains getitem setitem delitem enter exit bool int float complex index round
    trunc floor ceil neg pos abs invert fspath bytes repr str format dir eq ne"""
SPECIAL_METHODS = BINARY.union(f"__{name}__" for name in OTHERS.split())
# Other special attributes stay here: with some, such as __array_interface__, the other side could corrupt our memory.
ASKED_FOR = frozenset(
    f"__{name}__"
    for name in """name qualname doc module dict annotations defaults kwdefaults wrapped code globals closure bases
        slots self func version file init dataclass_params abstractmethods""".split()  # noqa: SIM905
)

ASKED_OF_CLASSES = frozenset(
    f"__{name}__"
    for name in """doc bases init dataclass_params annotations members slots abstractmethods flags
        match_args""".split()  # noqa: SIM905
)

Name = tuple[str, str]  # of a class: its module and its qualified name


class Peer(Protocol):
    def apply(self, operation: str, target: Any, *arguments: Any) -> Any:
        """Do something with the object behind a handle."""


@dataclass(frozen=True)
class ClassFacts:
    """What the other side says of a class."""

    peer: Peer
    lineage: tuple[Name, ...]  # itself, and then its ancestors
    has_own_equality: bool


@dataclass
class ObjectFacts:
    hash: int | None  # None if it is unhashable
    has_content: bool  # it is a form of plain data, such as a named tuple
    label: str = ""  # how the test came by it, such as "Model.fit"
    method: str = ""  # its name, if it is an attribute of another handle


def is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def is_handle(value: object) -> bool:
    """Tell whether a value stands in for an object, or for a class."""
    return type(value) is HandleType or type(type(value)) is HandleType


def class_facts(value: Any) -> ClassFacts:
    cls = value if type(value) is HandleType else type(value)
    return type.__getattribute__(cls, "__class_facts__")


def facts(handle: Any) -> ObjectFacts:
    """Return what is known here of the object or class behind a handle, without a request."""
    if type(handle) is HandleType:
        return type.__getattribute__(handle, "__own_facts__")
    return object.__getattribute__(handle, "__facts__")


def lineage_of(cls: type) -> tuple[Name, ...]:
    if type(cls) is HandleType:
        return class_facts(cls).lineage
    return tuple((str(each.__module__), each.__qualname__) for each in cls.__mro__)


def loaded_class(name: Name) -> type | None:
    """Find the class of this name among the modules that are loaded here. Nothing is imported."""
    found: Any = sys.modules.get(name[0])
    for part in name[1].split("."):
        found = getattr(found, "__dict__", {}).get(part)
    return found if not is_handle(found) and isinstance(found, type) else None


def _apply(operation: str, target: Any, *arguments: Any) -> Any:
    return class_facts(target).peer.apply(operation, target, *arguments)


class HandleType(type):
    """The type of the stand-ins for classes. One is equal to any class of the same name."""

    def __new__(cls, name: str, bases: tuple[type, ...], members: dict[str, Any]) -> Any:
        return _subclass(name, bases, members)

    def __call__(cls, /, *arguments: Any, **keywords: Any) -> Any:
        return _apply("call", cls, arguments, tuple(keywords.items()))

    def __getattribute__(cls, name: str) -> Any:
        if name in REBUILT:
            return REBUILT[name](cls)
        if is_special(name) and name not in ASKED_OF_CLASSES:
            return type.__getattribute__(cls, name)
        return _apply("getattr", cls, name)

    def __setattr__(cls, name: str, value: Any) -> None:
        _apply("setattr", cls, name, value)

    def __getitem__(cls, key: Any) -> Any:
        return _apply("__getitem__", cls, key)

    def __iter__(cls) -> Any:
        return _apply("__iter__", cls)

    def __len__(cls) -> Any:
        return _apply("__len__", cls)

    def __bool__(cls) -> bool:
        return True

    def __dir__(cls) -> Any:
        return _apply("dir", cls)

    def __instancecheck__(cls, instance: object) -> bool:
        return class_facts(cls).lineage[0] in lineage_of(type(instance))

    def __subclasscheck__(cls, subclass: type) -> bool:
        return isinstance(subclass, type) and class_facts(cls).lineage[0] in lineage_of(subclass)

    def __eq__(cls, other: object) -> bool:
        return isinstance(other, type) and lineage_of(other)[0] == lineage_of(cls)[0]

    __hash__ = type.__hash__


class Handle:
    """The base of the stand-ins for objects. Each class has only the special methods that the other side's has."""

    __slots__ = ("__facts__", "__weakref__")

    def __getattribute__(self, name: str) -> Any:
        if name == "__class__":  # isinstance looks here, too
            return local_likeness(type(self))
        if name in REBUILT:
            return REBUILT[name](self)
        if is_special(name) and name not in ASKED_FOR and not name.startswith("__sklearn_"):
            return object.__getattribute__(self, name)
        return _apply("getattr", self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        _apply("setattr", self, name, value)

    def __delattr__(self, name: str) -> None:
        _apply("delattr", self, name)

    def __hash__(self) -> int:
        if (number := facts(self).hash) is None:
            raise TypeError(f"unhashable type: {type(self).__name__!r}")
        return number

    def __copy__(self) -> Any:
        return _apply("copy", self)

    def __deepcopy__(self, memo: object) -> Any:
        return _apply("deepcopy", self)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return _apply("pickle", self)  # which is refused


def _forwarder(name: str) -> Callable[..., Any]:
    if name == "__call__":
        return lambda self, /, *arguments, **keywords: _apply("call", self, arguments, tuple(keywords.items()))
    if name == "__exit__":  # a traceback cannot cross
        return lambda self, cls, error, _: _apply(name, self, cls, error, None)
    if name == "__array__":
        return _as_array
    return lambda self, *arguments: _apply(name, self, *arguments)


def _as_array(handle: Any, dtype: Any = None, copy: Any = None) -> Any:
    import numpy as np

    return np.array(_apply("content", handle), dtype)


FORWARDERS = {name: _forwarder(name) for name in (*SPECIAL_METHODS, "__array__")}


def special_methods_of(cls: type) -> tuple[str, ...]:
    return tuple(sorted({name for each in cls.__mro__ for name in FORWARDERS.keys() & vars(each)}))


def new_class(about: ClassFacts, special_methods: tuple[str, ...]) -> HandleType:
    module, name = about.lineage[0]
    members: dict[str, Any] = {method: FORWARDERS[method] for method in (*special_methods, "__eq__", "__ne__")}
    members |= {"__module__": module, "__qualname__": name, "__slots__": (), "__hash__": Handle.__hash__}
    members |= {"__class_facts__": about, "__own_facts__": ObjectFacts(None, False), "__likenesses__": {}}
    return type.__new__(HandleType, name.rpartition(".")[2], (Handle,), members)


def _subclass(name: str, bases: tuple[type, ...], members: dict[str, Any]) -> Any:
    """Make a test's subclass of a student's class, on the other side. Its methods stay here, and are called back."""
    base, cell = next(filter(is_handle, bases)), members.pop("__classcell__", None)
    described = tuple((key, *_as_member(value)) for key, value in members.items())
    made = _apply("subclass", base, name, bases, described)
    if cell is not None and type(made) is HandleType:  # super() looks for the inherited methods here

        def inherited(method: str) -> Callable[..., Any]:
            return lambda self, /, *given, **named: _apply("getattr", base, method)(self, *given, **named)

        names = [each for each in dir(base) if not is_special(each) or each in ("__init__", "__repr__", "__str__")]
        parent = type("Inherited", (Handle,), {"__slots__": ()} | {each: inherited(each) for each in names})
        type.__setattr__(made, "__bases__", (parent,))
        cell.cell_contents = made
    return made


def _as_member(value: Any) -> tuple[str, Any]:
    if isinstance(value, property):
        return "property", value.fget
    if isinstance(value, staticmethod | classmethod):
        return type(value).__name__, value.__func__
    return "method" if isinstance(value, types.FunctionType) else "value", value


def new_handle(cls: HandleType, about: ObjectFacts) -> Any:
    handle: Any = object.__new__(cls)  # type: ignore[arg-type]
    object.__setattr__(handle, "__facts__", about)
    return handle


def local_likeness(cls: Any) -> type:
    """Return a class that descends from those of the handle's ancestors that are loaded here.

    It is never such an ancestor itself, or the other side could choose a class for us to call.
    """
    ancestors = tuple(each for each in map(loaded_class, class_facts(cls).lineage) if each not in (None, object))
    if class_facts(cls).lineage[0] in TYPES_WITHOUT_SUBCLASSES:
        return TYPES_WITHOUT_SUBCLASSES[class_facts(cls).lineage[0]]
    known = type.__getattribute__(cls, "__likenesses__")
    if ancestors not in known:
        known[ancestors] = cls
        members = {"__module__": cls.__module__, "__qualname__": cls.__qualname__, "__new__": _new_of(cls)}
        with contextlib.suppress(Exception):  # some classes allow no subclass
            if ancestors:
                known[ancestors] = types.new_class(cls.__name__, ancestors, None, lambda body: body.update(members))
    return known[ancestors]


def _new_of(cls: Any) -> Any:
    return staticmethod(lambda _, /, *arguments, **keywords: cls(*arguments, **keywords))


def _signature(handle: Any) -> inspect.Signature:
    parameters = _apply("signature", handle)
    empty = inspect.Parameter.empty
    return inspect.Signature(
        [inspect.Parameter(name, kind, default=[*default, empty][0]) for name, kind, default in parameters]
    )


def _fields(handle: Any) -> Any:
    """The functions of `dataclasses` know only fields that they have made themselves."""
    described = [(name, kind) for name, kind in _apply("fields", handle)]
    made = dataclasses.make_dataclass("Fields", described, init=False, repr=False, eq=False)
    return made.__dataclass_fields__  # type: ignore[attr-defined]


REBUILT = {"__signature__": _signature, "__dataclass_fields__": _fields}  # attributes that are made anew here
FINAL: tuple[type, ...] = (
    types.FunctionType,
    types.GeneratorType,
    types.BuiltinFunctionType,
    type({}.keys()),
    type({}.values()),
)
TYPES_WITHOUT_SUBCLASSES = {lineage_of(each)[0]: each for each in FINAL}
