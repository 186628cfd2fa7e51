"""Relevance as docs/method.md gives it, in plain float64 Python."""

import itertools
from collections import Counter

import numpy as np
from reference_conflicts import LATIN, poles
from reference_text import FRAGMENT, RESTATEMENT, Sentence, is_link, is_number, parse, plain, smoothstep

NOTHING = Sentence([], [], [], [], [], [])


def leanings(reference, query_words, text_words, query, text):
    """For each word of the query, how far the text says its opposite."""
    found = [0.0] * len(query.words)
    if not reference.settings.antonym_penalty:
        return found
    asked, said = (poles(side, NOTHING, reference) for side in (query_words, text_words))
    for axis, side, negated, at in asked:
        if {each[1] for each in asked if each[0] == axis} == {side}:
            on_axis = [each for each in said if each[0] == axis]
            against = sum(each[1] != side and each[2] == negated for each in on_axis)
            rest = max(len(on_axis) - against, text.words.count(query.words[at]))
            if against > rest:
                found[at] = max(found[at], ((against - rest) / (against + rest + len(text.words) / 30)) ** 2)
    return found


def pairs(reference, text, values):
    """Of some values, one for each character: those that stand side by side in a clause."""
    starts = [
        start and not at
        for word, start in zip(text.spelt, text.starts, strict=True)
        for at in range(len(reference.units(word)))
    ]
    return [pair for pair, start in zip(itertools.pairwise(values), starts[1:], strict=True) if not start]


def is_code(reference, query, at):
    if not at or not is_number(query.words[at]) or query.spelt[at] != plain(query.spelt[at]):
        return False
    follows_letters = reference.traits(query.senses[at - 1]) & LATIN and not query.starts[at]
    return follows_letters or reference.units(query.spelt[at - 1])[-1] in tuple("第号码错")


def mean_worth(terms, weights, said, worth):
    firsts, counts = dict(reversed(list(zip(terms, weights, strict=True)))), Counter(said)
    return np.average([worth(counts[term]) for term in firsts], weights=list(firsts.values()))


def relevance(reference, query_text, text_text):
    s, query, text = reference.settings, parse(reference, query_text), parse(reference, text_text)
    if not query.words or not text.words:
        return 0.0

    words_alone = query, text
    query, text = query.with_alternatives(reference), text.with_alternatives(reference)

    def worth(count):
        return count / (count + s.saturation * (1 + len(text.words) / s.saturation_length))

    light = set(reference.classes["light"]).difference(reference.classes["negators"], reference.recipe.stop_words)
    leaning, words, unit_weights = leanings(reference, *words_alone, query, text), {}, []
    for at, (spelt, word, leans) in enumerate(zip(query.spelt, query.words, leaning, strict=True)):
        best = 0 if leans else max(reference.match(spelt, other) for other in set(text.spelt))
        soft = max(best - s.relevance_floor, 0) / (1 - s.relevance_floor) * (0.25 if is_number(word) else 1)
        asks = s.question_weight if reference.sense(spelt) in reference.classes["questions"] else 1
        if reference.sense(spelt) in light:
            asks /= s.light_weight
        if spelt != plain(spelt):
            asks *= 0.4e7 if spelt[0] == FRAGMENT else 1e7 if spelt[0] == RESTATEMENT and is_number(word) else 1
        if is_code(reference, query, at):
            asks = s.code_weight / (reference.factor(spelt) if reference.is_stop(spelt) else 1)
        if is_link(spelt):
            asks = 0.5 / reference.weight(spelt)
        words.setdefault(
            word, (asks * reference.weight(spelt), worth(text.words.count(word)) or soft * worth(1), leans)
        )
        for unit in reference.units(spelt):
            idf = reference.recipe.idf[unit] if isinstance(unit, str) and len(unit) == 1 else reference.idf(spelt)
            factor = reference.factor(spelt) * (1 if spelt == plain(spelt) else 1e-7)
            unit_weights.append(asks * factor * idf**s.idf_power)
    weights, worths, leans = zip(*words.values(), strict=True)
    asked, said = ([unit for word in side.spelt for unit in reference.units(word)] for side in (query, text))
    by_units = by_pairs = mean_worth(asked, unit_weights, said, worth)
    if pairs(reference, query, asked):
        by_pairs = mean_worth(
            pairs(reference, query, asked),
            map(max, pairs(reference, query, unit_weights)),
            pairs(reference, text, said),
            worth,
        )
    covered = s.relevance_words * np.average(worths, weights=weights)
    covered += s.relevance_characters * by_units + s.relevance_pairs * by_pairs
    part = min(sum(map(reference.weight, query.spelt)) / sum(map(reference.weight, text.spelt)), 1)
    opposed = np.maximum(np.array(weights) / sum(weights), 1 / len(words)) @ leans
    raw = covered * (1 - s.focus * (1 - part**2)) * (1 - s.antonym_penalty * smoothstep(opposed / 0.3))
    return raw**4 / (raw**4 + s.relevance_midpoint**4) if s.relevance_midpoint else raw
