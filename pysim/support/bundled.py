"""The tables that ship with pysim, as the scripts build_vectors.py and build_dictionary.py saved them."""

import functools
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pysim.support import storage
from pysim.support.errors import DataError

DATA = Path(__file__).parent.parent / "data"
FOLDERS = {"vectors": DATA / "bundled", "dictionary": DATA / "dictionary"}


@functools.cache
def _tree(kind: str) -> storage.Tree:
    return storage.load(FOLDERS[kind], kind)


@contextmanager
def bundled_state(kind: str) -> Iterator[storage.Tree]:
    try:
        with storage.damage_reported(FOLDERS[kind]):
            yield _tree(kind)
    except (DataError, FileNotFoundError) as error:
        cause = str(error).partition(";")[0]
        raise DataError(f"the bundled {kind} cannot be read ({cause}); reinstall pysim") from None


def data_lines(name: str) -> list[str]:
    return [line for line in (DATA / name).read_text("utf-8").splitlines() if line and not line.startswith("#")]
