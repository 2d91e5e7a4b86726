import numpy as np
import pytest

from tests.staff import LATE_POLICY, Staff, at


@pytest.fixture
def staff(tmp_path):
    """A new course with no roster and no late policy."""
    return Staff(tmp_path / "course")


@pytest.fixture
def strict(tmp_path):
    """A course with Ann and Bob on its roster, in which each day after noon on 1 December costs a tenth."""
    staff = Staff(tmp_path / "course", LATE_POLICY)
    staff.roster()
    staff.due(at(1))
    return staff


@pytest.fixture(autouse=True)
def entropy():
    """A check seeds NumPy's source of new generators, which other tests must not inherit."""
    source = np.random.bit_generator.randbits
    yield
    np.random.bit_generator.randbits = source
