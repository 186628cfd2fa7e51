"""The facade: it checks arguments, and computes nothing itself."""

import contextlib
import enum
import functools
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, overload

from pysim._core import plain_text
from pysim.analysis.cutting import BUILT_IN, Text, Tokenize, Tokenizer
from pysim.analysis.folding import bundled_dictionary, fold_word
from pysim.analysis.phrasings import grouped
from pysim.analysis.synonyms import check_sizes
from pysim.analysis.wordlists import WordLists
from pysim.explain.explanation import Explanation, explain
from pysim.explain.relevance import RelevanceExplanation, explain_relevance
from pysim.learn import evaluate
from pysim.learn.groups import fit_groups
from pysim.learn.metrics import as_labels
from pysim.learn.outcome import FitReport
from pysim.learn.pairs import fit_pairs
from pysim.learn.rarity import fit_idf
from pysim.learn.report import Report
from pysim.learn.trial import FOLDS
from pysim.scoring import duplicates, tiles, topk, words
from pysim.scoring.clusters import clusters
from pysim.scoring.corpus import Corpus
from pysim.scoring.engine import Engine
from pysim.scoring.hits import Hit
from pysim.scoring.pairs import paired
from pysim.scoring.recipe import Recipe
from pysim.scoring.same import first_same
from pysim.scoring.settings import PRESETS, RELEVANCE, SIMILARITY, By, Settings, checked_by
from pysim.support import storage
from pysim.support.arrays import Ids, Scores
from pysim.support.checks import as_list, as_words, number_between, same_length, whole_number
from pysim.support.decoding import PathLike
from pysim.support.workers import Advance, Progress, reporting, thread_count
from pysim.words.cilin import Cilin
from pysim.words.idf import Idf
from pysim.words.thesaurus import Thesaurus
from pysim.words.vectors import Vectors

Texts = Iterable[Text]


class _Given(enum.Enum):
    BUNDLED = enum.auto()


@contextlib.contextmanager
def _fitting(progress: Progress) -> Iterator[Advance]:
    with reporting(progress, 100 * (FOLDS + 1), "Fitting") as advance:
        yield lambda fits: advance(100 * fits)


class Model:
    """Scores words and sentences. It never changes, and is safe to share between threads and to pickle.

    A sentence is a `str` or a list of words. Any other keyword is one of the `Settings`.
    """

    def __init__(
        self,
        preset: str = "default",
        *,
        thesaurus: Thesaurus | Literal[_Given.BUNDLED] | None = _Given.BUNDLED,
        vectors: Vectors | Literal[_Given.BUNDLED] | None = _Given.BUNDLED,
        tokenizer: Tokenizer | None = None,
        user_words: Iterable[str] | None = None,
        synonyms: Iterable[Iterable[str]] | None = None,
        stop_words: Iterable[str] | None = None,
        word_weights: Mapping[str, float] | None = None,
        **settings: float | bool | None,
    ) -> None:
        if preset not in PRESETS:
            raise ValueError(f"there is no preset {preset!r}; choose {' or '.join(map(repr, PRESETS))}")
        preset_settings, preset_tokenizer = PRESETS[preset]
        chosen, lists = preset_settings.changed(**settings), WordLists.bundled()
        if preset_tokenizer == BUILT_IN and not chosen.short_words:  # it cannot guess at words
            preset_tokenizer = "rjieba"
        recipe = Recipe(
            preset,
            chosen,
            Cilin.default() if thesaurus is _Given.BUNDLED else Thesaurus() if thesaurus is None else thesaurus,
            Vectors.bundled() if vectors is _Given.BUNDLED else Vectors.empty() if vectors is None else vectors,
            Idf.bundled(),
            bundled_dictionary(),
            lists,
            preset_tokenizer if tokenizer is None else tokenizer,
            () if user_words is None else user_words,
            lists.stop_words(chosen.read_numerals) if stop_words is None else stop_words,
            () if synonyms is None else synonyms,
            {} if word_weights is None else word_weights,
        )
        check_sizes(recipe.synonyms)  # not of a saved model, which must always open
        self._engine, self._fit_report = Engine(recipe), None

    _fit_report: FitReport | None

    @classmethod
    def from_recipe(cls, recipe: Recipe, fit_report: FitReport | None = None) -> "Model":
        model = cls.__new__(cls)
        model._engine, model._fit_report = Engine(recipe), fit_report
        return model

    def __reduce__(self) -> tuple[Any, ...]:
        return Model.from_recipe, (self._engine.recipe, self._fit_report)

    def __repr__(self) -> str:
        recipe = self._engine.recipe
        return f"Model(preset={recipe.preset!r}, thesaurus={recipe.thesaurus!r}, vectors={recipe.vectors!r})"

    @property
    def engine(self) -> Engine:
        """For the rest of pysim; not part of the public API."""
        return self._engine

    @property
    def settings(self) -> Settings:
        return self._engine.recipe.settings

    @property
    def fit_report(self) -> FitReport | None:
        """What `fit` or `fit_groups` measured, on a model that it made."""
        return self._fit_report

    def save(self, folder: PathLike) -> None:
        """Write all that the scores depend on. The folder must be new, empty, or an earlier model."""
        storage.save(folder, "model", self._engine.recipe.state())

    @classmethod
    def load(cls, folder: PathLike, *, tokenizer: Tokenize | None = None) -> "Model":
        """`tokenizer` is for a model that was saved with a function, which no file can hold."""
        with storage.damage_reported(folder):
            state = storage.load(folder, "model")
            return cls.from_recipe(Recipe.from_state(state, state["version"], tokenizer))

    def word_similarity(self, a: str, b: str) -> float:
        engine = self._engine
        return float(engine.word_formula.word_pairs(engine.encode_words([a]), engine.encode_words([b]))[0])

    def word_matrix(
        self,
        words_a: Iterable[str],
        words_b: Iterable[str] | None = None,
        *,
        workers: int | None = None,
        progress: Progress = None,
    ) -> Scores:
        a = self._engine.encode_words(words_a, "words_a")
        b = a if words_b is None else self._engine.encode_words(words_b, "words_b")
        with reporting(progress, len(a) * len(b), "Scoring") as advance:
            return words.word_matrix(self._engine.word_formula, a, b, thread_count(workers), advance)

    @functools.cached_property
    def _known_words(self) -> words.KnownWords:
        return words.KnownWords(self._engine)

    def nearest_words(self, word: str, k: int = 10) -> list[tuple[str, float]]:
        """The most similar known words, best first, without the word itself. For an unknown one they are a guess."""
        return self._known_words.nearest(word, whole_number(k, "k"))

    def knows(self, word: str) -> bool:
        """Whether the vectors, the thesaurus or the synonyms hold a word, so that its scores are no guess."""
        return self._engine.knows(fold_word(*as_words([word], "word")))

    def cut(self, text: Text) -> list[str]:
        """The words that a text is scored by."""
        return self._engine.words(text)

    def similarity(self, a: Text, b: Text) -> float:
        return self._engine.score(a, b, SIMILARITY)

    def relevance(self, query: Text, text: Text) -> float:
        """How much of a query a text covers, from 0 to 1."""
        return self._engine.score(query, text, RELEVANCE)

    def same(self, a: Text, b: Text) -> bool:
        """Whether two texts differ in nothing that could matter, such as script. In doubt, they differ."""
        return self._engine.canonical_form(a) == self._engine.canonical_form(b)

    @overload
    def explain(self, a: Text, b: Text, *, by: Literal["similarity"] = ...) -> Explanation: ...
    @overload
    def explain(self, a: Text, b: Text, *, by: Literal["relevance"]) -> RelevanceExplanation: ...
    def explain(self, a: Text, b: Text, *, by: By = SIMILARITY) -> Explanation | RelevanceExplanation:
        return explain_relevance(self._engine, a, b) if checked_by(by) == RELEVANCE else explain(self._engine, a, b)

    def encode(self, texts: Texts, *, workers: int | None = None, progress: Progress = None) -> Corpus:
        """Cut once, to score many times."""
        threads, texts = thread_count(workers), as_list(texts, "texts")
        with reporting(progress, len(texts), "Encoding") as advance:
            return Corpus(texts, self._engine.encode(texts, threads, advance), self._engine)

    def paired(
        self,
        texts_a: Texts,
        texts_b: Texts,
        *,
        by: By = SIMILARITY,
        workers: int | None = None,
        progress: Progress = None,
    ) -> Scores:
        """Text i of one batch against text i of the other."""
        engine, by, threads = self._engine, checked_by(by), thread_count(workers)
        a, b = engine.prepared(texts_a, "texts_a"), engine.prepared(texts_b, "texts_b")
        same_length(texts_a=a, texts_b=b)
        with reporting(progress, len(a), "Scoring") as advance:
            return paired(engine, a, b, threads, advance, by)

    def matrix(
        self,
        texts_a: Texts,
        texts_b: Texts | None = None,
        *,
        by: By = SIMILARITY,
        workers: int | None = None,
        progress: Progress = None,
    ) -> Scores:
        """Every text of one batch against every text of the other, or of the same."""
        engine, by, threads = self._engine, checked_by(by), thread_count(workers)
        a = engine.prepared(texts_a, "texts_a")
        b = a if texts_b is None else engine.prepared(texts_b, "texts_b")
        tiles.check_matrix(len(a), len(b))
        with reporting(progress, len(a) * len(b), "Scoring") as advance:
            rows = engine.encode(a, threads)
            return tiles.matrix(engine, rows, rows if b is a else engine.encode(b, threads), threads, advance, by)

    def topk(
        self,
        queries: Texts,
        texts: Texts,
        k: int = 10,
        cutoff: float = 0.0,
        *,
        by: By = SIMILARITY,
        workers: int | None = None,
        progress: Progress = None,
    ) -> tuple[Ids, Scores]:
        """Positions and scores of each query's best min(k, len(texts)) texts, best first.

        Where fewer reach the cutoff, the rest of the row has the position -1 and the score 0.
        """
        k, cutoff, threads = whole_number(k, "k"), number_between(cutoff, "cutoff"), thread_count(workers)
        by = checked_by(by)
        a, b = self._engine.encode(queries, threads, name="queries"), self._engine.encode(texts, threads)
        with reporting(progress, len(a) * len(b), "Searching") as advance:
            return topk.topk(self._engine, a, b, k, cutoff, by, threads, advance)

    def rerank(
        self,
        query: Text,
        texts: Texts,
        k: int | None = None,
        cutoff: float = 0.0,
        *,
        by: By = RELEVANCE,
        workers: int | None = None,
    ) -> list[Hit]:
        """The best k texts that reach the cutoff, or all that do, best first. A hit's id is its text's position."""
        texts = texts if isinstance(texts, Corpus) else as_list(texts, "texts")
        k = max(len(texts), 1) if k is None else k
        (places,), (scores,) = self.topk([query], texts, k, cutoff, by=by, workers=workers)
        return [
            Hit(at, plain_text(texts[at]), score)
            for at, score in zip(places.tolist(), scores.tolist(), strict=True)
            if at >= 0
        ]

    def duplicates(
        self,
        texts: Texts,
        threshold: float | None = None,
        *,
        against: Texts | None = None,
        workers: int | None = None,
        progress: Progress = None,
    ) -> list[list[int]]:
        """Groups of positions: a kept text, then the later ones that are `same`, or reach a threshold against it.

        The texts `against` are all kept, and come first: positions count through them, and then through `texts`.
        """
        threshold, threads = self.settings.threshold_of_duplicates(threshold), thread_count(workers)
        kept = [] if against is None else as_list(against, "against")
        batch = (
            texts
            if isinstance(texts, Corpus) and threshold is not None and not kept
            else kept + as_list(texts, "texts")
        )
        with reporting(progress, len(batch), "Comparing") as advance:
            if threshold is None:
                found = duplicates.copies_of(first_same(self._engine, list(batch), threads, advance), len(kept))
            else:
                encoded = self._engine.encode(batch, threads)
                found = duplicates.originals(self._engine, encoded, threshold, threads, advance, len(kept))
        return duplicates.groups_of(found)

    def cluster(
        self, texts: Texts, threshold: float | None = None, *, workers: int | None = None, progress: Progress = None
    ) -> Ids:
        """A label for each text: 0 for the largest cluster and so on, and -1 for a text that is in none.

        Only texts that reach the threshold are linked; by default it is 0.1 under the model's own.
        """
        encoded = self._engine.encode(texts, threads := thread_count(workers))
        with reporting(progress, len(encoded), "Clustering") as advance:
            return clusters(self._engine, encoded, threshold, threads, advance)[0]

    def fit(
        self,
        texts_a: Texts,
        texts_b: Texts | None = None,
        labels: Iterable[Any] | None = None,
        *,
        by: By = SIMILARITY,
        seed: int = 0,
        workers: int | None = None,
        progress: Progress = None,
    ) -> "Model":
        """A new model: with IDF from texts alone, or with vectors, weights and a threshold from labelled pairs.

        It learns nothing unless held-out data shows a clear gain; `fit_report` says which. Plain contradictions are
        held under any threshold that it sets.
        """
        a, by, seed = as_list(texts_a, "texts_a"), checked_by(by), whole_number(seed, "seed", 0)
        b = [] if texts_b is None else as_list(texts_b, "texts_b")
        if labels is None:
            return Model.from_recipe(*fit_idf(self._engine, a + b, seed))
        values, threads = as_labels(labels), thread_count(workers)
        same_length(texts_a=a, texts_b=b, labels=values)
        with _fitting(progress) as advance:
            return Model.from_recipe(*fit_pairs(self._engine, a, b, values, by, seed, threads, advance))

    def fit_groups(
        self,
        texts: Iterable[Any],
        groups: Iterable[Any] | None = None,
        outside: Texts | None = None,
        *,
        by: By = SIMILARITY,
        seed: int = 0,
        workers: int | None = None,
        progress: Progress = None,
    ) -> "Model":
        """As `fit`, from an FAQ: texts with the group of each, or without `groups` a row of phrasings for each answer.

        A text's lines, and a list's sentences, are each a phrasing. `outside` holds queries that no group answers.
        """
        texts, groups = grouped(texts, groups)
        strays, by = [] if outside is None else as_list(outside, "outside"), checked_by(by)
        seed, threads = whole_number(seed, "seed", 0), thread_count(workers)
        with _fitting(progress) as advance:
            return Model.from_recipe(*fit_groups(self._engine, texts, groups, strays, by, seed, threads, advance))

    def evaluate(
        self, texts_a: Texts, texts_b: Texts, labels: Iterable[Any], *, by: By = SIMILARITY, workers: int | None = None
    ) -> Report:
        """Agreement with labelled sentence pairs, beside the baselines."""
        a, b, values = as_list(texts_a, "texts_a"), as_list(texts_b, "texts_b"), as_labels(labels)
        same_length(texts_a=a, texts_b=b, labels=values)
        return evaluate.sentence_pairs(self._engine, a, b, values, checked_by(by), thread_count(workers))

    def evaluate_words(self, words_a: Iterable[str], words_b: Iterable[str], labels: Iterable[Any]) -> Report:
        a, b, values = as_words(words_a, "words_a"), as_words(words_b, "words_b"), as_labels(labels)
        same_length(words_a=a, words_b=b, labels=values)
        return evaluate.words(self._engine, a, b, values)

    def evaluate_groups(
        self, texts: Texts, groups: Iterable[Any], *, by: By = SIMILARITY, workers: int | None = None
    ) -> Report:
        """How often a sentence's nearest other sentence is of its own group, beside the baselines."""
        texts, groups = as_list(texts, "texts"), as_list(groups, "groups")
        same_length(texts=texts, groups=groups)
        return evaluate.groups(self._engine, texts, groups, checked_by(by), thread_count(workers))

    def evaluate_retrieval(
        self,
        queries: Texts,
        texts: Texts,
        answers: Iterable[int | Iterable[int]],
        *,
        by: By = RELEVANCE,
        workers: int | None = None,
    ) -> Report:
        """nDCG, recall and MRR, beside BM25. An answer is the position of its query's right text, or several."""
        queries, texts, answers = as_list(queries, "queries"), as_list(texts, "texts"), as_list(answers, "answers")
        same_length(queries=queries, answers=answers)
        return evaluate.retrieval(self._engine, queries, texts, answers, checked_by(by), thread_count(workers))


@functools.cache
def default_model() -> Model:
    return Model()


def similarity(a: Text, b: Text) -> float:
    """How alike two sentences are, from 0 to 1, by the default model."""
    return default_model().similarity(a, b)


def word_similarity(a: str, b: str) -> float:
    """How alike two words are, from 0 to 1, by the default model."""
    return default_model().word_similarity(a, b)
