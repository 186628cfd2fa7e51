import numpy as np
from numpy.typing import NDArray

from pysim._core.blocks import Block
from pysim._core.formula import Formula
from pysim._core.sinks import Sink

class Sieve:
    def __init__(self, formula: Formula, threshold: float) -> None: ...
    def match(
        self, rows: Block, columns: Block, sink: Sink, crowded: NDArray[np.bool_], start: int, stop: int
    ) -> None: ...
    def settle(self, block: Block) -> NDArray[np.int64]: ...
