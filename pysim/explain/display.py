"""An explanation as text and as HTML."""

import itertools
from html import escape
from typing import Any

from pysim.support.terminal import printable, table

Facts = dict[str, Any]  # an explanation's `to_dict`

_OPENING = '<div class="tex2jax_ignore mathjax_ignore" style="font:14px system-ui,sans-serif">'
_LONGEST_SENTENCE = 200  # characters, in a terminal
_CELL = "padding:4px 8px;text-align:center;white-space:nowrap;border:1px solid #fff"


def _steps(facts: Facts) -> list[tuple[str, str, str]]:
    """The arithmetic, a line a step."""
    steps = [(name, f"{facts[name]:.3f}", f"× {weight:.2f}") for name, weight in facts["weights"].items()]
    if facts["chance"]:
        steps.append(("chance", f"{facts['chance']:.3f}", "what unrelated texts of this length score; taken off"))
    conflicts = facts["conflicts"] + ([facts["substitution"]] if facts["substitution"] else [])
    if conflicts:
        steps.append(("base", f"{facts['base']:.3f}", "before the factors below"))
    for conflict in conflicts:
        words = " / ".join(conflict[side] or "–" for side in ("word_a", "word_b"))
        steps.append((conflict["kind"], f"× {conflict['factor']:.2f}", words))
    steps.append(("score", f"{facts['score']:.3f}", ""))
    return [*steps, ("unknown", "", " ".join(facts["unknown"]))] if facts["unknown"] else steps


def _word_rows(facts: Facts, side: str) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = [(f"word of {side.upper()}", "weight", "best match", "similarity", "source")]
    for word in facts[f"words_{side}"]:
        name = word["word"] + ("" if word["known"] else " (unknown)")
        rows.append((name, f"{word['weight']:.1%}", word["match"] or "–", f"{word['similarity']:.3f}", word["source"]))
    return rows


def as_text(facts: Facts) -> str:
    texts = f"A  {printable(facts['text_a'])}\nB  {printable(facts['text_b'])}"
    words = table([*_word_rows(facts, "a"), ("",) * 5, *_word_rows(facts, "b")])
    return f"{texts}\n\n{words}\n\n{table(_steps(facts))}"


def _html_table(rows: list[Any], header: bool) -> str:
    lines = []
    for number, row in enumerate(rows):
        tag = "th" if header and number == 0 else "td"
        cells = (f'<{tag} style="padding:2px 14px 2px 0;text-align:left">{escape(cell)}</{tag}>' for cell in row)
        lines.append(f"<tr>{''.join(cells)}</tr>")
    return f'<table style="border-collapse:collapse;margin:0 32px 16px 0;align-self:start">{"".join(lines)}</table>'


def _heat_map(facts: Facts, heat: list[list[float]]) -> str:
    words_a, words_b = facts["words_a"], facts["words_b"]
    shown_b = words_b[: len(heat[0])] if heat else []
    lines = ["<tr><th></th>" + "".join(f'<th style="{_CELL}">{escape(b["word"])}</th>' for b in shown_b) + "</tr>"]
    for a, row in zip(words_a, heat, strict=False):
        cells = [f'<th style="{_CELL}">{escape(a["word"])}</th>']
        for b, value in zip(shown_b, row, strict=True):
            weight = "bold" if a["match"] == b["word"] or b["match"] == a["word"] else "normal"
            colours = f"background:hsl(212,70%,{97 - 62 * value:.0f}%);color:{'#fff' if value > 0.7 else '#111'}"
            cells.append(f'<td style="{_CELL};{colours};font-weight:{weight}">{value:.2f}</td>')
        lines.append(f"<tr>{''.join(cells)}</tr>")
    is_cut = len(heat) < len(words_a) or len(shown_b) < len(words_b)
    note = "Word similarities; best matches are bold." + (" Only the first words are shown." if is_cut else "")
    grid = f'<table style="border-collapse:collapse">{"".join(lines)}</table>'
    return f'<div style="overflow:auto">{grid}</div><p>{note}</p>'


def as_html(facts: Facts, heat: list[list[float]]) -> str:
    texts = _html_table([("A", facts["text_a"]), ("B", facts["text_b"])], False)
    words = "".join(_html_table(_word_rows(facts, side), True) for side in "ab")
    return (
        f"{_OPENING}<h3>Similarity {facts['score']:.3f}</h3>{texts}{_heat_map(facts, heat)}"
        f"{_html_table(_steps(facts), False)}"
        f'<div style="display:flex;flex-wrap:wrap">{words}</div></div>'
    )


def _relevance_steps(facts: Facts) -> list[tuple[str, str, str]]:
    steps = [(name, f"{facts[name]:.3f}", f"× {weight:.2f}") for name, weight in facts["weights"].items()]
    if facts["focus"] < 1:
        steps.append(("focus", f"× {facts['focus']:.2f}", "the text says more than the query asks"))
    if facts["conflicts"]:
        words = ", ".join(f"{each['word_a']} / {each['word_b']}" for each in facts["conflicts"])
        steps.append(("opposites", f"× {facts['opposites']:.2f}", words))
    return [*steps, ("unknown", "", " ".join(facts["unknown"]))] if facts["unknown"] else steps


def _query_rows(facts: Facts) -> list[tuple[str, ...]]:
    header, *rows = _word_rows(facts, "a")
    more = (
        (str(word["count"]), "{}–{}".format(*word["match_span"]) if word["match"] else "") for word in facts["words_a"]
    )
    return [("word", *header[1:], "count", "at"), *(row + each for row, each in zip(rows, more, strict=True))]


def relevance_as_text(facts: Facts) -> str:
    start, end = facts["sentence_span"]
    sentence = facts["sentence"][:_LONGEST_SENTENCE] + "…" * (len(facts["sentence"]) > _LONGEST_SENTENCE)
    head = [("relevance", f"{facts['score']:.3f}"), ("query", facts["text_a"]), (f"text, {start}–{end}", sentence)]
    return "\n\n".join(table(rows) for rows in (head, _query_rows(facts), _relevance_steps(facts)))


def _marked_text(facts: Facts) -> str:
    """The matches are marked, and the best sentence is underlined."""
    text, sentence = facts["text_b"], range(*facts["sentence_span"])
    matched = {at for word in facts["words_a"] if word["match"] for at in range(*word["match_span"])}
    pieces = []
    for (is_best, is_match), run in itertools.groupby(range(len(text)), lambda at: (at in sentence, at in matched)):
        piece = escape("".join(text[at] for at in run))
        piece = f"<mark>{piece}</mark>" if is_match else piece
        pieces.append(f"<u>{piece}</u>" if is_best else piece)
    return "".join(pieces)


def relevance_as_html(facts: Facts) -> str:
    return (
        f"{_OPENING}<h3>Relevance {facts['score']:.3f}</h3><p>{escape(facts['text_a'])}</p>"
        f'<p style="max-width:48em;line-height:1.8;white-space:pre-wrap">{_marked_text(facts)}</p>'
        f"{_html_table(_query_rows(facts), True)}{_html_table(_relevance_steps(facts), False)}</div>"
    )


def as_page(body: str) -> str:
    head = '<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>pysim</title>'
    return f'<!doctype html>\n<html lang="zh"><head>{head}</head><body style="margin:24px">{body}</body></html>\n'
