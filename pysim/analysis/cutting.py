"""Choosing a tokenizer, and putting together the rules that a model reads by."""

import functools
import math
import warnings
from collections.abc import Callable, Iterable
from typing import Any

from pysim._core import NO_PATH, Dictionary, Rules, is_chinese
from pysim.analysis.folding import folding, sounds, traits
from pysim.analysis.reading import phrases

Tokenize = Callable[[str], Iterable[str]]
Tokenizer = str | Tokenize
# A text, its words, or what a table holds for an empty cell.
Text = str | list[str] | tuple[str, ...] | None

BUILT_IN = "builtin"
# A user's word costs as one that occurs 250 times in jieba's corpus, and is at least twice as likely as its own parts.
_USERS_COST, _USERS_LEAD = round(2000 * math.log(60e6 / 250)), round(2000 * math.log(2))


@functools.cache
def _jieba() -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # its import warns under newer Pythons and setuptools
        import jieba

    # A private instance, built directly: `initialize` logs, and trusts a cache in the shared temp folder.
    tokenizer = jieba.Tokenizer()
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    return tokenizer


@functools.cache
def _rjieba() -> Any:
    import rjieba

    return rjieba.Jieba()  # its module's own functions share one dictionary with the whole process


# Each gives what cuts a run of Chinese, given whether to guess at words that its dictionary lacks.
TOKENIZERS: dict[str, Callable[[bool], Tokenize | None]] = {
    BUILT_IN: lambda guesses: None,
    "rjieba": lambda guesses: functools.partial(_rjieba().cut, hmm=guesses),
    "jieba": lambda guesses: functools.partial(_jieba().cut, HMM=guesses),
}


def _users(words: list[str], dictionary: Dictionary) -> Dictionary | None:
    """Chinese words compete in the best path. The others have no cost, and are taken wherever they stand."""

    def cost(word: str) -> int:
        return max(min(_USERS_COST, dictionary.cost(word) - _USERS_LEAD), 0) if all(map(is_chinese, word)) else NO_PATH

    return Dictionary.of(words, list(map(cost, words))) if words else None


def make_rules(
    dictionary: Dictionary, tokenizer: Tokenizer, compounds: Iterable[str], user_words: Iterable[str], settings: Any
) -> Rules:
    supplier = tokenizer if callable(tokenizer) else TOKENIZERS[tokenizer](not settings.short_words)
    users = _users(list(dict.fromkeys(user_words)), dictionary)
    joined = [word for word in dict.fromkeys(compounds) if len(word) == 2]
    by_sound = sounds() if settings.read_sounds else None
    return Rules(
        folding(), phrases(), traits(), by_sound, dictionary, users, joined, supplier, callable(tokenizer), settings
    )
