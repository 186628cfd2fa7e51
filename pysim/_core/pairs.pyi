from typing import Any

import numpy as np
from numpy.typing import NDArray

from pysim._core.encoded import Encoded
from pysim._core.encoder import Encoder
from pysim._core.formula import Formula

class PairScorer:
    def __init__(self, formula: Formula) -> None: ...
    def similarity(self, encoder: Encoder, text_a: object, text_b: object) -> float: ...
    def paired(self, texts_a: Encoded, texts_b: Encoded, out: NDArray[np.float32], start: int, stop: int) -> None: ...
    def analyse(self, texts_a: Encoded, texts_b: Encoded) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]: ...
