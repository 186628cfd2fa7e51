"""The model and the index that requests are answered from."""

import ctypes
import gc
import logging
import os
import sys
import threading
import time
from dataclasses import dataclass

from pysim.index.index import Index
from pysim.model import Model
from pysim.scoring.settings import RELEVANCE, SIMILARITY
from pysim.support import storage

_POLL_SECONDS, _RETRY_SECONDS = 0.25, 2
_log = logging.getLogger("pysim")


def _return_memory() -> None:
    """glibc would keep what an old index took, scattered over its threads' arenas."""
    gc.collect()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


@dataclass(frozen=True)
class Edition:
    model: Model
    index: Index | None


class Served:
    """A request reads `current` once, so it sees one index whole, with that index's model."""

    def __init__(self, model: Model) -> None:
        self.current = Edition(model, None)


class Watched(Served):
    """A saved index. A thread opens each new save, and only then takes it in place of the last."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        storage.read_manifest(folder, "index")  # says better than the stamp what is wrong with a folder
        self._open()
        threading.Thread(target=self._watch, daemon=True).start()

    def _stamp(self) -> tuple[int, ...]:
        return storage.stamp(os.stat(os.path.join(self._folder, storage.MANIFEST)))

    def _open(self) -> None:
        stamp = self._stamp()
        with storage.without_mapping():
            index = Index.load(self._folder)
        for by in (SIMILARITY, RELEVANCE):  # finds any damage, and builds the postings before a request waits for them
            index.search("的", by=by)
        self.current, self._opened = Edition(index.model, index), stamp

    def _watch(self) -> None:
        failure = None
        while True:
            time.sleep(_RETRY_SECONDS if failure else _POLL_SECONDS)
            try:
                if self._stamp() != self._opened:
                    self._open()
                    _log.info("opened the new index, of %s texts", f"{len(self.current.index or ()):,}")
                    time.sleep(_POLL_SECONDS)  # for the requests that still use the last one
                    _return_memory()
                failure = None
            except (OSError, ValueError, MemoryError) as error:  # it may still be being copied
                if str(error) != failure:
                    _log.warning("still serving the last index: %s", error)
                failure = str(error)
