"""Cleans HTML so that it can stand inside one of our pages: it runs nothing, loads nothing and has no style.

This is stricter than formats/html.py, whose colours and hidden parts could keep text from a marker's eyes.
"""

import re

import nh3
from markupsafe import Markup
from pygments.token import STANDARD_TYPES

from autograder.pages.pictures import EMBEDDED

TEXT_TAGS = frozenset(
    """a b big blockquote br caption center code dd del div dl dt em font h1 h2 h3 h4 h5 h6 hr i img ins li ol p pre s
    small span strike strong sub sup table tbody td tfoot th thead tr tt u ul""".split()  # noqa: SIM905
)
WEB_ADDRESS = re.compile(r"https?://|mailto:", re.IGNORECASE)
_MATHS_TAGS = """math menclose mfrac mi mmultiscripts mn mo mover mpadded mprescripts mroot mrow mspace msqrt mstyle
    msub msubsup msup mtable mtd mtext mtr munder munderover""".split()  # noqa: SIM905
_MATHS_ATTRIBUTES = """accent accentunder columnalign display displaystyle fence form largeop linebreak linethickness
    lspace mathvariant maxsize minsize movablelimits notation rspace stretchy width""".split()  # noqa: SIM905


def cleaned(html: str) -> Markup:
    """For HTML that we made from Markdown, with its maths and its coloured code."""
    return _clean(_OURS, html)


def cleaned_output(html: str) -> Markup:
    """For HTML that a student's code displayed."""
    return _clean(_THEIRS, html)


def _clean(cleaner: nh3.Cleaner, html: str) -> Markup:
    return Markup(cleaner.clean(html.encode(errors="replace").decode()))  # nh3 refuses half of a surrogate pair


def _checked(tag: str, attribute: str, value: str) -> str | None:
    if attribute == "src":
        return value if EMBEDDED.fullmatch(value) else None
    if attribute == "href":
        return value if WEB_ADDRESS.match(value) else None
    return value


def _cleaner(is_ours: bool) -> nh3.Cleaner:
    attributes = {"*": set[str](), "a": {"href"}, "img": {"src", "alt"}, "ol": {"start"}, "li": {"value"}}
    attributes |= {tag: {"colspan", "rowspan", "align"} for tag in ("td", "th")}
    if is_ours:
        attributes |= {tag: set(_MATHS_ATTRIBUTES) for tag in _MATHS_TAGS}
    return nh3.Cleaner(
        tags={*TEXT_TAGS, *attributes} - {"*"},
        attributes=attributes,
        attribute_filter=_checked,
        allowed_classes={"span": {"remark", *STANDARD_TYPES.values()}, "code": {"latex"}} if is_ours else None,
        url_schemes={"http", "https", "mailto", "data"},
        link_rel="noopener noreferrer nofollow",
        set_tag_attribute_values={"a": {"target": "_blank"}},
    )


_OURS, _THEIRS = _cleaner(is_ours=True), _cleaner(is_ours=False)
