"""Why a pair scored as it did."""

from dataclasses import asdict, dataclass, field
from typing import Any

from numpy.typing import NDArray

from pysim._core import CONFLICT_NAMES, ID_BITS, Encoded, PairScorer, plain_text
from pysim.analysis.cutting import Text
from pysim.explain import display
from pysim.scoring.engine import Engine
from pysim.scoring.words import word_matrix
from pysim.support.decoding import PathLike
from pysim.support.files import replacing

HEAT_MAP_WORDS = 60
_FIGURES = ("score", "base", "form", "order", "semantic")


@dataclass(frozen=True)
class WordMatch:
    """A word and its best match in the other text. `weight` is its share of the semantic part."""

    word: str
    match: str | None
    similarity: float
    source: str
    weight: float
    known: bool


@dataclass(frozen=True)
class Conflict:
    """`factor` multiplies the score; it is 1 where the texts are too far apart for a conflict to matter."""

    kind: str
    word_a: str | None
    word_b: str | None
    factor: float


@dataclass(frozen=True)
class Explanation:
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
        return display.as_text(self.to_dict())

    def _repr_html_(self) -> str:
        return display.as_html(self.to_dict(), self.heat)

    def to_html(self) -> str:
        """A page that stands alone, with the heat map."""
        return display.as_page(self._repr_html_())

    def save_html(self, path: PathLike) -> None:
        with replacing(path) as file:
            file.write(self.to_html().encode("utf-8", "replace"))


def _source(engine: Engine, word: str, match: str | None) -> str:
    recipe = engine.recipe
    if match is None:
        return "none"
    if engine.heads.get(word, word) == engine.heads.get(match, match):
        return "same" if word == match else "synonym"
    sources = {
        recipe.thesaurus.name: word in recipe.thesaurus and match in recipe.thesaurus,
        "vectors": all(recipe.vectors.table.vector(each)[1] for each in (word, match)),
        "characters": recipe.settings.character_weight and not word.isascii() and set(word) & set(match),
    }
    return "+".join(name for name, used in sources.items() if used) or "characters"


def _matches(
    engine: Engine, words: list[str], others: list[str], found: NDArray[Any], weights: NDArray[Any]
) -> list[WordMatch]:
    matches = []
    for word, (similarity, place), weight in zip(words, found.tolist(), weights.tolist(), strict=True):
        match = others[place] if place >= 0 else None
        matches.append(WordMatch(word, match, similarity, _source(engine, word, match), weight, engine.knows(word)))
    return matches


def token_weights(texts: Encoded) -> NDArray[Any]:
    weights: NDArray[Any] = texts.arrays["words"]["weight"][texts.arrays["tokens"] & ID_BITS].astype(float)
    return weights


def explain(engine: Engine, a: Text, b: Text) -> Explanation:
    settings = engine.recipe.settings
    words_a, words_b = engine.words(a), engine.words(b)
    encoded_a, encoded_b = engine.encode([a]), engine.encode([b])
    (parts,), found_a, found_b = PairScorer(engine.formula).analyse(encoded_a, encoded_b)
    weights_a, weights_b = token_weights(encoded_a), token_weights(encoded_b)
    total = weights_a.sum() + weights_b.sum()
    matches_a = _matches(engine, words_a, words_b, found_a, weights_a / total)
    matches_b = _matches(engine, words_b, words_a, found_b, weights_b / total)
    conflicts = []
    for kind, (is_found, in_a, in_b) in zip(CONFLICT_NAMES, parts["conflicts"].tolist(), strict=True):
        if is_found and (penalty := getattr(settings, f"{kind}_penalty")) and parts["score"] < 1:
            word_a, word_b = words_a[in_a] if in_a >= 0 else None, words_b[in_b] if in_b >= 0 else None
            conflicts.append(Conflict(kind, word_a, word_b, float(1 - penalty * parts["fade"])))
    shown_a, shown_b = (engine.encoder.encode_words(words[:HEAT_MAP_WORDS]) for words in (words_a, words_b))
    text_a, text_b = (text if isinstance(text, str) else " ".join(text) for text in map(plain_text, (a, b)))
    is_equal = parts["score"] == 1  # empty texts too, which have no parts of their own
    return Explanation(
        text_a,
        text_b,
        **{name: 1.0 if is_equal else min(float(parts[name]), 1.0) for name in _FIGURES},
        weights={name: getattr(settings, f"{name}_weight") for name in ("form", "order", "semantic")},
        chance=float(parts["chance"]),
        words_a=matches_a,
        words_b=matches_b,
        unknown=list(dict.fromkeys(engine.unknown_words(a) + engine.unknown_words(b))),
        conflicts=[each for each in conflicts if each.kind != "substitution"],
        substitution=next((each for each in conflicts if each.kind == "substitution" and each.factor < 1), None),
        heat=word_matrix(engine.formula.fusion, shown_a, shown_b).tolist(),
    )
