"""uvicorn keeps a connection for ever that sends no request, or reads no reply. This closes them."""

import asyncio
from typing import cast

from uvicorn.protocols.http.h11_impl import H11Protocol

from pysim.serve import limits


class Connection(H11Protocol):
    """It is h11's protocol, since that limits the headers' size."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._served_at = self.loop.time()
        self._look(False)
        if len(self.connections) > limits.CONNECTIONS:
            idle = [each for each in cast(set[Connection], self.connections) if each._is_idle()]
            min(idle, key=lambda each: each._served_at).transport.abort()

    def _is_idle(self) -> bool:
        return not self.transport.is_closing() and (self.cycle is None or self.cycle.response_complete)

    def _look(self, was_stuck: bool) -> None:
        """One look could catch a reply that has only just been written."""
        is_stuck = self._is_idle() or self.transport.get_write_buffer_size() > 0
        if is_stuck and was_stuck and self.loop.time() - self._served_at >= limits.IDLE_SECONDS:
            self.transport.abort()
        else:
            self._timer = self.loop.call_later(limits.IDLE_SECONDS / 4, self._look, is_stuck)

    def on_response_complete(self) -> None:
        self._served_at = self.loop.time()
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)
