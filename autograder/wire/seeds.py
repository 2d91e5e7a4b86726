"""Seeds every source of random numbers, so that a submission that seeds nothing always gets the same mark."""

import os
import random
import sys

import numpy as np

from autograder.internals.numpy import seed_new_generators

SEED = 781_904_263  # not one that a question would ask for, or an answer that forgets to seed would pass


def fix() -> None:
    """Seed the global generators, and those that are made later with no seed."""
    random.seed(SEED)
    np.random.seed(SEED)
    seed_new_generators(SEED)
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(SEED)


def vary_in_children() -> None:
    """Give each forked process numbers of its own wherever it would have them in Jupyter."""
    source = random.Random(SEED)

    def reseed() -> None:
        source.seed(source.getrandbits(64))
        random.seed(source.getrandbits(64))
        seed_new_generators(source.getrandbits(64))

    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=source.random, after_in_child=reseed)
