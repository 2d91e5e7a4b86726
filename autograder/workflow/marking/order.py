"""Orders answers so that similar ones come together. The order says nothing of who wrote them."""

import itertools
import re
import zlib
from collections.abc import Mapping

import numpy as np

FEATURES = 1024
LONGEST = 4000  # characters of an answer that are compared


def similar_together(texts: Mapping[str, str]) -> list[str]:
    """The keys of the texts, each followed by the most similar of those that are left.

    The most typical text comes first, so that a rubric grows from the common cases.
    """
    keys = sorted(texts)
    if not keys:
        return []
    vectors = _vectors([texts[key] for key in keys])
    likeness = vectors @ vectors.mean(axis=0)
    is_placed = np.zeros(len(keys), dtype=bool)
    order = []
    for _ in keys:
        nearest = int(np.where(is_placed, -np.inf, likeness).argmax())
        order.append(keys[nearest])
        is_placed[nearest] = True
        likeness = vectors @ vectors[nearest]
    return order


def _vectors(texts: list[str]) -> np.ndarray:
    """A row of length one for each text, from its words and pairs of words. Rare ones weigh more."""
    present = np.zeros((len(texts), FEATURES), dtype=np.float32)
    for row, text in enumerate(texts):
        words = re.findall(r"\w+|\S", text[:LONGEST].casefold())
        terms = {*words, *map(" ".join, itertools.pairwise(words))}
        present[row, [zlib.crc32(term.encode(errors="replace")) % FEATURES for term in terms]] = 1
    weighted = present * np.log1p(len(texts) / (1 + present.sum(axis=0)))
    return weighted / np.maximum(np.linalg.norm(weighted, axis=1, keepdims=True), 1e-9)
