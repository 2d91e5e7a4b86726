"""What a named mistake keeps. One scale serves all the exercises, so that like mistakes cost alike."""

from typing import TypedDict


class Credit(TypedDict, total=False):
    """The keywords of `Mistakes.add` that set the credit."""

    credit: float
    as_slips: int
    may_be_slip: bool


SLIP = Credit(as_slips=1)
TWO_SLIPS = Credit(as_slips=2)
WRONG_IDEA = Credit(credit=0.3)
# These results come from a wrong idea or from work left undone, or else from a slip. A repair tells which.
IDEA_OR_SLIP = Credit(credit=0.3, may_be_slip=True)
UNDONE_OR_SLIP = Credit(credit=0, may_be_slip=True)
UNDONE = Credit(credit=0)
