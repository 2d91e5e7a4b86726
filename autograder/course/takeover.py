"""The setting by which nbgrader's own commands come to the toolkit."""

from traitlets.config import Config

TOOLKIT = "autograder.formgrader.Toolkit"
IF_MOVED_OVER = "autograder.formgrader.IfMovedOver"  # as the settings that are installed with the toolkit have it
STOCK = "nbgrader.exchange.default.Exchange"  # a course that names this asks for stock nbgrader


def named_exchange(config: Config) -> str:
    return str(config.ExchangeFactory.get("exchange", ""))


def takeover_advice(config: Config) -> str:
    """Say what to add if nbgrader's commands would bypass the toolkit by accident. Otherwise return an empty text."""
    if named_exchange(config) in (TOOLKIT, IF_MOVED_OVER, STOCK):
        return ""
    return (
        "In this course, nbgrader's own commands bypass the toolkit, so they can send hidden tests to students "
        "and run work "
        "without the sandbox. Make this the last line of nbgrader_config.py: "
        f'c.ExchangeFactory.exchange = "{TOOLKIT}"'
    )
