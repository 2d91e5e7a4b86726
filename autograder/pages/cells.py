"""Shows notebook cells with their outputs, for staff. Outputs can quote hidden tests, so students never get these."""

import re
from typing import Any

from markupsafe import Markup

from autograder.formats.html import clean_output_for_page, count_tags
from autograder.model.cells import Cell, is_code, joined
from autograder.model.limits import MB
from autograder.model.result import Marked
from autograder.pages.code import LONGEST, highlighted, shortened
from autograder.pages.pictures import Reader, bundle_url
from autograder.pages.prose import markdown
from autograder.scoring.saved_outputs import DROPPED

MOST_RENDERED = 150_000  # characters of Markdown and code in all the cells; the rest is plain text
MOST_LINKED_MB = 30  # of all their linked pictures
MOST_OUTPUTS = 100  # of one cell
LONGEST_HTML = 200_000
MOST_TAGS = 500  # of one output
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;]*[a-zA-Z]")


def code_html(code: str, marked: Marked = ()) -> Markup:
    return Markup('<pre class="code">\n{}</pre>').format(highlighted(code, marked))


def text_html(text: str, kind: str = "") -> Markup:
    return Markup('<pre class="text {}">\n{}</pre>').format(kind, shortened(_TERMINAL_CODE.sub("", text).rstrip()))


def notice_html(text: str) -> Markup:
    return Markup('<p class="hint small">{}</p>').format(text)


class CellRenderer:
    """Renders the cells of one answer or notebook, within limits for them all. `read` gives the files beside them."""

    def __init__(self, read: Reader | None = None) -> None:
        self._read = read
        self._characters_left, self._bytes_left = MOST_RENDERED, MOST_LINKED_MB * MB

    def cells(self, cells: list[Cell]) -> Markup:
        return Markup().join(map(self.cell, cells))

    def cell(self, cell: Cell) -> Markup:
        source = joined(cell["source"])
        if is_code(cell):
            return (code_html(source) if self._has_room_for(source) else text_html(source)) + self.outputs(cell)
        return text_html(source) if cell["cell_type"] == "raw" else self.prose(source, cell.get("attachments"))

    def prose(self, text: str, attachments: dict[str, Any] | None = None) -> Markup:
        if self._has_room_for(text):
            return markdown(text, attachments, self._read_linked)
        return text_html(text) + notice_html("The notebook is very long, so this is plain text with no pictures.")

    def outputs(self, cell: Cell) -> Markup:
        outputs = cell.get("outputs", [])
        parts = [self._output(output) for output in outputs[:MOST_OUTPUTS]]
        if len(outputs) > MOST_OUTPUTS:
            parts.append(notice_html(f"Only the first {MOST_OUTPUTS} of {len(outputs)} outputs are shown."))
        return Markup('<div class="outputs">{}</div>').format(Markup().join(parts)) if parts else Markup()

    def _output(self, output: dict[str, Any]) -> Markup:
        if output["output_type"] == "stream":
            return text_html(joined(output["text"]), "stderr" if output["name"] == "stderr" else "")
        if output["output_type"] == "error":
            steps = Markup("<details><summary>Traceback</summary>{}</details>")
            error = text_html(f"{output['ename']}: {output['evalue']}", "raised")
            return error + steps.format(text_html("\n".join(output["traceback"])))
        dropped = output.get("metadata", {}).get(DROPPED, [])
        return self._displayed(dict.fromkeys(dropped) | output.get("data", {}))

    def _displayed(self, data: dict[str, Any]) -> Markup:
        """The richest form of a displayed value that can be shown safely."""
        if url := bundle_url(data):
            return Markup('<img src="{}" alt="A figure">').format(url)
        html = joined(data.get("text/html"))
        if len(html) <= LONGEST_HTML and count_tags(html) <= MOST_TAGS:
            shown = Markup(clean_output_for_page(html))
            if re.sub(r"<[^<>]*>", "", shown).strip() or 'src="data:' in shown:
                return Markup('<div class="rendered">{}</div>').format(shown)
        if text := joined(data.get("text/markdown")) or joined(data.get("text/latex")):
            return self.prose(text)
        plain = text_html(joined(data.get("text/plain")))
        if others := ", ".join(sorted(set(data) - {"text/plain"})):
            return plain + notice_html(f"This output also has a form that cannot be shown here: {others[:200]}.")
        return plain

    def _has_room_for(self, text: str) -> bool:
        self._characters_left -= min(len(text), LONGEST)
        return self._characters_left >= 0

    def _read_linked(self, name: str, most_bytes: int) -> bytes | None:
        content = self._read(name, most_bytes) if self._read and self._bytes_left > 0 else None
        self._bytes_left -= max(len(content or b""), MB // 10)  # looking for a file takes time too
        return content
