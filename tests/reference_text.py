"""A text as the plain references see it."""

import itertools
from dataclasses import dataclass

from reference_negation import find_negations

FRAGMENT, RESTATEMENT = "\u2060", "\u2061"


def plain(word):
    return word.lstrip(FRAGMENT + RESTATEMENT)


@dataclass
class Sentence:
    spelt: list
    words: list  # a synonym's head in its place
    senses: list  # and a typo's word in its place
    marks: list
    starts: list  # whether each word starts a clause
    listed: list  # whether it starts an item of a list
    is_one_sentence: bool = True
    alternatives: tuple = ()  # each with its mark

    def offers(self, word, marks=FRAGMENT + RESTATEMENT):
        return any(mark + word in self.alternatives for mark in marks)

    def with_alternatives(self, reference):
        """As relevance reads it: each alternative token is a clause of its own."""
        spelt, count = list(self.alternatives), len(self.alternatives)
        more = spelt, map(reference.head, spelt), spelt, [0] * count, [True] * count, [False] * count
        columns = self.spelt, self.words, self.senses, self.marks, self.starts, self.listed
        return Sentence(*([*column, *each] for column, each in zip(columns, more, strict=True)))

    def clauses(self):
        starts = [at for at, start in enumerate(self.starts) if start]
        columns = self.spelt, self.words, self.senses, self.marks, self.starts, self.listed
        spans = itertools.pairwise([*starts, len(self.words)])
        return [Sentence(*(each[start:stop] for each in columns), True, self.alternatives) for start, stop in spans]

    def marked(self, mark):
        return [word for word, marks in zip(self.words, self.marks, strict=True) if marks & mark]

    def word_at(self, at):
        return self.words[at] if 0 <= at < len(self.words) else None

    def surplus(self, other):
        """The places of the words that it has more often, outside what the two start and end with."""
        lead = _common_start(self.words, other.words)
        tail = _common_start(self.words[lead:][::-1], other.words[lead:][::-1])
        places = range(lead, len(self.words) - tail)
        return [at for at in places if self.words.count(self.words[at]) > other.words.count(self.words[at])]


def _common_start(a, b):
    return next((at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


def is_chinese(word):
    return "\u3400" <= word[:1] < "\ua000" or word[:1] == "〇" or "\U00020000" <= word[:1] < "\U00040000"


def is_number(word):
    return word.removeprefix("-")[:1] in tuple("0123456789")


def is_aside(word):
    return word.startswith("‹") and len(word.encode()) > 6


def is_link(word):
    return word.startswith(("‹http", "‹ftp:", "‹www.", "‹@"))


def characters(word):
    if not is_chinese(word):
        return [("whole", word)]
    return [*word[:4], word[4:-1], word[-1]] if len(word) > 6 else list(word)


def smoothstep(x):
    x = min(max(x, 0), 1)
    return x * x * (3 - 2 * x)


def _list_starts(text, words, starts):
    def is_gap(at):
        return not 0 <= at < len(text) or text[at].isspace() or text[at] in "/|｜"

    def parts(before, after):
        (_, end), (start, _) = before[1], after[1]
        is_plain = is_chinese(before[0]) and is_chinese(after[0]) and not is_gap(end - 2) and not is_gap(start + 1)
        return start > end and is_plain and is_gap(end)

    found = [isinstance(text, str) and parts(*pair) for pair in itertools.pairwise(words)]
    return [is_parted and not start for is_parted, start in zip([False, *found], starts, strict=False)]


def parse(reference, text):
    engine = reference.model.engine
    cut = engine.cut(text)
    marks = find_negations(cut) if reference.settings.negation_penalty else [0] * len(cut)
    places = [at for at, word in enumerate(cut) if word != ","]
    spelt = [cut[at] for at in places]
    starts = [at == 0 or cut[at - 1] == "," or "‹" in (cut[at - 1][:1], cut[at][:1]) for at in places]
    in_full = engine.scorer().analyser.words_in_full(text)
    listed = _list_starts(text, in_full, starts)
    gaps = (text[before[1][1] : after[1][0]] for before, after in itertools.pairwise(in_full))
    is_one_sentence = not isinstance(text, str) or not set("".join(gaps)) & set("。！？!?.\n")
    words, senses = list(map(reference.head, spelt)), list(map(reference.sense, spelt))
    alternatives = tuple(word for word, _, _ in engine.scorer().analyser.alternatives_in_full(text))
    return Sentence(spelt, words, senses, [marks[at] for at in places], starts, listed, is_one_sentence, alternatives)


def partners(a, b):
    """Words that both hold equally often, the first occurrence with the first."""
    found = {}
    for word in set(a.words):
        places = [[at for at, each in enumerate(side.words) if each == word] for side in (a, b)]
        if len(places[0]) == len(places[1]):
            found.update(zip(*places, strict=True))
    return found
