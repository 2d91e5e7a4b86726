import pytest

from autograder.kernel.inside.shell import INSTALLING


@pytest.mark.parametrize(
    ("command", "left"),
    [
        ("pip install a", "_"),
        ("pip3.11 -q install a 2>&1 > /dev/null", "_"),
        ('"/my env/bin/python" -m pip install -U a', "_"),
        ("sudo apt-get -y install graphviz", "_"),
        ("uv pip install a", "_"),
        ("mkdir d && conda install -y a; ls", "mkdir d &&_; ls"),
        ("pip list | grep install", None),
        ("pip show numpy", None),
        ("cat install.txt", None),
        ("python setup.py install", None),
    ],
)
def test_only_the_installing_part_of_a_line_is_left_out(command, left):
    assert INSTALLING.sub("_", command) == (left or command)
