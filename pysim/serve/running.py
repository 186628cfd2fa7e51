"""The app, under uvicorn."""

import logging
import socket

import uvicorn

from pysim.serve import limits
from pysim.serve.app import make_app
from pysim.serve.connections import Connection
from pysim.serve.served import Served


def _listener(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise OSError(f"cannot listen on {host}, port {port}: {error.strerror}; try --host or --port") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply waits 40 ms after its headers
    return listener


def run(served: Served, host: str, port: int, key: str | None, is_local: bool, threads: int) -> None:
    config = uvicorn.Config(
        make_app(served, key, is_local, threads),
        http=Connection,
        ws="none",
        lifespan="off",
        access_log=False,  # an address may hold a text
        log_level="error",
        proxy_headers=False,
        server_header=False,
        backlog=128,  # so many may be accepted before any is counted
        timeout_keep_alive=limits.IDLE_SECONDS,
        timeout_graceful_shutdown=120,
    )
    with _listener(host, port) as listener:
        address = f"[{host}]" if ":" in host else host, listener.getsockname()[1]
        logging.getLogger("pysim").info("serving at http://%s:%d%s", *address, ", with a key" * bool(key))
        uvicorn.Server(config).run([listener])
