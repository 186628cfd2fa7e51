"""Coverage-guided fuzzing of the analyser, which `make fuzz-analyser` runs. Arguments go to libFuzzer.

Random bytes seldom spell a numeral or a unit, so most bytes stand for a character or a phrase of the analyser's tables.
"""

import sys

import atheris
from helpers import SENTENCES

import pysim
from pysim.analysis.reading import _rows

PHRASES = [word for name, _, words in _rows() for word in words[:: 1 + len(words) // 40]] + SENTENCES[::9]
COMMON = "零一二两三五九十百千万亿点半年月日号分米块元个不没，。著乾覆Ⅱ㎏ﷺ²\u0301\u200d😀"
USERS = {"user_words": ["台中", "Air Max", "3", "不", "一a"], "synonyms": [["一", "x"]]}
MODELS = [
    pysim.Model(),
    pysim.Model(**USERS),
    pysim.Model(tokenizer=lambda text: text.split("a"), **USERS),
    pysim.Model(tokenizer="rjieba", **USERS),
]
ANALYSERS = [model.engine.scorer().analyser for model in MODELS]


def spelt(data):
    rest = iter(data)
    for byte in rest:
        if byte < 0x80:
            yield chr(byte)
        elif byte < 0xD0:
            yield COMMON[byte % len(COMMON)]
        else:
            number = (byte & 31) << 16 | next(rest, 0) << 8 | next(rest, 0)
            yield PHRASES[number % len(PHRASES)] if byte < 0xF0 else chr(number % 0x110000)


def attempt(data):
    choice, text = sum(data[:1]), "".join(spelt(data[1:]))
    model, analyser = MODELS[choice % 4], ANALYSERS[choice % 4]
    given = text.split("b") if choice & 28 == 28 else text
    for word, (start, stop), _ in analyser.words_in_full(given):
        assert word
        assert 0 <= start <= stop <= len(text)
    assert model.similarity(given, given) == 1
    assert 0 <= model.similarity(given, text[1:]) <= 1


if __name__ == "__main__":
    atheris.Setup([*sys.argv, "-max_len=256", "-len_control=20", "-timeout=10"], attempt)
    atheris.Fuzz()
