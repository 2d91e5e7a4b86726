"""Markdown with maths: nothing vanishes, and nothing runs or loads."""

import random
import re
import time

import pytest

from autograder.pages.code import LONGEST
from autograder.pages.prose import markdown
from tests.unit.pages.reading import encoded, parsed, pictures_in, png, text_of


@pytest.mark.parametrize(
    "text",
    [
        "x<y and y>z",
        "a<b and c>d, so <b>",
        "<your answer>",
        "<!-- it diverges -->",
        "<script>alert(1)</script><style>p {}</style>",
        "<textarea>one</textarea> <details>two</details>",
        "It costs $5 and then $10.",
        "From 5$ to 9$.",
        "2*3*4 and a**2 + b**2",
        r"$\frac{1}$ and $\unknown x$",
        "$50% of all$",
        r"$\phantom{no} x$",
        "$" + r"\sideset{a}{b}{" * 30 + "x" + "}" * 30 + "$",
        r"$\def\a{\a\a}\a$",
    ],
)
def test_what_is_neither_markup_nor_sound_maths_stays_as_typed(text):
    assert text_of(markdown(text)) == text


@pytest.mark.parametrize(
    "text",
    [
        "|a|\n|-|\n|1|secret|",
        "[note]: secret",
        '[a](http://a.example "secret")',
        ">" * 50 + " secret",
        "```x = secret\n```",
    ],
)
def test_words_that_markdown_would_drop_are_shown(text):
    assert "secret" in text_of(markdown(text))


@pytest.mark.parametrize(
    ("text", "display"),
    [
        ("$a_1 * b_2 * c$", "inline"),
        ("$ a_1 $", "inline"),
        (r"\(a_1\)", "inline"),
        (r"\\(a_1\\)", "inline"),
        ("so $$a_1\n- b\n=\nc$$ holds", "block"),
        (r"\[a_1\]", "block"),
        ("\\begin{align}\na_1 &= b \\\\\n&= c\n\\end{align}", "block"),
        (r"$$\begin{aligned} a_1 &= \begin{bmatrix} 1 & 2 \end{bmatrix} \end{aligned}$$", "block"),
        ("| size |\n|---|\n| $|a_1|$ |", "inline"),
        ("> $$\n> a_1\n> $$", "block"),
    ],
)
def test_maths_becomes_mathml(text, display):
    page = parsed(markdown(text))
    [formula] = page("math")
    assert (formula["display"], formula.msub.get_text()) == (display, "a1")
    assert not page("pre") and not re.search(r"[$\\&>]", page.get_text())


def test_half_of_a_character_does_not_stop_a_page():
    assert text_of(markdown("a \ud83d $b\ud83d$")) == "a ? b?"


def test_dollars_in_code_are_no_maths():
    page = parsed(markdown("`$a$`\n\n```python\nb = '$b$'\n```\n\n    $c$\n\n\\$d\\$"))
    assert page.get_text().split() == ["$a$", "b", "=", "'$b$'", "$c$", "$d$"]


def test_markdown_and_plain_html_are_rendered():
    text = "# Why\n**bold** <i>it</i> H<sub>2</sub>O<br>\n\n2. two\n5. five\n\n|a|b|\n|-|-:|\n|1|2|\n\n~~no~~ &alpha;"
    page = parsed(markdown(text))
    assert [page.find(tag).get_text() for tag in ("h1", "strong", "i", "sub", "s")] == ["Why", "bold", "it", "2", "no"]
    assert [item["value"] for item in page("li")] == ["2", "5"]
    assert page.find("td", align="right").get_text() == "2" and not page("pre")


def test_every_picture_is_shown_once_and_a_missing_one_is_named():
    attached = {"a b.png": {"image/png": encoded("attached")}, "spare.png": {"image/png": encoded("unplaced")}}
    files = {"plot.png": png("linked"), "other.png": png("only a link"), "data.csv": b"1,2"}
    text = (
        f"![](attachment:a%20b.png) ![](data:image/png;base64,{encoded('embedded')}) <img src='plot.png' width=9>"
        "![](plot.png) [see](other.png) ![](gone.png) ![](data.csv) ![](https://a.example/far.png)"
    )
    html = markdown(text, attached, lambda name, _: files.get(name))
    assert pictures_in(html) == ["attached", "embedded", "linked", "unplaced", "only a link"]
    assert all(name in text_of(html) for name in ("gone.png", "data.csv", "a.example/far.png"))


def test_a_cut_is_stated_and_an_embedded_picture_does_not_cause_one():
    assert "is cut after 30,000 characters" in markdown("word " * LONGEST)
    assert text_of(markdown(f"![](data:image/png;base64,{encoded('x' * LONGEST)}) end")) == "end"


PIECES = [
    *"< > $ $$ ` ``` * _ | [ ] ( ) ! \" ' { } # \\ & % - 1. \\( \\) \\[ \\] \ue000 \ue001 0".split(),  # noqa: SIM905
    *["\n", "\n\n", " ", "    ", "\n> ", "\n|-|-|\n", "<!--", "-->", "</div>", "<div id=sum class=total>", "</b>"],
    *["<b style='position:fixed'>", "<a href='javascript:f()'>", "</a>", "[x](javascript:f())", "[x](/logout)"],
    *["<img src=//a.example/x onerror=f()>", "![](http://a.example/x)", "<svg onload=f()>", "<script>", "<table>"],
    *[r"\href{javascript:f()}{x}", r"\style{color:red}{x}", r"\class{total}{x}", r"\text{<img src=x>}", r"\frac"],
]


def test_random_hostile_text_stays_harmless_and_keeps_its_words():
    chance = random.Random(14)
    for _ in range(500):
        words = [f"Q{number}Z" for number in range(6)]
        text = "".join("".join(chance.choices(PIECES, k=chance.randrange(4))) + f" {word} " for word in words)
        [box] = parsed(markdown(text)).contents
        assert all(word in box.get_text() + "".join(str(tag.attrs) for tag in box("a")) for word in words), text
        for tag in box.find_all():
            assert tag.name not in ("script", "style", "svg", "img"), text
            assert not any(name in ("id", "style") or name.startswith("on") for name in tag.attrs), text
            assert set(tag.get("class", ())) <= {"remark", "latex"} and tag.get("href", "http").startswith("http"), text


@pytest.mark.parametrize(
    "piece",
    ["[", "![a](", "\\(", "\\[", "\\begin{a}", "$x$ ", "$$ ", "<b><div></b></div>", "*a ", "> - ", "${{{{{{x$ "],
)
def test_a_huge_hostile_text_is_quick(piece):
    started = time.process_time()
    markdown(piece * 100_000)
    assert time.process_time() - started < 3


@pytest.mark.parametrize(
    "text",
    [
        "f(x^*) <= f(x) and ||x - x^*|| is small",
        "θ**2 + φ**2 and α*β*γ",
        "A.*B + C.*D, x'*y + z'*w and |a|*|b|*|c|",
        "By (*) and (**), and (*) again",
        "{a}_{i} + {b}_{j}, |x_*| and |y_*|",
        r"$a \not\implies b$, $\not x$ and $\cancel{y}$",
    ],
)
def test_no_sign_is_taken_for_emphasis_or_dropped(text):
    assert text_of(markdown(text)) == text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (r"in \[0, 1\], not \(0, 1\)", "in [0, 1], not (0, 1)"),
        (r"\[0, 1\) and \(0, 1\]", "[0, 1) and (0, 1]"),
        (r"\(a + b\) / 2", "(a + b) / 2"),
        (r"\(0, \infty\)", "(0,∞)"),
        (r"\(f(a, b_1)\)", "f(a,b1)"),
        (r"$a \not\le b \not< c \not\to d \not= e \not{=} f \not\in g$", "a≰b≮c↛d≠e≠f∉g"),
    ],
)
def test_brackets_and_negations_keep_their_meaning(text, shown):
    assert text_of(markdown(text)) == shown


@pytest.mark.parametrize(
    "text",
    ["**b**.", "(**b**)", "a:**b**", "'**b**'", "这是**b**内容", "_**b**_", "**_b_**", "|**b**|\n|-|", "***b***"],
)
def test_emphasis_beside_punctuation_is_still_rendered(text):
    page = parsed(markdown(text))
    assert page.strong.get_text() == "b" and not re.search("[*_]", page.get_text())
