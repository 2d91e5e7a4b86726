"""Cleans HTML that a student wrote or that their code printed, so that it runs nothing and loads nothing.

There are two policies. A saved notebook keeps colours and folded parts. Our own pages drop those too, since they could
keep text from a marker's eyes.
"""

import re

import nh3
from pygments.token import STANDARD_TYPES

from autograder.formats.pictures import EMBEDDED


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


TEXT_TAGS = _names(
    """a abbr b big blockquote br caption center cite code col colgroup dd del div dl dt em figcaption figure font h1 h2
    h3 h4 h5 h6 hr i img ins kbd li mark ol p pre q s samp small span strike strong sub sup table tbody td tfoot th
    thead tr tt u ul var"""
)
WEB_ADDRESS = re.compile(r"https?://|mailto:", re.IGNORECASE)
_MATHS_TAGS = _names(
    """math menclose merror mfrac mi mmultiscripts mn mo mover mpadded mprescripts mroot mrow ms mspace msqrt mstyle
    msub msubsup msup mtable mtd mtext mtr munder munderover"""
)
_MATHS_ATTRIBUTES = _names(
    """accent accentunder columnalign columnlines display displaystyle fence form largeop linebreak linethickness lspace
    mathvariant maxsize minsize movablelimits notation rowlines rspace separator stretchy width"""
)
_ATTRIBUTES = {"*": set[str](), "a": {"href"}, "img": {"alt", "src"}, "li": {"value"}, "ol": {"start"}}
_ATTRIBUTES |= {tag: {"align", "colspan", "rowspan"} for tag in ("td", "th")}
# What only a notebook may hold. No style here can load an address, or move an element over the page around it.
_HIDING_TAGS = _names("details mphantom summary")
_MATHS_SIZES = _names("columnspacing rowspacing scriptlevel")
_LOOKS = {"*": {"align", "style", "title"}, "font": {"color"}, "img": {"alt", "height", "src", "width"}}
_STYLES = _names("background-color color font-style font-weight text-align text-decoration vertical-align white-space")


def clean_for_notebook(html: str) -> str:
    """Keep text, tables, MathML, links to other sites and embedded pictures, with every tag closed.

    Scripts, forms, frames, style sheets, ids and classes go. So does the address of a picture that is not embedded,
    since the browser would ask for it with the reader's cookies.
    """
    return _clean(_FOR_NOTEBOOK, html)


def clean_output_for_page(html: str) -> str:
    """Clean what a student's code displayed. Styles, folded parts and MathML go as well."""
    return _clean(_OUTPUT_FOR_PAGE, html)


def clean_markdown_for_page(html: str) -> str:
    """Clean what we made from Markdown. It keeps our own MathML, and the classes of coloured code."""
    return _clean(_MARKDOWN_FOR_PAGE, html)


def count_tags(html: str) -> int:
    """Count the opening tags, besides those of tables' rows and cells. The time to clean grows with the square."""
    return len(re.findall(r"<(?!/|t[dhr]\b)", html))


def _clean(cleaner: nh3.Cleaner, html: str) -> str:
    return cleaner.clean(html.encode(errors="replace").decode())  # nh3 refuses half of a surrogate pair


def _checked_address(tag: str, attribute: str, value: str) -> str | None:
    if attribute == "src":
        return value if EMBEDDED.fullmatch("".join(value.split())) and value.startswith("data:image/") else None
    if attribute == "href":
        return value if WEB_ADDRESS.match(value) else None
    return value


def _page_cleaner(maths_tags: frozenset[str], classes: dict[str, set[str]] | None) -> nh3.Cleaner:
    return nh3.Cleaner(
        tags={*TEXT_TAGS, *maths_tags},
        attributes=_ATTRIBUTES | {tag: set(_MATHS_ATTRIBUTES) for tag in maths_tags},
        attribute_filter=_checked_address,
        url_schemes=_SCHEMES,
        allowed_classes=classes,
        link_rel="noopener noreferrer nofollow",
        set_tag_attribute_values={"a": {"target": "_blank"}},
    )


_SCHEMES = {"http", "https", "mailto", "data"}
_FOR_NOTEBOOK = nh3.Cleaner(
    tags={*TEXT_TAGS, *_MATHS_TAGS, *_HIDING_TAGS},
    attributes=_ATTRIBUTES | _LOOKS | {tag: {*_MATHS_ATTRIBUTES, *_MATHS_SIZES} for tag in _MATHS_TAGS},
    attribute_filter=_checked_address,
    url_schemes=_SCHEMES,
    filter_style_properties=set(_STYLES),
)
_OUTPUT_FOR_PAGE = _page_cleaner(frozenset(), None)
_MARKDOWN_FOR_PAGE = _page_cleaner(_MATHS_TAGS, {"span": {"remark", *STANDARD_TYPES.values()}, "code": {"latex"}})
