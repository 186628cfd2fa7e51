"""The table that ships with pysim: vectors and IDF, as scripts/build_vectors.py saved them."""

import functools
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pysim.support import storage
from pysim.support.errors import DataError

FOLDER = Path(__file__).parent.parent / "data" / "bundled"


@functools.cache
def _tree() -> storage.Tree:
    return storage.load(FOLDER, "vectors")


@contextmanager
def bundled_state() -> Iterator[storage.Tree]:
    try:
        with storage.damage_reported(FOLDER):
            yield _tree()
    except (DataError, FileNotFoundError) as error:
        cause = str(error).partition(";")[0]
        raise DataError(f"the bundled vectors cannot be read ({cause}); reinstall pysim") from None
