"""The conflict rules of docs/method.md, by brute force."""

import functools
import itertools
from collections import Counter
from dataclasses import dataclass

from reference_negation import DIRECT, SCOPE, TARGET, find_negations

REACH = 12
MEASURES = "吨 kg g mg μg km m cm mm l ml 天 小时 分钟 秒 年 个月 元".split()


@dataclass
class Sentence:
    spelt: list
    words: list
    marks: list
    starts: list  # whether each word starts a clause

    def marked(self, mark):
        return [word for word, marks in zip(self.words, self.marks, strict=True) if marks & mark]


def characters(word):
    if not ("\u3400" <= word[:1] < "\ua000" or word[:1] == "〇" or "\U00020000" <= word[:1] < "\U00040000"):
        return [("whole", word)]
    return [*word[:5], word[5:]] if len(word) > 6 else list(word)


def parse(reference, text):
    cut = reference.model.engine.cut(text)
    marks = find_negations(cut) if reference.settings.negation_penalty else [0] * len(cut)
    places = [at for at, word in enumerate(cut) if word != ","]
    spelt = [cut[at] for at in places]
    starts = [at == 0 or cut[at - 1] == "," for at in places]
    return Sentence(spelt, list(map(reference.head, spelt)), [marks[at] for at in places], starts)


def partners(a, b):
    """Words that both hold equally often, the first occurrence with the first."""
    found = {}
    for word in set(a.words):
        places = [[at for at, each in enumerate(side.words) if each == word] for side in (a, b)]
        if len(places[0]) == len(places[1]):
            found.update(zip(*places, strict=True))
    return found


def negation(a, b, classes):
    def alone(x, y):
        outside = set(y.words) - set(y.marked(SCOPE))
        return any(word in outside or not y.marked(TARGET) for word in x.marked(TARGET))

    def surplus(x, y):
        fails = any(word in classes["failures"] and word not in x.words for word in y.words)
        is_added = sum(x.words.count(word) > y.words.count(word) for word in x.words) <= 2
        return (alone(x, y) or is_added) and len(x.marked(TARGET)) > len(y.marked(TARGET)) and not fails

    return (alone(a, b) and alone(b, a)) or surplus(a, b) or surplus(b, a)


def number(a, b, joins):
    def is_number(word):
        return word.removeprefix("-")[:1] in tuple("0123456789")

    def unit(side, at):
        return side.words[at + 1] if at + 1 < len(side.words) and side.words[at + 1] not in joins else None

    in_a, in_b = (Counter(filter(is_number, side.words)) for side in (a, b))
    moved = [(i, j) for i, j in partners(a, b).items() if is_number(a.words[i]) and unit(a, i) != unit(b, j)]
    exchanged = any(
        None is not unit(a, i) == unit(b, j) and a.words[i] != b.words[j] for i, _ in moved for _, j in moved
    )
    measures_another = any(unit(a, i) in MEASURES and unit(b, j) in MEASURES for i, j in moved)
    return bool(in_a - in_b and in_b - in_a) or exchanged or measures_another or len(moved) > 32


@functools.lru_cache(8)
def _tables(reference):
    lists, listed, opposite = reference.recipe.lists, {}, {}
    for axis, sides in enumerate(lists.antonyms):
        for number, words in enumerate(sides):
            listed |= {word: [*listed.get(word, []), (axis, number)][:2] for word in words}
    for axis, sides in enumerate(lists.opposite_characters):
        for number, each in enumerate(sides):
            opposite = dict.fromkeys(each, (axis, number)) | opposite
    return lambda word: listed.get(word, []), opposite, lists


def poles(side, other, reference):
    """Each as its axis, its side, whether it is negated outright, and its word's place."""
    found, units, (listed, opposite, lists) = [], [], _tables(reference)
    for at, (word, marks) in enumerate(zip(side.words, side.marks, strict=True)):
        direct, table = bool(marks & DIRECT), {} if listed(word) and word[0] == "不" else opposite
        counts = side.words.count(word) > other.words.count(word)
        units += [(unit, table.get(unit) if counts else None, direct, at) for unit in characters(word)]
        while not listed(word) and 1 < len(word) < 8 and word[0] in lists.classes["modifiers"]:
            word = word[1:]
        found += [(*pole, direct, at) for pole in listed(word) if counts]
    for left, right in itertools.pairwise(units):
        for (_, pole, direct, at), context in ((left, ("before", right[0])), (right, ("after", left[0]))):
            found += [((context, pole[0]), pole[1], direct, at)] if pole else []
    return found


def antonyms(a, b, reference):
    """For each axis with a side in each text alone: whether just one of the two is negated outright."""
    taken = [{pole[:2] for pole in poles(*sides, reference)} for sides in ((a, b), (b, a))]
    negated = [{pole[:2] for pole in poles(*sides, reference) if pole[2]} for sides in ((a, b), (b, a))]
    only = [taken[0] - taken[1], taken[1] - taken[0]]
    axes = {axis for axis, _ in only[0]} & {axis for axis, _ in only[1]}
    return {len({any(pole[0] == axis for pole in only[n] & negated[n]) for n in (0, 1)}) == 2 for axis in axes}


def role(reference, a, b, classes, joins):
    markers = classes["markers"] | classes["passives"]
    no_pivot = joins | classes["neutral"]
    no_party = no_pivot | markers | classes["links"]

    def is_passive(words):
        return bool(classes["passives"] & set(words))

    def turned(passive, active):
        places = partners(passive, active)
        for at in range(1, len(passive.words) - 2):
            patient, agent = places.get(at - 1, -1), places.get(at + 1, -1)
            if is_passive([passive.words[at]]) and passive.words[at - 1] not in no_party and patient >= 0:
                verbs = [
                    places[v] for v in range(at + 2, at + REACH) if v in places and passive.words[v] not in no_party
                ]
                by_marker = agent == patient + 2 and active.words[patient + 1] in classes["object_markers"]
                if 2 <= agent - patient <= REACH and (by_marker or any(patient < verb < agent for verb in verbs)):
                    return True
        return False

    if is_passive(a.words) != is_passive(b.words) and (turned(a, b) or turned(b, a)):
        return True
    places = partners(a, b)
    for (x, i), (y, j) in itertools.combinations(sorted(places.items()), 2):
        if not (2 <= y - x <= REACH and 2 <= i - j <= REACH) or {a.words[x], a.words[y]} & no_party:
            continue
        gap_a, gap_b = a.words[x + 1 : y], b.words[j + 1 : i]
        if joins & {*gap_a, *gap_b} or any(a.starts[x + 1 : y + 1] + b.starts[j + 1 : i + 1]):
            continue
        keeps_marker = any(p and q and a.words[p - 1] == b.words[q - 1] in markers for p, q in ((x, i), (y, j)))
        has_pivot = any(j < places.get(p, -1) < i and a.words[p] not in no_pivot for p in range(x + 1, y))
        is_alike = max(reference.match(side.spelt[p], side.spelt[q]) for side, p, q in ((a, x, y), (b, i, j))) >= 0.5
        if is_passive(gap_a) == is_passive(gap_b) and not keeps_marker and (has_pivot or is_alike):
            return True
    return False


def order(a, b, no_pivot):
    once = [(b.words.index(word), word) for word in a.words if a.words.count(word) == 1 == b.words.count(word)]
    return any(x[0] > y[0] > z[0] and y[1] not in no_pivot for x, y, z in itertools.combinations(once, 3))


def substitution(reference, a, b, light):
    def only(x, y):
        surplus = (Counter(x.words) - Counter(y.words)).keys() - light
        return [spelt for spelt, word in zip(x.spelt, x.words, strict=True) if word in surplus]

    def are_synonyms(x, y):
        listed = (
            x in reference.thesaurus and y in reference.thesaurus and reference.thesaurus.similarity(x, y) > 1 - 1e-9
        )
        return listed or reference.word(x, y) >= 0.8

    in_a, in_b = only(a, b), only(b, a)
    return 0 < len(in_a) <= 2 and 0 < len(in_b) <= 2 and not any(are_synonyms(x, y) for x in in_a for y in in_b)


def conflicts(reference, text_a, text_b):
    a, b, lists = parse(reference, text_a), parse(reference, text_b), reference.recipe.lists
    if a.words == b.words and len(a.marked(TARGET)) == len(b.marked(TARGET)):
        return set()
    classes = {name: set(words) for name, words in lists.classes.items()}
    joins = classes["coordinators"] | classes["symmetric"]
    opposites = antonyms(a, b, reference)
    found = {"negation": negation(a, b, classes), "antonym": bool(opposites), "number": number(a, b, joins)}
    explained = any(found.values())
    if found["negation"] and True in opposites:
        found |= {"negation": False, "antonym": False in opposites}
    found["role"] = role(reference, a, b, classes, joins)
    found["order"] = not found["role"] and order(a, b, joins | classes["neutral"])
    is_uneven = len(a.marked(TARGET)) != len(b.marked(TARGET))
    has_converses = all(classes["converses"] & set(side.words) for side in (a, b))
    if found["role"] and found["antonym"] != is_uneven and has_converses:
        found |= dict.fromkeys(("role", "antonym", "negation"), False)
    if not (explained or found["role"] or found["order"]):
        found["substitution"] = substitution(
            reference, a, b, {*joins, *classes["neutral"], *reference.recipe.stop_words}
        )
    return {kind for kind, is_found in found.items() if is_found}
