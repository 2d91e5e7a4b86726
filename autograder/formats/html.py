"""Cleans HTML that a student wrote or that their code printed, so that a notebook can hold it."""

import re

import nh3

TEXT_TAGS = """a abbr b blockquote br caption center cite code col colgroup dd del details div dl dt em figcaption
    figure font h1 h2 h3 h4 h5 h6 hr i img ins kbd li mark ol p pre q s samp small span strike strong sub summary sup
    table tbody td tfoot th thead tr tt u ul var"""
MATHS_TAGS = """math menclose merror mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow ms
    mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover"""
MATHS_ATTRIBUTES = """accent accentunder columnalign columnlines columnspacing display displaystyle fence form
    largeop linethickness lspace mathvariant maxsize minsize movablelimits notation rowlines rowspacing rspace
    scriptlevel separator stretchy width"""
# Nothing here can load an address, or move an element over the page around it.
STYLES = "background-color color font-style font-weight text-align text-decoration vertical-align white-space"
EMBEDDED_PICTURE = re.compile(r"data:image/(png|jpeg|gif|webp|svg\+xml);base64,[A-Za-z0-9+/=\s]*")
OUTSIDE_LINK = re.compile(r"(?i)https?://|mailto:")

_TAGS = {*TEXT_TAGS.split(), *MATHS_TAGS.split()}
_ATTRIBUTES = {tag: set(MATHS_ATTRIBUTES.split()) for tag in MATHS_TAGS.split()} | {
    "*": {"align", "style", "title"},
    "a": {"href"},
    "font": {"color"},
    "img": {"alt", "height", "src", "width"},
    "ol": {"start"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
}


def clean_html(html: str) -> str:
    """Keep text, tables, MathML, links to other sites and embedded pictures, with every tag closed.

    Scripts, forms, frames, style sheets, ids and classes go. So does the address of a picture that is not embedded,
    since the browser would ask for it with the reader's cookies.
    """
    return nh3.clean(
        html.encode(errors="replace").decode(),  # nh3 refuses half of a surrogate pair
        tags=_TAGS,
        attributes=_ATTRIBUTES,
        attribute_filter=_filtered,
        url_schemes={"http", "https", "mailto", "data"},
        filter_style_properties=set(STYLES.split()),
    )


def _filtered(tag: str, attribute: str, value: str) -> str | None:
    if attribute == "src":
        return value if EMBEDDED_PICTURE.fullmatch(value) else None
    if attribute == "href":
        return value if OUTSIDE_LINK.match(value) else None
    return value
