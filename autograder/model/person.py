"""A student, and how names are compared."""

import re
import unicodedata
from dataclasses import dataclass


@dataclass(frozen=True)
class Person:
    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_user_id: str = ""

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()


def words(text: str) -> list[str]:
    """The words of a name, whatever its letter case, accents and punctuation."""
    letters = (c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", "".join(letters))


def is_usable_id(text: str) -> bool:
    """An id names a folder, and is a part of the exchange's file names."""
    return bool(re.fullmatch(r"[^\s./\\+*?\[\]][^/\\+*?\[\]]{0,99}", text)) and text.isprintable()
