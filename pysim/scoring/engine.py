"""A recipe wired into the compiled core."""

import functools
from collections.abc import Iterable, Mapping
from typing import Any

from pysim._core import CLAUSE_BREAK, LONGEST_TEXT, Encoded, Encoder, Formula, Fusion, Lexicon, PairScorer, plain_text
from pysim.analysis.cutting import Text, make_cutter
from pysim.analysis.folding import fold_word
from pysim.analysis.gist import gist
from pysim.analysis.negation import NEGATORS, find_negations
from pysim.analysis.synonyms import joined
from pysim.scoring.corpus import Corpus
from pysim.scoring.recipe import Recipe
from pysim.support.checks import as_list, as_words
from pysim.support.workers import Advance


def _synonym_heads(recipe: Recipe) -> dict[str, str]:
    """Each synonym's stand-in: the commonest word of its group."""
    heads: dict[str, str] = {}
    for group in joined(recipe.synonyms):
        heads.update(dict.fromkeys(group, min(group, key=lambda member: (recipe.idf[member], member))))
    return heads


def _shared_weights(weights: Mapping[str, float], heads: dict[str, str]) -> dict[str, float]:
    """A synonym without a weight of its own takes its head's, or else the first that its group was given."""
    of_groups = {heads[word]: weight for word, weight in reversed(list(weights.items())) if word in heads} | dict(
        weights
    )
    return {word: of_groups[head] for word, head in heads.items() if head in of_groups} | dict(weights)


class Engine:
    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        settings, lists, table = recipe.settings, recipe.lists, recipe.vectors.table
        self.heads = _synonym_heads(recipe)
        self.weights = _shared_weights(recipe.word_weights, self.heads)
        # A synonym must come out as one word, but forcing one that already does would cut into longer words.
        cutter_with = functools.partial(make_cutter, recipe.tokenizer, lists.antonym_words())
        plain = cutter_with((), settings.short_words, False)
        whole = [*recipe.user_words, *(word for word in self.heads if plain.cut(word) != [word])]
        cutter = cutter_with(whole, settings.short_words, settings.read_numerals)
        self._guessing_cutter = cutter_with(whole, False, settings.read_numerals)
        lexicon = Lexicon(
            table,
            recipe.thesaurus.entries,
            recipe.idf.words,
            recipe.idf.values,
            lists.rules(recipe.stop_words, settings.stop_weight),
            self.weights,
            self.heads,
            lists.character_poles() if settings.antonym_penalty else {},
            "".join(lists.classes["modifiers"]),
            settings.idf_power,
            settings.length_power,
        )
        negators = NEGATORS if settings.negation_penalty else ""
        self.encoder = Encoder(cutter, lexicon, find_negations, negators, settings.form_by_characters)
        sources = recipe.thesaurus.table, table.row_bytes, table.quantised
        fusion = functools.partial(Fusion, *sources, settings.thesaurus_weight, settings.thesaurus_sharpness)
        # Shared characters mend different cuts of one phrase, so they count within sentences only.
        self.fusion = fusion(0)
        self.formula = Formula(fusion(settings.character_weight), settings)
        self._idle_scorers: list[PairScorer] = []

    def words(self, text: Text) -> list[str]:
        return [word for word in self.encoder.cutter.cut(text) if word != CLAUSE_BREAK]

    def gist(self, text: Text) -> str:
        """Equal for texts that are `same`. Of a text without words, such as :), every mark counts."""
        return gist(self.encoder.cutter.cut(text), self.heads) or fold_word("".join(plain_text(text)))

    def knows(self, word: str) -> bool:
        is_number = word.removeprefix("-")[:1].isdigit()
        return is_number or word in self.recipe.vectors or word in self.recipe.thesaurus or word in self.heads

    def unknown_words(self, text: Text) -> list[str]:
        """Words that no source holds; also new names that are scored by their characters, as the tokenizer guesses."""
        own, stop_words = self.words(text), set(self.recipe.stop_words)
        singles = {word for word in own if len(word) == 1} - stop_words
        guessed = [word for word in self._guessing_cutter.cut(text) if singles.issuperset(word)]
        return [word for word in dict.fromkeys(guessed + own) if not self.knows(word)]

    def encode(self, texts: Any, name: str = "texts", advance: Advance | None = None) -> Encoded:
        if isinstance(texts, Corpus) and (encoded := texts.encoded_by(self)) is not None:
            return encoded
        return self.encoder.encode(as_list(texts, name), advance)

    def encode_words(self, words: Iterable[str], name: str = "words") -> Encoded:
        words = as_words(words, name)
        if max(map(len, words), default=0) > LONGEST_TEXT:
            raise ValueError(f"a word is longer than the limit of {LONGEST_TEXT:,} characters")
        return self.encoder.encode_words(map(fold_word, words))

    def similarity(self, a: Text, b: Text) -> float:
        try:
            scorer = self._idle_scorers.pop()
        except IndexError:
            scorer = PairScorer(self.formula)
        score = scorer.similarity(self.encoder, a, b)
        self._idle_scorers.append(scorer)
        return score
