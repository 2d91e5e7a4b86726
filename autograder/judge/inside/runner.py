"""Runs the hidden parts of one notebook against one kernel."""

import ast
import contextlib
import io
import numbers
import sys
import traceback
import types
import warnings
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import numpy as np

from autograder.judge.inside.namespace import FILE_NAME, Main, Namespace, compiled, run_statement
from autograder.judge.protocol import Part, Ruling, Statement
from autograder.wire import offers, seeds
from autograder.wire.captured import Transcript
from autograder.wire.codec import Description
from autograder.wire.copies import as_data
from autograder.wire.errors import CannotCross, Garbage
from autograder.wire.exceptions import RemoteError, text_of
from autograder.wire.folder import Folder
from autograder.wire.guarded import Guarded, Permissions
from autograder.wire.handles import is_handle
from autograder.wire.patches import Patches

MOST_CHARACTERS = 100_000


class PartRunner(Guarded):
    def __init__(self, exchange: Callable[[bytes], bytes], patches: Patches, fixed_files: Collection[str]) -> None:
        seeds.fix()
        super().__init__(exchange, patches)
        self.namespace = Namespace(self.request)
        self._fixed_files = fixed_files
        self._errors = Transcript()
        self._requests = 0
        self._left_figures = False
        sys.modules["__main__"] = Main(self.namespace)

    def rule_on(self, part: Part, granted: Collection[str] | None) -> Ruling:
        """Run a part as its cell would run: up to the first error."""
        self.namespace.begin(part)
        self.permissions, self.doubts, self.objects_met = Permissions(granted), [], []
        self._requests, self._left_figures, self.given_classes, self.has_changed_a_copy = 0, False, set(), False
        self.forget_patches()
        self.random.move_on()  # the kernel has run cells, so a seed must be sent even if it was sent before
        output, value, error = Transcript(), None, None
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(self._errors):
            warnings.showwarning = lambda message, category, *_, **__: print(f"{category.__name__}: {message}")
            try:
                value = as_data(self._run(part))
            except BaseException as raised:
                error = raised
        requests, met_wildcard = self._requests, False
        if error is not None:
            self._note_doubts(error)
            with contextlib.suppress(Exception):
                met_wildcard = any(map(self.equals_anything, list(self.objects_met)))
        self.codec.forget_data(set())
        frames = traceback.extract_tb(error.__traceback__) if error else []
        lines = [frame.lineno or 0 for frame in frames if frame.filename == FILE_NAME]
        return Ruling(
            error=type(error).__name__ if error is not None else "",
            message=text_of(error)[:2000] if error is not None else "",
            line=lines[0] if lines else 0,
            is_plain_assert=type(error) is AssertionError and frames[-1].filename == FILE_NAME,
            printed=output.take()[:MOST_CHARACTERS],
            stderr=self._errors.take()[:MOST_CHARACTERS],
            value=repr(value)[:100] if _may_be_a_score(value) else "",
            requests=requests,
            has_changed_a_copy=self.has_changed_a_copy,
            given_classes=sorted(self.given_classes),
            is_broken=self.is_broken,
            left_figures=self._left_figures,
            doubts=self.doubts[:5],
            asked=sorted(self.permissions.asked),
            classes=sorted({type(each).__name__ for each in self.objects_met}),
            met_wildcard=met_wildcard,
            own_used=sorted(self.namespace.own_used),
            bound=list(self.namespace),
            withheld=self._withheld(part),
        )

    def _run(self, part: Part) -> Any:
        if part.uses_files:
            if self.folder is None:
                self.share_folder(Folder(Path.cwd(), self._fixed_files), ".", self._fixed_files)
            self.request("nothing")  # the reply brings the files that the notebook has written
        if torch := sys.modules.get("torch"):  # a lower precision would let a student blur the expected values
            is_double = super().request("has_double_tensors") is True  # not counted, since the test does not ask it
            torch.set_default_dtype(torch.float64 if is_double else torch.float32)
        statements = part.statements[:-1] if part.shows_value else part.statements
        for statement in statements:
            self.patches.look_for_modules()
            run_statement(statement.node, self.namespace)
            self._publish(statement)
        if part.shows_value:
            return eval(compiled(part.statements[-1].node, as_expression=True), self.namespace)
        return None

    def _publish(self, statement: Statement) -> None:
        """Give the notebook the variables of a statement that it would have run in the student's Jupyter."""
        for name in statement.public:
            value = dict.get(self.namespace, name, self)
            if is_handle(value) or not offers.stays_here(value):
                with contextlib.suppress(CannotCross):
                    self.request("write", name, value)

    def _note_doubts(self, error: BaseException) -> None:
        if isinstance(error, CannotCross | Garbage):
            self.doubts.append("a value could not be passed between the tests and the notebook")
        if self.given_classes - {"Mock", "MagicMock"} and isinstance(error, RemoteError):
            self.doubts.append("the code raised an error on an object of the tests")

    def _withheld(self, part: Part) -> list[str]:
        imported = {
            (alias.asname or alias.name)
            for statement in part.statements
            for alias in ast.walk(statement.node)
            if isinstance(alias, ast.alias)
        }
        return [
            name
            for name, value in self.namespace.items()
            if not (name in imported or type(value) is types.ModuleType or self.namespace.shared.get(name) is value)
        ]

    # The wire

    def request(self, verb: str, *arguments: Any) -> Any:
        self._requests += 1
        if verb == "apply" and arguments[0] == "call":
            self.namespace.share_arguments([*arguments[2], *dict(arguments[3]).values()])
        return super().request(verb, *arguments)

    def take_notice(self, verb: str, *arguments: Any) -> None:
        if verb == "figures are open":
            self._left_figures = True
        else:
            super().take_notice(verb, *arguments)

    def patches_in_force(self) -> dict[tuple[str, str], Any]:
        shared = {("__main__", name): value for name, value in self.namespace.shared.items()}
        return super().patches_in_force() | shared

    def describe(self, value: Any, why_not_data: CannotCross | None) -> Description:
        if name := self.namespace.name_of_helper(value):  # the kernel's own is quicker, and can be pickled
            return Description("*name", (name,), is_numbered=False)
        return super().describe(value, why_not_data)

    def show(self, output: str, errors: str) -> None:
        """What an answer writes to standard error fails no test, though a test may capture it."""
        is_captured = sys.stderr is not self._errors and isinstance(sys.stderr, io.IOBase)
        super().show(*((output, errors) if is_captured else (output + errors, "")))


def _may_be_a_score(value: Any) -> bool:
    if is_handle(value):
        return False
    return isinstance(value, numbers.Number) or (type(value) is np.ndarray and value.ndim == 0)
