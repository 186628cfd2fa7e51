"""A recipe wired into the compiled core."""

import functools
import threading
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from pysim._core import (
    ALTERNATIVE_MARKS,
    LONGEST_TEXT,
    Analyser,
    Canonicaliser,
    Formula,
    Lexicon,
    Names,
    PairScorer,
    Rules,
    Searcher,
    Strings,
    Texts,
    Tokens,
    Words,
)
from pysim.analysis.cutting import BUILT_IN, Text, make_rules
from pysim.analysis.folding import fold_word, sounds, traits
from pysim.analysis.reading import same_phrases
from pysim.analysis.synonyms import joined
from pysim.scoring import planner
from pysim.scoring.corpus import Corpus
from pysim.scoring.recipe import Recipe
from pysim.scoring.settings import RELEVANCE, SIMILARITY, By
from pysim.support.checks import as_list, as_words
from pysim.support.workers import Advance, Pool, Spares, unreported

CLAUSE_BREAK = ","  # stands in a list of words for any punctuation that ends a clause
ASIDE_MARKS = "‹›"  # stand around a courtesy, a URL or a forwarding mark


def _synonym_heads(recipe: Recipe) -> dict[str, str]:
    """Each synonym's stand-in: the commonest word of its group."""
    heads: dict[str, str] = {}
    for group in joined(recipe.synonyms):
        heads.update(dict.fromkeys(group, min(group, key=lambda member: (recipe.idf[member], member))))
    return heads


def _shared_weights(weights: Mapping[str, float], heads: dict[str, str]) -> dict[str, float]:
    """A synonym without a weight of its own takes its head's, or else the first that its group was given."""
    of_groups = {heads[word]: weights[word] for word in reversed(list(weights)) if word in heads} | dict(weights)
    return {word: of_groups[head] for word, head in heads.items() if head in of_groups} | dict(weights)


def _searcher(make_scorer: Callable[[], PairScorer], by: By) -> Searcher:
    return Searcher(make_scorer(), planner.TRADES[by])


def is_literal(word: str) -> bool:
    """A number, an aside, a cased unit or an alternative token. It needs no source, and no fit may change it."""
    first = word.removeprefix("-")[:1]
    return first.isdigit() or first.isupper() or word.startswith((ASIDE_MARKS[0], *ALTERNATIVE_MARKS))


class Engine:
    def __init__(self, recipe: Recipe) -> None:
        self.recipe, settings = recipe, recipe.settings
        self.heads = _synonym_heads(recipe)
        self.weights = _shared_weights(recipe.word_weights, self.heads)
        rules = recipe.lists.rules(
            recipe.stop_words, dict.fromkeys(recipe.user_words, 1) | self.weights, self.heads, settings
        )
        sources = (
            recipe.vectors.table,
            recipe.thesaurus.table,
            recipe.thesaurus.names,
            recipe.idf.names,
            recipe.idf.values,
        )
        ruled, by_sound = Names(Strings.pack(rules), {}), sounds() if settings.read_sounds else None
        self.lexicon = Lexicon(recipe.dictionary, *sources, ruled, [*rules.values()], traits(), by_sound, settings)
        self.formula = Formula(self.lexicon, settings)
        # Shared characters mend different cuts of one phrase, so they count within sentences only.
        self.word_formula = Formula(self.lexicon, settings.changed(character_weight=0, thesaurus_share=1))
        self._whole_words = list(recipe.user_words)
        if self.heads:  # a synonym must come out as one word, and one that does already needs no help
            plain = Analyser(self._rules(recipe.tokenizer, read_numerals=False), self.lexicon)
            self._whole_words += [word for word in self.heads if plain.words(word, False) != [word]]
        self.rules = self._rules(recipe.tokenizer)
        # None of these refers to the engine, which is therefore freed as soon as it is dropped.
        makers = {
            by: functools.partial(PairScorer, self.formula, self.rules, planner.STRIPS_FROM, by == RELEVANCE)
            for by in (SIMILARITY, RELEVANCE)
        }
        self.scorers = {by: Spares(make) for by, make in makers.items()}
        self.searchers = {by: Spares(functools.partial(_searcher, make, by)) for by, make in makers.items()}

    def _rules(self, tokenizer: Any, **changes: bool) -> Rules:
        recipe = self.recipe
        settings = recipe.settings.changed(**changes)
        return make_rules(recipe.dictionary, tokenizer, recipe.lists.antonym_words(), self._whole_words, settings)

    def scorer(self, by: By = SIMILARITY) -> PairScorer:
        """For one thread."""
        return self.scorers[by].make()

    def score(self, a: Text, b: Text, by: By) -> float:
        spares = self.scorers[by]
        scorer = spares.take()
        score = scorer.single(a, b)
        spares.append(scorer)
        return score

    def cut(self, text: Text) -> list[str]:
        """The words, with the clause breaks among them."""
        spares = self.scorers[SIMILARITY]
        scorer = spares.take()
        words = scorer.analyser.words(text)
        spares.append(scorer)
        return words

    def words(self, text: Text) -> list[str]:
        return [word for word in self.cut(text) if word != CLAUSE_BREAK]

    @functools.cached_property
    def canonicalisers(self) -> Spares[Canonicaliser]:
        """They cut by the model's own dictionary, whatever its tokenizer, and strip nothing."""
        rules = self._rules(BUILT_IN, short_words=True, read_asides=False, read_sounds=False)
        return Spares(functools.partial(Canonicaliser, rules, self.lexicon, same_phrases(), bool(self.heads)))

    def canonical_form(self, text: Text) -> str:
        """Equal for texts that are `same`."""
        canonicaliser = self.canonicalisers.take()
        form = canonicaliser.canonical_form(text)
        self.canonicalisers.append(canonicaliser)
        return form

    def sense(self, word: str) -> str:
        """The word whose weight and IDF this one takes: a typo's word, or a synonym's head."""
        meant = self.lexicon.meant(word)
        return self.heads.get(meant, meant)

    def knows(self, word: str) -> bool:
        recipe = self.recipe
        return is_literal(word) or word in recipe.vectors or word in recipe.thesaurus or word in self.heads

    @functools.cached_property
    def _guessing_rules(self) -> Rules:
        return self._rules("rjieba" if self.recipe.tokenizer == BUILT_IN else self.recipe.tokenizer, short_words=False)

    @functools.cached_property
    def _listed(self) -> set[str]:
        return set(self.recipe.stop_words).union(*self.recipe.lists.bundled().classes.values())

    def guessed_words(self, text: Text, own: list[str]) -> list[str]:
        """What a tokenizer that guesses makes of the single characters among a text's `own` words."""
        singles = {word for word in own if len(word) == 1} - self._listed
        guessed = Analyser(self._guessing_rules, self.lexicon).words(text) if singles else []
        return [word for word in guessed if singles.issuperset(word)]

    def unknown_words(self, text: Text) -> list[str]:
        """Words that no source holds; also new names that are scored by their characters."""
        own = self.words(text)
        words = dict.fromkeys(self.guessed_words(text, own) + own)
        return [word for word in words if not self.knows(self.lexicon.meant(word))]

    def prepared(self, texts: Any, name: str = "texts") -> Texts | Tokens:
        """Checked, and ready for the core."""
        if isinstance(texts, Corpus) and (tokens := texts.encoded_by(self)) is not None:
            return tokens
        if isinstance(texts, Texts | Tokens):
            return texts
        return Texts(texts if type(texts) is list else as_list(texts, name))

    def cutting_threads(self, threads: int) -> int:
        """A tokenizer holds the GIL, and a user's own may not be safe in threads."""
        return 1 if self.rules.tokenizer else threads

    def encode(self, texts: Any, threads: int = 1, advance: Advance = unreported, name: str = "texts") -> Tokens:
        batch = self.prepared(texts, name)
        if isinstance(batch, Tokens):
            return batch
        step = planner.step(batch, batch.size, planner.ENCODED_CHARACTERS)
        if len(batch) <= step:
            with self.scorers[SIMILARITY].borrowed() as scorer:
                tokens = scorer.analyser.encode(batch, 0, len(batch))
            advance(len(batch))
            return tokens
        whole, parts, joining = Tokens(self.lexicon), dict[int, Tokens](), threading.Lock()

        def encode(scorer: PairScorer, start: int, stop: int) -> None:
            parts[start] = scorer.analyser.encode(batch, start, stop)
            with joining:  # in order, and while the other threads work on
                while len(whole) in parts:
                    whole.extend(parts.pop(len(whole)))
            advance(stop - start)

        with Pool(self.cutting_threads(threads), self.scorers[SIMILARITY]) as pool:
            pool.run(encode, len(batch), step)
        return whole

    def encode_words(self, words: Iterable[str], name: str = "words") -> Words:
        words = as_words(words, name)
        if max(map(len, words), default=0) > LONGEST_TEXT:
            raise ValueError(f"a word is longer than the limit of {LONGEST_TEXT:,} characters")
        return self.lexicon.describe_all(map(fold_word, words))
