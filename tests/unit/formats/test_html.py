import pytest

from autograder.formats.html import clean_for_notebook, clean_markdown_for_page, clean_output_for_page


@pytest.mark.parametrize(
    ("html", "cleaned"),
    [
        ("a<script>run()</script><style>p {}</style>", "a"),
        ("<img src=x onerror=run()>", "<img>"),
        ('<img src="/logout"><img src="https://example.org/seen.png">', "<img><img>"),
        ('<a href="javascript:run()">a</a>', '<a rel="noopener noreferrer">a</a>'),
        ('<a href="data:text/html,x">a</a>', '<a rel="noopener noreferrer">a</a>'),
        ('<iframe srcdoc="x"></iframe><svg onload="run()"></svg><form><input></form>', ""),
        ('</div><p id="why" class="score" style="position:fixed;color:red">a', '<p style="color:red">a</p>'),
        ('<math href="javascript:run()"><mi>x</mi></math>', "<math><mi>x</mi></math>"),
        ("\ud800", "?"),
    ],
)
def test_what_could_act_on_the_page_is_dropped(html, cleaned):
    assert clean_for_notebook(html) == cleaned


@pytest.mark.parametrize(
    "html",
    [
        '<table><tbody><tr><th colspan="2">a &lt; b</th></tr></tbody></table>',
        '<math display="block"><mfrac><mi>x</mi><mn>2</mn></mfrac></math>',
        '<img src="data:image/png;base64,AAAA" width="30">',
        '<a href="https://example.org/" rel="noopener noreferrer">a</a>',
    ],
)
def test_tables_maths_pictures_and_links_stay(html):
    assert clean_for_notebook(html) == html


@pytest.mark.parametrize("clean", [clean_output_for_page, clean_markdown_for_page])
def test_only_a_notebook_keeps_what_could_hide_text(clean):
    html = '<details><p style="color:white">a</p><font color="white">b</font></details>'
    assert (clean_for_notebook(html), clean(html)) == (html, "<p>a</p><font>b</font>")


@pytest.mark.parametrize("clean", [clean_for_notebook, clean_output_for_page, clean_markdown_for_page])
def test_every_policy_keeps_the_same_text_and_pictures(clean):
    html = '<kbd>a</kbd><big>b</big><img src="data:image/bmp;base64,AA\nAA">'
    assert clean(f'{html}<img src="/logout"><script>run()</script>\ud800') == f"{html}<img>?"
