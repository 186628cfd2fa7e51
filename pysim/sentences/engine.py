"""A recipe wired into the compiled core."""

import functools
from collections.abc import Iterable
from typing import Any

from pysim._core.cutter import CLAUSE_BREAK, LONGEST_TEXT
from pysim._core.encoded import Encoded
from pysim._core.encoder import Encoder
from pysim._core.formula import Formula
from pysim._core.fusion import Fusion
from pysim._core.lexicon import Lexicon
from pysim._core.pairs import PairScorer
from pysim.sentences.corpus import Corpus
from pysim.sentences.recipe import Recipe
from pysim.support.checks import as_list, as_words
from pysim.support.workers import Advance
from pysim.text.cutting import Text, make_cutter
from pysim.text.folding import fold_word
from pysim.text.negation import NEGATORS, find_negations


def _synonym_heads(recipe: Recipe) -> dict[str, str]:
    """Each synonym's stand-in: the commonest word of its group. Groups that share a word are one group."""
    groups: dict[str, set[str]] = {}
    for words in recipe.synonyms:
        parts = sorted((groups.get(word, {word}) for word in words), key=len)
        for part in parts[:-1]:
            if part is not parts[-1]:
                parts[-1] |= part
                groups.update(dict.fromkeys(part, parts[-1]))
        for word in words:
            groups[word] = parts[-1]
    heads: dict[str, str] = {}
    for word, group in groups.items():
        if word not in heads:
            heads.update(dict.fromkeys(group, min(group, key=lambda member: (recipe.idf[member], member))))
    return heads


class Engine:
    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        settings, lists, table = recipe.settings, recipe.lists, recipe.vectors.table
        self.heads = _synonym_heads(recipe)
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
            lists.rules(recipe.stop_words, settings.stop_weight, recipe.word_weights),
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
