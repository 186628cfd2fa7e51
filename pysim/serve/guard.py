"""Who may ask. That is decided from the headers, before any of the body is read."""

import hashlib
import hmac
import logging
import re
import traceback
from collections.abc import Container

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from pysim.serve.exchange import Exchange, Waiting
from pysim.serve.replies import refusal

_LOOPBACK = re.compile(r"(localhost\.?|127(\.[0-9]{1,3}){3}|\[::1\])(:[0-9]*)?", re.IGNORECASE)


def _digest(key: str) -> bytes:
    """Of one length, so that comparing two says nothing of the key's."""
    return hashlib.sha256(key.encode()).digest()


def _is_cross_origin(headers: Headers) -> bool:
    """A proxy may have changed the host, but a browser says where its request comes from."""
    origin, host = headers.get("origin"), headers.get("host", "").lower()
    if origin is None or headers.get("sec-fetch-site") == "same-origin":
        return False
    return origin.lower() not in (f"http://{host}", f"https://{host}")


class Guard:
    def __init__(self, app: ASGIApp, key: str | None, is_local: bool, public: Container[str]) -> None:
        self._app, self._key, self._is_local, self._public = app, key and _digest(key), is_local, public
        self._waiting = Waiting()

    def _check_caller(self, path: str, headers: Headers) -> None:
        if self._is_local and not _LOOPBACK.fullmatch(headers.get("host", "localhost")):  # a browser always sends one
            raise HTTPException(403, "this server answers only to localhost; for other names give it --host and a key")
        if _is_cross_origin(headers):
            raise HTTPException(403, "this server does not answer pages of another origin")
        if self._key and path not in self._public:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            if not hmac.compare_digest(_digest(given.strip()), self._key) or scheme.lower() != "bearer":
                message = "send the server's key, as the header Authorization: Bearer KEY"
                raise HTTPException(401, message, {"www-authenticate": "Bearer"})

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        exchange = Exchange(scope, receive, send, self._waiting)
        try:
            self._check_caller(scope["path"], exchange.headers)
            if scope["method"] == "POST":  # no other method has its body read, or scores anything
                exchange.let_in()
            await self._app(scope, exchange.receive, exchange.send)
        except HTTPException as error:
            await refusal(error.status_code, error.detail, error.headers)(scope, receive, exchange.send)
        except Exception as error:  # the app has replied. The error's own message could quote a text
            frames = "".join(traceback.format_tb(error.__traceback__)[-5:])
            logging.getLogger("pysim").error("a request failed with %s in\n%s", type(error).__name__, frames)
        finally:
            exchange.leave()
