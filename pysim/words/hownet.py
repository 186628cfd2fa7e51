"""Reading HowNet. The similarity itself is in csrc/words/hownet.pxi."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pysim._core import MOST_ITEMS, HowNetTable, Strings
from pysim.support.decoding import PathLike, encoding_of, read_lines
from pysim.support.errors import DataError
from pysim.support.packing import flatten, stored_strings, strings_state
from pysim.support.storage import Tree
from pysim.words.thesaurus import Thesaurus

MOST_SEMEMES = 5_000  # the table of their distances is square; HowNet has 1,618
_SEMEME = re.compile(r"([0-9]{1,9})\s+(\S.*?)\s+([0-9]{1,9})")
_PART_OF_SPEECH, _DEFINITION = re.compile("[A-Za-z]*"), re.compile(r"[!-~]|.*\|")
_SYMBOLS = "#%$*+&@?!~^"
_PLAIN = 0
_ALPHA, _APART = 1.6, 20  # the path length between sememes of different trees

Item = tuple[int, int]  # key and value, as in csrc/words/hownet.pxi


class _Definitions:
    """Packs each distinct definition into four parts."""

    def __init__(self, sememes: list[str]) -> None:
        # Where a name repeats in the forest, the first one counts.
        self._values = {name.lower(): number for number, name in reversed(list(enumerate(sememes)))}
        self._next_literal = len(sememes)
        self._keys = {"": _PLAIN}
        self.numbers: dict[str, int] = {}
        self.items: list[Item] = []
        self.bounds = [0]
        self.function: list[bool] = []

    def number(self, definition: str) -> int:
        if definition not in self.numbers:
            self.numbers[definition] = len(self.numbers)
            self._pack(definition)
        return self.numbers[definition]

    def _item(self, key: str, name: str) -> Item:
        key, name = key.lower(), name.lower()
        if name not in self._values:  # a literal word, or a sememe that the forest lacks
            self._values[name] = self._next_literal
            self._next_literal += 1
        return self._keys.setdefault(key, len(self._keys)), self._values[name]

    def _pack(self, definition: str) -> None:
        is_function = definition.startswith("{")
        terms = [term.strip() for term in definition.strip("{}").split(",") if term.strip()]
        if not 0 < len(terms) <= MOST_ITEMS:
            raise ValueError(f"a definition must have 1 to {MOST_ITEMS} terms, not {len(terms)}")
        parts: list[list[Item]] = [[], [], [], []]
        for term in terms:
            role, is_relation, value = term.partition("=")
            name = term.lstrip(_SYMBOLS)
            if is_function:
                parts[1].append(self._item("", term))
            elif is_relation:
                parts[2].append(self._item(f"{role}=", value))
            elif name != term:
                parts[3].append(self._item(term[0], name))
            else:
                parts[1 if parts[0] else 0].append(self._item("", term))
        for part in parts:
            self.items += sorted(part, key=lambda item: item[0])
            self.bounds.append(len(self.items))
        self.function.append(is_function)


def _nearness(parents: list[int]) -> NDArray[np.float32]:
    """α / (d + α) for every two sememes. A root is its own parent, and any other parent comes before its child."""
    distance = np.full((len(parents), len(parents)), np.inf, np.float32)
    for node, parent in enumerate(parents):
        if parent != node:
            distance[node, :node] = distance[:node, node] = distance[parent, :node] + 1
        distance[node, node] = 0
    distance[np.isinf(distance)] = _APART
    return (_ALPHA / (distance + _ALPHA)).astype(np.float32)


class HowNet(Thesaurus):
    """Liu and Li's word similarity. Users bring the data: see docs/method.md."""

    name = "hownet"

    def __init__(self, sememes: Iterable[str], parents: Iterable[int], senses: Iterable[str]) -> None:
        """From the forest, parents first, and senses written as word, tab, definition. `load` reads the files."""
        self._sememes, self._parents, self._senses = list(sememes), [int(parent) for parent in parents], list(senses)
        if not 0 < len(self._sememes) == len(self._parents) <= MOST_SEMEMES:
            raise ValueError(f"there must be 1 to {MOST_SEMEMES:,} sememes, each with a parent")
        if not all(0 <= parent <= number for number, parent in enumerate(self._parents)):
            raise ValueError("a sememe comes before its parent")
        definitions = _Definitions(self._sememes)
        words: dict[str, set[int]] = {}
        for sense in self._senses:
            word, _, definition = sense.rpartition("\t")
            words.setdefault(word, set()).add(definitions.number(definition))
        packed = flatten(sorted(numbers) for numbers in words.values())
        nearness = _nearness(self._parents)
        table = HowNetTable(nearness, definitions.items, definitions.bounds, definitions.function, *packed)
        super().__init__(Strings.pack(words), table)

    @classmethod
    def load(cls, folder: PathLike, *, encoding: str | None = None) -> "HowNet":
        """Read WHOLE.DAT and glossary.dat from a folder."""
        sememes, parents = _read_forest(_find(folder, "WHOLE.DAT"), encoding)
        senses = _read_glossary(_find(folder, "glossary.dat"), encoding)
        try:
            return cls(sememes, parents, senses)
        except ValueError as error:
            raise DataError(f"{folder} does not hold HowNet: {error}") from None

    def state(self) -> Tree:
        senses = strings_state(Strings.pack(self._senses))
        return {"kind": self.name, "sememes": self._sememes, "parents": self._parents, "senses": senses}

    @classmethod
    def from_state(cls, state: Tree) -> "HowNet":
        return cls(state["sememes"], state["parents"], stored_strings(state["senses"]))

    def __reduce__(self) -> tuple[Any, ...]:
        return HowNet, (self._sememes, self._parents, self._senses)


def _find(folder: PathLike, name: str) -> Path:
    for path in Path(folder).iterdir() if Path(folder).is_dir() else ():
        if path.name.lower() == name.lower():
            return path
    raise FileNotFoundError(f"{folder} is not a folder with {name}; HowNet needs WHOLE.DAT and glossary.dat")


def _numbered_lines(path: Path, encoding: str | None) -> Iterable[tuple[int, str]]:
    """HowNet is published in GBK, and so full of symbols that no encoding seems to fit it then."""
    return enumerate(read_lines(path, encoding or encoding_of(path.read_bytes()) or "gb18030"), 1)


def _read_forest(path: Path, encoding: str | None) -> tuple[list[str], list[int]]:
    places: dict[int, int] = {}
    sememes: list[str] = []
    parents = []
    for number, line in _numbered_lines(path, encoding):
        if not line.strip():
            continue
        match = _SEMEME.fullmatch(line.strip()) if len(line) < 200 else None
        if not match or int(match[1]) in places:
            raise DataError(f"{path}, line {number}: expected a new id, a sememe and its parent's id: {line[:40]!r}")
        places[int(match[1])] = len(sememes)
        if int(match[3]) not in places:
            raise DataError(f"{path}, line {number}: its parent {match[3]} is not on an earlier line")
        sememes.append(match[2])
        parents.append(places[int(match[3])])
    return sememes, parents


def _read_glossary(path: Path, encoding: str | None) -> list[str]:
    senses = []
    for number, line in _numbered_lines(path, encoding):
        fields = line.rstrip().split("\t") if "\t" in line else line.split(None, 2)
        word, part, definition = (
            [field.strip().strip('"').strip() for field in fields] if len(fields) == 3 else [""] * 3
        )
        if _PART_OF_SPEECH.fullmatch(part) and _DEFINITION.match(definition):
            senses.append(f"{word}\t{' '.join(definition.split())}")
        elif line.strip():
            raise DataError(f"{path}, line {number}: expected a word, a part of speech and a definition: {line[:40]!r}")
    if not senses:
        raise DataError(f"{path} is empty")
    return senses
