"""The stored text of an answer tells different pictures apart, and changes for nothing else."""

import time

import pytest

from autograder.pages.prose import markdown
from autograder.scoring.answers import as_shown
from tests import notebooks as nb
from tests.unit.pages.reading import pictures_in, png


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("![](plot.png)", "plot.png"),
        ("<img src=plot.png width=400>", "plot.png"),
        ('<IMG SRC = "plot.png">', "plot.png"),
        ("![](plot(1).png)", "plot(1).png"),
        ("![plot][1]\n\n[1]:\n  plot.png", "plot.png"),
        ("![](plot.png 'My plot')", "plot.png"),
        ("![]( plot.png )", "plot.png"),
        ("![](L%C3%B6sung.png)", "Lösung.png"),
        (r"![](a\_b&amp;c.png)", "a_b&c.png"),
        ("<a href='figures/plot'>here</a>", "figures/plot"),
    ],
)
def test_a_picture_that_the_page_shows_tells_answers_apart(text, name):
    assert pictures_in(markdown(text, read=lambda asked, _: png("red") if asked == name else None)) == ["red"]
    red, blue = (as_shown(text, [nb.text(text)], {name: png(colour)}) for colour in ("red", "blue"))
    assert red != blue and red.count("\n[picture ") == 1


@pytest.mark.parametrize("cell", [nb.text("I made plot.png, ![](my_plot.png)."), nb.cell("src = 'plot.png'")])
def test_a_picture_that_is_only_mentioned_leaves_the_text_as_it_is(cell):
    assert as_shown(cell["source"], [cell], {"plot.png": png("red")}) == cell["source"]


def test_a_text_full_of_links_is_quick():
    text = "".join(f"]({number})" for number in range(50_000))
    started = time.process_time()
    as_shown(f"a.png {text}", [nb.text("")], {"a.png": png("red")})
    assert time.process_time() - started < 3
