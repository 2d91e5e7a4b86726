"""Finds the formulas in Markdown, and sets them as MathML."""

import functools
import html
import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

LONGEST = 4000  # characters of one formula
_BODY = rf"(?:(?!\n[ \t]*\n).){{1,{LONGEST}}}?"  # as in Jupyter, an empty line ends the search
# Code and escaped signs are matched only to be passed over.
_PIECE = re.compile(
    rf"""^[ ]*+(?P<fence>`{{3,}}+(?![^\n]*`)|~{{3,}}+).*?(?:^[ ]*(?P=fence)|\Z)
    | (?P<ticks>`++)(?:{_BODY}(?<!`)(?P=ticks)(?!`))?
    | \$\$(?P<block>{_BODY})\$\$
    | \$(?P<dollars>(?:\\.|(?!\n[ \t]*\n)[^$`\\])++)\$(?!\d)
    | \\\\?\[(?P<brackets>(?:(?!(?<!\\)\\\[|\\\\\[\D).){{1,{LONGEST}}}?)\\\\?\]
    | \\\\?\((?P<parentheses>(?:(?!\\\().){{1,{LONGEST}}}?)\\\\?\)
    | (?P<environment>\\begin\{{(?P<name>[a-zA-Z]+\*?)\}}{_BODY}\\end\{{(?P=name)\}})
    | \\[\\$`]""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
# A macro, or \sideset within itself, can grow without bound. The converter drops what follows a percent sign.
_UNSAFE = re.compile(r"\\(?:def|newcommand|newenvironment|sideset|DeclareMathOperator)(?![a-zA-Z])|(?<!\\)%")
_ALIGNED = re.compile(r"\\(begin|end)\{(?:align|aligned|eqnarray|gather|gathered|multline)\*?\}")
_COMMAND = re.compile(r"\\(?:begin|end)\{[^{}]*\}(?:\{[lcr| ]+\})?|\\[a-zA-Z]+")
_PARTS = dict.fromkeys(("mfrac", "mroot", "msub", "msup", "mover", "munder"), 2) | {"msubsup": 3, "munderover": 3}
_LATEX_SIGN = re.compile(r"[\\^_={]")
_ESCAPED_BRACKET = re.compile(r"(?<!\\)\\[()\[\]]")
_NOT = "\u29f8"  # the converter's slash for \not, which a browser sets beside the sign or not at all
_SMALL_LENGTH = re.compile(r"[0-3](?:\.\d+)?(?:em|ex|pt|px)?")


@dataclass(frozen=True)
class Formula:
    start: int
    end: int
    latex: str
    is_block: bool


def formulas_in(text: str) -> Iterator[Formula]:
    """The formulas outside code, in order."""
    position = 0
    while found := _PIECE.search(text, position):
        position = found.end()
        if found["dollars"] and _is_between_prices(found["dollars"]):
            position = found.start() + 1
        elif (body := found["brackets"] or found["parentheses"]) and found[0][1] != "\\" and _may_be_bracketed(body):
            if _LATEX_SIGN.search(body) and not _ESCAPED_BRACKET.search(body):
                yield Formula(found.start(), found.end(), f"{found[0][1]}{body}{found[0][-1]}", is_block=False)
            else:
                position = found.start() + 2
        elif inline := found["dollars"] or found["parentheses"]:
            yield Formula(found.start(), found.end(), inline, is_block=False)
        elif block := found["block"] or found["brackets"] or found["environment"]:
            yield Formula(found.start(), found.end(), block, is_block=True)


def _may_be_bracketed(text: str) -> bool:
    r"""May the \[ \] or \( \) around this text be brackets, as in an interval? Jupyter shows them so."""
    outside = re.sub(r"\{[^{}]*\}|\([^()]*\)|\[[^\[\]]*\]|\\,", "", text)
    is_pair = "," in outside and "=" not in outside
    return is_pair or not _LATEX_SIGN.search(text) or bool(_ESCAPED_BRACKET.search(text))


def _is_between_prices(text: str) -> bool:
    """Is this the prose between two dollar signs, as in "from 5$ to 9$"?"""
    has_words = re.search(r"\s[^\W\d]{2}", text) and not _LATEX_SIGN.search(text)
    return bool(has_words) and (text != text.strip() or text[0] in ",.;:)")


@functools.lru_cache(4096)
def mathml(latex: str, is_block: bool) -> str | None:
    """The formula as MathML, which is still to be cleaned. None unless all of it can be shown."""
    if len(latex) > LONGEST or _UNSAFE.search(latex):
        return None
    latex = re.sub(r"\\label\{[\w:. -]*\}", "", latex)  # a name for references, which is never printed
    known = _ALIGNED.sub(r"\\\1{align*}", latex)  # a form that the converter sets better
    try:
        root = convert_to_element(known, display="block" if is_block else "inline")
        for element in root.iter():
            _tidy(element)
        for element in list(root.iter()):
            _negate_signs(element)
        return tostring(root, encoding="unicode", method="html") if _shows_all(root, latex) else None
    except Exception:  # the converter has an error of its own for each fault, and some faults just break it
        return None


def _tidy(element: Element) -> None:
    """Decode the converter's character references, and drop the lengths that could move or cover other text."""
    element.text = re.sub(r"&#x[0-9A-Fa-f]+;", lambda found: html.unescape(found[0]), element.text or "")
    for name in ("width", "minsize", "maxsize", "linethickness", "lspace", "rspace"):
        if not _SMALL_LENGTH.fullmatch(element.get(name, "")):
            element.attrib.pop(name, None)
    if element.tag == "mi" and re.fullmatch("[a-z]{2,}", element.text) and not element.attrib:
        element.tag = "mo"  # a name such as sin, which needs room on both sides
        element.attrib.update(lspace="0.17em", rspace="0.17em")
    if element.tag == "msup" and len(element) == 2 and html.unescape(element[1].text or "") in ("′", "″", "‴"):
        element.tag = "mrow"  # a prime is raised already


def _negate_signs(parent: Element) -> None:
    """Join each slash with the sign after it, where Unicode has one character for the two."""
    for slash, sign in itertools.pairwise(list(parent)):
        if slash.tag == "mpadded" and "".join(slash.itertext()) == _NOT:
            negated = unicodedata.normalize("NFC", "".join(sign.itertext()) + "\u0338")
            if len(negated) == 1 and not unicodedata.combining(negated):
                parent.remove(slash)
                sign.clear()
                sign.tag, sign.text = "mo", negated


def _shows_all(root: Element, latex: str) -> bool:
    """Is every command understood and whole, and every letter, digit and negation kept?"""
    shown = unicodedata.normalize("NFKC", "".join(root.itertext()))
    if re.search(r"\\[a-zA-Z]", shown) or "&" in shown.replace("&", "", latex.count(r"\&")):
        return False
    if _NOT in shown or any("strike" in element.get("notation", "") for element in root.iter()):
        return False  # Chromium draws no line through a term
    if any(
        element.tag == "mphantom" or len(element) != _PARTS.get(element.tag, len(element)) for element in root.iter()
    ):
        return False
    settings = "".join(value for element in root.iterfind(".//*") for value in element.attrib.values())
    written = unicodedata.normalize("NFKC", _COMMAND.sub("", latex))
    return Counter(filter(str.isalnum, written)) <= Counter(shown + settings)
