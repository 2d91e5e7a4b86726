"""Every LMS that the toolkit knows."""

from autograder.lms.base import Lms
from autograder.lms.blackboard import Blackboard
from autograder.lms.brightspace import Brightspace
from autograder.lms.canvas import Canvas
from autograder.lms.moodle import Moodle

PLAIN = Lms()
KNOWN: list[Lms] = [Moodle(), Brightspace(), Blackboard(), Canvas()]  # those with the more telling files first
