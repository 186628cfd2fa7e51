"""Why a text is as relevant to a query as it is."""

import re
from dataclasses import asdict, dataclass
from typing import Any

from pysim._core import relevance_parts
from pysim.analysis.cutting import Text
from pysim.explain import page, terminal
from pysim.explain.explanation import Conflict, Shown, WordMatch, as_shown, conflict, tokens_in_full, word_matches
from pysim.explain.outline import Span
from pysim.scoring.engine import Engine
from pysim.scoring.settings import RELEVANCE
from pysim.scoring.tiles import matrix

# It ends at a line's end or a full stop, with any closing marks. A point counts only before a space.
_SENTENCE = re.compile(r"\S(?:[^。！？；!?;.\r\n]|\.(?=\S))*+[。！？；!?;.]*+[”’」』）)\"]*")
_LEAST_SHARE = 1e-5  # of a query's weight, from which an alternative token is shown


@dataclass(frozen=True)
class QueryWord(WordMatch):
    """`count` is how often the text has the word itself. A word that the query repeats has its weight only once."""

    count: int


@dataclass(frozen=True)
class RelevanceExplanation(Shown):
    """The score is `raw` on the model's scale.

    raw = base × opposites, and base = the weighted sum of `words`, `characters` and their `pairs` × focus.
    `text_a` is the query. `sentence` is the one of the text that is most relevant by itself.
    """

    text_a: str
    text_b: str
    score: float
    raw: float
    base: float
    words: float
    characters: float
    pairs: float
    weights: dict[str, float]
    focus: float
    opposites: float
    words_a: list[QueryWord]
    sentence: str
    sentence_span: Span
    unknown: list[str]
    conflicts: list[Conflict]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        return terminal.relevance_text(self.to_dict())

    def _repr_html_(self) -> str:
        return page.relevance_html(self.to_dict())


def _best_sentence(engine: Engine, query: Text, text: Text) -> Span:
    shown = as_shown(text)
    spans = [(found.start(), found.start() + len(found[0].rstrip())) for found in _SENTENCE.finditer(shown)]
    if len(spans) < 2:
        return spans[0] if spans else (0, 0)
    sentences = [shown[start:end] if isinstance(text, str) else shown[start:end].split(" ") for start, end in spans]
    return spans[matrix(engine, engine.encode([query]), engine.encode(sentences), 1, by=RELEVANCE).argmax()]


def explain_relevance(engine: Engine, query: Text, text: Text) -> RelevanceExplanation:
    with engine.scorers[RELEVANCE].borrowed() as scorer:
        asked, asked_alternatives = tokens_in_full(scorer, query)
        said, said_alternatives = tokens_in_full(scorer, text)
        figures, parts = relevance_parts(scorer, engine.encode([query, text]))
    said += said_alternatives
    weighty = [pair for pair in zip(asked_alternatives, parts[len(asked) :], strict=True) if pair[1][2] > _LEAST_SHARE]
    parts = parts[: len(asked)] + [part for _, part in weighty]
    asked += [token for token, _ in weighty]
    start, end = _best_sentence(engine, query, text)
    # Of a word that the text has several times, show the one in that sentence.
    inside = {word: at for at, (word, span, _) in reversed(list(enumerate(said))) if start <= span[0] < end}
    found, counts, opposed = [], [], []
    for word, (similarity, place, share, cost, count, leaning, opposite) in zip(asked, parts, strict=True):
        is_matched = place >= 0 and (count or not leaning)
        found.append(
            (similarity, inside.get(said[place][0], place), share, cost) if is_matched else (0.0, -1, share, cost)
        )
        counts.append(count)
        opposed += [(word, said[opposite])] if leaning and share else []
    matches = word_matches(engine, asked, said, found)
    return RelevanceExplanation(
        as_shown(query),
        as_shown(text),
        **figures,
        words_a=[QueryWord(**vars(match), count=count) for match, count in zip(matches, counts, strict=True)],
        sentence=as_shown(text)[start:end],
        sentence_span=(start, end),
        unknown=engine.unknown_words(query),
        conflicts=[conflict("antonym", figures["opposites"] ** (1 / len(opposed)), *pair) for pair in opposed],
    )
