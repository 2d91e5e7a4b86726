"""What can go wrong on the wire."""


class Garbage(Exception):
    """The other side sent something that is no message."""


class CannotCross(Exception):
    """One of our own values is too large to send, or must not be sent."""


class Refused(TypeError):
    """An operation that would be sound in one process is not allowed across two."""
