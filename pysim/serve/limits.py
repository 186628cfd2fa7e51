"""What one request, and all that wait, may ask of the server."""

from collections.abc import Iterable, Sequence

from starlette.exceptions import HTTPException

BODY_BYTES = 16 << 20
BODY_SECONDS = 30  # to arrive, or a client that stalls would keep its place for ever
DOCUMENTS = 10_000  # also pairs, and hits
WORK = 10_000_000_000  # a few seconds of one core
PAIR_CHARACTERS = 100  # what meeting a text costs, however short it is
SEARCHED_CHARACTERS = 2_000  # a long query meets every text of the index
EXPLAINED_CHARACTERS = 50_000
FILTER_KEYS = 32
FILTER_VALUES = 100_000  # also ids
WAITING = 256
WAITING_BYTES = 256 << 20
CONNECTIONS = 800  # under the usual limit on open files
IDLE_SECONDS = 75  # longer than most clients keep a connection, so that none is closed under them


def check(amount: int, most: int, what: str) -> None:
    if amount > most:
        raise HTTPException(422, f"the request has {amount:,} {what}, and the limit is {most:,}")


def check_work(pairs: Iterable[Sequence[str]]) -> None:
    work = sum(len(a) * (len(b) + PAIR_CHARACTERS) for a, b in pairs)
    check(
        work, WORK, f"units of work (for each pair, its first text's characters × (its second's + {PAIR_CHARACTERS}))"
    )
