"""Marks one student's cells so that each mistake is charged once.

Later code runs with the repairs of earlier slips in place. A cell named check_<f> is about the function f: if f is
wrong beyond repair, or changes its arguments, the reference's f is lent to the cells after it.
"""

from collections.abc import Iterable
from dataclasses import replace

from autograder.check.failure import Failure
from autograder.check.smallest_call import smallest_call
from autograder.kernel.watch import OutOfTime
from autograder.model.result import Verdict
from autograder.scoring.checks.calls import Calls
from autograder.scoring.checks.checking import quietly
from autograder.scoring.checks.session import Session
from autograder.scoring.checks.substitutes import Substitutes
from autograder.scoring.checks.trial import CheckGroup, Trial, groups_of, run_trial
from autograder.scoring.marking.verdicts import Explanation, failing_verdicts, passing_verdicts
from autograder.scoring.slips.finder import Diagnosis, SlipFinder
from autograder.scoring.slips.programs import StudentCode
from autograder.wire.errors import CannotCross, Refused
from autograder.wire.layouts import Layout

PAID = "You lost marks for this earlier, and lose none here."
PUT_RIGHT = "These checks ran with a working {} in the place of yours, so that you are not charged twice."
MAKES_UP = "This passes with your {} as it is now. When you correct that, check this again."
CONVERTED = (
    "Your {} gives its result in another type or shape than this code can use. "
    "These checks ran with that result converted, so it costs nothing here."
)
KEEPS = "An answer with {} keeps at least {:.0%} of the points."
NEEDS_OURS = (
    "This passes with the course's own {} in the place of yours. "
    "Look at what you pass in those calls, and at what comes back."
)


class Marking:
    """Marks the cells of one notebook in order, and remembers which mistakes have been paid for."""

    def __init__(self, session: Session, calls: Calls, searches: bool = True) -> None:
        self._session, self._calls, self._searches = session, calls, searches and not calls.is_solution
        self._code = StudentCode(session, calls)
        self._finder = SlipFinder(session, calls, self._code)
        self._cells: list[str] = []  # in the order in which they were first marked
        self._wrong_functions: set[str] = set()
        self._blamed: set[str] = set()  # passed their own checks, and yet a later function needed the reference's
        self._charged_in: dict[str, str] = {}  # for each named mistake, the cell that paid for it

    def mark(self, cell: str) -> tuple[Verdict, ...]:
        """Run the checks of a cell, and return a verdict for each."""
        if cell not in self._cells:
            self._cells.append(cell)
        self._wrong_functions.discard(_function_of(cell))
        self._calls.met_unknown_name = False
        verdicts, has_passed = [], True
        for group in groups_of(self._session, self._calls, cell):
            trial, note = self._fairest_trial(group)
            if trial.failures:
                explanation = self._explain(group, trial)
                verdicts += failing_verdicts(trial, replace(explanation, remark=f"{explanation.remark} {note}".strip()))
                has_passed = False
            else:
                verdicts += passing_verdicts(trial, note)
                self._code.settle(group)
        self._calls.begin(Substitutes())
        if has_passed:
            self._calls.passed_cells.add(cell)
        return tuple(verdicts)

    # Running checks so that no earlier answer counts against them

    def _fairest_trial(self, group: CheckGroup) -> tuple[Trial, str]:
        """Return the trial that counts, and a note on what that took."""
        repairs, repaired = self._code.repairs_for(group)
        calls_a_repair = bool(repaired & group.subjects)
        if calls_a_repair and not (unaided := self._try(group, Substitutes(), until_a_loss=True)).loses_points:
            return unaided, ""
        faulty = self._wrong_functions | self._calls.impure
        trial = self._try(group, self._lending(group, faulty, repairs))
        helpers = _listed(trial.borrowed | repaired)
        note = PUT_RIGHT.format(helpers) if helpers else ""
        if not trial.loses_points:
            return trial, note
        if helpers and not calls_a_repair:
            unaided = self._try(group, Substitutes(), until_a_loss=True)
            if not unaided.loses_points:
                return unaided, MAKES_UP.format(helpers)
        if repaired and (with_ours := self._try_lending_for_repairs(group, faulty)):
            return with_ours, PUT_RIGHT.format(_listed(with_ours.borrowed))
        if layouts := self._unusual_layouts(group):
            converted = self._try(group, replace(trial.substitutes, layouts=layouts))
            if (converted.lost, converted.has_crashed) < (trial.lost, trial.has_crashed):
                return converted, f"{CONVERTED.format(_listed(layouts))} {note}".strip()
        return trial, note

    def _try_lending_for_repairs(self, group: CheckGroup, faulty: set[str]) -> Trial | None:
        """Lend the reference's functions in the place of repaired ones, and return that trial if it loses nothing.

        A repair may be right only for its own checks.
        """
        lending = self._lending(group, faulty | self._code.repaired_subjects, Substitutes())
        if not (lending.lent.keys() - faulty) & self._code.helpers_of(group):
            return None
        trial = self._try(group, lending, until_a_loss=True)
        return None if trial.loses_points else trial

    def _try(self, group: CheckGroup, substitutes: Substitutes, until_a_loss: bool = False) -> Trial:
        return run_trial(self._session, self._calls, group, substitutes, until_a_loss)

    def _lending(self, group: CheckGroup, names: set[str], substitutes: Substitutes) -> Substitutes:
        """Add the reference's functions of some names. Help flows only from earlier cells to later ones."""
        earlier = names & set(map(_function_of, self._cells[: self._cells.index(group.cell)]))
        reference = self._session.reference_functions() if earlier else {}
        if _function_of(group.cell) not in reference:  # a finding is judged on what the student really saw
            return substitutes
        lent = {name: reference[name] for name in sorted(earlier) if name in reference}
        return replace(substitutes, lent={**substitutes.lent, **lent})

    def _unusual_layouts(self, group: CheckGroup) -> dict[str, Layout]:
        """Return the solution's layout for each helper whose results, which a check may accept, have another."""
        own, usual = self._calls.result_layouts, self._session.result_layouts
        unusual = {name for name in own if name in usual and own[name] != usual[name]}
        return {name: usual[name] for name in sorted(unusual & self._code.helpers_of(group))} if unusual else {}

    # Explaining a failure

    def _explain(self, group: CheckGroup, trial: Trial) -> Explanation:
        is_named = any(failure.named for failure in trial.failures)
        if not is_named and (helpers := self._helpers_to_blame(group, trial, self._blamed)):
            return Explanation((), True, 1, f"{NEEDS_OURS.format(_listed(helpers))} {PAID}")
        diagnosis = Diagnosis()
        if self._searches and (most_slips := len(self._session.slip_shares(group.cell))):
            diagnosis = self._finder.diagnose(group, trial, 1 if is_named else most_slips)
        if diagnosis.is_repaired:
            self._code.settle(group)
        else:
            self._wrong_functions.add(_function_of(group.cell))
        share = self._share_kept(group, diagnosis.new_slips) if diagnosis.deserves_credit else 0
        if is_named or not trial.loses_points:
            return self._by_the_catalogue(group, trial, diagnosis, share)
        if diagnosis.is_repaired:
            return Explanation(diagnosis.faults, True, share, _why_kept(diagnosis.new_slips, share))
        if helpers := self._helpers_to_blame(group, trial, set(map(_function_of, self._calls.passed_cells))):
            self._blamed |= helpers
            return Explanation(diagnosis.faults, True, self._share_kept(group, 1), NEEDS_OURS.format(_listed(helpers)))
        if trial.borrowed and trial.has_crashed and not self._try(group, Substitutes()).has_crashed:
            self._calls.run.note_doubt("the code crashes only when the reference stands in for an earlier answer")
        return Explanation(diagnosis.faults, remark=self._smallest_call(trial))

    def _share_kept(self, group: CheckGroup, new_slips: int) -> float:
        shares = self._session.slip_shares(group.cell)
        if not any(shares) or new_slips > len(shares):
            return 0
        return shares[new_slips - 1] if new_slips else 1

    def _by_the_catalogue(self, group: CheckGroup, trial: Trial, diagnosis: Diagnosis, share: float) -> Explanation:
        """The author says what a named mistake keeps, unless it has been paid for. `share` is the search's."""
        shares = []
        for failure in trial.failures:
            if mistake := failure.named:
                payers = [self._charged_in.setdefault(name, group.cell) for name in mistake.names]
                own_share = self._share_kept(group, mistake.as_slips) if mistake.as_slips else 0
                shares.append(max(own_share, share if mistake.may_be_slip else 0))
                is_work_not_done = not (mistake.credit or shares[-1])  # which is not excused the second time
                if (group.cell not in payers or diagnosis.is_paid) and not is_work_not_done:
                    failure.excuse(f"{failure.message} {PAID}")
        return Explanation(diagnosis.faults, diagnosis.is_repaired, min(shares, default=0))

    def _helpers_to_blame(self, group: CheckGroup, trial: Trial, names: set[str]) -> frozenset[str]:
        """Find helpers that passed their own checks, and with whose reference in their place a group passes too."""
        helpers = names & self._code.helpers_of(group) if names else set()
        if not helpers or not all(failure.about or failure.is_a_crash for failure in trial.failures):
            return frozenset()
        with self._calls.experimenting():
            aided = self._try(group, self._lending(group, helpers, trial.substitutes), until_a_loss=True)
        return frozenset() if aided.loses_points else aided.borrowed & helpers

    def _smallest_call(self, trial: Trial) -> str:
        """Return a call for the student to paste, unless their notebook would run it with other helpers."""
        if not self._searches or trial.borrowed or replace(trial.substitutes, lent={}) != Substitutes():
            return ""
        for result in trial.results:
            if result.failure and result.failure.about and result.cases:
                self._calls.begin(trial.substitutes)
                try:
                    with self._calls.experimenting(), quietly(), self._calls.checking(result.check.precedent):
                        return smallest_call(result.cases[-1])
                except (Failure, OutOfTime, CannotCross, Refused):
                    break
        return ""


def _why_kept(new_slips: int, share: float) -> str:
    if not share:
        return ""
    return KEEPS.format("one slip" if new_slips == 1 else "two slips", share) if new_slips else PAID


def _function_of(cell: str) -> str:
    return cell.removeprefix("check_")


def _listed(names: Iterable[str]) -> str:
    return " and ".join(f"`{name[:80]}`" for name in sorted(names)[:5])
