"""A request's bytes: how many may wait, and for how long."""

import asyncio
import contextlib
import re

import h11
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import Message, Receive, Scope, Send

from pysim.serve import limits

_JSON = re.compile(r"application/([\w.-]+\+)?json\s*(;.*)?", re.IGNORECASE)
_POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_INLINE = "; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'"  # which Swagger's page needs
_HEADERS = [
    (b"x-content-type-options", b"nosniff"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


class Waiting:
    """The requests that have been let in. Only the event loop counts them, so there is no lock."""

    requests = size = 0

    def add(self, requests: int, size: int) -> None:
        if self.requests + requests > limits.WAITING or self.size + size > limits.WAITING_BYTES:
            most = f"{limits.WAITING:,} requests, or {limits.WAITING_BYTES:,} bytes of them"
            raise HTTPException(429, f"the server is at its limit of {most}, waiting; try again", {"retry-after": "1"})
        self.requests, self.size = self.requests + requests, self.size + size


class Exchange:
    """One request's body and reply, on their way."""

    def __init__(self, scope: Scope, receive: Receive, send: Send, waiting: Waiting) -> None:
        self.headers, self._path, self._receive, self._send = Headers(scope=scope), scope["path"], receive, send
        self._waiting, self._requests, self._room, self._received = waiting, 0, 0, 0
        self._deadline = asyncio.get_running_loop().time() + limits.BODY_SECONDS
        self._has_more = scope["method"] == "POST"

    def _make_room(self, size: int) -> None:
        if size > limits.BODY_BYTES:
            raise HTTPException(413, f"the body is over the limit of {limits.BODY_BYTES:,} bytes; send it in parts")
        self._waiting.add(1 - self._requests, max(size - self._room, 0))
        self._requests, self._room = 1, max(size, self._room)

    def let_in(self) -> None:
        self._make_room(size := int(self.headers.get("content-length", 0)))
        if (size or "transfer-encoding" in self.headers) and not _JSON.fullmatch(self.headers.get("content-type", "")):
            raise HTTPException(415, "send JSON, with the header Content-Type: application/json")

    def leave(self) -> None:
        self._waiting.add(-self._requests, -self._room)

    async def _next(self) -> Message:
        async with asyncio.timeout_at(self._deadline if self._has_more else None):
            message = await self._receive()
        self._has_more = message.get("more_body", False)
        return message

    async def receive(self) -> Message:
        """A body may stall, or not have stated its size."""
        try:
            message = await self._next()
        except TimeoutError:
            late = f"the body took over the limit of {limits.BODY_SECONDS} seconds to arrive"
            raise HTTPException(408, late, {"connection": "close"}) from None
        self._received += len(message.get("body", b""))
        self._make_room(self._received)
        return message

    async def send(self, message: Message) -> None:
        with contextlib.suppress(h11.LocalProtocolError):  # uvicorn has itself answered a request that is not HTTP
            if message["type"] == "http.response.start":
                policy = (b"content-security-policy", (_POLICY + _INLINE * (self._path == "/docs")).encode())
                await self._send({**message, "headers": [*message["headers"], *_HEADERS, policy]})
                return
            await self._send({**message, "more_body": True})
            if not message.get("more_body"):
                with contextlib.suppress(TimeoutError):  # closed while it still writes, a client would get no reply
                    while self._has_more and self.headers.get("connection", "").lower() == "close":
                        await self._next()
                await self._send({"type": "http.response.body"})  # this waits until the reply has been taken
