"""Code with its faulty line."""

from bs4 import BeautifulSoup

from autograder.model.result import Fault, faulty_lines
from autograder.pages.code import highlighted


def test_the_marked_line_has_the_number_that_the_feedback_gives_it():
    two_cells = "name = 'x'\n\ndef f(v):\n    return v - 1"
    page = BeautifulSoup(
        highlighted(two_cells, faulty_lines(two_cells, [Fault(2, "return v - 1", "slip", "")])), "html.parser"
    )
    assert [line["data-number"] for line in page(class_="line")] == ["", "", "1", "2"]
    assert page.mark.get_text().strip() == "return v - 1"
