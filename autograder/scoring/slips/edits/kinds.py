"""The kinds of slip."""

from enum import Enum


class Kind(Enum):
    """Each value is what the student is asked. It is a question, since only the effect of the edit is confirmed."""

    OPERATOR = "is each operator here the right one?"
    CONDITION = "does this condition say what you mean?"
    BRACKETS = "are the brackets where you mean them?"
    OFF_BY_ONE = "is something here off by one?"
    VALUE = "is each fixed value here the right one?"
    SIGN = "is each sign here right?"
    ORDER = "is everything here in the right order?"
    NAME = "is each name here the one that you mean?"
    FUNCTION = "does each function here do what you mean?"
    CALL = "is this called as it should be?"
    AXIS = "which axis is this meant to run along?"
    SHAPE = "does each value here have the shape and type that you mean?"
    INDEX = "is this the part of the data that you mean?"
    COPY = "is this meant to work on the original, or on a copy?"
    START = "what does this hold at first?"
    UPDATE = "what is meant to happen to the old value?"
    LOST_RESULT = "what does this give, and where does that go?"
    MISSING_STEP = "is a step of the calculation missing here?"
    EXTRA_STEP = "does every part of this belong here?"
    EXTRA_STATEMENT = "does this statement belong here as it stands?"
    MISSING_STATEMENT = "is a statement missing near here?"
    RETURN = "does the function return what it should, on every path?"
    EMPTY_INPUT = "what happens here if the input is empty?"
    INSIDE_LOOP = "is this meant to be inside the loop?"
    OUTSIDE_LOOP = "is this meant to be outside the loop?"
    INDENTATION = "is this indented as you mean it?"
    PLACE = "is this in the right place among the steps?"
    LEAVING = "where is the loop meant to go on from here?"
    SYNTAX = "is this written so that Python can read it?"

    @property
    def label(self) -> str:
        """Its name in the class report and in JSON."""
        return "slip-" + self.name.lower().replace("_", "-")
