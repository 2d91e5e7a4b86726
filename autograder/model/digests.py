"""Short names for values, by which a change to them is noticed."""

import hashlib


def short_digest(*parts: object) -> str:
    """Equal for parts that print alike."""
    return hashlib.sha256(ascii(list(parts)).encode()).hexdigest()[:32]
