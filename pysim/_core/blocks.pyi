import numpy as np
from numpy.typing import ArrayLike, NDArray

from pysim._core.encoded import Encoded
from pysim._core.formula import Formula

class Block:
    encoded: Encoded
    ids: NDArray[np.int64]
    def __init__(self, formula: Formula, encoded: Encoded, ids: ArrayLike) -> None: ...
    def __len__(self) -> int: ...
    def add_postings(self) -> None: ...
