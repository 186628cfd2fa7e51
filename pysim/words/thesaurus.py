"""What CiLin and HowNet have in common."""

from collections.abc import Iterable

from pysim._core import thesaurus
from pysim.support.storage import Tree


class Thesaurus:
    """Folded words, each with an entry in a compiled table. This base class knows none."""

    name = "none"

    def __init__(self, words: Iterable[str] = (), table: thesaurus.Thesaurus | None = None) -> None:
        self.entries = {word: entry for entry, word in enumerate(words)}
        self.table = table or thesaurus.Thesaurus()

    def __len__(self) -> int:
        return len(self.entries)

    def __contains__(self, word: object) -> bool:
        return word in self.entries

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self):,} words>"

    def state(self) -> Tree:
        return {"kind": self.name}
