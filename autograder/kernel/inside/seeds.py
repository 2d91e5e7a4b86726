"""Seeds every source of random numbers, so that a submission that seeds nothing always gets the same mark."""

import os
import random
import sys

import numpy as np

from autograder.internals.numpy import seed_new_generators


def fix() -> None:
    random.seed(0)
    np.random.seed(0)
    seed_new_generators(0)
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(0)


def vary_in_children() -> None:
    """Give each forked process numbers of its own wherever it would have them in Jupyter."""
    source = random.Random(0)

    def reseed() -> None:
        source.seed(source.getrandbits(64))
        random.seed(source.getrandbits(64))
        seed_new_generators(source.getrandbits(64))

    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=source.random, after_in_child=reseed)
