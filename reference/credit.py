"""What a named mistake keeps. One scale serves all the exercises, so that like mistakes cost alike."""

SLIP = {"as_slips": 1}
TWO_SLIPS = {"as_slips": 2}
WRONG_IDEA = {"credit": 0.3}
# These results come from a wrong idea or from work left undone, or else from a slip. A repair tells which.
IDEA_OR_SLIP = {"credit": 0.3, "may_be_slip": True}
UNDONE_OR_SLIP = {"credit": 0, "may_be_slip": True}
UNDONE = {"credit": 0}
