"""What CiLin and HowNet have in common."""

from typing import Any

from pysim._core import Strings
from pysim._core import Thesaurus as Table
from pysim.analysis.folding import names_of
from pysim.support.storage import Tree


class Thesaurus:
    """Words, each with an entry in a compiled table. This base class knows none."""

    name = "none"

    def __init__(self, words: Strings | None = None, table: Table | None = None) -> None:
        self.words = Strings.pack([]) if words is None else words
        self.names, self.table = names_of(self.words), table or Table()

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.names.find(word) >= 0

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self):,} words>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Thesaurus, ()

    def state(self) -> Tree:
        return {"kind": self.name}
