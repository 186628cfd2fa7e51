from numpy.typing import ArrayLike

from pysim._core.thesaurus import Thesaurus

MOST_ITEMS: int

class HowNetTable(Thesaurus):
    def __init__(
        self,
        parents: list[int],
        items: ArrayLike,
        bounds: ArrayLike,
        function: ArrayLike,
        senses: ArrayLike,
        offsets: ArrayLike,
    ) -> None: ...
