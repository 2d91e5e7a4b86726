"""Makes the checks' calls into one student's kernel, and remembers what marking needs to know of them."""

import contextlib
import copy
import functools
import itertools
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from autograder.check.failure import Raised
from autograder.check.student import Arguments, Function, Keywords, Reply, call_on_copies
from autograder.kernel.notebook import Run
from autograder.kernel.protocol import CHECKS, EDITS, NEW_EDITS
from autograder.kernel.watch import Stopped
from autograder.model.obstacle import Barrier
from autograder.scoring.checks.background import Background
from autograder.scoring.checks.conversation import Conversation, Exchange
from autograder.scoring.checks.cpu_limit import CpuLimit
from autograder.scoring.checks.loans import Loans
from autograder.scoring.checks.substitutes import Substitutes
from autograder.scoring.checks.trace import Trace, form_of
from autograder.wire import introspection, seeds
from autograder.wire.copies import copied, is_all_data
from autograder.wire.folder import Folder
from autograder.wire.guarded import Permissions
from autograder.wire.handles import is_handle
from autograder.wire.kinds.base import Parts
from autograder.wire.layouts import Layout, layout_of

MOST_STOPS = 2  # after so many runaway calls, a function is not called again for the same cell
LEARNT_OF_THE_STUDENT = ("impure", "result_layouts", "identity", "met_unknown_name", "_ever_stopped")
MOST_CALLS_KEPT = 30  # of each check on the solution
SPARE_ITEMS = 25_000  # that a check may take from iterators, beyond ten times as many as from the solution's


class Calls:
    """The state behind the `student` fixture, for one run of one notebook."""

    def __init__(self, run: Run, background: Background, is_solution: bool = False) -> None:
        self.run, self.is_solution = run, is_solution
        self.functions, self.background = background.functions, background
        # These hold for the whole notebook.
        self.passed_cells: set[str] = set()
        self.impure: set[str] = set()
        self.result_layouts: dict[str, Layout] = {}
        self.identity = ""
        self.met_unknown_name = False
        self._ever_stopped: set[str] = set()
        self.loans = Loans()
        self._conversation: Conversation | None = None
        self._kernel: object = None  # the one that the conversation is with
        self._channel = CHECKS  # the name under which the kernel knows it
        self._folder_numbers = itertools.count(1)
        # These hold since `begin`.
        self.outcomes: dict[Any, Any] = {}
        self.cases: list[Any] = []
        self.explains = True
        self._substitutes = Substitutes()
        self._stops: Counter[str] = Counter()
        # These hold within `checking`.
        self.trace = Trace()
        self.doubts: list[str] = []
        self.patched: dict[str, Any] = {}
        self._permissions = Permissions(None if is_solution else ())
        self._seconds, self._on_copies = run.limits.call_seconds, False
        self._has_begun = False  # whether the kernel has been told of this check
        self._usual_items = 0
        self._cpu = CpuLimit()

    def begin(self, substitutes: Substitutes) -> None:
        """Start on some checks, with these substitutes in the place of the student's own code."""
        self.loans.lend(substitutes.lent)
        self._substitutes = substitutes
        if self._channel != CHECKS:
            self._conversation, self._channel = None, NEW_EDITS
        self.run.use_versions(substitutes.cells)
        self._has_begun = False
        self.outcomes.clear()
        self.cases = []
        self._stops.clear()

    @contextlib.contextmanager
    def checking(self, precedent: Trace, seconds: float | None = None, on_copies: bool = False) -> Iterator[None]:
        """Run one check within the block. Afterwards, the author's data is as it was before."""
        self.trace, self.doubts, self._usual_items = Trace(), [], precedent.items
        self._permissions = Permissions(None if self.is_solution else precedent.asked, self.trace.asked)
        self._seconds, self._on_copies, self._has_begun = seconds or self.run.limits.call_seconds, on_copies, False
        seeds.fix()
        introspection.install()
        self.background.patches.look_for_modules()
        if self._conversation:
            self._conversation.random.changes()  # the kernel seeds itself alike
        try:
            with self._cpu.running(self.run.limits.cell_seconds + 2 * self._seconds):
                yield
        finally:
            self.patched.clear()
            self._end_check()

    @contextlib.contextmanager
    def experimenting(self) -> Iterator[None]:
        """Run code that the student did not write as it stands. Nothing that it does is held against them."""
        before = {name: copy.copy(getattr(self, name)) for name in LEARNT_OF_THE_STUDENT}
        before |= {"_conversation": self._conversation, "_kernel": self._kernel, "_channel": CHECKS}
        self.explains, self._conversation, self._channel = False, None, NEW_EDITS
        try:
            with self.run.off_the_record():
                yield
        finally:
            vars(self).update(before, explains=True)

    @contextlib.contextmanager
    def shared_folder(self) -> Iterator[Path]:
        """Yield the relative path of a new folder that the check and the notebook both have."""
        name = f"tmp_path_{next(self._folder_numbers)}"
        with tempfile.TemporaryDirectory() as parent, contextlib.chdir(parent):
            Path(name).mkdir()
            self._ready().share_folder(Folder(Path(parent, name)), name)
            yield Path(name)

    # What checks use

    def read(self, name: str) -> Any:
        value = self._ready().request("read", name)
        self.trace.has_read_data |= not is_handle(value)
        if not isinstance(value, int | str | np.integer | np.bool_ | None):
            self.trace.subjects.add(name)
        if value is not None:  # a value that a student has typed may be right in many forms
            self.trace.forms[-1:] = [(name, "a value")]
        return value

    def call(self, name: str, arguments: Arguments, keywords: Keywords) -> Any:
        self._note_call(name, arguments, keywords)
        conversation = self._ready()
        had_changed, conversation.has_changed_ours = conversation.has_changed_ours, False
        try:
            return self._noting_layout(name, conversation.request("call", name, arguments, tuple(keywords.items())))
        finally:
            if conversation.has_changed_ours:
                self.impure.add(name)
            conversation.has_changed_ours |= had_changed

    def probe(self, name: str, arguments: Arguments, keywords: Keywords) -> Reply:
        self._note_call(name, arguments, keywords)
        return self._request_on_copies("probe", name, arguments, keywords)

    def draw(self, function: Any, arguments: Arguments, keywords: Keywords) -> Any:
        reply = self._request_on_copies("draw", function, arguments, keywords)
        if type(function) is str:
            self.trace.subjects.add(function)
        return reply.value

    def time(self, function: Any, arguments: Arguments, repeats: int, on_copies: bool, most: float) -> float:
        seconds, self._seconds = self._seconds, max(self._seconds, 3 * most)
        try:
            with self._ready().apart() as conversation:
                taken = conversation.request("time", function, copied(arguments), repeats, on_copies, most)
        finally:
            self._seconds = seconds
        return taken if type(taken) is float and taken > 0 else float("inf")

    def code(self) -> tuple[list[str], dict[str, str], set[str]]:
        files = self.run.scratch.files
        modules = {
            name.removesuffix(".py").removesuffix("/__init__").replace("/", "."): data.decode(errors="replace")
            for name, data in files.items()
            if name.endswith(".py")
        }
        return [*self.run.code_so_far(), *self._substitutes.statements], modules, set(self.background.given)

    def doubt(self, reason: str) -> None:
        self.doubts.append(reason)

    # What the search for slips uses

    def try_edits(
        self, name: str, arguments: Arguments, statements: tuple[str, ...], versions: Parts, most_lines: int
    ) -> Any:
        """Call a function on copies, in each edited version of some statements. The kernel's agent has the details."""
        with self._ready().apart() as conversation:
            return conversation.request("try", name, copied(arguments), statements, versions, most_lines)

    def step_count(self) -> Any:
        """Return the kernel's account of the steps and the crash of the last check, or None if it was stopped."""
        with contextlib.suppress(Raised), self.checking(Trace()):
            self._has_begun = True  # a new check would start a new account
            return self._ready().request("step_count", "")
        return None

    # What marking learns from a call

    def _request_on_copies(self, verb: str, function: Any, arguments: Arguments, keywords: Keywords) -> Reply:
        """Have the kernel probe or draw with a function, and note whether that changes an argument."""
        with self._ready().apart() as conversation:

            def request(given: Arguments, named: Keywords) -> Any:
                result = conversation.request(verb, function, given, tuple(named.items()))
                return self._noting_layout(function, result) if verb == "probe" else result

            reply = call_on_copies(request, arguments, keywords)
        if reply.changed and type(function) is str:
            self.impure.add(function)
        return reply

    def _note_call(self, name: str, arguments: Arguments, keywords: Keywords) -> None:
        self.trace.subjects.add(name)
        self.trace.passed.update(each.name for each in (*arguments, *keywords.values()) if type(each) is Function)
        self.loans.note_call(name, arguments)
        if self.is_solution and len(self.trace.calls) < MOST_CALLS_KEPT and not keywords and is_all_data(arguments):
            conversation = self._ready()
            if not (conversation.patches_in_force() or conversation.folder):
                self.trace.calls.append((name, copied(arguments)))

    def _noting_layout(self, name: str, result: Any) -> Any:
        for layouts in (self.trace.result_layouts, self.result_layouts):
            layouts.setdefault(name, layout_of(result))
        return result

    # The conversation

    def _ready(self) -> Conversation:
        """Return the conversation with the present kernel, which has been told of the present check."""
        kernel = self.run.ready_kernel()
        if self._conversation is None or kernel is not self._kernel:
            self._end_check()
            self._conversation, self._kernel = Conversation(self, self._supervise, self.background.patches), kernel
            self._has_begun = False
        conversation = self._conversation
        if not self._has_begun:
            self._has_begun = True
            conversation.permissions, conversation.doubts = self._permissions, self.doubts
            conversation.on_copies, conversation.folder = self._on_copies, None
            conversation.most_items = None if self.is_solution else SPARE_ITEMS + 10 * self._usual_items
            conversation.forget_patches()
            substitutes = self._substitutes
            lent = tuple(
                (name, (self.loans.function(name), name not in self._ever_stopped)) for name in substitutes.lent
            )
            conversation.queued = [
                ("begin", lent, substitutes.statements, tuple(substitutes.layouts.items()), substitutes.most_lines)
            ]
        return conversation

    def _end_check(self) -> None:
        if self._conversation:
            self._conversation.end_check(self.trace)

    def _supervise(self, conversation: Conversation, name: str, ask: Callable[[Exchange], Any]) -> Any:
        """Make one request within the limits. Raises Raised."""
        if self._stops[name] >= MOST_STOPS or conversation is not self._ready():
            raise Raised(f"{name} had to be stopped in earlier calls, so it was not tried again.", "Stopped", "stopped")
        channel, self._channel = self._channel, EDITS if self._channel == NEW_EDITS else self._channel
        try:
            with self.run.calling(channel, self._seconds) as exchange, self._cpu.within(self._seconds):
                try:
                    result = ask(functools.partial(self._exchange_unpatched, exchange))
                except Exception as error:  # Stopped is raised within the block, so that the kernel is replaced
                    if conversation.is_broken and not isinstance(error, Stopped):
                        raise Stopped("sent something other than a result", Barrier.CONVERSION) from None
                    raise
        except Stopped as stop:
            self._stops[name] += 1
            self._ever_stopped.add(name)
            self.run.incidents.append(f"{name} {stop}.")
            raise Raised(f"{name} {stop}, and was stopped. Does every loop in it end?", "Stopped", "stopped") from None
        except Raised as raised:
            self.met_unknown_name |= raised.kind in ("NameError", "Undefined")
            self.trace.note(name, "an error")
            raise
        except StopIteration:
            self.trace.note(name, "no more items")
            raise
        files = conversation.folder.names if conversation.folder else ()
        self.trace.note(name, form_of(result) + (f" and the files {', '.join(files)[:200]}" if files else ""))
        return result

    def _exchange_unpatched(self, exchange: Exchange, data: bytes) -> bytes:
        """While we wait, we watch the kernel, and the check's patches must not reach that."""
        with self.background.patches.lifted():
            return exchange(data)
