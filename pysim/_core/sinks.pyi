import numpy as np
from numpy.typing import NDArray

class Sink:
    ids: NDArray[np.int64]

class Best(Sink):
    scores: NDArray[np.float32]
    def __init__(self, rows: int, k: int, cutoff: float) -> None: ...

class First(Sink):
    def __init__(self, rows: int, cutoff: float) -> None: ...
