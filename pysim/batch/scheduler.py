"""Talking to a Dask cluster, which may go away at any time."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor, Future, wait
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from pysim.support.errors import require

Result = TypeVar("Result")
_ASK_EVERY, _PATIENCE = 2, 20  # seconds
notes = logging.getLogger("pysim")


def _check_scheduler(client: Any) -> None:
    try:
        if client.status == "running":
            client.sync(client.scheduler.ncores, callback_timeout=_PATIENCE)
            return
    except (OSError, RuntimeError, AttributeError, CancelledError):  # it may close under us
        pass
    raise ConnectionError("the Dask scheduler has gone away; finished shards are kept, so start it and run this again")


def result_of(future: "Future[Result]", executor: Executor | None) -> Result:
    """Without its scheduler, Dask's executor may leave a future unresolved for ever."""
    if client := getattr(executor, "_client", None):
        while not (wait([future], _ASK_EVERY).done or future.cancelled()):
            _check_scheduler(client)
        if future.cancelled() or future.exception():
            _check_scheduler(client)
    return future.result()


@contextmanager
def dask_executor(address: str) -> Iterator[tuple[Executor, int]]:
    """For a command: an executor on a Dask cluster, and how many shards keep its workers busy."""
    distributed = require("distributed", "dask")
    for name in ("distributed", "distributed.client", "tornado.application", "asyncio"):
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)  # they log a lost connection as tracebacks
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except OSError:
        raise ConnectionError(f"no Dask scheduler answers at {address}; start one with `dask scheduler`") from None
    try:
        threads = sum(client.nthreads().values())
        if threads == 0:
            notes.warning(f"the cluster has no workers yet; waiting for `dask worker {address}`")
        yield client.get_executor(pure=False), max(2 * threads, 4)
    except distributed.KilledWorker:
        raise ChildProcessError(
            "workers kept dying on one shard; give them more memory, or lower --shard-size"
        ) from None
    except Exception as error:
        if not isinstance(error, ConnectionError):  # handing a shard out fails in many ways once it is gone
            _check_scheduler(client)
        raise
    finally:
        with suppress(OSError):
            client.close(timeout=5)
