"""Shows notebook cells with their outputs, for staff. Outputs can quote hidden tests, so students never get these."""

import re
from typing import Any

from markupsafe import Markup

from autograder.model.cells import Cell, is_code
from autograder.pages.cleaning import cleaned_output
from autograder.pages.code import highlighted, shortened
from autograder.pages.pictures import Reader, bundle_url, joined
from autograder.pages.prose import markdown

MOST_OUTPUTS = 100  # of one cell
LONGEST_HTML = 200_000
MOST_TAGS = 500  # besides the rows and cells of tables. The time to parse HTML grows with the square of their number
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;]*[a-zA-Z]")


def cell_html(cell: Cell, read: Reader | None = None) -> Markup:
    source = joined(cell["source"])
    if is_code(cell):
        return code_html(source) + outputs_html(cell)
    if cell["cell_type"] == "raw":
        return text_html(source)
    return markdown(source, cell.get("attachments"), read)


def code_html(code: str, marked: tuple[int, ...] = ()) -> Markup:
    return Markup('<pre class="code">\n{}</pre>').format(highlighted(code, marked))


def text_html(text: str, kind: str = "") -> Markup:
    return Markup('<pre class="text {}">\n{}</pre>').format(kind, shortened(_TERMINAL_CODE.sub("", text).rstrip()))


def notice_html(text: str) -> Markup:
    return Markup('<p class="hint small">{}</p>').format(text)


def outputs_html(cell: Cell) -> Markup:
    outputs = cell.get("outputs", [])
    parts = [_output_html(output) for output in outputs[:MOST_OUTPUTS]]
    if len(outputs) > MOST_OUTPUTS:
        parts.append(notice_html(f"Only the first {MOST_OUTPUTS} of {len(outputs)} outputs are shown."))
    return Markup('<div class="outputs">{}</div>').format(Markup().join(parts)) if parts else Markup()


def _output_html(output: dict[str, Any]) -> Markup:
    if output["output_type"] == "stream":
        return text_html(joined(output["text"]), "stderr" if output["name"] == "stderr" else "")
    if output["output_type"] == "error":
        steps = Markup("<details><summary>Traceback</summary>{}</details>")
        error = text_html(f"{output['ename']}: {output['evalue']}", "raised")
        return error + steps.format(text_html("\n".join(output["traceback"])))
    return _data_html(output.get("data", {}))


def _data_html(data: dict[str, Any]) -> Markup:
    """The richest form of a displayed value that can be shown safely."""
    if url := bundle_url(data):
        return Markup('<img src="{}" alt="A figure">').format(url)
    html = joined(data.get("text/html"))
    if len(html) <= LONGEST_HTML and len(re.findall(r"<(?!/|t[dhr]\b)", html)) <= MOST_TAGS:
        shown = cleaned_output(html)
        if shown.striptags() or 'src="data:' in shown:
            return Markup('<div class="rendered">{}</div>').format(shown)
    if text := joined(data.get("text/markdown")) or joined(data.get("text/latex")):
        return markdown(text)
    plain = text_html(joined(data.get("text/plain")))
    if others := sorted(set(data) - {"text/plain"}):
        return plain + notice_html(f"This output also has a form that cannot be shown here: {', '.join(others)[:200]}.")
    return plain
