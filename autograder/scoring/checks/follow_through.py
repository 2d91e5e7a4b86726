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
from autograder.scoring.checks.aid import Aid
from autograder.scoring.checks.calls import Calls
from autograder.scoring.checks.checking import quietly
from autograder.scoring.checks.session import Session
from autograder.scoring.checks.trial import Part, Trial, parts_of, run_trial
from autograder.scoring.checks.verdicts import Account, failing_verdicts, passing_verdicts
from autograder.scoring.slips.mender import Diagnosis, Mender
from autograder.wire.forms import Form

PAID = "You lost marks for this earlier, and lose none here."


class Marking:
    """Marks the cells of one notebook in order, and remembers which mistakes have been paid for."""

    def __init__(self, session: Session, calls: Calls, searches: bool = True) -> None:
        self._session, self._calls, self._searches = session, calls, searches and not calls.is_solution
        self._mender = Mender(session, calls)
        self._cells: list[str] = []  # in the order in which they were first marked
        self._wrong_functions: set[str] = set()
        self._suspects: set[str] = set()  # passed their own checks, and yet a later function needed the reference's
        self._charged_in: dict[str, str] = {}  # for each named mistake, the cell that paid for it

    def mark(self, cell: str) -> tuple[Verdict, ...]:
        """Run the checks of a cell, and return a verdict for each."""
        if cell not in self._cells:
            self._cells.append(cell)
        self._wrong_functions.discard(_function_of(cell))
        self._calls.met_unknown_name = False
        verdicts, has_passed = [], True
        for part in parts_of(self._session, self._calls, cell):
            trial, note = self._fairest_trial(part)
            verdicts += self._judge(part, trial, note) if trial.failures else passing_verdicts(trial, note)
            has_passed &= not trial.failures
        if has_passed:
            self._calls.passed_cells.add(cell)
        return tuple(verdicts)

    # Running a part on its own merits

    def _fairest_trial(self, part: Part) -> tuple[Trial, str]:
        """Run a part so that no earlier answer counts against it, and say what that took."""
        statements, mended = self._mender.repairs_for(part)
        trial = self._try(part, self._lending(part, self._wrong_functions | self._calls.impure, Aid({}, statements)))
        helpers = _listed(trial.borrowed | mended - part.subjects)
        note = helpers and f"Your mistake in {helpers} was put right for these checks, so it is not charged again."
        if not trial.loses_points:
            return trial, note
        if trial.borrowed or mended:
            unaided = self._try(part, Aid(), until_a_loss=True)
            if not unaided.loses_points:
                return unaided, helpers and f"This works with your {helpers} as it is, and will not once that is right."
        if forms := self._unusual_forms(part):
            conformed = self._try(part, replace(trial.aid, forms=forms))
            if (conformed.lost, conformed.has_crashed) < (trial.lost, trial.has_crashed):
                return conformed, (
                    f"Your {_listed(forms)} gives its result in another type or shape than the exercise asks for, and "
                    "this code fails on that. These checks ran with the result converted, so it costs nothing here."
                )
        return trial, note

    def _try(self, part: Part, aid: Aid, until_a_loss: bool = False) -> Trial:
        return run_trial(self._session, self._calls, part, aid, until_a_loss)

    def _lending(self, part: Part, names: set[str], aid: Aid) -> Aid:
        """Add to an aid the reference's functions of some names. Help flows only from earlier cells to later ones."""
        earlier = names & set(map(_function_of, self._cells[: self._cells.index(part.cell)]))
        reference = self._session.reference_functions() if earlier else {}
        if _function_of(part.cell) not in reference:  # a finding is judged on what the student really saw
            return aid
        return replace(aid, lent={**aid.lent, **{name: reference[name] for name in sorted(earlier & set(reference))}})

    def _unusual_forms(self, part: Part) -> dict[str, Form]:
        """Return the solution's form for each helper whose results, which a check may accept, have another."""
        own = self._calls.result_forms
        usual = {name: form for check in self._session.checks for name, form in check.precedent.result_forms.items()}
        unusual = {name for name in own if own[name] != usual.get(name, own[name])}
        return {name: usual[name] for name in sorted(unusual & self._mender.names_used_by(part))} if unusual else {}

    # Judging a failure

    def _judge(self, part: Part, trial: Trial, note: str) -> list[Verdict]:
        failures = trial.failures
        shares, is_named = self._session.slip_shares(part.cell), any(failure.named for failure in failures)
        if self._suspects and not is_named and (account := self._misfit(part, trial, self._suspects, share=1)):
            return failing_verdicts(trial, account)
        diagnosis = Diagnosis()
        if self._searches and shares:
            diagnosis = self._mender.diagnose(part, trial, most_slips=1 if is_named else len(shares))
        if not diagnosis.is_repaired:
            self._wrong_functions.add(_function_of(part.cell))
        share = (1, *shares, 0)[min(diagnosis.new_slips, len(shares) + 1)] if diagnosis.has_merit else 0
        if is_named or not trial.loses_points:
            account = self._by_the_catalogue(part, trial, diagnosis, share)
        elif diagnosis.is_repaired:
            account = Account(diagnosis.faults, True, share, PAID if share == 1 else "")
        else:
            passed = set(map(_function_of, self._calls.passed_cells))
            misfit = self._misfit(part, trial, passed, share=shares[0] if shares else 0)
            account = replace(misfit or Account(remark=self._smallest_call(trial)), faults=diagnosis.faults)
        return failing_verdicts(trial, replace(account, remark=f"{account.remark} {note}".strip()))

    def _by_the_catalogue(self, part: Part, trial: Trial, diagnosis: Diagnosis, share: float) -> Account:
        """The author's credit stands, unless the mistake has been paid for, or they allow that it is a mere slip."""
        named = [failure for failure in trial.failures if failure.named]
        may_be_slip = all(failure.may_be_slip for failure in named)
        for failure in named:
            payers = [self._charged_in.setdefault(name, part.cell) for name in failure.mistakes]
            # A mistake that leaves no credit is work not done, which is not excused the second time.
            if (0 < failure.credit < 1 and (part.cell not in payers or share == 1)) or (may_be_slip and share == 1):
                failure.excuse(f"{failure.message} {PAID}")
        return Account(diagnosis.faults, diagnosis.is_repaired, share if may_be_slip else 0)

    def _misfit(self, part: Part, trial: Trial, helpers: set[str], share: float) -> Account | None:
        """Find helpers that passed their own checks, and without which a part would pass too. It counts as a slip."""
        helpers = helpers & self._mender.names_used_by(part)
        if not helpers or not all(failure.about or failure.is_a_crash for failure in trial.failures):
            return None
        with self._calls.experimenting():
            aided = self._try(part, self._lending(part, helpers, trial.aid), until_a_loss=True)
        needed = aided.borrowed & helpers
        if aided.loses_points or not needed:
            return None
        self._suspects |= needed
        remark = (
            f"This passes with the course's own {_listed(needed)} in the place of yours. "
            "Look at what you pass in those calls, and at what comes back."
        )
        return Account((), True, share, f"{remark} {PAID}" if share == 1 else remark)

    def _smallest_call(self, trial: Trial) -> str:
        for ending in trial.endings:
            if self._searches and ending.failure and ending.failure.about and ending.cases:
                self._calls.begin(trial.aid)
                try:
                    with self._calls.experimenting(), quietly(), self._calls.checking(ending.check.precedent):
                        return smallest_call(ending.cases[-1])
                except (Failure, OutOfTime):
                    break
        return ""


def _function_of(cell: str) -> str:
    return cell.removeprefix("check_")


def _listed(names: Iterable[str]) -> str:
    return " and ".join(f"`{name[:80]}`" for name in sorted(names)[:5])
