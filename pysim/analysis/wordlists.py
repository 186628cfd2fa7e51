"""The closed lists of words behind the form term and the conflict rules."""

import functools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pysim._core import Asked, Flag, Intent
from pysim.analysis.reading import measures
from pysim.support.bundled import data_lines

# What the core knows of a word by rule: a factor on its weight, and another in a query; its head's place among the
# rules, its flags, its two antonym poles, its pole as a character, and what it asks for.
Rule = tuple[float, float, int, int, int, int, int, int, int]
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
    "modifiers": Flag.MODIFIER,
    "attributives": Flag.ATTRIBUTIVE,
    "variants": Flag.VARIANT,
    "operators": Flag.OPERATOR,
    "incidental": Flag.INCIDENTAL,
}
_ANY_BUT_WHEN = Asked.HOW | Asked.WHY | Asked.WHERE | Asked.WHO | Asked.AMOUNT | Asked.WHETHER


def _asked(classes: dict[str, list[str]]) -> dict[str, int]:
    found: dict[str, int] = {}
    for name, words in classes.items():
        verb, _, kind = name.partition("_")
        if verb in ("asks", "hints"):
            bits = Asked[kind.upper()] | Asked.HINT * (verb == "hints") | _ANY_BUT_WHEN * (kind == "open")
            found |= {word: found.get(word, 0) | bits for word in words}
    return found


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

    def rules(
        self, stop_words: Iterable[str], weights: Mapping[str, float], heads: dict[str, str], settings: Any
    ) -> dict[str, Rule]:
        flags, stops = dict.fromkeys(measures(), int(Flag.MEASURED)), set(stop_words)
        listed = self.bundled().classes | self.classes  # a saved model may be older than a class
        classes = ((listed[name], flag) for name, flag in _CLASS_FLAGS.items())
        for words, flag in ((stops, Flag.STOP), ((" ",), Flag.INCIDENTAL), *classes):
            flags |= {word: flags.get(word, 0) | int(flag) for word in words}
        poles, opposites = (
            _poles(axes * bool(settings.antonym_penalty)) for axes in (self.antonyms, self.opposite_characters)
        )
        asked = _asked(listed)
        intents = dict.fromkeys(listed["undoings"], Intent.UNDOES) | dict.fromkeys(listed["refusals"], Intent.REFUSES)
        fixed = dict.fromkeys(listed["negators"], settings.negator_weight) | dict.fromkeys(stops, settings.stop_weight)
        light = dict.fromkeys(set(listed["light"]).difference(fixed), settings.light_weight)
        factors = light | fixed
        in_query = {word: 1 / factor for word, factor in light.items()}  # there they count in full, unless they ask
        in_query |= {word: in_query.get(word, 1) * settings.question_weight for word in listed["questions"]}
        ruled = {*flags, *asked, *intents, *factors, *in_query, *poles, *opposites, *weights, *heads}
        places = {word: place for place, word in enumerate(ruled)}

        def rule(word: str) -> Rule:
            head, (first, second, *_) = heads.get(word, word), (*poles.get(word, ()), 0, 0)
            factor = weights.get(word, 1) * factors.get(head, 1)
            return (
                factor,
                in_query.get(word, 1),
                places[head] if head != word else -1,
                flags.get(word, 0),
                first,
                second,
                opposites.get(word, (0,))[0],
                asked.get(word, 0),
                intents.get(word, 0),
            )

        return {word: rule(word) for word in places}
