"""A text without what cannot matter. Two texts are `same` if this is equal, so it can be hashed.

data/same.txt holds the words that each step knows.
"""

import functools
import itertools
from collections import defaultdict
from collections.abc import Mapping

from pysim._core import is_chinese
from pysim.support.bundled import data_lines

CLAUSE_BREAK = ","  # stands in a list of words for any punctuation that ends a clause
ASIDE_MARKS = "‹›"  # stand around a courtesy, a URL or a forwarding mark
_CHANGED = ("particles", "endings", "greetings", "thanks", "closings", "before", "asks")  # by their first words


class _Rules:
    def __init__(self) -> None:
        self.classes: dict[str, set[str]] = defaultdict(set)
        self.pairs: dict[str, set[tuple[str, str]]] = defaultdict(set)
        self.spellings: dict[str, str] = {}
        for line in data_lines("same.txt"):
            name, _, rest = line.partition(":")
            first, _, second = (part.split() for part in rest.partition("/"))
            self.classes[name].update(first)
            self.pairs[name].update(itertools.product(first, second))
            self.spellings |= dict.fromkeys(first, first[0]) if name == "alike" else {}
        self.asks = dict(self.pairs["asks"])

    def without_courtesies(self, words: list[str]) -> list[str]:
        """Also without particles, and with a clause break only where one counts."""
        classes = self.classes
        runs = itertools.groupby((word for word in words if word not in classes["particles"]), CLAUSE_BREAK.__eq__)
        clauses = (list(run) for is_break, run in runs if not is_break)
        rest = list(itertools.dropwhile(lambda clause: "".join(clause) in classes["greetings"], clauses))
        while rest and "".join(rest[-1]) in classes["thanks"]:
            rest.pop()
        kept: list[str] = []
        for clause in rest:
            kept += [CLAUSE_BREAK] * (bool(kept) and kept[-1] in classes["denials"])
            for word in clause:
                if kept and kept[-1] + word in self.spellings:  # 能 and 不能
                    word = kept.pop() + word
                kept.append(self.spellings.get(word, word))
        if len(kept) > 1 and kept[-1] in classes["closings"] and kept[-2] not in classes["sayings"]:
            kept.pop()
        while kept and kept[-1] in classes["endings"] and kept[-2:-1] != ["怎么"]:  # 怎么了 is not 怎么样
            kept.pop()
        return kept

    def without_fillers(self, words: list[str]) -> list[str]:
        before, after = self.pairs["before"], self.pairs["after"]
        neighbours = zip(["", *words], words, [*words[1:], ""], strict=False)
        return [word for last, word, next in neighbours if (word, next) not in before and (last, word) not in after]

    def as_one_question(self, words: list[str]) -> list[str]:
        """The same words for each way of putting one question."""
        if words[:2] == ["什么", "是"]:
            words = [*words[2:], "是", "什么"]
        if words[-2:] == ["有", "什么"]:  # 好书有哪些, and 有哪些好书
            words = [*words[-2:], *words[:-2]]
        if words[:2] == ["有", "什么"] and len(words) > 4:  # 有什么软件能剪视频; but 有什么意思 is not 什么意思
            words = words[1:]
        if (
            words[-2:] in (["是", "什么"], ["叫", "什么"])
            and len(words) > 3
            and words[-3] in self.classes["attributes"]
        ):
            words = [*words[:-3], *words[-2:], words[-3]]
        if sum(word in self.asks for word in words) == 1:
            words = [self.asks.get(word, word) for word in words] + ["吗"] * (words[-1] != "吗")
        words = self.without_fillers(words)
        if words[-2:-1] == ["怎么"] and words[-1] in self.classes["handlings"]:
            words = [*words[-2:], *words[:-2]]
        start = 0
        for at, (word, next) in enumerate(itertools.pairwise(words)):
            is_phrase = word + next in self.classes["movable"] and at + 2 < len(words)
            if is_phrase or word in self.classes["movable"] or (word == "什么" and next in self.classes["praises"]):
                end = at + 1 + is_phrase
                return [*words[:start], *words[at:end], *words[start:at], *words[end:]]
            start = at + 1 if word in self.classes["openers"] else start
        return words


_rules = functools.cache(_Rules)


@functools.cache
def incidental_characters() -> frozenset[str]:
    """Of every word that `gist` may drop, add or respell. Those that it only moves, or looks at, are not."""
    rules = _rules()
    words = set(rules.spellings).union(
        *(rules.classes[name] for name in _CHANGED), (word for _, word in rules.pairs["after"])
    )
    return frozenset("".join([*words, "有吗", " ", ASIDE_MARKS]))  # the marks, and spaces, come of joining pieces


def gist(words: list[str], heads: Mapping[str, str]) -> str:
    """From words with their clause breaks. Chinese is joined up, since a dropped word may change the cut beside it."""
    words = [heads.get(word, word) for word in words]
    kept = _rules().as_one_question(_rules().without_courtesies(words))
    kept = kept or [word for word in words if word != CLAUSE_BREAK]  # 你好 is not 谢谢
    return "".join(word if is_chinese(word[0]) else f"\0{word}\0" for word in kept)
