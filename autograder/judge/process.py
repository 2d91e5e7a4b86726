"""The grader's end of the judge. It passes the judge's requests on to a kernel, and does not read them."""

import contextlib
import pickle
from collections.abc import Callable, Collection

import msgspec
import psutil

from autograder.judge.protocol import FOR_KERNEL, RULING, Part, Ruling
from autograder.kernel.inside.start import Launch
from autograder.kernel.launcher import START_SECONDS, ForkingLauncher
from autograder.kernel.link import Link
from autograder.kernel.protocol import LONGEST_CALL
from autograder.kernel.scratch import Scratch, destroy
from autograder.kernel.watch import Stopped, Watch
from autograder.model.assignment import Assignment, imports_of
from autograder.model.obstacle import Barrier
from autograder.sandbox.journal import JournalReader

PROGRAM = "autograder.judge.inside.program"
NEVER_LOADED = ("matplotlib", "mpl_toolkits", "seaborn", "ipywidgets")


class Judge:
    """A confined process, which is started when it is needed. It has a parent and a folder that no kernel shares.

    The parent also clears up by itself when this process ends.
    """

    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._files = assignment.fixed_files | assignment.test_files
        self._launcher = ForkingLauncher(PROGRAM)
        modules = [name for name in imports_of(assignment) if not name.startswith(NEVER_LOADED)]
        self._launcher.prepare(modules, assignment.limits)
        self._parts: dict[str, Part] = {}
        self._running: contextlib.ExitStack | None = None
        self._is_spent = False

    def use(self, parts: dict[str, Part]) -> None:
        """Take the parts that `rule_on` names by their keys."""
        self.stop()
        self._parts = parts

    def rule_on(
        self, key: str, is_new_kernel: bool, granted: Collection[str] | None, to_kernel: Callable[[bytes], bytes]
    ) -> Ruling:
        """Run one part. After any error, the judge is stopped, and the kernel may be left in mid-request."""
        if is_new_kernel and self._is_spent:
            self.stop()
        try:
            if not self._running:
                self._start()
            self._is_spent |= self._parts[key].leaves_traces
            watch = Watch(self._process, self._scratch, self._assignment.limits.cell_seconds, may_wait_for_us=True)
            self._link.send(pickle.dumps((key, is_new_kernel, granted)), watch)
            while (message := self._link.receive(watch))[:1] != RULING:
                if message[:1] == FOR_KERNEL:
                    self._link.send(to_kernel(message[1:]), watch)
                else:
                    self._is_spent = True
            try:
                ruling = msgspec.json.decode(message[1:], type=Ruling)
            except msgspec.MsgspecError:
                raise Stopped("broke the judge", Barrier.CRASH) from None
            if ruling.is_broken:
                raise Stopped("sent something other than a result", Barrier.CONVERSION)
            self._is_spent |= bool(ruling.given_classes)  # their methods may have led further
            return ruling
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        if self._running:
            self._running.close()
        self._running, self._is_spent = None, False

    def close(self) -> None:
        self.stop()
        self._launcher.close()

    def _start(self) -> None:
        limits, self._running = self._assignment.limits, contextlib.ExitStack()
        self._scratch = Scratch(self._launcher.root, self._files, limits, self._assignment.surroundings)
        self._running.callback(self._scratch.close)
        folder = self._scratch.sockets / "judge"
        folder.mkdir(parents=True)
        self._running.callback(destroy, folder)
        self._running.callback(JournalReader(folder).close)  # nobody reads it: the solution has met the same refusals
        self._link = self._running.enter_context(contextlib.closing(Link(folder, "judge", LONGEST_CALL)))
        launch = Launch(
            scratch=str(self._scratch.top),
            work=str(self._scratch.work),
            connection_file=str(folder / "kernel.json"),
            limits=limits,
            address=self._link.address,
            environment=limits.environment,
            program=PROGRAM,
        )
        self._process = psutil.Process(self._launcher.start(launch))
        self._running.callback(self._launcher.end)
        watch = Watch(self._process, self._scratch, START_SECONDS)
        self._link.accept(watch)
        self._link.send(pickle.dumps((self._parts, tuple(self._files))), watch)
