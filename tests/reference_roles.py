"""The role and order rules of docs/method.md, by brute force."""

import itertools

from reference_text import is_aside, is_number, partners

REACH, FAR_REACH = 12, 48
NAME, VERB = 1, 2


class Swaps:
    def __init__(self, reference, a, b):
        self.reference, self.a, self.b, self.places = reference, a, b, partners(a, b)
        self.classes = classes = reference.classes
        self.joins, self.markers = (
            classes["coordinators"] | classes["symmetric"],
            classes["markers"] | classes["passives"],
        )
        self.no_pivot = self.joins | classes["neutral"] | set(filter(is_aside, a.senses + b.senses))
        self.no_party = self.no_pivot | self.markers | classes["links"]

    def is_passive(self, words):
        return bool(self.classes["passives"] & set(words))

    def is_verb(self, word):
        return bool(self.reference.traits(word) & VERB)

    def turned(self, passive, active):
        places, words = partners(passive, active), passive.senses
        for at in range(1, len(words) - 2):
            patient, agent = places.get(at - 1, -1), places.get(at + 1, -1)
            if self.is_passive([words[at]]) and words[at - 1] not in self.no_party and patient >= 0:
                verbs = [places[v] for v in range(at + 2, at + REACH) if v in places and words[v] not in self.no_party]
                by_marker = agent == patient + 2 and active.senses[patient + 1] in self.classes["object_markers"]
                if 2 <= agent - patient <= REACH and (by_marker or any(patient < verb < agent for verb in verbs)):
                    return True
        return False

    def next_to(self, x, step, in_b):
        """The nearest shared word of its clause, as a place in the first text."""
        text, shared = (
            (self.b, {j: i for i, j in self.places.items()}) if in_b else (self.a, {i: i for i in self.places})
        )
        at = self.places[x] if in_b else x
        while 0 <= (at := at + step) < len(text.words) and not (
            text.starts[at + (step < 0)] or text.listed[at + (step < 0)]
        ):
            if at in shared and text.senses[at] not in self.no_pivot:
                return shared[at]
        return None

    def beside(self, x, step):
        """The same beyond its phrase, in each text."""
        found = self.next_to(x, step, False), self.next_to(x, step, True)
        return self.beside(found[0], step) if None is not found[0] == found[1] else found

    def are_alike(self, x, y):
        first, second = self.a.senses[x], self.a.senses[y]
        if self.reference.traits(first) & self.reference.traits(second) & NAME or (
            is_number(first) and is_number(second)
        ):
            return True
        pairs = (self.a.spelt[x], self.a.spelt[y]), (self.b.spelt[self.places[x]], self.b.spelt[self.places[y]])
        return max(itertools.starmap(self.reference.match, pairs)) >= 0.45

    def kind(self, x, y):
        a, b, i, j = self.a, self.b, self.places[x], self.places[y]
        gaps = a.senses[x + 1 : y], b.senses[j + 1 : i]
        lists = any(a.listed[x + 1 : y + 1]), any(b.listed[j + 1 : i + 1])
        keeps_marker = any(
            p and q and a.words[p - 1] == b.words[q - 1] and a.senses[p - 1] in self.markers
            for p, q in ((x, i), (y, j))
        )
        if keeps_marker or self.is_passive(gaps[0]) != self.is_passive(gaps[1]) or all(lists):
            return None
        pivots = [
            a.senses[p] for p in range(x + 1, y) if j < self.places.get(p, -1) < i and a.senses[p] not in self.no_pivot
        ]
        is_local = max(y - x, i - j) <= REACH and not any([*a.starts[x + 1 : y + 1], *b.starts[j + 1 : i + 1], *lists])
        before_x, before_y, after_x, after_y = (self.beside(at, step) for step in (-1, 1) for at in (x, y))
        # The neighbours of the first and the second place that have stayed there.
        pairs = (
            (before_x[0], before_y[1]),
            (after_x[0], after_y[1]),
            (before_y[0], before_x[1]),
            (after_y[0], after_x[1]),
        )
        stayed = [own if own == other else None for own, other in pairs]
        inner, taken = sum(each is not None for each in stayed[1:3]), sum(each is not None for each in stayed)
        are_kin, are_alike = self.is_verb(a.senses[x]) == self.is_verb(a.senses[y]), self.are_alike(x, y)
        if any(self.joins & set(gap) and not self.markers & set(gap) and (is_local or len(gap) <= 3) for gap in gaps):
            keeps_number = any(at is not None and is_number(a.words[at]) for at in stayed[::2])
            return "role" if is_local and keeps_number and are_alike else None
        if not is_local:
            is_clause = {*before_x, *after_x} == {None} or {*before_y, *after_y} == {None}
            return "order" if pivots and not is_clause and ((taken and are_kin) or are_alike) else None
        if None not in stayed[::2] and a.senses[stayed[0]] in self.no_party:
            return "role"
        if len({bool(self.classes["attributives"] & set(gap)) for gap in gaps}) == 2:
            return None
        is_pure = all(own == other for own, other in pairs)
        by_verb = (
            inner == 2 and (are_kin or is_pure) and any(self.is_verb(word) or word in self.no_party for word in pivots)
        )
        has_verbs = all(any(map(self.is_verb, gap)) for gap in gaps)
        by_likeness = inner and taken > 1 if pivots else after_x[0] == y and after_y[1] == x and has_verbs
        return "role" if by_verb or (by_likeness and are_alike) else None

    def strengths(self):
        a, b = self.a, self.b
        if self.is_passive(a.senses) != self.is_passive(b.senses) and (self.turned(a, b) or self.turned(b, a)):
            return {"role": 1}
        found = [
            (self.kind(x, y), 1 if self.are_alike(x, y) else 0.5)
            for (x, i), (y, j) in itertools.combinations(sorted(self.places.items()), 2)
            if 2 <= y - x <= FAR_REACH and 2 <= i - j <= FAR_REACH and not {a.senses[x], a.senses[y]} & self.no_party
        ]
        if any(kind == "role" for kind, _ in found):
            return {"role": 1}
        return {"order": max((strength for kind, strength in found if kind), default=0)}
