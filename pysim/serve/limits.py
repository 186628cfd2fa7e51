"""What one request, and all that wait, may ask of the server."""

from collections.abc import Iterable

from starlette.exceptions import HTTPException

from pysim._core import LONGEST_TEXT
from pysim.analysis.folding import folding

BODY_BYTES = 16 << 20
CHARACTERS = BODY_BYTES  # Only folding can make a body hold more.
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


def size(text: str | list[str]) -> int:
    """Its characters after folding, which makes 18 of one ligature."""
    return folding().size(text if isinstance(text, str) else "".join(text))


def check_texts(sizes: list[int]) -> None:
    check(max(sizes, default=0), LONGEST_TEXT, "characters in one text")
    check(sum(sizes), CHARACTERS, "characters")


def check_work(sizes: Iterable[tuple[int, int]]) -> None:
    work = sum(a * (b + PAIR_CHARACTERS) for a, b in sizes)
    check(
        work, WORK, f"units of work (for each pair, its first text's characters × (its second's + {PAIR_CHARACTERS}))"
    )
