import numpy as np
from numpy.typing import ArrayLike, NDArray

from pysim._core.thesaurus import Thesaurus

class CilinTable(Thesaurus):
    def __init__(self, paths: NDArray[np.int64], related: ArrayLike, senses: ArrayLike, offsets: ArrayLike) -> None: ...
