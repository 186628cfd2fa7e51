"""The command that starts the server."""

import os
import signal
import sys

import click

from pysim.cli.options import ModelOptions, model_options, workers_option
from pysim.serve.served import Served, Watched
from pysim.support import storage
from pysim.support.decoding import read_lines
from pysim.support.errors import require
from pysim.support.workers import thread_count

KEY_VARIABLE = "PYSIM_API_KEY"
LOCAL_HOSTS = ("127.0.0.1", "localhost", "::1")


def _key(file: str | None) -> str | None:
    """No message quotes it."""
    key = os.environ.get(KEY_VARIABLE) if file is None else " ".join(read_lines(file))
    if key is None:
        return None
    if not (key := key.strip()) or not all("!" <= character <= "~" for character in key):
        raise click.UsageError(f"{file or KEY_VARIABLE} must hold one key, of ASCII letters, digits and marks")
    return key


@click.command()
@click.option("--index", metavar="FOLDER", help="Search this saved index, and each later save; score by its model.")
@click.option("--host", default=LOCAL_HOSTS[0], show_default=True, help="Where to listen. Past localhost, needs a key.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one.")
@click.option("--key-file", metavar="FILE", help=f"The key that callers must send; or set {KEY_VARIABLE}.")
@workers_option
@model_options
def serve(
    index: str | None, host: str, port: int, key_file: str | None, workers: int | None, parts: ModelOptions
) -> None:
    """Rerank, score and search over HTTP, with a page to try them."""
    key, is_local = _key(key_file), host.lower() in LOCAL_HOSTS
    if not (key or is_local):
        raise click.UsageError(f"--host {host} needs a key: set {KEY_VARIABLE}, or pass --key-file")
    if index is not None and parts.given():
        raise click.UsageError(f"an index keeps its own model, so --index cannot go with {parts.given()[0]}")
    run = require("pysim.serve.running", "serve").run
    with storage.without_mapping():
        served = Served(parts.build()) if index is None else Watched(index)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # uvicorn passes it on once the requests are finished
    run(served, host, port, key, is_local, thread_count(workers))
