import numpy as np
from numpy.typing import NDArray

from pysim._core.encoded import Encoded
from pysim._core.formula import Formula
from pysim._core.sinks import Sink

class Scan:
    def __init__(self, formula: Formula, query: Encoded, corpus: Encoded) -> None: ...
    def fill(self, start: int, stop: int) -> None: ...
    def search(
        self, sink: Sink, row: int, ids: NDArray[np.int64], alive: NDArray[np.bool_] | None, start: int, stop: int
    ) -> None: ...
