"""Takes in one file as the body of a request. It may be gigabytes, so it is never held in memory."""

import asyncio
from typing import Any

from jupyter_server.auth.decorator import authorized
from tornado import web
from tornado.http1connection import HTTP1Connection

from autograder.model.errors import Refusal, explained
from autograder.model.limits import MB
from autograder.web.handler import Handler
from autograder.web.uploads import Upload


@web.stream_request_body
class UploadHandler(Handler):
    """Answers with the file's id, which a form then sends in its place."""

    SUPPORTED_METHODS = ("POST",)
    _upload: Upload | None = None
    _fault = ""

    async def prepare(self, **options: Any) -> None:
        """Tornado reads nothing of the body before this has ended."""
        await super().prepare(**options)
        await self._begin()  # type: ignore[misc]

    @web.authenticated
    @authorized
    async def _begin(self) -> None:
        visit, length = self.visit(), self.request.headers.get("Content-Length", "")
        try:
            largest = await asyncio.to_thread(lambda: visit.course.limits.download_mb)
            if not length.isdecimal() or int(length) > largest * MB:
                raise Refusal(
                    f"An upload must state its size, and may be {largest} MB at most. "
                    "Collect it in parts, or raise c.Autograder.download_mb."
                )
            self._upload = await asyncio.to_thread(visit.site.uploads.new, visit.text("name"), int(length))
            self._upload.path.touch()
        except (Refusal, OSError) as error:
            self._fail(visit, 409, explained(error))
            return
        assert isinstance(self.request.connection, HTTP1Connection)
        self.request.connection.set_max_body_size(int(length))

    def data_received(self, chunk: bytes) -> None:
        if self._upload:
            try:
                with self._upload.path.open("ab") as file:
                    file.write(chunk)
            except OSError as error:
                self._fault = explained(error)
                self._abandon()

    async def post(self) -> None:
        if self._upload:
            upload, self._upload = self._upload, None
            self._send({"id": upload.id})
        else:
            self._fail(self.visit(), 409, self._fault)

    def on_connection_close(self) -> None:
        super().on_connection_close()
        self._abandon()

    def on_finish(self) -> None:
        self._abandon()

    def _abandon(self) -> None:
        """Remove a file that did not arrive whole."""
        if upload := self._upload:
            self._upload = None
            self.settings["autograder_site"].uploads.remove(upload.id)
