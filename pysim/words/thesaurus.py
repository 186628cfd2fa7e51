"""What CiLin and HowNet have in common."""

import itertools
from collections.abc import Iterable
from typing import Any

from pysim import _core
from pysim.analysis.folding import fold
from pysim.support.storage import Tree


class Thesaurus:
    """Folded words, each with an entry in a compiled table. This base class knows none."""

    name = "none"

    def __init__(self, words: Iterable[str] = (), table: _core.Thesaurus | None = None) -> None:
        # Texts are folded before they are looked up. A word that is already so keeps its entry: 於 adds nothing to 于.
        self.entries = dict(zip(words, itertools.count()))
        for word in [word for word in self.entries if fold(word) != word]:
            self.entries.setdefault(fold(word), self.entries.pop(word))
        self.table = table or _core.Thesaurus()

    def __len__(self) -> int:
        return len(self.entries)

    def __contains__(self, word: object) -> bool:
        return word in self.entries

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self):,} words>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Thesaurus, ()

    def state(self) -> Tree:
        return {"kind": self.name}
