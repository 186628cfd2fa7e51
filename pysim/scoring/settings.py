"""Every number in the formulas, by name. docs/method.md gives the formulas."""

import difflib
import math
from dataclasses import dataclass, fields, replace
from typing import Any, Literal

from pysim.analysis.cutting import BUILT_IN
from pysim.support.checks import number_between

By = Literal["similarity", "relevance"]
SIMILARITY: By = "similarity"
RELEVANCE: By = "relevance"
_RANGES = {
    "match_floor": (0, 0.9),
    "chance": (0, 0.9),
    "chance_length": (1, 1e6),
    "relevance_floor": (0, 0.9),
    "question_weight": (0.001, 1),
    "code_weight": (0.001, 100),
    "saturation": (0.001, 10),
    "saturation_length": (1, 1e6),
    "idf_power": (0, 4),
    "length_power": (0, 4),
    "stop_weight": (0.001, 1),
    "light_weight": (0.001, 1),
    "negator_weight": (0.001, 10),
    "word_weight": (0.001, 1),
}
_SUMS = (
    ("form_weight", "order_weight", "semantic_weight"),
    ("word_weight", "bigram_weight", "trigram_weight"),
    ("relevance_words", "relevance_characters", "relevance_pairs"),
)


def checked_by(by: Any) -> By:
    if by not in (SIMILARITY, RELEVANCE):
        raise ValueError(f"by must be {SIMILARITY!r} or {RELEVANCE!r}, not {by!r}")
    return RELEVANCE if by == RELEVANCE else SIMILARITY


@dataclass(frozen=True)
class Settings:
    """The defaults here are the papers' values; each setting of similarity that the papers lack is switched off."""

    # Words
    thesaurus_weight: float = 0.3
    thesaurus_sharpness: float = 0.0
    short_words: bool = False
    read_numerals: bool = False
    read_sounds: bool = False
    read_asides: bool = False
    # The three parts
    form_weight: float = 0.2
    order_weight: float = 0.1
    semantic_weight: float = 0.7
    form_by_characters: bool = False
    # Within the order part
    word_weight: float = 1 / 3
    bigram_weight: float = 1 / 3
    trigram_weight: float = 1 / 3
    # Within the semantic part
    thesaurus_share: float = 1.0
    character_weight: float = 0.0
    idf_power: float = 0.0
    length_power: float = 0.0
    stop_weight: float = 1.0
    light_weight: float = 1.0
    negator_weight: float = 1.0
    match_floor: float = 0.0
    # What long unrelated texts score by chance
    chance: float = 0.0
    chance_length: float = 50.0
    # Conflicts
    negation_penalty: float = 0.0
    antonym_penalty: float = 0.0
    number_penalty: float = 0.0
    role_penalty: float = 0.0
    order_penalty: float = 0.0
    question_penalty: float = 0.0
    name_penalty: float = 0.0
    substitution_penalty: float = 0.0
    conflict_start: float = 0.45
    conflict_full: float = 0.7
    contradiction_ceiling: float = 1.0
    # Relevance, which the papers lack. Its opposites take antonym_penalty.
    relevance_words: float = 0.6
    relevance_characters: float = 0.2
    relevance_pairs: float = 0.2
    relevance_floor: float = 0.3
    question_weight: float = 0.35
    code_weight: float = 1.0
    saturation: float = 0.2
    saturation_length: float = 200.0
    focus: float = 0.21
    relevance_midpoint: float = 0.25
    # Decisions. Without a threshold, duplicates are the texts that are `same`.
    threshold: float = 0.7
    duplicate_threshold: float | None = None

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if value is None and field.default is None:
                continue
            if field.type is not bool:
                checked = number_between(value, field.name, *_RANGES.get(field.name, (0, 1)))
                object.__setattr__(self, field.name, checked)
            elif not isinstance(value, bool):
                raise TypeError(f"{field.name} must be True or False")
        for names in _SUMS:
            total = sum(getattr(self, name) for name in names)
            if not math.isclose(total, 1, abs_tol=1e-6):
                raise ValueError(f"{', '.join(names)} must add up to 1, not {total:g}; give all three")
        if 0 < self.relevance_midpoint < 0.1:  # Nearly all scores would round to 1, and tie.
            raise ValueError("relevance_midpoint must be at least 0.1, or 0 for the raw value")
        if self.conflict_full - self.conflict_start < 0.05:
            raise ValueError("conflict_full must be at least 0.05 above conflict_start")

    def threshold_of_duplicates(self, given: float | None) -> float | None:
        return self.duplicate_threshold if given is None else number_between(given, "threshold")

    def changed(self, **values: Any) -> "Settings":
        names = [field.name for field in fields(self)]
        for name in values.keys() - names:
            close = difflib.get_close_matches(name, names, 1)
            hint = f"did you mean {close[0]}?" if close else f"the settings are {', '.join(names)}"
            raise TypeError(f"there is no setting {name!r}; {hint}")
        return replace(self, **values)


PAPER = Settings()
# scripts/fit_default.py finds these values, and says which of them it holds fixed.
DEFAULT = Settings(
    thesaurus_sharpness=1.0,
    short_words=True,
    read_numerals=True,
    read_sounds=True,
    read_asides=True,
    form_weight=0.1,
    order_weight=0.03,
    semantic_weight=0.87,
    form_by_characters=True,
    thesaurus_share=0.3,
    character_weight=0.6,
    idf_power=1.5,
    length_power=0.6,
    stop_weight=0.03,
    light_weight=0.5,
    negator_weight=2.5,
    match_floor=0.15,
    chance=0.6,
    chance_length=150,
    negation_penalty=0.7,
    antonym_penalty=0.7,
    number_penalty=0.5,
    role_penalty=0.65,
    order_penalty=0.45,
    question_penalty=0.3,
    name_penalty=0.2,
    substitution_penalty=0.08,
    conflict_start=0.5,
    conflict_full=1.0,
    question_weight=0.75,
    code_weight=2.5,
    saturation=0.3,
    focus=0.3,
    threshold=0.6,
)
PRESETS = {"default": (DEFAULT, BUILT_IN), "paper": (PAPER, "rjieba")}
