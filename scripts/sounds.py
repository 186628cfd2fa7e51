"""The tables that find a word by its sound, for build_dictionary.py. csrc/words/sounds.pxi reads them."""

import itertools
import math
from collections import Counter, defaultdict

import cedict
import numpy as np
import pypinyin

from pysim import Cilin
from pysim._core import FIRST_SOUNDED, LONGEST_SOUND, SOUNDED, Dictionary
from pysim.analysis.folding import dictionary_state
from pysim.support.storage import Tree

COST = 2000  # for each factor of e
SLIP = 0.015  # the share of a word's characters that are typed as a homophone
FEWEST = {2: 30, 3: 4, 4: 4}  # occurrences of a word of each length; a rarer one would never be the likelier reading
MISSPELT = {2: 500, 3: 25, 4: 25}  # a word is at least so many times as common as its misspelling


def _readings(word: str) -> set[tuple[str, ...]]:
    """As it is said, and as its characters are said alone, which is how a typo is read."""
    return {tuple(pypinyin.lazy_pinyin(word)), tuple(pypinyin.lazy_pinyin(list(word)))}


def _is_sounded(word: str) -> bool:
    return len(word) <= LONGEST_SOUND and all(0 <= ord(each) - FIRST_SOUNDED < SOUNDED for each in word)


def homophones(counts: Counter[str]) -> dict[tuple[str, ...], list[str]]:
    """The words that a sound may mean, the commonest first."""
    found = defaultdict(list)
    for word, count in counts.most_common():
        if _is_sounded(word) and count >= FEWEST.get(len(word), math.inf) and word in cedict.entries():
            for reading in sorted(_readings(word)):
                found[reading].append(word)
    return found


def pinyin_counts(counts: Counter[str]) -> Counter[str]:
    """Each spelling that is read as pinyin, with the count of its word."""
    spelt = {"".join(reading): counts[words[0]] for reading, words in homophones(counts).items()}
    return Counter({spelling: count for spelling, count in spelt.items() if len(spelling) > 3})


def misspellings(counts: Counter[str]) -> set[str]:
    """Typos so common that jieba lists them, such as 优惠卷: no dictionary does, and one character is a homophone."""
    vouched = {*cedict.entries(), *Cilin.default().words}
    meant, found = homophones(counts), set()
    for word, count in counts.items():
        if word not in vouched and _is_sounded(word):
            for other in meant.get(tuple(pypinyin.lazy_pinyin(list(word))), ()):
                if counts[other] >= MISSPELT[len(word)] * count and sum(map(str.__ne__, word, other)) == 1:
                    found.add(word)
    return found


def sound_tables(counts: Counter[str], ids: dict[str, int], costs: dict[str, int]) -> Tree:
    characters = [chr(FIRST_SOUNDED + at) for at in range(SOUNDED)]
    said = dict(zip(characters, pypinyin.lazy_pinyin(characters), strict=True))
    meant = homophones(counts)
    syllables = sorted(each for each in {*said.values(), *itertools.chain(*meant)} if each.isascii())
    numbers = {syllable: number for number, syllable in enumerate(syllables, 1)}
    uses = Counter(characters)
    for word, count in counts.items():
        for character in word:
            uses[character] += count
    totals: Counter[str] = Counter()
    for character in characters:
        totals[said[character]] += uses[character]
    # A slip lands on a character as often as that is used for its sound.
    slips = {each: round(-COST * math.log(SLIP * uses[each] / totals[said[each]])) for each in characters}
    sounds = ["".join(chr(numbers[syllable]) for syllable in reading) for reading in meant]
    return {
        "characters": np.array([slips[each] << 16 | numbers.get(said[each], 0) for each in characters], np.uint32),
        "syllables": dictionary_state(Dictionary.of(syllables)),
        "sounds": dictionary_state(Dictionary.of(sounds, [costs[words[0]] for words in meant.values()])),
        "starts": np.cumsum([0, *map(len, meant.values())], dtype=np.uint32),
        "homophones": np.array([ids[word] for words in meant.values() for word in words], np.uint32),
    }
