"""Choosing a tokenizer, and putting the cutter together."""

import functools
import warnings
from collections.abc import Callable, Iterable

from pysim._core import Cutter
from pysim.analysis.folding import CHARACTERS
from pysim.analysis.numerals import NUMERALS, read_numerals

Tokenize = Callable[[str], Iterable[str]]
Tokenizer = str | Tokenize
Cut = Callable[[str, bool], Iterable[str]]  # a run of Chinese, and whether to guess at words not in the dictionary
IsWord = Callable[[str], bool]
# A text, its words, or what a table holds for an empty cell.
Text = str | list[str] | tuple[str, ...] | None


@functools.cache
def _jieba() -> tuple[Cut, IsWord]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # its import warns under newer Pythons and setuptools
        import jieba

    # A private instance, built directly: `initialize` logs, and trusts a cache in the shared temp folder.
    tokenizer = jieba.Tokenizer()
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    return lambda text, guess: tokenizer.cut(text, HMM=guess), lambda word: bool(tokenizer.FREQ.get(word))


def _rjieba() -> tuple[Cut, IsWord]:
    import rjieba

    return rjieba.cut, rjieba.has_word


TOKENIZERS: dict[str, Callable[[], tuple[Cut, IsWord]]] = {"rjieba": _rjieba, "jieba": _jieba}


def make_cutter(
    tokenizer: Tokenizer, compounds: Iterable[str], user_words: Iterable[str], short_words: bool, numerals: bool
) -> Cutter:
    """User words are set aside before the tokenizer runs, so no tokenizer is ever changed."""
    cut, is_word = TOKENIZERS[tokenizer]() if isinstance(tokenizer, str) else (tokenizer, None)
    return Cutter(CHARACTERS, cut, is_word, short_words, compounds, user_words, read_numerals, NUMERALS * numerals)
