"""Reads HTML as a person would, and makes pictures to put into it."""

import base64

from bs4 import BeautifulSoup


def parsed(html):
    return BeautifulSoup(html, "html.parser")


def text_of(html):
    return " ".join(parsed(html).get_text().split())


def png(mark):
    """Enough of a picture to be known as one, and to be told from another."""
    return b"\x89PNG\r\n\x1a\n" + mark.encode()


def encoded(mark):
    return base64.b64encode(png(mark)).decode()


def pictures_in(html):
    return [base64.b64decode(image["src"].partition(",")[2])[8:].decode() for image in parsed(html)("img")]
