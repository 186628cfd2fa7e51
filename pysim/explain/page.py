"""An explanation as HTML, labelled in Chinese and English."""

from collections.abc import Iterable, Sequence
from html import escape

from pysim.explain import outline
from pysim.explain.outline import Facts, Span

MOST_WORDS = 30
CHINESE = {
    "similarity": "相似度",
    "relevance": "相关度",
    "word": "词",
    "best match": "最佳匹配",
    "cost": "扣分",
    "source": "依据",
    "weight": "权重",
    "count": "次数",
    "at": "位置",
    "base": "基础分",
    "form": "词形",
    "order": "词序",
    "semantic": "语义",
    "chance": "偶然相似",
    "unknown": "未登录词",
    "negation": "否定",
    "antonym": "反义",
    "number": "数字",
    "role": "角色互换",
    "question": "问法不同",
    "name": "名称不同",
    "substitution": "换词",
    "words": "词",
    "characters": "字",
    "pairs": "相邻字",
    "focus": "集中度",
    "opposites": "反义",
    "raw": "原始分",
}
_OPENING = '<div class="tex2jax_ignore mathjax_ignore" style="font:14px system-ui,sans-serif">'
_PARAGRAPH = '<p style="max-width:48em;line-height:1.8;white-space:pre-wrap;overflow-wrap:anywhere">'
_CELL = "padding:4px 8px;text-align:center;white-space:nowrap;border:1px solid #fff"
_BLAMED = '<mark style="background:#ffb3ad;font-weight:bold">', "</mark>"
_MARKED, _UNDERLINED = ("<mark>", "</mark>"), ("<u>", "</u>")


def _label(name: str) -> str:
    return f"{CHINESE[name]} {name}" if name in CHINESE else name


def _table(rows: Iterable[Sequence[str]], header: Sequence[str] = ()) -> str:
    lines = [("th", list(map(_label, header)))] * bool(header) + [("td", list(row)) for row in rows]
    cell = '<{0} style="padding:2px 14px 2px 0;text-align:left">{1}</{0}>'
    body = "".join(f"<tr>{''.join(cell.format(tag, escape(each)) for each in row)}</tr>" for tag, row in lines)
    return f'<table style="border-collapse:collapse;margin:0 32px 16px 0">{body}</table>'


def _steps(steps: list[tuple[str, str, str]]) -> str:
    return _table((_label(name), *rest) for name, *rest in steps)


def _marked(text: str, marks: dict[tuple[str, str], list[Span]]) -> str:
    """The first kind of mark lies innermost."""
    pieces = []
    for piece, inside in outline.runs(text, *marks.values()):
        piece = escape(piece)
        for (opening, closing), applies in zip(marks, inside, strict=True):
            piece = f"{opening}{piece}{closing}" if applies else piece
        pieces.append(piece)
    return "".join(pieces)


def _heat_map(facts: Facts, heat: list[list[float]]) -> str:
    def heading(side: str, word: Facts) -> str:
        return f'<th style="{_CELL}">{escape(outline.as_written(facts, side, word["word"], word["span"])[:12])}</th>'

    words_a, words_b = facts["words_a"], facts["words_b"]
    shown_b = words_b[: len(heat[0])] if heat else []
    lines = [f'<tr><th style="{_CELL}">A \\ B</th>{"".join(heading("b", b) for b in shown_b)}</tr>']
    for a, row in zip(words_a, heat, strict=False):
        cells = [heading("a", a)]
        for b, value in zip(shown_b, row, strict=True):
            weight = "bold" if a["match"] == b["word"] or b["match"] == a["word"] else "normal"
            colours = f"background:hsl(212,70%,{97 - 62 * value:.0f}%);color:{'#fff' if value > 0.7 else '#111'}"
            cells.append(f'<td style="{_CELL};{colours};font-weight:{weight}">{value:.2f}</td>')
        lines.append(f"<tr>{''.join(cells)}</tr>")
    note = "词与词的相似度，最佳匹配加粗。Word similarities; best matches are bold."
    if len(heat) < len(words_a) or len(shown_b) < len(words_b):
        note += "<br>只显示开头的词。Only the first words are shown."
    grid = f'<table style="border-collapse:collapse">{"".join(lines)}</table>'
    return f'<p>{note}</p><div style="overflow:auto">{grid}</div>'


def similarity_html(facts: Facts, heat: list[list[float]]) -> str:
    differences, texts = outline.differences(facts)[:MOST_WORDS], ""
    for side in "ab":
        blamed = outline.blamed(facts, side)
        differing = [word["span"] for own, word in differences if own == side and word["span"] not in blamed]
        marked = _marked(facts[f"text_{side}"], {_BLAMED: blamed, _MARKED: differing})
        texts += f"{_PARAGRAPH}<b>{side.upper()}</b>  {marked}</p>"
    rows = [outline.difference_row(facts, *each) for each in differences]
    return (
        f"{_OPENING}<h3>{_label('similarity')} {facts['score']:.3f}</h3>{texts}"
        f"{_steps(outline.similarity_steps(facts))}"
        f"{_table(rows, outline.DIFFERENCE_HEADER) if rows else ''}{_heat_map(facts, heat)}</div>"
    )


def relevance_html(facts: Facts) -> str:
    marks = {
        _MARKED: outline.matched(facts),
        _BLAMED: outline.blamed(facts, "b"),
        _UNDERLINED: [facts["sentence_span"]],
    }
    return (
        f"{_OPENING}<h3>{_label('relevance')} {facts['score']:.3f}</h3>{_PARAGRAPH}{escape(facts['text_a'])}</p>"
        f"{_PARAGRAPH}{_marked(facts['text_b'], marks)}</p>"
        f"{_table(outline.query_rows(facts, MOST_WORDS), outline.QUERY_HEADER)}"
        f"{_steps(outline.relevance_steps(facts))}</div>"
    )


def as_page(body: str) -> str:
    head = '<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>pysim</title>'
    return f'<!doctype html>\n<html lang="zh"><head>{head}</head><body style="margin:24px">{body}</body></html>\n'
