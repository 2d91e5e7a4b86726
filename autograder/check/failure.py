"""How a check says no."""

from typing import Any

from autograder.model.result import Picture


class Failure(Exception):
    """Fails a check. The student reads the message, so it must hold no expected value.

    `mistakes` are names for the class report, and `credit` is the share of the check's points that is kept.

    Example:
        raise Failure("The cost axis is linear.", "linear-axis", credit=0.5)
    """

    def __init__(self, message: str, *mistakes: str, credit: float = 0) -> None:
        super().__init__(message)
        self.message = message
        self.mistakes = mistakes
        self.credit = credit
        self.named: Any = None  # the catalogued Mistake that explains all of it, and so can be charged just once
        self.about = ""  # the function that was compared; a cell reports one failure about it
        self.picture: Picture | None = None
        self.is_a_crash = False  # whether the student's code gave no result

    def __str__(self) -> str:
        return self.message

    @property
    def was_stopped(self) -> bool:
        return "stopped" in self.mistakes

    def as_plain(self) -> "Failure":
        """Return a copy that marking may change, and that holds on to nothing in the kernel."""
        plain = Failure(self.message, *self.mistakes, credit=self.credit)
        vars(plain).update({name: getattr(self, name) for name in vars(plain)})
        return plain

    def excuse(self, reason: str) -> None:
        """Keep the marks, because this follows from a mistake that is charged elsewhere."""
        self.message, self.credit = reason, 1


class Raised(Failure):
    """The student's code gave no result. `kind` is the name of its exception, Undefined or Stopped.

    An exception of the student's code is also an instance of its own class, so `pytest.raises(ValueError)` sees it.
    """

    def __init__(self, message: str, kind: str, *mistakes: str) -> None:
        super().__init__(message, *mistakes)
        self.kind = kind
        self.is_a_crash = True


def require(condition: object, message: str, *mistakes: str) -> None:
    """Fail the check with this message unless the condition holds. `mistakes` are names for the class report.

    Example:
        require(plot.y_scale == "log", "The cost axis is linear.", "linear-axis")
    """
    if not condition:
        raise Failure(message, *mistakes)
