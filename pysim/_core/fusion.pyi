import numpy as np
from numpy.typing import NDArray

from pysim._core.encoded import Encoded
from pysim._core.thesaurus import Thesaurus

class Fusion:
    def __init__(
        self,
        thesaurus: Thesaurus,
        row_bytes: int,
        quantised: bool,
        thesaurus_weight: float,
        sharpness: float,
        character_weight: float,
    ) -> None: ...
    def paired(self, a: Encoded, b: Encoded, out: NDArray[np.float32]) -> None: ...

class Strip:
    def __init__(self, fusion: Fusion) -> None: ...
    def table(self, rows: Encoded, columns: Encoded, out: NDArray[np.float32], start: int, stop: int) -> None: ...
