"""Why a pair scored as it did."""

import abc
import functools
from dataclasses import asdict, dataclass, field
from typing import Any

from pysim._core import ALTERNATIVE_MARKS, TERM_NAMES, Mark, PairScorer, plain_text, similarity_parts
from pysim.analysis.cutting import Text
from pysim.explain import page, terminal
from pysim.explain.outline import Span
from pysim.scoring.engine import Engine
from pysim.scoring.settings import SIMILARITY
from pysim.scoring.words import word_matrix
from pysim.support.decoding import PathLike
from pysim.support.files import replacing

HEAT_MAP_WORDS = 60


@dataclass(frozen=True)
class WordMatch:
    """A word and its best match in the other text. `weight` is its share of the semantic part.

    `span` and `match_span` are where the two start and end in the texts as they were given. `meant` is the word that
    a typo or pinyin was read as. `cost` is what the score loses, before any conflict, by a match that is not whole.
    """

    word: str
    match: str | None
    similarity: float
    source: str
    weight: float
    known: bool
    span: Span
    match_span: Span | None
    meant: str | None
    cost: float


@dataclass(frozen=True)
class Conflict:
    """`factor` multiplies the score. The spans are those of the two words in the texts as they were given."""

    kind: str
    word_a: str | None
    word_b: str | None
    factor: float
    span_a: Span | None
    span_b: Span | None


class Shown(abc.ABC):
    @abc.abstractmethod
    def _repr_html_(self) -> str: ...

    def to_html(self) -> str:
        """A page that stands alone."""
        return page.as_page(self._repr_html_())

    def save_html(self, path: PathLike) -> None:
        with replacing(path) as file:
            file.write(self.to_html().encode("utf-8", "replace"))


@dataclass(frozen=True)
class Explanation(Shown):
    """score = base × the conflicts' factors, and base = (the parts' weighted sum − chance) / (1 − chance).

    A `substitution` of one word for an unlike one has a factor too, but is not known to be a contradiction.
    """

    text_a: str
    text_b: str
    score: float
    base: float
    form: float
    order: float
    semantic: float
    weights: dict[str, float]
    chance: float
    words_a: list[WordMatch]
    words_b: list[WordMatch]
    unknown: list[str]
    conflicts: list[Conflict]
    substitution: Conflict | None
    heat: list[list[float]] = field(repr=False)  # word against word, for the first words of each text

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "heat"}

    def __str__(self) -> str:
        return terminal.similarity_text(self.to_dict())

    def _repr_html_(self) -> str:
        return page.similarity_html(self.to_dict(), self.heat)


def _source(engine: Engine, word: str, match: str | None) -> str:
    recipe = engine.recipe
    if match is None:
        return "none"
    if engine.heads.get(word, word) == engine.heads.get(match, match):
        return "same" if word == match else "synonym"
    meant = engine.lexicon.meant(word), engine.lexicon.meant(match)
    if meant[0] == meant[1]:
        return "sound"
    sources = {
        "sound": meant != (word, match),
        recipe.thesaurus.name: word in recipe.thesaurus and match in recipe.thesaurus,
        "vectors": all(recipe.vectors.table.vector(each)[1] for each in meant),
        "characters": recipe.settings.character_weight and not word.isascii() and set(word) & set(match),
    }
    return "+".join(name for name, used in sources.items() if used) or "characters"


def as_shown(text: Text) -> str:
    """What spans count in: a list of words has a space between each two."""
    return plain if isinstance(plain := plain_text(text), str) else " ".join(filter(None, plain))


def tokens_in_full(scorer: PairScorer, text: Text) -> tuple[list[Any], list[Any]]:
    """A text's words, and then its alternative tokens, each with its span and its marks."""
    alternatives = scorer.analyser.alternatives_in_full(text)
    plain = [(word.lstrip(ALTERNATIVE_MARKS), span, marks) for word, span, marks in alternatives]
    return scorer.analyser.words_in_full(text), plain


def word_matches(
    engine: Engine, words: list[Any], others: list[Any], found: list[tuple[float, int, float, float]]
) -> list[WordMatch]:
    """From each word's similarity, the place of its match, its weight and its cost."""
    matches = []
    facts = functools.cache(
        lambda word, match: (_source(engine, word, match), engine.lexicon.meant(word), engine.knows(word))
    )
    for (word, span, _), (similarity, place, weight, cost) in zip(words, found, strict=True):
        match, match_span, _ = others[place] if place >= 0 else (None, None, 0)
        source, meant, is_known = facts(word, match)
        matches.append(
            WordMatch(
                word,
                match,
                similarity,
                source,
                weight,
                is_known,
                span,
                match_span,
                meant if meant != word else None,
                cost,
            )
        )
    return matches


def conflict(kind: str, factor: float, a: Any, b: Any) -> Conflict:
    """Of two words in full, or None."""
    return Conflict(kind, a and a[0], b and b[0], factor, a and a[1], b and b[1])


def _blamed(engine: Engine, kind: str, words: list[Any], at: int) -> Any:
    """The word, with a span that takes in its negator, or what narrows its question: 不可以退款, 什么时候."""
    if at < 0:
        return None
    (word, (start, end), _), first = words[at], at
    while kind == "negation" and first > max(at - 4, 0) and words[first - 1][2] & Mark.SCOPE:
        first -= 1
    after = "".join(each[0] for each in words[at + 1 : at + 2])
    hints = (listed for name, listed in engine.recipe.lists.bundled().classes.items() if name.startswith("hints_"))
    if kind == "negation":
        goes_on = after.startswith("不") and words[at + 1][2] & Mark.SCOPE  # 登录不了
    else:
        goes_on = (
            kind == "question"
            and word in engine.recipe.lists.bundled().classes["asks_open"]
            and any(after in each for each in hints)
        )
    return word, (min(start, words[first][1][0]), words[at + 1][1][1] if goes_on else end)


def _unknown(engine: Engine, text: Text, others: list[Any]) -> list[str]:
    """Characters that the other text has as words, and apart, are no name: 猫在追狗 beside 狗在追猫."""
    theirs, own = [word for word, _, _ in others], set(engine.words(text))
    singles, joined = set(theirs), "".join(theirs)
    return [word for word in engine.unknown_words(text) if word in own or word in joined or set(word) - singles]


def explain(engine: Engine, a: Text, b: Text) -> Explanation:
    with engine.scorers[SIMILARITY].borrowed() as scorer:
        words_a, alternatives_a = tokens_in_full(scorer, a)
        words_b, alternatives_b = tokens_in_full(scorer, b)
        figures, found, matches = similarity_parts(scorer, engine.encode([a, b]))
    matches_a = matches[: len(words_a)]
    matches_b = matches[len(words_a) + len(alternatives_a) :][: len(words_b)]
    conflicts = [
        conflict(kind, factor, _blamed(engine, kind, words_a, in_a), _blamed(engine, kind, words_b, in_b))
        for kind, in_a, in_b, factor in found
        if factor < 1
    ]
    shown = [engine.lexicon.describe_all(word for word, _, _ in words[:HEAT_MAP_WORDS]) for words in (words_a, words_b)]
    return Explanation(
        as_shown(a),
        as_shown(b),
        **figures,
        weights={name: getattr(engine.recipe.settings, f"{name}_weight") for name in TERM_NAMES},
        words_a=word_matches(engine, words_a, words_b + alternatives_b, matches_a),
        words_b=word_matches(engine, words_b, words_a + alternatives_a, matches_b),
        unknown=list(dict.fromkeys(_unknown(engine, a, words_b) + _unknown(engine, b, words_a))),
        conflicts=[each for each in conflicts if each.kind != "substitution"],
        substitution=next((each for each in conflicts if each.kind == "substitution"), None),
        heat=word_matrix(engine.formula, shown[0], shown[1]).tolist(),
    )
