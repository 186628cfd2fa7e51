"""The conflict rules of docs/method.md, by brute force. Each gives a strength from 0 to 1."""

import functools
import itertools
from collections import Counter

from reference_negation import DIRECT, SCOPE, TARGET
from reference_roles import NAME, Swaps
from reference_text import RESTATEMENT, is_link, is_number, parse, partners, smoothstep

VERB, LATIN = 2, 8
MEASURES = "吨 kg g mg μg km m cm mm l ml 天 小时 分钟 秒 年 个月 元 G M Mb Gb Kb kb mb gb tb".split()
KINDS = "how why where when who amount whether".split()


def in_slot(a, i, b, j):
    return 1 if a.word_at(i - 1) == b.word_at(j - 1) or a.word_at(i + 1) == b.word_at(j + 1) else 0.4


class OwnWords:
    """Each text's six heaviest content words that the other has less often."""

    def __init__(self, reference, a, b, no_pivot):
        def own(x, y):
            places = [at for at in x.surplus(y) if not reference.is_stop(x.spelt[at]) and x.senses[at] not in no_pivot]
            places = [at for at in places if not y.offers(x.words[at])]
            return sorted(places, key=lambda at: -reference.weight(x.spelt[at]))[:6]

        self.reference, self.sides = reference, [(a, own(a, b)), (b, own(b, a))]

    def matches(self, side, at):
        (text, _), (other, places) = self.sides[side], self.sides[1 - side]
        return {each: self.reference.match(text.spelt[at], other.spelt[each]) for each in places}

    def best_match(self, side, at):
        return max(self.matches(side, at).values(), default=0)

    def best_place(self, side, at):
        matches = self.matches(side, at)
        return max(matches, key=matches.get, default=None)

    def undoing(self):
        failures = self.reference.classes["failures"]
        return any(
            len(own) == 1 and not others and x.senses[own[0]] in failures and not failures & set(y.senses)
            for (x, own), (y, others) in (self.sides, self.sides[::-1])
        )

    def refusal(self):
        return max([0, *(self.refused(side, at) for side in (0, 1) for at in range(1, len(self.sides[side][0].words)))])

    def refused(self, side, at):
        classes, (x, _), (y, _) = self.reference.classes, self.sides[side], self.sides[1 - side]
        is_action = self.reference.traits(x.senses[at]) & VERB and not x.starts[at]
        is_undone = is_action and x.senses[at - 1] in classes["undoings"] and not x.marks[at - 1] & SCOPE
        like = y.senses[self.best_place(side, at - 1)] if self.best_match(side, at - 1) >= 0.3 else None
        is_like = like is not None and (like not in classes["failures"] or like in classes["undoings"])
        names_the_action = at in x.surplus(y) and self.best_place(side, at - 1) == self.best_place(side, at)
        is_refused = x.marks[at] & TARGET and x.senses[at - 1] in classes["refusals"]
        is_refused = is_refused and not classes["undoings"] & set(y.senses)
        if not (is_refused or (is_undone and at - 1 in x.surplus(y) and (not is_like or names_the_action))):
            return 0
        negated = {place + step for place, marks in enumerate(y.marks) if marks & TARGET for step in (0, 1)}
        negated |= {place + 1 for place, sense in enumerate(y.senses) if sense in classes["failures"]}
        if x.words[at] in y.words:
            return all(place not in negated for place, word in enumerate(y.words) if word == x.words[at])
        match = self.best_match(side, at)
        if match < 0.4 or self.best_place(side, at) in negated:
            return 0
        return 0.2 + 0.8 * smoothstep((match - 0.25) / 0.4)

    def strange_name(self, side, trait):
        r, (text, places), (other, others) = self.reference, self.sides[side], self.sides[1 - side]

        def stands_for(x, y):
            units, is_translated = (
                sorted((Counter(r.units(x)), Counter(r.units(y))), key=Counter.total),
                r.traits(r.sense(x)) & LATIN != r.traits(r.sense(y)) & LATIN,
            )
            return units[0] <= units[1] or r.word(x, y, r.settings.thesaurus_share) >= (0.45 if is_translated else 0.9)

        def is_short_for(name, start):
            own = other.surplus(text)
            rest = itertools.takewhile(lambda at: at in own and not other.starts[at], range(start + 1, start + 4))
            full = [unit for at in (start, *rest) for unit in r.units(other.spelt[at])]
            unread = iter(full)
            return full[0] == r.units(name)[0] and all(unit in unread for unit in r.units(name))

        names = (at for at in places if r.traits(text.senses[at]) & trait and text.senses[at] not in MEASURES)
        names = (at for at in names if not any(is_short_for(text.spelt[at], start) for start in others))
        return next((at for at in names if not any(stands_for(text.spelt[at], other.spelt[j]) for j in others)), None)

    def name(self):
        (a, _), (b, _) = self.sides
        if all(any(is_link(x.words[at]) for at in x.surplus(y)) for x, y in ((a, b), (b, a))):
            return 2
        latin = [word for word in a.senses + b.senses if self.reference.traits(word) & LATIN]
        rest = [word for word in a.senses + b.senses if word not in latin and not is_number(word)]
        for trait in (NAME, LATIN)[: 1 + (len(latin) <= min(len(rest), 6))]:
            i, j = self.strange_name(0, trait), self.strange_name(1, trait)
            if i is not None and j is not None:
                return in_slot(a, i, b, j)
        return any(
            at
            and x.senses[at] in self.reference.classes["variants"]
            and x.senses[at - 1] not in rest
            and at - 1 not in x.surplus(y)
            for (x, own), (y, _) in (self.sides, self.sides[::-1])
            for at in own
        )

    def substitution(self):
        def unmatched(side, at):
            weight = self.reference.weight(self.sides[side][0].spelt[at])
            return min(weight / 0.6, 1) * smoothstep((0.92 - self.best_match(side, at)) / 0.3)

        return min(max((unmatched(side, at) for at in self.sides[side][1]), default=0) for side in (0, 1))


def negation(a, b, own):
    def alone(side, x, y):
        outside = set(y.words) - set(y.marked(SCOPE))
        targets = [
            at
            for at, marks in enumerate(x.marks)
            if marks & TARGET and (x.words[at] in outside or not y.marked(TARGET))
        ]
        matches = (1 if x.words[at] in y.words else own.best_match(side, at) for at in targets)
        return max((0.2 + 0.8 * smoothstep((match - 0.25) / 0.4) for match in matches), default=0)

    def surplus(side, x, y):
        failures = own.reference.classes["failures"]
        fails = any(sense in failures and word not in x.words for word, sense in zip(y.words, y.senses, strict=True))
        has_more = len(x.marked(TARGET)) > len(y.marked(TARGET))
        return has_more and not fails and (alone(side, x, y) or len(x.surplus(y)) <= 2)

    if not a.marked(TARGET) and not b.marked(TARGET):
        return own.undoing()
    return 1 if alone(0, a, b) and alone(1, b, a) else max(surplus(0, a, b), surplus(1, b, a))


def number(a, b, joins):
    def unit(side, at):
        return side.words[at + 1] if at + 1 < len(side.words) and side.senses[at + 1] not in joins else None

    def is_measured(side, at):
        return at + 1 < len(side.words) and side.senses[at + 1] in MEASURES

    def measures_differ(i, j):
        are_restated = a.offers(b.word_at(j + 1) or "", RESTATEMENT) and b.offers(a.word_at(i + 1) or "", RESTATEMENT)
        return is_measured(a, i) and is_measured(b, j) and not are_restated

    def is_written_in(other, side, at):
        has_unit = not is_measured(side, at) or other.offers(side.words[at + 1], RESTATEMENT)
        return has_unit and other.offers(side.words[at], RESTATEMENT) and not side.offers(side.words[at], RESTATEMENT)

    moved = [(i, j) for i, j in partners(a, b).items() if is_number(a.words[i]) and unit(a, i) != unit(b, j)]
    if len(moved) > 32 or any(measures_differ(i, j) for i, j in moved):
        return 1
    in_a, in_b = (
        [at for at in x.surplus(y) if is_number(x.words[at]) and not is_written_in(y, x, at)]
        for x, y in ((a, b), (b, a))
    )
    if in_a and in_b:
        return in_slot(a, in_a[0], b, in_b[0])
    return any(None is not unit(a, i) == unit(b, j) and a.words[i] != b.words[j] for i, _ in moved for _, j in moved)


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
    surplus = set(side.surplus(other))
    for at, (word, marks) in enumerate(zip(side.senses, side.marks, strict=True)):
        is_typo = word != side.words[at] and not side.words[at].isascii()
        is_fixed = not is_typo and ((listed(word) and word[0] == "不") or reference.traits(word) & NAME)
        direct, table = bool(marks & DIRECT), {} if is_fixed else opposite
        counts = at in surplus
        own = reference.units(side.spelt[at])
        poled = 4 if len(word) > 6 else 6  # characters at the start
        units += [(unit, table.get(unit) if counts and n < poled else None, direct, at) for n, unit in enumerate(own)]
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


def asked(reference, text):
    """The kinds of answer that would do."""

    def kinds(verb, word):
        return {kind for kind in KINDS if word in reference.classes.get(f"{verb}_{kind}", ())}

    found, classes, ends = set(), reference.classes, [*text.starts[1:], True]
    for at, (word, after) in enumerate(itertools.zip_longest(text.senses, text.senses[1:])):
        if word in classes["asks_open"]:
            found |= kinds("hints", after) or {*KINDS} - {"when"}
        elif word in classes["asks_opinion"] and (ends[at] or (reference.is_stop(after) and ends[at + 1])):
            found |= {"whether"}
        else:
            found |= kinds("asks", word)
    hints = {kind for word in text.senses for kind in kinds("hints", word)}
    hints |= {"why"} if text.marked(TARGET) or classes["failures"] & set(text.senses) else set()
    return found and found | (hints if "how" in found else hints - {"why"})


def added_signs(reference, a, b):
    """The kinds of conflict that come of a sign which only one text puts on a number or a code."""

    def is_code(text, at):
        return 0 <= at < len(text.words) and (is_number(text.words[at]) or reference.traits(text.senses[at]) & LATIN)

    for x, y in ((a, b), (b, a)):
        for sign in (at for at in x.surplus(y) if x.senses[at] in reference.classes["operators"]):
            codes = [at for at in (sign - 1, sign + 1) if is_code(x, at) and not x.starts[max(at, sign)]]
            if len(codes) == 1 or (codes and x.senses[codes[0]] in reference.classes["variants"]):
                partner = partners(x, y).get(codes[0])
                if partner is not None and not {partner - 1, partner + 1, partner + 2} & set(y.surplus(x)):
                    yield "number" if is_number(x.words[codes[0]]) else "name"


def aligned_clauses(reference, a, b):
    """Of the clauses that only one text has, those that are each other's best match."""

    def spelling(clause):
        return tuple(zip(clause.words, (marks & TARGET for marks in clause.marks), strict=True))

    def own(text, other):
        unspent = Counter(map(spelling, other.clauses()))
        for clause in text.clauses():
            unspent[spelling(clause)] -= 1
            if unspent[spelling(clause)] < 0:
                yield clause

    def content(clause):
        return {word for word, spelt in zip(clause.words, clause.spelt, strict=True) if not reference.is_stop(spelt)}

    sides = list(own(a, b)), list(own(b, a))
    counts = [Counter(word for clause in side for word in content(clause)) for side in sides]
    common = {word for word, count in (counts[0] | counts[1]).items() if count > 32}
    bags = [[content(clause) - common for clause in side] for side in sides]

    def best(side, i):
        dice = [2 * len(bags[side][i] & other) / (len(bags[side][i]) + len(other) or 1) for other in bags[1 - side]]
        ranked = sorted(range(len(dice)), key=lambda j: (-dice[j], abs(i - j), j))
        return ranked[0] if ranked and dice[ranked[0]] >= 0.5 else None

    found = ((i, best(0, i)) for i in range(len(sides[0])))
    return [(sides[0][i], sides[1][j]) for i, j in found if j is not None and best(1, j) == i]


def is_judged_whole(a, b):
    return all(len(text.words) <= (160 if text.is_one_sentence else 32) for text in (a, b))


def conflicts(reference, text_a, text_b):
    a, b = parse(reference, text_a), parse(reference, text_b)
    if a.words == b.words and len(a.marked(TARGET)) == len(b.marked(TARGET)):
        return {}
    if is_judged_whole(a, b):
        return sentence_conflicts(reference, a, b)
    found, whole = Counter(), sum(map(reference.weight, a.spelt + b.spelt))
    for left, right in aligned_clauses(reference, a, b):
        words = zip(left.spelt + right.spelt, left.words + right.words, strict=True)
        share = sum(reference.weight(spelt) for spelt, word in words if word in left.words and word in right.words)
        share /= whole
        found.update({kind: share * each for kind, each in sentence_conflicts(reference, left, right).items()})
    return found


def plain_contradictions(reference, text_a, text_b, found):
    """The kinds of the conflicts that are held to the ceiling."""
    a, b = parse(reference, text_a), parse(reference, text_b)
    if not is_judged_whole(a, b):
        return set()
    own = OwnWords(reference, a, b, Swaps(reference, a, b).no_pivot)
    plain = {"negation"} if own.refusal() >= found.get("negation", 2) else set()
    kinds = (kind for kind in ("negation", "antonym", "number") if getattr(reference.settings, f"{kind}_penalty"))
    sure = [kind for kind in kinds if found.get(kind, 0) >= 0.5]
    return plain | set(sure[:1]) if all(len(places) <= 2 for _, places in own.sides) else plain


def sentence_conflicts(reference, a, b):
    classes = reference.classes
    swaps = Swaps(reference, a, b)
    own, opposites = OwnWords(reference, a, b, swaps.no_pivot), antonyms(a, b, reference)
    negated = max(negation(a, b, own), own.refusal())
    found = {"negation": negated, "antonym": bool(opposites), "number": number(a, b, swaps.joins)}
    if found["negation"] and True in opposites:
        found |= {"negation": False, "antonym": False in opposites}
    found |= swaps.strengths()
    is_uneven = len(a.marked(TARGET)) != len(b.marked(TARGET))
    has_converses = all(classes["converses"] & set(side.senses) for side in (a, b))
    if found.get("role") and found["antonym"] != is_uneven and has_converses:
        found |= dict.fromkeys(("role", "antonym", "negation"), False)
    by_a, by_b = asked(reference, a), asked(reference, b)
    found |= {"question": bool(by_a and by_b and not by_a & by_b), "name": own.name()}
    found |= {kind: max(found[kind], 1) for kind in added_signs(reference, a, b)}
    if not (opposites or found["number"] or found["name"]):
        found["substitution"] = own.substitution()
    return {kind: float(strength) for kind, strength in found.items() if strength}
