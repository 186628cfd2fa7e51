"""What an explanation shows, for a terminal and for a page alike. Words are quoted as the user wrote them."""

import itertools
from collections.abc import Iterable
from typing import Any

Facts = dict[str, Any]  # an explanation's `to_dict`
Span = tuple[int, int]

DIFFERENCE_HEADER = "", "word", "best match", "similarity", "cost", "source"
QUERY_HEADER = "word", "weight", "best match", "similarity", "source", "count", "at"
_VISIBLE = 0.0005  # a smaller change does not show in three decimals


def quoted(facts: Facts, side: str, span: Span | None) -> str:
    return facts[f"text_{side}"][slice(*span)] if span else "–"


def as_written(facts: Facts, side: str, word: str | None, span: Span | None) -> str:
    """Or as it was read, where several words came of one span: 半小时 is 30 and 分钟."""
    is_alone = sum(each["span"] == span for each in facts.get(f"words_{side}", ())) < 2
    return (is_alone and quoted(facts, side, span)) or word or "–"


def runs(text: str, *marks: Iterable[Span]) -> list[tuple[str, tuple[bool, ...]]]:
    """A text in pieces, each with whether it lies in each kind of span."""
    places = [{at for span in spans for at in range(*span)} for spans in marks]
    grouped = itertools.groupby(range(len(text)), lambda at: tuple(at in each for each in places))
    return [("".join(text[at] for at in run), inside) for inside, run in grouped]


def factors(facts: Facts) -> list[Facts]:
    """A substitution sets in so slowly that at first its factor would show as 1.00."""
    swap = facts.get("substitution")
    return [*facts["conflicts"], swap] if swap and swap["factor"] < 0.995 else list(facts["conflicts"])


def blamed(facts: Facts, side: str) -> list[Span]:
    return [each[f"span_{side}"] for each in factors(facts) if each[f"span_{side}"]]


def matched(facts: Facts) -> list[Span]:
    """Where the second text has the first one's matches."""
    return [word["match_span"] for word in facts["words_a"] if word["match"]]


def differences(facts: Facts) -> list[tuple[str, Facts]]:
    """The words that cost something, with their sides, the costliest first. A repeated one has all its costs."""
    words: dict[tuple[str, str], Facts] = {}
    for side in "ab":
        for word in facts[f"words_{side}"]:
            words.setdefault((side, word["word"]), word | {"cost": 0})["cost"] += word["cost"]
    found = [(side, word) for (side, _), word in words.items() if word["cost"] >= _VISIBLE]
    return sorted(found, key=lambda each: -each[1]["cost"])


def difference_row(facts: Facts, side: str, word: Facts) -> tuple[str, ...]:
    name = as_written(facts, side, word["word"], word["span"])
    name += f" (read as {word['meant']})" if word["meant"] else "" if word["known"] else " (unknown)"
    match = as_written(facts, "b" if side == "a" else "a", word["match"], word["match_span"])
    return side.upper(), name, match, f"{word['similarity']:.2f}", f"{word['cost']:.3f}", word["source"]


def conflict_steps(facts: Facts) -> list[tuple[str, str, str]]:
    return [
        (
            each["kind"],
            f"× {each['factor']:.2f}",
            " / ".join(quoted(facts, side, each[f"span_{side}"]) for side in "ab"),
        )
        for each in factors(facts)
    ]


def _terms(facts: Facts) -> list[tuple[str, str, str]]:
    return [(name, f"{facts[name]:.3f}", f"× {weight:.2f}") for name, weight in facts["weights"].items() if weight]


def _unknown(facts: Facts) -> list[tuple[str, str, str]]:
    shown = facts["unknown"][:10]
    return [("unknown", "", " ".join(shown) + " …" * (shown != facts["unknown"]))] if shown else []


def similarity_steps(facts: Facts) -> list[tuple[str, str, str]]:
    """The arithmetic, a line a step, with the conflicts first."""
    steps = conflict_steps(facts)
    if steps:
        steps.append(("base", f"{facts['base']:.3f}", "before those factors"))
    steps += _terms(facts)
    if facts["chance"] * (1 - facts["base"]) >= _VISIBLE:
        steps.append(("chance", f"{facts['chance']:.3f}", "what unrelated texts of this length score; taken off"))
    return steps + _unknown(facts)


def relevance_steps(facts: Facts) -> list[tuple[str, str, str]]:
    steps = _terms(facts)
    if facts["focus"] < 1:
        steps.append(("focus", f"× {facts['focus']:.2f}", "the text says more than the query asks"))
    if facts["conflicts"]:
        words = ", ".join(words for _, _, words in conflict_steps(facts))
        steps.append(("opposites", f"× {facts['opposites']:.2f}", words))
    if abs(facts["raw"] - facts["score"]) >= _VISIBLE:
        steps.append(("raw", f"{facts['raw']:.3f}", f"which is {facts['score']:.3f} on the model's scale"))
    return steps + _unknown(facts)


def query_rows(facts: Facts, most: int) -> list[tuple[str, ...]]:
    """Of the heaviest words, in the query's order."""
    rows: list[tuple[str, ...]] = []
    for word in sorted(
        sorted(facts["words_a"], key=lambda word: -word["weight"])[:most], key=lambda word: word["span"]
    ):
        _, name, match, similarity, _, source = difference_row(facts, "a", word)
        at = "{}–{}".format(*word["match_span"]) if word["match"] else ""
        rows.append((name, f"{word['weight']:.1%}", match, similarity, source, str(word["count"]), at))
    return rows
