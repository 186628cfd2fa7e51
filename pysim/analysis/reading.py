"""The analyser's tables of numerals, units, symbols, negations and asides; and its version."""

import functools
import hashlib
import html.entities
import itertools
from dataclasses import dataclass

from pysim._core import Class, Phrases, SameClass
from pysim.support.bundled import FOLDERS, data_lines
from pysim.support.storage import MANIFEST

# Raise this when the code in csrc/analysis comes to read any text differently.
REVISION = 4
_FILES = ("symbols", "numbers", "units", "negation", "asides", "markup")
_REWRITTEN = ("sign", "face", "rewrite")
Row = tuple[str, list[str], list[str]]  # a line's class, arguments and words


@dataclass(slots=True)
class _Phrase:
    place: int
    classes: int = 0
    value: float = 0
    target: int = -1
    below: int = -1
    other_spellings: int = -1


class _Table(dict[str, _Phrase]):
    def __missing__(self, word: str) -> _Phrase:
        return self.setdefault(word, _Phrase(len(self)))


@functools.cache
def _lines(files: tuple[str, ...] = _FILES) -> list[str]:
    return [line for name in files for line in data_lines(f"reading/{name}.txt")]


@functools.cache
def _rows(files: tuple[str, ...] = _FILES) -> list[Row]:
    rows = []
    for line in _lines(files):
        head, _, words = line.partition(": ")
        parts = [["" if word == "_" else word for word in part.split()] for part in words.split(" / ")]
        rows.append((head.split()[0], head.split()[1:], list(map("".join, itertools.product(*parts)))))
    return rows


def _compiled(table: _Table) -> Phrases:
    facts = [(each.classes, each.value, each.target, each.below, each.other_spellings) for each in table.values()]
    return Phrases(list(table), facts)


@functools.cache
def phrases() -> Phrases:
    table, ladders = _Table(), dict[str, list[_Phrase]]()
    named = html.entities.name2codepoint.items()
    entities = [("entity", [str(code)], [f"&{name};"]) for name, code in named if name.islower()]
    for name, arguments, words in _rows() + entities:
        classes = 1 << Class[name.upper()] | (name == "measure") << Class.UNIT
        for phrase in map(table.__getitem__, words):
            phrase.classes |= classes
            if name in _REWRITTEN:
                phrase.target = table[" ".join(arguments)].place
            elif name == "restated":
                phrase.other_spellings = table[" ".join(arguments)].place
            elif name == "measure":
                phrase.value, phrase.target = float(arguments[1]), ladders.get(arguments[0], [table[words[0]]])[0].place
            elif arguments:
                phrase.value = float(arguments[0])
        if "shown" in arguments:
            ladders.setdefault(arguments[0], []).append(table[words[0]])
    for larger, smaller in itertools.chain.from_iterable(map(itertools.pairwise, ladders.values())):
        larger.below = smaller.place
    return _compiled(table)


@functools.cache
def same_phrases() -> Phrases:
    """The table of what two texts may differ in and still be `same`."""
    table = _Table()
    for name, arguments, words in _rows(("same",)):
        for phrase in map(table.__getitem__, words):
            phrase.classes |= 1 << SameClass[name.upper()]
            if arguments:
                phrase.target = table[arguments[0]].place
    return _compiled(table)


def measures() -> list[str]:
    """The units that quantities are written in."""
    shown = [words[0] for _, arguments, words in _rows() if "shown" in arguments]
    return shown + [word for name, _, words in _rows() if name == "storage" for word in words]


def version(tokenizer: object) -> str:
    """It changes with anything outside a model that could change a text's tokens."""
    tables = "\n".join(_lines()).encode() + (FOLDERS["dictionary"] / MANIFEST).read_bytes()
    own = f"{REVISION}-{hashlib.sha256(tables).hexdigest()[:12]}"
    if tokenizer not in ("jieba", "rjieba"):
        return own
    from importlib import metadata

    return f"{own}-{metadata.version(str(tokenizer))}"
