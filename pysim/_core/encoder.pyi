from collections.abc import Callable, Iterable
from typing import Any

from pysim._core.cutter import Cutter
from pysim._core.encoded import Encoded
from pysim._core.lexicon import Lexicon

class Encoder:
    cutter: Cutter
    def __init__(
        self,
        cutter: Cutter,
        lexicon: Lexicon,
        find_negations: Callable[[list[str], list[int]], bytearray | None],
        negators: str,
        by_characters: bool,
    ) -> None: ...
    def encode(
        self, texts: list[Any], advance: Callable[[float], None] | None = None, sort: bool = True
    ) -> Encoded: ...
    def encode_words(self, words: Iterable[str]) -> Encoded: ...
