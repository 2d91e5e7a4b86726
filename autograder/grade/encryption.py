"""Which Dask addresses keep answers off the open network, and why a TLS connection failed."""

import ipaddress
import re
import ssl
from pathlib import Path
from typing import Any

from autograder.model.errors import Refusal

ENCRYPTED_SCHEMES = ("tls", "wss")
ALLOW_UNENCRYPTED = "or add --unencrypted if you trust the network"
# Strict, since a ws:// address is read as a URL, in which 127.0.0.1:80@example.org means example.org.
_HOST_AND_PORT = re.compile(r"(?:\[(?P<ipv6>[0-9a-fA-F:.]+)\]|(?P<host>[\w.]+))(?::\d+)?", re.ASCII)
_SETTINGS = "distributed.comm.tls"


def is_encrypted(address: str) -> bool:
    """Whether Dask speaks TLS to this address."""
    return address.rpartition("://")[0] in ENCRYPTED_SCHEMES


def is_protected(address: str) -> bool:
    """Whether what is sent to this address is encrypted, or never leaves the machine. No name is looked up."""
    scheme, _, location = address.rpartition("://")
    if scheme in (*ENCRYPTED_SCHEMES, "inproc"):
        return True
    match = _HOST_AND_PORT.fullmatch(location)
    if not match:
        return False
    host = match["ipv6"] or match["host"]
    if host.lower() == "localhost":
        return True
    try:
        number = ipaddress.ip_address(host)
    except ValueError:
        return False
    if isinstance(number, ipaddress.IPv6Address) and number.ipv4_mapped:
        return number.ipv4_mapped.is_loopback
    return number.is_loopback


def require_protected(address: str) -> None:
    """Refuse a scheduler that answers would reach unencrypted."""
    if not is_protected(address):
        raise Refusal(
            f"{address} is neither a TLS address nor a loopback address, so the answers and the students' work "
            "could cross the network unencrypted. Nothing was sent.\n"
            f"Use a tls:// address (see docs/cluster.md), or 127.0.0.1 for this machine, {ALLOW_UNENCRYPTED}."
        )


def require_settings(address: str, security: Any) -> None:
    """Refuse unless this distributed.Security holds what a client needs to connect to the address."""
    if is_encrypted(address):
        _require_certificates(security)
    elif security.require_encryption:
        raise Refusal(
            f"{address} is not a TLS address, and Dask's settings on this machine require one. "
            "Use a tls:// address, or unset distributed.comm.require-encryption."
        )


def _require_certificates(security: Any) -> None:
    files = {
        f"{_SETTINGS}.ca-file": security.tls_ca_file,
        f"{_SETTINGS}.client.cert": security.tls_client_cert,
    }
    if missing := [setting for setting, file in files.items() if not file]:
        raise Refusal(
            f"TLS is not set up on this machine. Set {' and '.join(missing)} in ~/.config/dask/distributed.yaml, "
            "as docs/cluster.md shows."
        )
    files[f"{_SETTINGS}.client.key"] = security.tls_client_key  # optional: the certificate's file may hold the key
    for setting, file in files.items():
        if file and "\n" not in file:  # with a line break, it is the content and not a path
            try:
                Path(file).read_bytes()
            except OSError as error:
                raise Refusal(f"{file} cannot be read: {error.strerror}. Correct {setting}, or that file.") from None
    try:
        security.get_connection_args("client")
    except ssl.SSLError as error:
        raise Refusal(
            f"This machine's TLS files cannot be used ({error.reason or error}). Check that {_SETTINGS}.ca-file and "
            "client.cert are PEM certificates, and that client.key is the key of client.cert."
        ) from None


def why_not_connected(address: str, error: BaseException) -> str:
    """The cause of a failed connection to the scheduler, and the next step."""
    from distributed.comm import CommClosedError

    causes: list[BaseException] = [error]
    while earlier := causes[-1].__cause__ or causes[-1].__context__:
        causes.append(earlier)
    for cause in causes:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return (
                f"The certificate of the scheduler at {address} is not trusted: {cause.verify_message}. "
                f"Check the address, that the certificate is in date, and that {_SETTINGS}.ca-file signed it."
            )
        if isinstance(cause, ssl.SSLError) and cause.reason == "WRONG_VERSION_NUMBER":
            return f"What answers at {address} does not speak TLS. Start the scheduler as docs/cluster.md shows."
    # Dask retries a port where nothing listens, and then raises a plain OSError.
    if isinstance(error, CommClosedError) and is_encrypted(address):
        return (
            f"The scheduler at {address} hung up, as it does when it does not trust this machine's certificate. "
            f"Check that {_SETTINGS}.client.cert is in date, and that the scheduler's ca-file signed it. "
            f"Dask says: {error.__cause__ or error}"
        )
    if isinstance(error, CommClosedError):
        return f"What answers at {address} hung up. If it is a scheduler that uses TLS, begin its address with tls://."
    return f"No Dask scheduler answers at {address}: {error}"
