"""Normalising: width, letter case, traditional characters and invisible ones."""

import functools
import unicodedata
from collections.abc import Callable
from pathlib import Path

from pysim._core import Characters, Kind, is_chinese

_CLAUSE_ENDS = frozenset(",.;:!?。、\n\r")
_DECORATION = frozenset("~^`|¨´")  # symbols to Unicode, punctuation to people


@functools.cache
def _simplifier() -> Callable[[str], str]:
    import opencc

    # By its full path, or a t2s.json in the working folder would be taken.
    config = Path(opencc.__file__).parent / "clib" / "share" / "opencc" / "t2s.json"
    convert: Callable[[str], str] = opencc.OpenCC(str(config)).convert
    return convert


def _visible(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Cf" or "\ufe00" <= character <= "\ufe0f":
        return ""
    if category == "Cs":  # half of a broken pair, which no library takes
        return "\ufffd"
    if character in "⁰¹²³⁴⁵⁶⁷⁸⁹½¼¾":  # or 10² would fold to 102
        return f" {character}"
    return {"\0": " ", "\u2212": "-"}.get(character, character)


def _fold_width_and_case(text: str) -> str:
    return unicodedata.normalize("NFKC", "".join(map(_visible, text))).lower()


def _fold_slowly(text: str) -> str:
    return _simplifier()(_fold_width_and_case(text))


def _kind(character: str) -> Kind:
    category = unicodedata.category(character)
    if is_chinese(character):
        return Kind.HAN
    if category == "Nd":
        return Kind.DIGIT
    if category[0] in "LMN":
        return Kind.LETTER
    if character in _CLAUSE_ENDS:
        return Kind.BREAK
    # An unassigned code point is most likely an emoji newer than this Python.
    is_symbol = category[0] == "S" or category in ("Cn", "Co") or character in "%‰"
    return Kind.SYMBOL if is_symbol and character not in _DECORATION else Kind.SKIP


def _describe_page(page: int) -> list[tuple[int, int]]:
    characters = [chr(code) for code in range(page * 256, page * 256 + 256)]
    if is_chinese(characters[0]) and is_chinese(characters[-1]):
        simplified = _simplifier()("\n".join(characters)).split("\n")
        return [(ord(old) if old == new else 0, Kind.HAN) for old, new in zip(characters, simplified, strict=True)]
    described = []
    for character in characters:
        folded = _fold_width_and_case(character)
        # Marks and Hangul letters combine with a neighbour, and a final sigma has a form of its own.
        in_context = len(folded) != 1 or unicodedata.category(folded)[0] == "M" or "ᄀ" <= folded <= "ᇿ"
        in_context = in_context or character == "Σ" or (folded != character and is_chinese(folded))
        described.append((0 if in_context else ord(folded), int(_kind(character))))
    return described


CHARACTERS = Characters(_describe_page, _fold_slowly)
fold = CHARACTERS.fold


def fold_word(word: str) -> str:
    return fold(word).strip()
