import numpy as np
from numpy.typing import NDArray

from pysim._core.blocks import Block
from pysim._core.formula import Formula
from pysim._core.sinks import Sink

TILE_SIZE: int

class TileScorer:
    def __init__(self, formula: Formula) -> None: ...
    def match(self, lanes: Block, readers: Block, best: NDArray[np.float32], start: int, stop: int) -> None: ...
    def first_way(
        self,
        lanes: Block,
        readers: Block,
        best: NDArray[np.float32],
        scores: NDArray[np.float32],
        row: int,
        column: int,
        start: int,
        stop: int,
    ) -> None: ...
    def second_way(
        self,
        lanes: Block,
        readers: Block,
        best: NDArray[np.float32],
        scores: NDArray[np.float32],
        row: int,
        column: int,
        sink: Sink | None,
        start: int,
        stop: int,
    ) -> None: ...
