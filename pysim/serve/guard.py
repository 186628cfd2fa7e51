"""Who may ask, and how much may wait. All is decided from the headers, before any of the body is read."""

import asyncio
import hashlib
import hmac
import logging
import re
import traceback
from collections.abc import Container

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pysim.serve import limits
from pysim.serve.replies import refusal

_LOOPBACK = re.compile(r"(localhost\.?|127(\.[0-9]{1,3}){3}|\[::1\])(:[0-9]*)?", re.IGNORECASE)
_JSON = re.compile(r"application/([\w.-]+\+)?json\s*(;.*)?", re.IGNORECASE)
_TOO_LARGE = f"the body is over the limit of {limits.BODY_BYTES:,} bytes; send it in parts"
_POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_INLINE = "; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'"  # which Swagger's page needs
_HEADERS = [
    (b"x-content-type-options", b"nosniff"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


def _digest(key: str) -> bytes:
    """Of one length, so that comparing two says nothing of the key's."""
    return hashlib.sha256(key.encode()).digest()


def _is_cross_origin(headers: Headers) -> bool:
    """A proxy may have changed the host, but a browser says where its request comes from."""
    origin, host = headers.get("origin"), headers.get("host", "").lower()
    if origin is None or headers.get("sec-fetch-site") == "same-origin":
        return False
    return origin.lower() not in (f"http://{host}", f"https://{host}")


def _limited(receive: Receive) -> Receive:
    """For a body that does not state its size, or that stalls."""
    size, deadline = 0, asyncio.get_running_loop().time() + limits.BODY_SECONDS
    is_whole = False

    async def limited() -> Message:
        nonlocal size, is_whole
        try:
            async with asyncio.timeout_at(None if is_whole else deadline):
                message = await receive()
        except TimeoutError:
            late = f"the body took over the limit of {limits.BODY_SECONDS} seconds to arrive"
            raise HTTPException(408, late, {"connection": "close"}) from None
        size, is_whole = size + len(message.get("body", b"")), not message.get("more_body")
        if size > limits.BODY_BYTES:
            raise HTTPException(413, _TOO_LARGE)
        return message

    return limited


class Guard:
    """Only the event loop runs it, so its counts need no lock."""

    def __init__(self, app: ASGIApp, key: str | None, is_local: bool, public: Container[str]) -> None:
        self._app, self._key, self._is_local, self._public = app, key and _digest(key), is_local, public
        self._waiting = self._waiting_bytes = 0

    def _check_caller(self, path: str, headers: Headers) -> None:
        if self._is_local and not _LOOPBACK.fullmatch(headers.get("host", "")):
            raise HTTPException(403, "this server answers only to localhost; for other names give it --host and a key")
        if _is_cross_origin(headers):
            raise HTTPException(403, "this server does not answer pages of another origin")
        if self._key and path not in self._public:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            if not hmac.compare_digest(_digest(given.strip()), self._key) or scheme.lower() != "bearer":
                message = "send the server's key, as the header Authorization: Bearer KEY"
                raise HTTPException(401, message, {"www-authenticate": "Bearer"})

    def _room_for(self, headers: Headers) -> int:
        """The bytes that the body may take."""
        size = limits.BODY_BYTES if "transfer-encoding" in headers else int(headers.get("content-length", 0))
        if size > limits.BODY_BYTES:
            raise HTTPException(413, _TOO_LARGE)
        if size and not _JSON.fullmatch(headers.get("content-type", "")):
            raise HTTPException(415, "send JSON, with the header Content-Type: application/json")
        if self._waiting >= limits.WAITING or self._waiting_bytes + size > limits.WAITING_BYTES:
            most = f"{limits.WAITING:,} requests, or {limits.WAITING_BYTES:,} bytes of them"
            raise HTTPException(429, f"the server is at its limit of {most}, waiting; try again", {"retry-after": "1"})
        return size

    async def _pass_on(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        self._check_caller(scope["path"], headers)
        if scope["method"] != "POST":  # no other method has its body read, or scores anything
            await self._app(scope, receive, send)
            return
        size = self._room_for(headers)
        self._waiting, self._waiting_bytes = self._waiting + 1, self._waiting_bytes + size
        try:
            await self._app(scope, _limited(receive), send)
        finally:
            self._waiting, self._waiting_bytes = self._waiting - 1, self._waiting_bytes - size

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                policy = _POLICY + _INLINE * (scope["path"] == "/docs")
                message["headers"] = [*message["headers"], *_HEADERS, (b"content-security-policy", policy.encode())]
            await send(message)

        try:
            await self._pass_on(scope, receive, with_headers)
        except HTTPException as error:
            await refusal(error.status_code, error.detail, error.headers)(scope, receive, with_headers)
        except Exception as error:  # the app has replied. The error's own message could quote a text
            frames = "".join(traceback.format_tb(error.__traceback__)[-5:])
            logging.getLogger("pysim").error("a request failed with %s in\n%s", type(error).__name__, frames)
