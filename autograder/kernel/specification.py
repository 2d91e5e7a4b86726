"""Which program a notebook's kernel is."""

import functools
import sys
from dataclasses import dataclass

from jupyter_client.kernelspec import KernelSpecManager, NoSuchKernel

from autograder.model.errors import Refusal


@dataclass(frozen=True)
class Specification:
    command: tuple[str, ...] = ()  # empty for our own kernel, which is this very Python
    environment: tuple[tuple[str, str], ...] = ()


@functools.cache
def specification_of(name: str, is_stock: bool = False) -> Specification:
    """Look a kernel up by its name. With `is_stock`, even this Python's is started as Jupyter would start it."""
    try:
        spec = KernelSpecManager().get_kernel_spec("python3" if name in ("", "python") else name)
    except NoSuchKernel:
        raise Refusal(
            f"The source notebook asks for the kernel {name!r}, which is not installed here. Install it, "
            "or name one that `jupyter kernelspec list` shows in c.ExecutePreprocessor.kernel_name."
        ) from None
    command = tuple(part.replace("{resource_dir}", spec.resource_dir) for part in spec.argv)
    if command[0] in ("python", "python3", sys.executable) and "ipykernel_launcher" in command:
        command = (sys.executable, *command[1:], "--HistoryManager.hist_file=:memory:") if is_stock else ()
    return Specification(command, tuple(spec.env.items()))
