"""The little that the toolkit reads from Markdown."""

import functools
import itertools

from markdown_it import MarkdownIt

_blocks = MarkdownIt("commonmark").disable(["inline", "lheading"])
_code_spans = MarkdownIt("zero").enable("backticks")


@functools.lru_cache(4096)
def last_heading(text: str) -> str:
    """The last heading in the text, without backticks; or nothing."""
    pairs = itertools.pairwise(_blocks.parse(text))
    headings = [content.content for opening, content in pairs if opening.type == "heading_open"]
    return headings[-1].replace("`", "").strip() if headings else ""


def with_code_spans(text: str) -> str:
    """The text as HTML: escaped, with what stands between backticks set as code."""
    return _code_spans.renderInline(text)
