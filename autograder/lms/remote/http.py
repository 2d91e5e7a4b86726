"""Carries every request to an LMS: with time limits, bounded retries, and the token for the LMS's own origin alone."""

import json
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from http.cookiejar import DefaultCookiePolicy
from typing import Any
from urllib.parse import quote, unquote, urljoin

import requests
from urllib3.util import parse_url

from autograder import __version__
from autograder.formats.folder import Allowance
from autograder.lms.remote.base import LmsError, RemoteFile, Unreachable
from autograder.model.limits import MB

LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
PAUSES = (1, 2, 4, 8, 16)  # seconds before each further try
LONGEST_PAUSE = 60
PASSING_FAULTS = (500, 502, 503, 504)
REDIRECTS = (301, 302, 303, 307, 308)
MOST_REDIRECTS = 5
LARGEST_REPLY = 64 * MB
SILENT_SECONDS = 60  # without a byte from the server
REPLY_SECONDS = 600  # for the whole of one reply

Origin = tuple[str, str, int]
Fields = Mapping[str, Any]


class TooLarge(LmsError):
    """A reply was longer than its limit, and was not read to its end."""


class NotFound(LmsError):
    """The server has nothing at that address."""


@dataclass(frozen=True)
class Reply:
    status: int
    content: bytes = field(repr=False)
    headers: Mapping[str, str] = field(repr=False)
    next_page: str = field(default="", repr=False)

    @property
    def is_throttled(self) -> bool:
        """Was the request turned away unread, because too many came? Older Canvas servers say so with 403."""
        return self.status == 429 or (self.status == 403 and b"Rate Limit Exceeded" in self.content[:200])

    def json(self) -> Any:
        try:
            return json.loads(self.content)
        except (ValueError, RecursionError):
            raise LmsError("The server's answer is not that of an LMS's API. Check the address.") from None


def origin_of(url: str) -> Origin:
    """The scheme, host and port, as the library that makes the connection reads them."""
    try:
        parts = parse_url(url)
    except ValueError:
        parts = None
    if not parts or not parts.host or parts.auth or parts.scheme not in ("http", "https"):
        raise LmsError("That is not a web address such as https://canvas.example.edu.")
    return parts.scheme, parts.host.lower(), parts.port or (443 if parts.scheme == "https" else 80)


class Http:
    """One session with the LMS at `address`. A relative url is taken to lie below that address."""

    def __init__(self, address: str, token: str, sleep: Callable[[float], None] = time.sleep) -> None:
        self.address, self.origin, self.sleep = address.rstrip("/"), origin_of(address), sleep
        self.silent_seconds: float = SILENT_SECONDS
        if not re.fullmatch(r"[!-~]{8,2000}", token):
            raise Unreachable("The token is too short, or holds a space or a special letter. Copy it again.")
        self._token = token
        self._require_private(self.origin)
        self._session = requests.Session()
        self._session.auth = lambda request: request  # or else requests would send a password from ~/.netrc
        self._session.cookies.set_policy(DefaultCookiePolicy(allowed_domains=[]))
        self._session.headers["User-Agent"] = f"descent-autograder/{__version__}"
        # Even when it follows no redirect, requests would read one's whole body, of any size.
        self._session.get_redirect_target = lambda resp: None  # type: ignore[method-assign]
        self._session.trust_env = self.origin[1] not in LOOPBACK  # a proxy would see a plain request's token

    def close(self) -> None:
        self._session.close()

    def without_token(self, text: str) -> str:
        """A server's own words, made fit for a message: short, on one line, and without the token."""
        for form in (self._token, quote(self._token, safe="")):
            text = text.replace(form, "[token]")
        return "".join(letter if letter.isprintable() else " " for letter in text[:300])

    def own_url(self, url: str) -> str:
        """A link of the LMS's, such as to a list's next page. Refuses one that leads elsewhere."""
        if origin_of(urljoin(self.address, url)) != self.origin:
            raise LmsError(f"{self.address} links to another host. Connect again, with the address that it uses.")
        return url

    def request(
        self,
        method: str,
        url: str,
        *,
        params: Fields | None = None,
        data: Fields | None = None,
        files: Mapping[str, tuple[str, bytes, str]] | None = None,
        is_repeatable: bool = True,
        token_field: str | None = "",
        most_bytes: int = LARGEST_REPLY,
    ) -> Reply:
        """Make a request, and return its reply if that is a success.

        The token goes as a Bearer header, or in the form field `token_field`, or not at all if that is None. It goes
        to the LMS's own origin alone. A request that adds something is not repeatable: it is tried again only when
        it was throttled. A redirect is followed with a plain GET.
        """
        url = urljoin(self.address + "/", url)
        for _ in range(MOST_REDIRECTS + 1):
            options = self._options(url, params, data, token_field)
            reply = self._with_retries(method, url, {**options, "files": files}, is_repeatable, most_bytes)
            if reply.status not in REDIRECTS:
                return self._successful(reply, url)
            if method != "GET" and token_field is not None and reply.status != 303:
                raise Unreachable(f"{self.address} has moved. Connect again, with the address that your browser shows.")
            url = urljoin(url, reply.headers.get("Location", ""))
            method, params, data, files, is_repeatable = "GET", None, None, None, True
            token_field = None if token_field else ""
        raise LmsError(f"{self.origin[1]} redirects more than {MOST_REDIRECTS} times. Check the address.")

    def download(self, file: RemoteFile, allowance: Allowance, token_field: str = "") -> bytes:
        """A file's content, within the allowance. With `token_field` it is a POST, so no url has the token."""
        left = int(allowance.limits.submission_mb * MB) - allowance.size
        if file.size > left:
            allowance.take(file.size)
        try:
            reply = self.request("POST" if token_field else "GET", file.url, token_field=token_field, most_bytes=left)
        except TooLarge:
            allowance.take(left + 1)
            raise
        if file.size and len(reply.content) != file.size:  # such as a page that asks to log in
            raise LmsError(f"{len(reply.content)} bytes came for a file of {file.size} bytes.")
        allowance.take(len(reply.content))
        return reply.content

    def _require_private(self, origin: Origin) -> None:
        if origin[0] != "https" and not (origin[1] in LOOPBACK and self.origin[1] in LOOPBACK):
            raise LmsError(f"The address of {self.without_token(origin[1])} must begin with https://.")

    def _options(self, url: str, params: Fields | None, data: Fields | None, token_field: str | None) -> dict[str, Any]:
        """The request's fields and headers, with the token if it may go to this url."""
        origin, headers = origin_of(url), {}
        self._require_private(origin)
        if origin != self.origin:
            if self._token in unquote(f"{url} {params} {data}"):
                raise LmsError("The LMS asked for the token to be sent to another host. It was not sent.")
        elif token_field:
            data = {**(data or {}), token_field: self._token}
        elif token_field is not None:
            headers["Authorization"] = f"Bearer {self._token}"
        return {"params": params, "data": data, "headers": headers}

    def _with_retries(self, method: str, url: str, options: dict[str, Any], is_repeatable: bool, most: int) -> Reply:
        pauses = list(PAUSES)
        while True:
            reply = self._once(method, url, options, most)
            if isinstance(reply, str):
                fault, asked, may_repeat = reply, "", is_repeatable
            elif reply.is_throttled or reply.status in PASSING_FAULTS:
                fault = "is getting too many requests" if reply.is_throttled else f"failed with error {reply.status}"
                asked, may_repeat = reply.headers.get("Retry-After", ""), is_repeatable or reply.is_throttled
            else:
                return reply
            if not may_repeat or not pauses:
                is_down = may_repeat and (isinstance(reply, str) or reply.status != 500)
                host = self.without_token(origin_of(url)[1])
                raise (Unreachable if is_down else LmsError)(f"{host} {fault}. Try again later.")
            self.sleep(min(max(pauses.pop(0), int(asked[:6]) if asked.isdecimal() else 0), LONGEST_PAUSE))

    def _once(self, method: str, url: str, options: dict[str, Any], most: int) -> Reply | str:
        """The reply, or why there is none. The library's own errors are dropped, since they hold the request."""
        end = time.monotonic() + REPLY_SECONDS
        try:
            with self._session.request(
                method, url, **options, timeout=self.silent_seconds, allow_redirects=False, stream=True
            ) as response:
                content = bytearray()
                limit = most if response.status_code == 200 else LARGEST_REPLY
                for chunk in response.iter_content(65536):
                    content += chunk
                    if len(content) > limit:
                        raise TooLarge(f"The server's answer is larger than {limit // MB} MB.")
                    if time.monotonic() > end:
                        return "answers too slowly"
                next_page = response.links.get("next", {}).get("url", "")
                return Reply(response.status_code, bytes(content), response.headers, next_page)
        except requests.exceptions.SSLError:
            return "has no certificate that this machine trusts (REQUESTS_CA_BUNDLE can name one)"
        except requests.Timeout:
            return f"did not answer within {self.silent_seconds:g} seconds"
        except (requests.RequestException, ValueError):
            return "cannot be reached, or broke off its answer"

    def _successful(self, reply: Reply, url: str) -> Reply:
        if 200 <= reply.status < 300:
            return reply
        host = self.without_token(origin_of(url)[1])
        if reply.status == 401 and "WWW-Authenticate" in reply.headers and origin_of(url) == self.origin:
            raise Unreachable(f"{host} does not accept the token. Make a new one, and run `autograder connect` again.")
        is_json = "json" in reply.headers.get("Content-Type", "")
        words = f": {self.without_token(reply.content.decode(errors='replace'))}" if is_json else ""
        kind = NotFound if reply.status == 404 else LmsError
        raise kind(f"{host} refused the request with error {reply.status}{words}.")
