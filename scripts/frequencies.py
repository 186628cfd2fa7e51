"""How often words occur, for the build scripts. jieba's corpus is old and formal; wordfreq has the web and speech."""

import functools
from collections import Counter
from importlib import metadata

import cedict
import wordfreq

TOTAL = 60_000_000  # the size of jieba's corpus, which all counts are scaled to
# The least counts: of any word; of one that is newer than jieba's dictionary; and of those in modern.txt.
LEAST, LEAST_NEW, LEAST_MODERN = 3, 15, 400


@functools.cache
def jieba_words() -> list[tuple[str, int, str]]:
    """Each with its count and its part of speech."""
    lines = metadata.distribution("jieba").locate_file("jieba/dict.txt").read_text("utf-8").splitlines()
    return [(word, int(count), tag) for word, count, tag in map(str.split, lines)]


@functools.cache
def tags() -> dict[str, str]:
    return {word: tag for word, _, tag in jieba_words()}


@functools.cache
def modern_counts() -> dict[str, float]:
    return {word: share * TOTAL for word, share in wordfreq.get_frequency_dict("zh", "large").items()}


@functools.cache
def old_counts() -> dict[str, int]:
    return {word: count for word, count, _ in jieba_words()}


def is_new(word: str) -> bool:
    """Whether it has become far commoner since jieba's corpus was gathered. Names are left out."""
    if word.isascii() or len(word) == 1 or word not in cedict.entries() or cedict.entries()[word][0].is_name:
        return False
    return modern_counts().get(word, 0) >= 10 * old_counts().get(word, 0)


def counts() -> Counter[str]:
    """Of jieba's words and CC-CEDICT's: the mean of the two corpora."""
    old = old_counts()
    least = dict.fromkeys(cedict.entries(), LEAST_NEW) | dict.fromkeys(old, LEAST)
    least |= dict.fromkeys(cedict.modern(), LEAST_MODERN)
    return Counter(
        {word: max(round((old.get(word, 0) + modern_counts().get(word, 0)) / 2), n) for word, n in least.items()}
    )
