"""What we rely on in jupyter_client beyond its documented interface."""

from collections.abc import Mapping
from typing import Any

from jupyter_client.session import DELIM


def socket_address(connection: Mapping[str, Any], port: str) -> str:
    """Return the ZeroMQ address of one of the ports in a connection file, such as "shell_port"."""
    separator = "-" if connection["transport"] == "ipc" else ":"
    return f"{connection['transport']}://{connection['ip']}{separator}{connection[port]}"


def message_parts(frames: list[bytes]) -> list[bytes]:
    """Return the JSON of a message's header, parent header, metadata and content, without checking its signature.

    Raises ValueError if the frames are no message.
    """
    first = frames.index(DELIM) + 2
    return frames[first : first + 4]
