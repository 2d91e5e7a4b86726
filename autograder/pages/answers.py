"""Shows answers and notebooks as HTML."""

import re

from markupsafe import Markup

from autograder.model.cells import Cell, cells_added_below, grade_id, is_answer, is_code, is_task, is_test
from autograder.model.person import Person
from autograder.model.result import Question
from autograder.pages.cells import CellRenderer, code_html, notice_html, text_html
from autograder.pages.code import marked_lines
from autograder.record.graded_files import GradedFiles
from autograder.scoring.answers import as_shown, has_picture, is_cut, labelled_runs, without_picture_marks
from autograder.scoring.repair.strays import HEADING

HIDDEN_NAME = "[name hidden]"


def answer_html(question: Question, files: GradedFiles) -> Markup:
    """The whole answer to a question as a marker needs it, without the student's name or id."""
    cells = files.notebooks().get(question.notebook, [])
    cell = next((cell for cell in cells if grade_id(cell) == question.id), None)
    renderer = CellRenderer(files.read)
    if cell is None:
        html = _stored_html(question)
    elif is_task(cell):
        html = _task_html(question, cells, files)
    elif is_test(cell):
        tested = filter(is_answer, _parts_of(question, cells))
        html = _written_html(question, cell, renderer) + Markup().join(map(renderer.outputs, tested))
    else:
        html = _written_html(question, cell, renderer) + renderer.outputs(cell)
        for label, added in labelled_runs(cells_added_below(question.id, cells)):
            html += notice_html(label) + renderer.cells(added)
    if not (question.answer or question.output):
        html = Markup('<p class="soft">{}</p>').format(
            question.feedback if question.by_hand and question.feedback else "No answer."
        )
    return _work(without_name(html, files.person))


def notebook_html(cells: list[Cell], files: GradedFiles) -> Markup:
    """A whole autograded notebook, for staff. A cell with a grade id has the anchor `cell-<grade id>`."""
    parts, renderer = [], CellRenderer(files.read)
    for cell in cells:
        anchor = Markup(' id="cell-{}"').format(grade_id(cell)) if grade_id(cell) else ""
        parts.append(Markup('<div class="cell {}-cell"{}>{}</div>').format(_kind_of(cell), anchor, renderer.cell(cell)))
    return _work(Markup().join(parts))


def cells_html(cells: list[Cell]) -> Markup:
    """Cells of the instructor's notebook, such as a question or its model answer, with their attachments."""
    return _work(CellRenderer().cells(cells))


def own_work_html(question: Question, cells: list[Cell], files: GradedFiles) -> Markup:
    """What the student wrote for a question, for their own eyes: no output, and no cell of the instructor's."""
    cell = next((cell for cell in cells if grade_id(cell) == question.id), None)
    if cell is None or not question.answer:
        return Markup()
    renderer = CellRenderer(files.read)
    if not is_task(cell):
        added: list[Cell] = [each | {"outputs": []} for each in cells_added_below(question.id, cells)]
        return _work(_written_html(question, cell, renderer) + renderer.cells(added))
    parts = [renderer.cell(each | {"outputs": []}) for each in _parts_of(question, cells)]
    if is_cut(question.answer):
        parts.append(notice_html("Your work is cut here, since it is long. The rest is in your notebook."))
    return _work(Markup().join(parts))


def _kind_of(cell: Cell) -> str:
    if is_test(cell):
        return "test"
    return "answer" if is_answer(cell) else "other"


def _written_html(question: Question, cell: Cell, renderer: CellRenderer) -> Markup:
    """What the student wrote for the question that this cell scores."""
    stored = without_picture_marks(question.answer)
    # The stored text is cut and lacks embedded pictures. But it may hold more than the cell, by the repair's doing.
    is_same = not is_test(cell) and _as_stored(cell) == stored
    text, notice = cell["source"] if is_same else stored, Markup()
    if not text:
        return notice
    if text.startswith(HEADING):
        text, notice = text.removeprefix(HEADING).lstrip("\n"), notice_html(HEADING.strip("[]"))
    if is_code(cell):
        return notice + code_html(text, marked_lines(question))
    return notice + renderer.prose(text, cell.get("attachments"))


def _stored_html(question: Question) -> Markup:
    """The answer as the record has it, for use when the notebook is missing."""
    lacking = "Its pictures are missing. " if has_picture(f"{question.answer} {question.output}") else ""
    notice = notice_html(
        f"The graded notebook is missing, so this is the answer as plain text. {lacking}"
        "Grade the assignment again to bring the notebook back."
    )
    answer = text_html(question.answer) if question.by_hand else code_html(question.answer, marked_lines(question))
    output = Markup('<div class="outputs">{}</div>').format(text_html(question.output)) if question.output else ""
    return notice + answer + output


def _task_html(question: Question, cells: list[Cell], files: GradedFiles) -> Markup:
    """The student's own cells, and the names of the files. A cut text does not tell which cells those are."""
    own = [cell for cell in cells if not is_test(cell)] if is_cut(question.answer) else _parts_of(question, cells)
    html = CellRenderer(files.read).cells(own)
    if names := files.names():
        listed = Markup(", ").join(Markup("<code>{}</code>").format(name) for name in names)
        html += Markup('<p class="files soft small">Files beside the notebook: {}</p>').format(listed)
    return html


def _parts_of(question: Question, cells: list[Cell]) -> list[Cell]:
    """The cells from which the stored answer was joined."""
    stored = f"\n\n{without_picture_marks(question.answer)}\n\n"
    written = (cell for cell in cells if cell["source"].strip() and not is_test(cell))
    return [cell for cell in written if f"\n\n{_as_stored(cell)}\n\n" in stored]


def _as_stored(cell: Cell) -> str:
    return without_picture_marks(as_shown(cell["source"], [], {}))


def without_name(html: Markup, person: Person) -> Markup:
    """Hide the full name, the email and the ids. An id that could be a word or a result is hidden only in quotes."""
    patterns = [re.escape(person.email)] if person.email else []
    if len(words := [re.escape(word) for word in person.name.split()]) > 1:
        patterns += [r"[\s_-]*".join(words), r"[\s,_-]*".join([words[-1], *words[:-1]])]
    for name in filter(None, (person.id, *person.other_ids)):
        if len(name) >= (7 if name.isdigit() else 4) and not name.isalpha():
            patterns.append(re.escape(name))
        elif len(name) >= 3:
            patterns.append(
                rf"(?:(?<=['\"])|(?<=&#39;)|(?<=&#34;)|(?<=&quot;)){re.escape(name)}(?=['\"]|&#3[49];|&quot;)"
            )
    if not patterns:
        return html
    named = re.compile(rf"(<[^>]*>)|(?<![^\W_])(?<!\d\.)(?:{'|'.join(patterns)})(?![^\W_])", re.IGNORECASE)
    return Markup(named.sub(lambda found: found[1] or HIDDEN_NAME, html))


def _work(html: Markup) -> Markup:
    return Markup('<div class="cells">{}</div>').format(html)
