"""Makes a forked kernel look as if Jupyter had just started it, in the student's folder."""

import sys
from pathlib import Path

import ipykernel
import matplotlib
from IPython.core.interactiveshell import InteractiveShell

from autograder.internals import ipython


def start_here(shell: InteractiveShell, connection_file: str) -> None:
    folder = Path.cwd()
    sys.argv[:] = [str(Path(ipykernel.__file__).parent.with_name("ipykernel_launcher.py")), "-f", connection_file]
    place = next((i for i, path in enumerate(sys.path) if path.endswith("-packages")), 0)
    sys.path[place:place] = ["", str(folder)]  # the second finds handed-out modules after a change of folder
    ipython.start_in(shell, folder)
    _forget_shadowed_modules(folder)
    if (settings := folder / "matplotlibrc").is_file():
        matplotlib.rc_file(settings, use_default_template=False)


def _forget_shadowed_modules(folder: Path) -> None:
    """A module in the notebook's folder comes before an installed one, even if we have that one loaded already."""
    own = {path.stem for path in folder.iterdir() if path.suffix == ".py" or (path / "__init__.py").is_file()}
    if shadowed := {name for name in own if name in sys.modules} - sys.stdlib_module_names - {"__main__"}:
        for name in [name for name in sys.modules if name.partition(".")[0] in shadowed]:
            del sys.modules[name]
