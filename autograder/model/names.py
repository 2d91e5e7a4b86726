"""Splits and compares people's names, whatever their letter case, accents and punctuation."""

import functools
import re
import unicodedata


@functools.lru_cache(20_000)
def words(text: str) -> tuple[str, ...]:
    """The words of a text, in lower case and without accents."""
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    letters = "".join(character for character in decomposed if not unicodedata.combining(character))
    return tuple(re.findall(r"[^\W_]+", letters))


def run_together(text: str) -> str:
    """The words of a text with nothing between them: "Doe, Jane" gives "doejane"."""
    return "".join(words(text))


@functools.lru_cache(20_000)
def spellings(name: str) -> frozenset[str]:
    """The name run together, beginning at each of its words, since an LMS may put the family name first."""
    parts = words(name)
    return frozenset("".join(parts[start:] + parts[:start]) for start in range(len(parts)))


def split_name(name: str) -> tuple[str, str]:
    """The given and the family name of "Jane Doe" or "Doe, Jane"."""
    if "," in name:
        family, _, given = name.partition(",")
    else:
        given, _, family = name.strip().rpartition(" ")
    return given.strip(), family.strip()


def names_agree(one: str, other: str) -> bool:
    """Could both be one person's name? One may lack a part, such as a middle name, or be unknown."""
    shorter, longer = sorted((words(one), words(other)), key=len)
    if set(shorter) <= set(longer) or spellings(one) & spellings(other):
        return True
    return len(shorter) == 1 and len(longer) > 1 and all(word in shorter[0] for word in longer)


def names_overlap(one: str, other: str) -> bool:
    """Does a word of one name stand in the other? Initials and digits do not count."""
    for name, within in ((one, run_together(other)), (other, run_together(one))):
        for word in words(name):
            is_telling = not word.isdigit() and (len(word) > 2 or not word.isascii())
            if is_telling and word in within:
                return True
    return False
