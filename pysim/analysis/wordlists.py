"""The closed lists of words behind the form term and the conflict rules."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import resources

from pysim._core import Flag

# What the core knows of a word by rule: its flags, its antonym poles, and a factor on its weight.
Rule = tuple[int, tuple[int, ...], float]
Axes = list[list[list[str]]]  # axes, each with sides, each with words

_CLASS_FLAGS = {
    "coordinators": Flag.COORDINATOR | Flag.NO_PARTY | Flag.NO_PIVOT,
    "neutral": Flag.NO_PARTY | Flag.NO_PIVOT,
    "symmetric": Flag.COORDINATOR | Flag.NO_PARTY | Flag.NO_PIVOT,
    "links": Flag.NO_PARTY,
    "markers": Flag.MARKER | Flag.NO_PARTY,
    "passives": Flag.PASSIVE | Flag.MARKER | Flag.NO_PARTY,
    "object_markers": Flag.OBJECT_MARKER,
    "converses": Flag.CONVERSE,
    "failures": Flag.FAILURE,
}


def data_lines(name: str) -> list[str]:
    text = (resources.files("pysim") / "data" / name).read_text("utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("#")]


def _axes(name: str) -> Axes:
    return [[side.split() for side in line.split("|")] for line in data_lines(name)]


def _poles(axes: Axes) -> dict[str, tuple[int, ...]]:
    poles: dict[str, tuple[int, ...]] = {}
    for axis, sides in enumerate(axes, 1):
        for side, words in enumerate(sides):
            for word in words:
                poles[word] = (*poles.get(word, ()), axis << 4 | side)
    return poles


@dataclass(frozen=True)
class WordLists:
    """A model saves its own copy, so that later changes to the bundled lists leave its scores alone."""

    classes: dict[str, list[str]]
    antonyms: Axes
    opposite_characters: Axes

    @staticmethod
    @functools.cache
    def bundled() -> "WordLists":
        classes: dict[str, list[str]] = {}
        for line in data_lines("word_classes.txt"):
            name, _, words = line.partition(":")
            classes.setdefault(name, []).extend(words.split())
        return WordLists(classes, _axes("antonyms.txt"), _axes("opposite_characters.txt"))

    def stop_words(self, with_articles: bool) -> list[str]:
        return self.classes["stop"] + (self.classes["articles"] if with_articles else [])

    def antonym_words(self) -> list[str]:
        return [word for axis in self.antonyms for side in axis for word in side]

    def character_poles(self) -> dict[int, int]:
        return {ord(character): poles[0] for character, poles in _poles(self.opposite_characters).items()}

    def rules(self, stop_words: Iterable[str], stop_weight: float) -> dict[str, Rule]:
        flags = dict.fromkeys(stop_words, int(Flag.STOP))
        factors = dict.fromkeys(flags, stop_weight)
        for name, flag in _CLASS_FLAGS.items():
            for word in self.classes[name]:
                flags[word] = flags.get(word, 0) | int(flag)
        poles = _poles(self.antonyms)
        return {word: (flags.get(word, 0), poles.get(word, ()), factors.get(word, 1)) for word in {*flags, *poles}}
