"""The places in a notebook where a student could put a script. Each script calls `ran`."""

import html

RAN = "console.log('ran')"
TAG = f'<img src=x onerror="{RAN}"><script>{RAN}</script>'
BREAK_OUT = f'">{TAG}'
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
SVG = f'<svg xmlns="http://www.w3.org/2000/svg" onload="{RAN}"><script>{RAN}</script></svg>'
BUNDLES = [
    {"text/html": f"<table><tr><td>A cell</td></tr></table>{TAG}"},
    {"text/html": f'<iframe srcdoc="{html.escape(TAG)}"></iframe>'},
    {"text/html": f"<math><mtext><table><mglyph><style><!--</style><img title='--&gt;{TAG}'>"},
    {"application/javascript": RAN},
    {"text/javascript": RAN},
    {"image/svg+xml": SVG},
    {"image/png": BREAK_OUT},
    {"image/png": PIXEL},
    {"application/vnd.jupyter.widget-view+json": {"model_id": f"</script>{TAG}"}},
    {"text/vnd.mermaid": TAG},
]
TEXT_BUNDLES = [{"text/markdown": TAG}, {"text/latex": f"$\\href{{javascript:{RAN}}}{{x}}$ {TAG}"}, {"text/plain": TAG}]
METADATA = {
    "image/png": {"width": BREAK_OUT, "height": 20, "alt": BREAK_OUT},
    "text/html": {"isolated": True},
    "filenames": {"image/png": BREAK_OUT},
}
PROSE = (
    f"**Bold**, $\\frac{{a}}{{b}}$ and ![a dot](attachment:dot.png)\n\n{TAG} {SVG} [a](javascript:{RAN}) "
    f"![](attachment:bad.png) ![](/logout)\n\n```mermaid\n{TAG}\n```\n$\\href{{javascript:{RAN}}}{{x}}$"
)
ATTACHMENTS = {"dot.png": {"image/png": PIXEL}, "bad.png": {f"image/png{BREAK_OUT}": BREAK_OUT}}


def outputs():
    shown = [{"output_type": "display_data", "data": data, "metadata": METADATA} for data in BUNDLES + TEXT_BUNDLES]
    return [
        *shown,
        {"output_type": "stream", "name": "stdout", "text": f"\x1b[31m{TAG}"},
        {"output_type": "error", "ename": TAG, "evalue": TAG, "traceback": [TAG]},
    ]


def notebook():
    """A notebook as stock nbgrader could leave it in autograded/."""
    labels = {"nbgrader": {"grade": True, "solution": True, "grade_id": BREAK_OUT, "points": 1}, "tags": [BREAK_OUT]}
    cells = [
        {"cell_type": "markdown", "source": PROSE, "attachments": ATTACHMENTS, "metadata": labels, "id": BREAK_OUT},
        {"cell_type": "raw", "source": TAG, "metadata": {"raw_mimetype": "text/html"}},
        {"cell_type": "code", "source": f"%%html\n{TAG}", "metadata": {}, "execution_count": TAG, "outputs": outputs()},
    ]
    widgets = {"application/vnd.jupyter.widget-state+json": {"state": {f"</script>{TAG}": {}}}}
    metadata = {"title": TAG, "widgets": widgets, "language_info": {"name": BREAK_OUT}}
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
