"""An explanation as text that fits on a screen."""

from pysim.explain import outline
from pysim.explain.outline import Facts, Span
from pysim.support.terminal import table

MOST_WORDS = 8
_LINE = 70  # characters of a text
_LONGEST_SENTENCE = 200
_LONGEST_CELL = 24
_CONTEXT = 5  # characters on either side of a mark, in a text that is too long to show whole


def _short(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def _marked(text: str, spans: list[Span]) -> str:
    """With the spans in brackets. Of a long text, only as many of them as fit, from the first given on."""
    shown = [(0, len(text))] if len(text) <= _LINE or not spans else []
    for start, end in spans if not shown else ():
        around = max(start - _CONTEXT, 0), min(end, start + _LONGEST_CELL) + _CONTEXT
        if len({at for span in [*shown, around] for at in range(*span)}) <= _LINE:
            shown.append(around)
    line = ""
    for piece, (is_marked, is_shown) in outline.runs(text, spans, shown):
        line += (f"[{piece}]" if is_marked else piece) if is_shown else "…" * (not line.endswith("…"))
    return line if spans else _short(line, _LINE)


def _table(rows: list[tuple[str, ...]]) -> str:
    return table([[_short(cell, _LONGEST_CELL + 4) for cell in row] for row in rows])


def similarity_text(facts: Facts) -> str:
    differences = outline.differences(facts)
    shown, rest = differences[:MOST_WORDS], differences[MOST_WORDS:]
    head = [("similarity", f"{facts['score']:.3f}")]
    for side in "ab":
        spans = outline.blamed(facts, side) or [word["span"] for own, word in shown if own == side]
        head.append((side.upper(), _marked(facts[f"text_{side}"], spans)))
    parts = [table(head), table([(*step[:2], _short(step[2], _LINE)) for step in outline.similarity_steps(facts)])]
    if shown:
        words = _table([outline.DIFFERENCE_HEADER, *(outline.difference_row(facts, *each) for each in shown)])
        cost = sum(word["cost"] for _, word in rest)
        parts.append(words + f"\nand {len(rest):,} more words, which cost {cost:.3f}" * bool(rest))
    return "\n\n".join(parts)


def relevance_text(facts: Facts) -> str:
    start, end = facts["sentence_span"]
    sentence, found = _short(facts["sentence"], _LONGEST_SENTENCE), outline.matched(facts)
    pieces = outline.runs(sentence, [(first - start, last - start) for first, last in found])
    head = [
        ("relevance", f"{facts['score']:.3f}"),
        ("query", _short(facts["text_a"], _LINE)),
        (f"text, {start}–{end}", "".join(f"[{piece}]" if is_marked else piece for piece, (is_marked,) in pieces)),
    ]
    rows = outline.query_rows(facts, MOST_WORDS + 4)
    words, rest = _table([outline.QUERY_HEADER, *rows]), len(facts["words_a"]) - len(rows)
    words += f"\nand {rest:,} lighter words" * bool(rest)
    return "\n\n".join([table(head), words, table(outline.relevance_steps(facts))])
