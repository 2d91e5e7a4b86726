"""Builds the notebook to run: the instructor's cells in the instructor's order, with the student's work."""

import dataclasses
import itertools

from autograder.model.cells import Cell, grade_id, is_answer, is_code, is_locked, is_scored, is_task, is_test
from autograder.scoring.repair.added import added_to_answer
from autograder.scoring.repair.attachments import attachments_of, with_distinct_names
from autograder.scoring.repair.code import (
    additions,
    are_halves,
    defined_names,
    is_idle,
    is_indented,
    shared_statements,
    unfenced,
    variables_set,
)
from autograder.scoring.repair.given import is_merged, place_free, place_locked
from autograder.scoring.repair.matching import Matching
from autograder.scoring.repair.options import moved_choices
from autograder.scoring.repair.reading import StudentCell, code_of, first_position
from autograder.scoring.repair.rebuilt import Rebuilt
from autograder.scoring.repair.slots import Slot
from autograder.scoring.repair.strays import show_strays


def rebuild(matching: Matching) -> Rebuilt:
    """Build the notebook slot by slot. The student's own cells follow the slot that they followed before."""
    rebuilt = Rebuilt(matching)
    owned, extras = matching.by_slot()
    _note_missing_metadata(matching.slots, owned, rebuilt)
    stubs = [slot for slot in matching.slots if is_answer(slot.cell)]
    defined = {name for written in matching.cells if written.kind == "code" for name in written.names}
    for written in extras[-1]:
        rebuilt.add_extra(written)
    for j, slot in enumerate(matching.slots):
        # A stray copy of a stub would replace the student's function.
        after = [written for written in extras[j] if not any(stub.is_copy(written) for stub in stubs)]
        if len(after) < len(extras[j]):
            rebuilt.note(slot, "an untouched copy of an answer cell was left out")
        if is_answer(slot.cell) and not is_code(slot.cell) and j not in matching.elsewhere:
            while after and after[0].kind != "code":  # the written answer goes on
                owned[j].append(after.pop(0))
        _place_slot(j, owned[j], defined, rebuilt)
        if slot.is_read_by_person and after:
            for written, is_doubtful in added_to_answer(matching, j, after):
                rebuilt.added_below[written.position] = grade_id(slot.cell), is_doubtful
        for written in after:
            rebuilt.add_extra(written)
    if rebuilt.is_reordered:
        rebuilt.repairs.append(
            "The cells were out of order. The better score of that order and the original order counts."
        )
    if _lacks_all_tests(matching.slots, owned):
        rebuilt.repairs.append("The deleted test cells were restored.")
    rebuilt.work = _work(matching.slots, rebuilt)
    _correct_moved_choices(matching, rebuilt)
    show_strays(rebuilt)
    return rebuilt


def _place_slot(j: int, owned: list[StudentCell], defined: set[str], rebuilt: Rebuilt) -> None:
    """Place slot j, given the student's cells that it owns, and all the names that their notebook defines."""
    matching = rebuilt.matching
    slot = matching.slots[j]
    if j in matching.adopted:
        rebuilt.note(slot, "the answer was taken from an added cell")
    if j in matching.elsewhere:
        cell = _place_pointer(slot, owned, matching.elsewhere[j], rebuilt)
        if matching.attachments.get(j) and not is_code(cell):
            cell["attachments"] = matching.attachments[j]
    elif is_answer(slot.cell):
        _place_answer(slot, owned, matching.cells, rebuilt)
    elif is_merged(matching, j):
        rebuilt.note(slot, "the cell was merged into the one beside it, and runs there")
        rebuilt.add(slot.cell, "# Merged into the cell beside this one.")
    elif is_locked(slot.cell):
        place_locked(slot, owned, matching.cells, rebuilt, holds_answer=j in matching.hosts)
    elif owned or defined.isdisjoint(defined_names(slot.released)):  # otherwise the student has replaced the cell
        place_free(slot, owned, rebuilt)


def _correct_moved_choices(matching: Matching, rebuilt: Rebuilt) -> None:
    """Give each answer to options in another order the label that the chosen option has now."""
    for moved in moved_choices(matching, rebuilt.answers):
        name = grade_id(moved.slot.cell)
        cell = rebuilt.cell_of(name)
        if moved.corrected and cell["source"] == rebuilt.answers[name]:
            cell["source"] = rebuilt.relabelled[name] = moved.corrected
            rebuilt.note(moved.slot, "the options now stand in another order, so the label was changed to match")
        elif name not in rebuilt.unclear_choices:
            rebuilt.unclear_choices.append(name)


def _lacks_all_tests(slots: list[Slot], owned: dict[int, list[StudentCell]]) -> bool:
    """Tell whether every test cell is gone. A single one that is missing may have been added since the release."""
    tests = [j for j, slot in enumerate(slots) if is_test(slot.cell)]
    return len(tests) > 1 and not any(owned[j] for j in tests)


def _work(slots: list[Slot], rebuilt: Rebuilt) -> dict[str, str]:
    """Return by grade id what tells one copy's progress from another's."""
    work = {}
    for slot in slots:
        name = grade_id(slot.cell)
        if is_task(slot.cell):
            given = {each.released for each in slots}
            text = "\n".join(
                each["source"] for each in rebuilt.cells if not grade_id(each) and each["source"] not in given
            )
        else:
            text = rebuilt.answers.get(name, "")
        if text and not (is_code(slot.cell) and is_idle(text, slot.released)):
            work[name] = text
    return work


def _note_missing_metadata(slots: list[Slot], owned: dict[int, list[StudentCell]], rebuilt: Rebuilt) -> None:
    unlabelled = []
    for j, cells in owned.items():
        name = grade_id(slots[j].cell)
        if name and all(written.grade_id != name for written in cells):
            unlabelled.append(name)
    if unlabelled:
        rebuilt.repairs.append(
            f"These cells had lost their metadata, and were found by their text or place: {', '.join(unlabelled)}."
        )


def _place_pointer(slot: Slot, owned: list[StudentCell], answer: str, rebuilt: Rebuilt) -> Cell:
    """Leave out the stub of an answer that stands in another cell, since running it would replace that answer."""
    rebuilt.note(slot, "the answer stands in another cell")
    rebuilt.answers[grade_id(slot.cell)] = answer
    rest = additions(slot.released, beyond=answer, variables=variables_set(slot.released))
    cell = rebuilt.add(slot.cell, f"# Answered in another cell.\n{rest}" if is_code(slot.cell) else answer)
    for written in owned:
        if not slot.is_stub(written):  # an old try that was turned into text
            rebuilt.add_extra(dataclasses.replace(written, position=None))
    return cell


def _place_answer(slot: Slot, owned: list[StudentCell], notebook: list[StudentCell], rebuilt: Rebuilt) -> None:
    """Place an answer cell with the student's work, or with its stub if there is none."""
    touched = [written for written in owned if not slot.is_stub(written)]
    touched = touched or [written for written in owned if not slot.is_untouched(written)]
    if not owned:
        rebuilt.note(slot, "the cell is missing, and no answer to it was found")
    elif len(owned) > 1:
        rebuilt.note(slot, f"{len(owned)} cells were joined, and any untouched or repeated ones were left out")
    if is_code(slot.cell) and not any(written.text for written in owned):
        # The stub would undo an answer that comes by an import, and the answer may be to remove its lines.
        provided = additions(shared_statements(slot.released, slot.solved), beyond=code_of(notebook))
        if owned and provided:
            rebuilt.note(slot, "the given lines of the emptied cell were put back")
        rebuilt.add(slot.cell, provided, first_position(owned))
    elif not touched:
        rebuilt.add(slot.cell, slot.released, first_position(owned))
    elif is_code(slot.cell):
        _place_code(slot, touched, rebuilt, is_beside_stub=len(touched) < len(owned))
    else:
        _place_prose(slot, touched, rebuilt)


def _place_code(slot: Slot, touched: list[StudentCell], rebuilt: Rebuilt, is_beside_stub: bool) -> None:
    """Place the student's versions of a code answer. `is_beside_stub` says that an untouched cell was left out."""
    parts, put_aside = _parts_to_run(slot, _without_repeats(touched))
    _note_changed_kind(slot, parts, rebuilt)
    versions = _whole_versions(parts)
    answer = "\n\n".join(written.source for written in versions)
    rebuilt.answers[grade_id(slot.cell)] = "\n\n".join([answer, *(written.source for written in put_aside)])
    for written in put_aside:
        rebuilt.add_extra(dataclasses.replace(written, position=None))
    if is_beside_stub:
        # The stub may hold imports, helpers or variables that the answer needs.
        provided = additions(slot.released, beyond=answer, variables=variables_set(slot.released))
        if provided:
            rebuilt.add_extra(StudentCell("code", provided))
    if is_scored(slot.cell):  # a person reads it, and must see all of it
        rebuilt.add(slot.cell, answer, versions[-1].position)
        return
    # Versions run one after another, as they did for the student, and one may fail alone.
    for written in versions[:-1]:
        rebuilt.add_extra(dataclasses.replace(written, kind="code"))
    rebuilt.add(slot.cell, versions[-1].source, versions[-1].position)


def _place_prose(slot: Slot, touched: list[StudentCell], rebuilt: Rebuilt) -> None:
    """Join the cells of a written answer into one, with their pictures."""
    touched = with_distinct_names(touched)
    parts = _without_repeats(touched)
    _note_changed_kind(slot, parts, rebuilt)
    answer = "\n\n".join(written.source for written in parts)
    rebuilt.answers[grade_id(slot.cell)] = answer
    cell = rebuilt.add(slot.cell, answer, parts[-1].position)
    if pictures := attachments_of(touched):
        cell["attachments"] = pictures


def _note_changed_kind(slot: Slot, parts: list[StudentCell], rebuilt: Rebuilt) -> None:
    if any(written.kind != slot.kind for written in parts):
        rebuilt.note(slot, f"the cell was turned back into {slot.kind}")


def _without_repeats(cells: list[StudentCell]) -> list[StudentCell]:
    """Drop each cell that only repeats the one before."""
    return [next(same) for _, same in itertools.groupby(cells, lambda written: written.source)]


def _parts_to_run(slot: Slot, cells: list[StudentCell]) -> tuple[list[StudentCell], list[StudentCell]]:
    """Sort the cells of a code answer into those to run, and those that were turned into text to put them aside."""
    has_code = any(written.kind == "code" and not is_idle(written.source, slot.released) for written in cells)
    to_run, put_aside = [], []
    for written in cells:
        if written.kind == "code":
            to_run.append(written)
        elif has_code and not is_indented(written.source):
            put_aside.append(written)
        else:
            to_run.append(dataclasses.replace(written, source=unfenced(written.source)))
    return to_run, put_aside


def _whole_versions(parts: list[StudentCell]) -> list[StudentCell]:
    """Join the halves of split cells, so that each of the cells returned is one attempt at the answer."""
    versions = parts[:1]
    for written in parts[1:]:
        if are_halves(versions[-1].source, written.source):
            versions[-1] = dataclasses.replace(versions[-1], source=f"{versions[-1].source}\n{written.source}")
        else:
            versions.append(written)
    return versions
