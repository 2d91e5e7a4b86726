"""Turns a figure into the picture that the notebook shows."""

import base64
import struct
import zlib

import matplotlib
import numpy as np
from IPython.core.pylabtools import print_figure
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from numpy.typing import NDArray

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
BITS_OF_A_CHANNEL, RGBA, UP_FILTER = 8, 6, 2  # as PNG numbers them


def as_png(figure: Figure) -> str | None:
    """Draw a figure as a PNG in base64, or return None for an empty one.

    IPython draws every figure twice to crop it. Only one that spills over its edge needs that.
    """
    if not figure.axes and not figure.lines:
        return None
    canvas = figure.canvas if isinstance(figure.canvas, FigureCanvasAgg) else FigureCanvasAgg(figure)
    canvas.draw()
    pixels = np.asarray(canvas.buffer_rgba())
    if all((edge == pixels[0, 0]).all() for edge in (pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1])):
        return base64.b64encode(_encoded(pixels)).decode()
    if figure.get_layout_engine():  # it moves things at each drawing, so their box is not yet known
        return print_figure(figure, base64=True)
    box = figure.get_tightbbox(canvas.get_renderer()).padded(matplotlib.rcParams["savefig.pad_inches"])
    return print_figure(figure, bbox_inches=box, base64=True)


def _encoded(pixels: NDArray[np.uint8]) -> bytes:
    """Write RGBA pixels as a PNG. Pillow takes three times as long, since it tries every filter on every row."""
    height, width, _ = pixels.shape
    rows = pixels.reshape(height, 4 * width)
    filtered = np.empty((height, 1 + 4 * width), np.uint8)
    filtered[:, 0], filtered[0, 1:] = UP_FILTER, rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    header = struct.pack(">IIBB3x", width, height, BITS_OF_A_CHANNEL, RGBA)
    chunks = _chunk(b"IHDR", header), _chunk(b"IDAT", zlib.compress(filtered.data, level=1)), _chunk(b"IEND", b"")
    return PNG_SIGNATURE + b"".join(chunks)


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
