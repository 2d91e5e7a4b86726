"""How a check says no."""

from typing import Any

from autograder.model.result import Picture


class Failure(Exception):
    """Raise `Failure(message, *mistakes, credit=0)` to fail a check.

    The student reads the message, so do not put an expected value in it. `mistakes` are names for the class report.
    `credit` is the share of the check's points that the student keeps. To show two curves on the feedback page, set the
    attribute `picture` to a `Picture`.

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
        """Let the student keep all the points, because the failure follows from a mistake that is charged elsewhere.

        The student reads the reason instead of the message.

        Example:
            failure.excuse("This follows from the mistake in mean.")
        """
        self.message, self.credit = reason, 1


class Raised(Failure):
    """This `Failure` says that the student's code gave no result.

    Its attribute `kind` is the name of the student's exception, or "Undefined", or "Stopped". An exception from the
    student's code also keeps its own class, so `pytest.raises(ValueError)` catches it.

    Example:
        outcome = student.mean.attempt([])
        require(isinstance(outcome, Raised), "An empty list should raise an error.")
    """

    def __init__(self, message: str, kind: str, *mistakes: str) -> None:
        super().__init__(message, *mistakes)
        self.kind = kind
        self.is_a_crash = True


def require(condition: object, message: str, *mistakes: str) -> None:
    """Fail the check with this message unless the condition is true.

    `mistakes` are names for the class report.

    Example:
        require(plot.y_scale == "log", "The cost axis is linear.", "linear-axis")
    """
    if not condition:
        raise Failure(message, *mistakes)
