"""A corpus for word2vec: raw text files, cut once into a temporary file."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from pysim._core import LONGEST_TEXT
from pysim.scoring.engine import Engine
from pysim.support.decoding import PathLike, read_lines
from pysim.support.workers import Advance

MOST_WORDS = 5_000_000  # distinct words counted at once; past that the rarest are forgotten
_LONGEST_LINE = 1_000  # words; gensim drops what passes 10,000 in a batch of lines
_PASSAGE = re.compile(rf".{{1,{LONGEST_TEXT - 1}}}(?:[\s。！？，]|\Z)|.{{1,{LONGEST_TEXT}}}", re.DOTALL)
_BOUND = 0.15  # of the times that each character of a new word stands alone, it is in that word at least so often
_FEWEST_SIGHTINGS = 8
_MOST_NEW = 100_000


@dataclass(frozen=True)
class Lines:
    """A temporary file of a list of strings on each line, to be read any number of times."""

    path: Path

    def write(self, lines: Iterable[list[str]]) -> "Lines":
        with self.path.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines("\0".join(line) + "\n" for line in lines)
        return self

    def __iter__(self) -> Iterator[list[str]]:
        with self.path.open(encoding="utf-8", newline="\n") as file:
            yield from (line[:-1].split("\0") for line in file)


class _Tally:
    def __init__(self) -> None:
        self.counts, self._rare = Counter[str](), 0

    def add(self, words: Iterable[str]) -> None:
        self.counts.update(words)
        if len(self.counts) > MOST_WORDS:
            self._rare += 1
            self.counts = Counter({word: count for word, count in self.counts.items() if count > self._rare})


def passages(paths: list[PathLike], encoding: str | None) -> Iterator[str]:
    for path in paths:
        for line in read_lines(path, encoding):
            yield from _PASSAGE.findall(line.rstrip("\n").replace("\0", " "))


def new_words(engine: Engine, texts: Iterable[str], least: int, advance: Advance) -> list[str]:
    """Runs of single characters that a tokenizer takes for a word, and that are seldom seen apart: 漫威."""
    guessed, singles = _Tally(), Counter[str]()
    for text in texts:
        own = engine.words(text)
        singles.update([word for word in own if len(word) == 1])
        guessed.add([word for word in engine.guessed_words(text, own) if len(word) > 1])
        advance(3 * len(text))  # roughly its bytes
    return [
        word
        for word, count in guessed.counts.most_common(_MOST_NEW)
        if count >= max(least, _FEWEST_SIGHTINGS, _BOUND * min(map(singles.__getitem__, word)))
        and word not in engine.recipe.vectors
    ]


def cut(engine: Engine, texts: Iterable[str], target: Lines, advance: Advance) -> tuple[Counter[str], int]:
    """Writes the words. Gives how many texts hold each, and how many hold any."""
    holders, total = _Tally(), 0

    def lines() -> Iterator[list[str]]:
        nonlocal total
        for text in texts:
            words = engine.words(text)
            holders.add(dict.fromkeys(words).keys())
            total += bool(words)
            yield from (words[start : start + _LONGEST_LINE] for start in range(0, len(words), _LONGEST_LINE))
            advance(3 * len(text))

    target.write(lines())
    return holders.counts, total
