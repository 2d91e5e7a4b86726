"""Renders Markdown as Jupyter does, except that nothing which was written may be missing from the page.

A tag counts as HTML only if it is plainly meant so, and is text otherwise. Where Markdown itself drops words, such as
the surplus cells of a table, the source is shown as well.
"""

import html
import re
from collections import Counter
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis
from markdown_it.token import Token
from markupsafe import Markup

from autograder.formats.html import TEXT_TAGS, WEB_ADDRESS, clean_markdown_for_page
from autograder.formats.pictures import EMBEDDED
from autograder.pages.code import LONGEST, highlighted
from autograder.pages.maths import formulas_in, mathml
from autograder.pages.pictures import Reader, bundle_url, file_url

MOST_PICTURES = 50
_ATTRIBUTE = re.compile(
    r"""\s+(align|alt|border|class|color|colspan|face|height|href|id|rowspan|size|src|style|target|title|width)
    \s*=\s*("[^"<>]*"|'[^'<>]*'|[^\s"'<>]+)""",
    re.VERBOSE | re.IGNORECASE,
)
_TAG = re.compile(rf"<(?P<end>/?)(?P<name>\w+)(?:{_ATTRIBUTE.pattern})*+\s*/?>", _ATTRIBUTE.flags)
# What Markdown must not read is taken out first, and a number between two private characters keeps its place.
_PLACE = re.compile("\ue000(\\d+)\ue001")
_LETTER = r"[^\W_\u2e80-\ud7ff]"  # but not Chinese, Japanese or Korean, where no space comes before emphasis
_TIMES = re.compile(rf"(?:(?<={_LETTER})|(?<=[)\]]))\*{{1,2}}(?=-?{_LETTER}|[(\[]|_{_LETTER})|(?<=\^)\*(?!\*)")
# A sign that is attached to a term, as in `x'*y`, `A.*B`, `{a}_{i}` or `(*)`, begins no emphasis.
_ATTACHED = re.compile(rf"(?:(?<={_LETTER})|(?<={_LETTER}_)|(?<=[)\]}}|^.'\u2032]))(?<!\s')(?<!^')[*_]|[*_]++[)\]}},]")
_LIST_NUMBER = re.compile(r"^[ \t>*+-]*+\d+[.)](?=\s)", re.MULTILINE)


def markdown(text: str, attachments: Mapping[str, Any] | None = None, read: Reader | None = None) -> Markup:
    """Render text with its maths and pictures. `read` gives the files that it may link to."""
    return Markup('<div class="rendered">{}</div>').format(_Rendering(attachments or {}, read).of(text))


class _Rendering:
    """The rendering of one text."""

    def __init__(self, attachments: Mapping[str, Any], read: Reader | None) -> None:
        self._read = read
        self._pictures = {f"attachment:{name}": bundle_url(bundle) for name, bundle in attachments.items()}
        self._placed: set[str] = set()  # the addresses of the pictures that stand on the page
        self._formulas: list[tuple[str, str]] = []  # the source and the HTML of each
        self._tags: list[str] = []  # those that were taken as HTML
        self._paired: set[str] = set()  # the names of the tags that are both opened and closed
        self._lookups = 0  # of files

    def of(self, text: str) -> Markup:
        whole = EMBEDDED.sub(self._as_attachment, text.replace("\ue000", "\ufffd"))
        text = self._without_formulas(whole[:LONGEST])
        lowered = text.lower()
        self._paired = {
            name for name in re.findall(r"</(\w+)>", lowered) if name in TEXT_TAGS and f"<{name}" in lowered
        }
        tokens = _PARSER.parse(text, {"rendering": self})
        kept = "".join(_words_kept(token) for token in tokens)
        for token in tokens:
            self._finish(token)
        page = _PLACE.sub(
            lambda found: html.escape(self._source(found)), _PARSER.renderer.render(tokens, _PARSER.options, {})
        )
        page += "".join(f"<p>{self._picture(address)}</p>" for address in self._left_over())
        if not _words(_LIST_NUMBER.sub("", text)) <= _words(f"{kept} {' '.join(self._tags)}"):
            page += f"<p>{_remark('Markdown hides a part of this text. This is what was typed:')}</p>"
            page += f"<pre>{html.escape(whole[:LONGEST])}</pre>"
        if len(whole) > LONGEST:
            page += f"<p>{_remark(f'The text is cut after {LONGEST:,} characters. The rest is in the notebook.')}</p>"
        return Markup(clean_markdown_for_page(page))

    def tag(self, found: re.Match[str]) -> str | None:
        """The HTML for a tag, less most of its attributes; None if it is to be text, as in `a<b and c>d`."""
        name = found["name"].lower()
        values = {key.lower(): html.unescape(value.strip("\"'")) for key, value in _ATTRIBUTE.findall(found[0])}
        if name not in self._paired and (found["end"] or name not in ("br", "hr", "img")):
            return None
        if name == "img" and "src" not in values:
            return None
        self._tags.append(found[0])
        if name == "img":
            return self._picture(values["src"], values.get("alt", ""))
        if name == "a" and not found["end"]:
            return self._link(values.get("href", ""))
        spans = "".join(f' {key}="{values[key]}"' for key in ("colspan", "rowspan") if values.get(key, "").isdigit())
        return f"<{found['end']}{name}{spans if name in ('td', 'th') else ''}>"

    def _as_attachment(self, embedded: re.Match[str]) -> str:
        address = f"embedded-picture-{len(self._pictures) + 1}"
        self._pictures[address] = embedded[0]
        return address

    def _without_formulas(self, text: str) -> str:
        parts, position = [], 0
        for formula in formulas_in(text):
            source = text[formula.start : formula.end]
            latex = re.sub(r"\n *>", "\n", formula.latex) if _is_quoted(text, formula.start) else formula.latex
            parts += [text[position : formula.start], f"\ue000{len(self._formulas)}\ue001"]
            self._formulas.append((source, mathml(latex, formula.is_block) or _as_latex(source)))
            position = formula.end
        return "".join([*parts, text[position:]])

    def _source(self, place: re.Match[str]) -> str:
        number = int(place[1][:9])
        return self._formulas[number][0] if number < len(self._formulas) else place[0]

    def _finish(self, token: Token) -> None:
        """Turn the tokens that we render ourselves into HTML."""
        content = None
        if token.type == "text" and "\ue000" in token.content:
            content = _PLACE.sub(self._formula, html.escape(token.content))
        elif token.type == "image":
            content = self._picture(str(token.attrs["src"]), token.content)
        elif token.type == "link_open":
            content = self._link(str(token.attrs["href"]))
        elif token.type == "fence":
            code, language = _PLACE.sub(self._source, token.content), token.info.strip()
            if not re.fullmatch(r"[a-zA-Z]*3?", language):  # the first line of the code, and no language
                code = f"{language}\n{code}"
            content = f"<pre>{highlighted(code) if language.lower().startswith('py') else html.escape(code)}</pre>"
        elif token.type in ("td_open", "th_open") and "style" in token.attrs:
            token.attrs = {"align": str(token.attrs["style"]).removeprefix("text-align:")}
        elif token.type == "list_item_open" and token.info not in ("", "1"):  # "1." throughout is counted up
            token.attrs = {"value": token.info}
        if content is not None:
            token.type, token.content, token.children = "html_inline", content, None
        for child in token.children or ():
            self._finish(child)

    def _formula(self, place: re.Match[str]) -> str:
        number = int(place[1][:9])
        return self._formulas[number][1] if number < len(self._formulas) else place[0]

    def _link(self, address: str) -> str:
        """Open a link. One that leads elsewhere than to the web is only named, and its picture follows the text."""
        if WEB_ADDRESS.match(address):
            return f'<a href="{html.escape(address)}">'
        if url := self._find(address):
            self._pictures[address] = url
        return (f"{_remark(f'link to {address}')} " if address and not address.startswith("#") else "") + "<a>"

    def _picture(self, address: str, description: str = "") -> str:
        address = address if address in self._pictures else unquote(address)
        name = " ".join(filter(None, (description, f"({address.removeprefix('attachment:')})")))
        if address in self._placed:
            return _remark(f"The picture {name} is shown above.")
        if len(self._placed) >= MOST_PICTURES:
            return _remark(f"The picture {name} is not shown, since {MOST_PICTURES} is the limit.")
        if url := self._find(address):
            self._placed.add(address)
            return f'<img src="{url}" alt="{html.escape(description or "A picture")}">'
        if WEB_ADDRESS.match(address):
            return f"{self._link(address)}{_remark(f'The picture {name} is on the web, and is not loaded.')}</a>"
        return _remark(f"The picture {name} cannot be shown. It is missing, unreadable or too large.")

    def _find(self, address: str) -> str | None:
        if address in self._pictures:
            return self._pictures[address]
        self._lookups += 1
        return file_url(address, self._read) if self._read and self._lookups <= MOST_PICTURES else None

    def _left_over(self) -> list[str]:
        """The pictures that belong to the text, but that it does not place."""
        return [address for address in self._pictures if address not in self._placed][: MOST_PICTURES + 1]


def _is_quoted(text: str, position: int) -> bool:
    return text[text.rfind("\n", 0, position) + 1 : position].lstrip().startswith(">")


def _as_latex(source: str) -> str:
    return f'<code class="latex">{html.escape(source)}</code>'


def _remark(text: str) -> str:
    """Words of ours amid those of the writer."""
    return f'<span class="remark">{html.escape(text)}</span>'


def _words_kept(token: Token) -> str:
    """The text and the addresses in a token that reach the page."""
    if token.type == "inline":
        return " ".join(_words_kept(child) for child in token.children or ())
    content = "" if token.type == "html_inline" else token.content
    language = token.info if token.type == "fence" else ""
    return f" {content} {language} {token.attrs.get('href', '')} {token.attrs.get('src', '')} "


def _words(text: str) -> Counter[str]:
    return Counter(re.findall(r"[^\W_]+", html.unescape(text)))


def _html_tag(state: StateInline, silent: bool) -> bool:
    found = _TAG.match(state.src, state.pos, state.posMax) if state.src[state.pos] == "<" and not silent else None
    if not found or (content := state.env["rendering"].tag(found)) is None:
        return False
    state.push("html_inline", "", 0).content = content
    state.pos = found.end()
    return True


def _multiplication(state: StateInline, silent: bool) -> bool:
    """Keep the stars of `2*x*y` and `a**2 + b**2`, which Markdown would take for emphasis."""
    found = _TIMES.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    state.pending += "" if silent else found[0]
    state.pos = found.end()
    return True


def _emphasis(state: StateInline, silent: bool) -> bool:
    """Markdown's rule, except that a sign which is attached to a term can only end emphasis."""
    is_attached = _ATTACHED.match(state.src, state.pos, state.posMax)
    known = len(state.delimiters)
    if not emphasis.tokenize(state, silent):
        return False
    for delimiter in state.delimiters[known:]:
        delimiter.open = delimiter.open and not is_attached
    return True


class _Parser(MarkdownIt):
    """Leaves addresses as they were typed. `_Rendering` and the cleaner decide what becomes of them."""

    def validateLink(self, url: str) -> bool:
        return True

    def normalizeLink(self, url: str) -> str:
        return url


_PARSER = _Parser("commonmark", {"html": False}).enable(["table", "strikethrough"])
_PARSER.inline.ruler.before("html_inline", "known_tag", _html_tag)
_PARSER.inline.ruler.before("emphasis", "multiplication", _multiplication)
_PARSER.inline.ruler.at("emphasis", _emphasis)
