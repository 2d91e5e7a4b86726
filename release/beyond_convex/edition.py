"""This edition of the course. The instructor sets the first two values, and students leave the file as it is."""

COST = "1/m"  # what the sum of the squared errors is multiplied by: "1/m" or "1/(2m)"
DATA_SEED = 0  # a whole number; a new one gives every student id a new data set

# The rest follows from those two. A source notebook can use each value in its code and in its text.

if COST == "1/m":
    COST_FACTOR: float = 1  # the cost, as a multiple of the mean squared error
    GRADIENT_FACTOR = 2  # the gradient, as a multiple of the mean of error times input
    COST_NAME = "the mean squared error"
    COST_FRACTION, OTHER_FRACTION, GRADIENT_FRACTION = r"\frac{1}{m}", r"\frac{1}{2m}", r"\frac{2}{m}"
elif COST == "1/(2m)":
    COST_FACTOR = 0.5
    GRADIENT_FACTOR = 1
    COST_NAME = "half the mean squared error"
    COST_FRACTION, OTHER_FRACTION, GRADIENT_FRACTION = r"\frac{1}{2m}", r"\frac{1}{m}", r"\frac{1}{m}"
else:
    raise ValueError(f'COST is {COST!r}. Write "1/m" or "1/(2m)"')
if type(DATA_SEED) is not int:
    raise ValueError(f"DATA_SEED is {DATA_SEED!r}. Write a whole number, such as 2027")

# Each notebook carries this name, so that work for one edition is never marked as work for another.
NAME = "" if (COST, DATA_SEED) == ("1/m", 0) else f"cost {COST}, data seed {DATA_SEED}"


def rate(rate_for_one_over_m: float) -> float:
    """Return the learning rate that takes exactly the steps which the given one takes when the cost has 1/m."""
    return rate_for_one_over_m * (2 // GRADIENT_FACTOR)
