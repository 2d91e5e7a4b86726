"""Errors whose message is written for the user: it names the cause and the next step."""


class Refusal(Exception):
    """A command cannot start, and has changed nothing."""


class Unreadable(Exception):
    """One submission cannot be graded. It gets no score, and the others go on."""
