"""The bundled dictionary, and normalising by the tables that come with it."""

import functools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pysim._core import Dictionary, Folding, Names, Sounds, Strings, Traits
from pysim.support.bundled import bundled_state
from pysim.support.storage import Tree


def dictionary_state(dictionary: Dictionary) -> Tree:
    return {"slots": dictionary.slots, "costs": dictionary.costs}


def stored_dictionary(state: Tree) -> Dictionary:
    return Dictionary(state["slots"].array(), state["costs"].array())


@functools.cache
def folding() -> Folding:
    with bundled_state("dictionary") as state:
        arrays = (state[name].array() for name in ("pages", "cells", "expansions", "composed", "standards"))
        return Folding(stored_dictionary(state["words"]), stored_dictionary(state["pairs"]), *arrays)


@functools.cache
def sounds() -> Sounds:
    with bundled_state("dictionary") as whole:
        state = whole["sounds"]
        arrays = (state[name].array() for name in ("characters", "starts", "homophones"))
        return Sounds(
            bundled_dictionary(), stored_dictionary(state["syllables"]), stored_dictionary(state["sounds"]), *arrays
        )


@functools.cache
def traits() -> Traits:
    with bundled_state("dictionary") as state:
        return Traits(bundled_dictionary(), state["traits"].array())


def bundled_dictionary() -> Dictionary:
    return folding().spellings


def fold(text: str) -> str:
    return folding().fold(text)


def fold_word(word: str) -> str:
    return fold(word).strip()


def names_of(words: Strings) -> Names:
    """A word that is folded already keeps its own row: 於 adds nothing to 于."""
    aliases: dict[str, int] = {}
    for row in folding().changeable(words):
        aliases.setdefault(fold_word(words[row]), row)
    return Names(words, {alias: row for alias, row in aliases.items() if words.find(alias) < 0})


def extended(names: Names, words: Sequence[str]) -> tuple[Strings, NDArray[np.int64]]:
    """A table's words followed by those of these that it lacks, and the row of each of these."""
    rows = np.array(list(map(names.find, words)), np.int64)
    new = [word for word, row in zip(words, rows, strict=True) if row < 0]
    rows[rows < 0] = len(names.words) + np.arange(len(new))
    return names.words + Strings.pack(new), rows
