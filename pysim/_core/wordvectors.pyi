from typing import Any

from numpy.typing import ArrayLike, NDArray

from pysim._core.strings import Strings

LARGEST_INT8: int

class VectorTable:
    row_bytes: int
    quantised: bool
    def __init__(
        self, words: Strings, rows: NDArray[Any], lengths: ArrayLike, aliases: Strings, alias_rows: ArrayLike
    ) -> None: ...
    def vector(self, word: str) -> tuple[NDArray[Any], float]: ...

def check_int8(rows: NDArray[Any]) -> None: ...
