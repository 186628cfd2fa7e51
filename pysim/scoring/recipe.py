"""All that a model is made of, and so all that a score depends on."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pysim._core import Dictionary
from pysim.analysis.cutting import BUILT_IN, TOKENIZERS, Tokenize, Tokenizer
from pysim.analysis.folding import bundled_dictionary, dictionary_state, fold_word, stored_dictionary
from pysim.analysis.reading import version
from pysim.analysis.wordlists import WordLists
from pysim.scoring.settings import PRESETS, RELEVANCE, SIMILARITY, By, Settings, checked_by
from pysim.support.checks import as_list, as_words, number_between
from pysim.support.errors import DataError
from pysim.support.storage import Tree
from pysim.words.cilin import Cilin
from pysim.words.hownet import HowNet
from pysim.words.idf import Idf
from pysim.words.thesaurus import Thesaurus
from pysim.words.vectors import Vectors

_THESAURI: dict[str, Callable[[Tree], Thesaurus]] = {
    Cilin.name: Cilin.from_state,
    HowNet.name: HowNet.from_state,
    Thesaurus.name: lambda state: Thesaurus(),
}
_CUSTOM = "custom"


def _from_format_1(state: Tree) -> Tree:
    """It stored a preset's duplicate_threshold as if the user had set it, and rjieba where our own cut is the same."""
    settings = dict(state["settings"])
    if settings["duplicate_threshold"] == {"default": 0.95, "paper": 1}.get(state["preset"]):
        settings["duplicate_threshold"] = None
    is_plain = state["tokenizer"] == "rjieba" and settings["short_words"]
    return state | {"settings": settings, "tokenizer": BUILT_IN if is_plain else state["tokenizer"]}


def _fitted_for(state: Tree) -> By | None:
    """Format 2 does not name the score, but only a fit by relevance moves the shares of relevance."""
    if "fitted_on" not in state or not len(state["fitted_on"].array()):
        return None
    preset, _ = PRESETS[state["preset"]]
    return SIMILARITY if state["settings"]["relevance_words"] == preset.relevance_words else RELEVANCE


def _from_format_2(state: Tree) -> Tree:
    """Its relevance was the raw value, which its threshold and its user's cutoffs are on."""
    return state | {"settings": state["settings"] | {"relevance_midpoint": 0}, "fitted_for": _fitted_for(state)}


def _folded(words: Any, name: str) -> tuple[str, ...]:
    return tuple(word for word in dict.fromkeys(map(fold_word, as_words(words, name))) if word)


@dataclass(frozen=True, eq=False)
class Recipe:
    """The words that users give are checked and folded here."""

    preset: str
    settings: Settings
    thesaurus: Thesaurus
    vectors: Vectors
    idf: Idf
    dictionary: Dictionary
    lists: WordLists
    tokenizer: Tokenizer
    user_words: Iterable[str]
    stop_words: Iterable[str]
    synonyms: Iterable[Iterable[str]]
    word_weights: Mapping[str, float]
    fitted_on: NDArray[np.uint32] = field(default_factory=lambda: np.zeros(0, np.uint32))  # signatures of texts
    fitted_for: By | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.thesaurus, Thesaurus):
            raise TypeError("thesaurus must be None, or come from Cilin.load(path) or HowNet.load(folder)")
        if not isinstance(self.vectors, Vectors):
            raise TypeError("vectors must be None, or come from Vectors.load(path) or Vectors.from_gensim(model.wv)")
        if not callable(self.tokenizer) and self.tokenizer not in TOKENIZERS:
            raise ValueError(f"tokenizer must be {' or '.join(map(repr, TOKENIZERS))}, or a function of a text")
        if not isinstance(self.word_weights, Mapping):
            raise TypeError("word_weights must be a dict of words and factors")
        clean = {
            "user_words": _folded(self.user_words, "user_words"),
            "stop_words": _folded(self.stop_words, "stop_words"),
            "synonyms": tuple(_folded(group, "a group of synonyms") for group in as_list(self.synonyms, "synonyms")),
            "word_weights": {
                fold_word(word): number_between(self.word_weights[word], f"the weight of {word!r}", 0.001, 1000)
                for word in as_words(self.word_weights.keys(), "word_weights")
            },
        }
        for name, value in clean.items():
            object.__setattr__(self, name, value)

    def __reduce__(self) -> tuple[Any, ...]:
        """The bundled dictionary is not sent along."""
        values = vars(self) | ({"dictionary": None} if self.dictionary is bundled_dictionary() else {})
        return _unpickled, (values,)

    def state(self) -> Tree:
        return {
            "preset": self.preset,
            "settings": asdict(self.settings),
            "analyser": version(self.tokenizer),
            "dictionary": dictionary_state(self.dictionary),
            "thesaurus": self.thesaurus.state(),
            "vectors": self.vectors.state(),
            "idf": self.idf.state(),
            "lists": asdict(self.lists),
            "tokenizer": _CUSTOM if callable(self.tokenizer) else self.tokenizer,
            "user_words": self.user_words,
            "stop_words": self.stop_words,
            "synonyms": self.synonyms,
            "word_weights": list(self.word_weights.items()),
            "fitted_on": self.fitted_on,
            "fitted_for": self.fitted_for,
        }

    @classmethod
    def from_state(cls, state: Tree, format: int, tokenizer: Tokenize | None) -> "Recipe":
        if state["tokenizer"] == _CUSTOM and tokenizer is None:
            raise DataError("this was saved with a tokenizer function, which is not stored; pass it as tokenizer=")
        if state["tokenizer"] != _CUSTOM and tokenizer is not None:
            raise DataError(f"this was saved with the tokenizer {state['tokenizer']}; load it without tokenizer=")
        state = _from_format_1(state) if format == 1 else state
        state = _from_format_2(state) if format <= 2 else state
        return cls(
            str(state["preset"]),
            Settings(**state["settings"]),
            _THESAURI[state["thesaurus"]["kind"]](state["thesaurus"]),
            Vectors.from_state(state["vectors"]),
            Idf.from_state(state["idf"]),
            stored_dictionary(state["dictionary"]) if format > 1 else bundled_dictionary(),
            WordLists(**state["lists"]),
            tokenizer or state["tokenizer"],
            state["user_words"],
            state["stop_words"],
            state["synonyms"],
            dict(state["word_weights"]),
            state["fitted_on"].array() if "fitted_on" in state else np.zeros(0, np.uint32),
            state["fitted_for"] and checked_by(state["fitted_for"]),
        )


def _unpickled(values: dict[str, Any]) -> Recipe:
    values["dictionary"] = values["dictionary"] or bundled_dictionary()
    return Recipe(**values)
