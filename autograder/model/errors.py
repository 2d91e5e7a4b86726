"""Errors whose message is written for the user: it names the cause and the next step."""


class Refusal(Exception):
    """A command cannot start, and has changed nothing."""


class NoScore(Exception):
    """One submission gets no score, and the others go on. The student may read the cause; the advice is for staff."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(f"{cause} {advice}".strip())
        self.cause, self.advice = cause, advice


class Unreadable(NoScore):
    """The work cannot be found in what was handed in."""


def explained(error: Exception) -> str:
    """Any error that stopped a workflow, in words for its user."""
    if isinstance(error, Refusal):
        return str(error)
    if isinstance(error, OSError):
        return f"{error}. Nothing is lost. Fix that, and try again."
    return (
        f"The toolkit failed with {type(error).__name__}: {error}. Nothing is lost. The server's log has the details."
    )
