"""Telling a table's title, header and kinds of column from its first rows."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from pysim.support.labels import is_label
from pysim.tables.cells import Cells, as_text, is_blank

_MOST_TITLE_ROWS = 20
ID_NAME = re.compile(r"(.*_|[a-z])?id\d?|uuid|key|no\.?|index|.{0,4}(编号|序号|id)")
LABEL_NAME = re.compile(
    r"(is_)?(label|score|similarity|similar|duplicate|same|match|gold|target|y)|标签|分数|得分|相似度|是否.*"
)
GROUP_NAME = re.compile(r"(group|class|category|cluster|intent)(_?id)?|组|组别|分组|类别|分类|意图")
_TEXT_NAME = re.compile(
    r"((标准|相似|用户|客户|顾客|原始|常见|商品|候选|扩展|原|新|旧|左|右|源|目标)?"
    r"(问|问题|问句|问法|提问|句|句子|语句|文本|内容|标题|答案|回答|回复|描述|名称|评论|留言|备注|原文|译文|词|词语|查询|列)"
    r"|text|sentence|sent|question|query|answer|title|content|word|column|col|left|right|source|[abqst])"
    r"_?([0-9ab一二甲乙]|left|right)?"
)
_CHINESE = re.compile("[\u3400-\u9fff]")


def plain_name(name: object) -> str:
    """How names are compared: without case, width or spaces."""
    return "".join(unicodedata.normalize("NFKC", as_text(name)).casefold().replace("\ufeff", "").split())


def _filled(cells: Cells) -> int:
    return sum(not is_blank(cell) for cell in cells)


def has_usual_names(cells: Cells) -> bool:
    names = [plain_name(cell) for cell in cells if not is_blank(cell)]
    usual = sum(any(each.fullmatch(name) for each in (ID_NAME, LABEL_NAME, GROUP_NAME, _TEXT_NAME)) for name in names)
    return 0 < len(names) <= 2 * usual


def _looks_like_header(cells: Cells, body: Sequence[Cells]) -> bool:
    names = {at: as_text(cell).strip() for at, cell in enumerate(cells) if not is_blank(cell)}
    if any(len(name) > 40 or (is_label(name) and name.lower() not in ("y", "n", "no")) for name in names.values()):
        return False
    if has_usual_names(cells):
        return True
    below = [[row[at] for row in body if at < len(row) and not is_blank(row[at])] for at in names]
    if any(column and all(map(is_label, column)) for column in below):  # a name on top of numbers
        return True
    is_chinese = any(column and all(_CHINESE.search(as_text(cell)) for cell in column) for column in below)
    return is_chinese and all(re.fullmatch(r"[A-Za-z][a-z0-9_.-]*", name) for name in names.values())


def starts_a_table(line: str) -> bool:
    """Whether a text file's first line is plainly a header of several columns."""
    cells = re.split("[\t,;]", line.strip())
    return len(cells) > 1 and has_usual_names(cells) and _looks_like_header(cells, [])


def doubtful_header(rows: Sequence[Cells]) -> int | None:
    """In one column a title looks like any row, so a name a little way down may be a header or just a text."""
    is_narrow = all(_filled(cells) == 1 for cells in rows)
    tops = enumerate(rows[1:3] if is_narrow else (), 1)
    return next((at for at, cells in tops if _TEXT_NAME.fullmatch(plain_name(cells[0]))), None)


def row_with_names(rows: Sequence[Cells], wanted: Sequence[str]) -> int | None:
    names = set(map(plain_name, wanted))
    tops = enumerate(rows[:_MOST_TITLE_ROWS] if names else ())
    return next((at for at, cells in tops if names <= set(map(plain_name, cells))), None)


def find_header(rows: Sequence[Cells], wanted: Sequence[str], header: bool | None) -> int | None:
    """Which of the first rows is the header. Only a header shows that the rows above it are a title, not data."""
    if header is False or not rows:
        return None
    if (at := row_with_names(rows, wanted)) is not None:
        return at
    usual = max((count, filled) for filled, count in Counter(map(_filled, rows)).items())[1]
    for at, cells in enumerate(rows[:_MOST_TITLE_ROWS]):
        filled = _filled(cells)
        # A header may lack one name, as over pandas' index. A lone cell at the left is a title.
        is_wide = filled >= usual or (filled == usual - 1 and (filled > 1 or is_blank(cells[0])))
        if is_wide and ((header and filled >= usual) or _looks_like_header(cells, rows[at + 1 :])):
            return at
        if filled >= usual:
            break
    return 0 if header else None


def text_columns(names: Sequence[str], rows: Sequence[Cells]) -> list[int]:
    """The columns that could hold the texts: the Chinese ones if there are any, else all that are not numbers."""
    chinese, other = [], []
    for at, name in enumerate(map(plain_name, names)):
        cells = [row[at] for row in rows if not is_blank(row[at])]
        if any(pattern.fullmatch(name) for pattern in (ID_NAME, GROUP_NAME)) or (cells and all(map(is_label, cells))):
            continue
        is_named = _TEXT_NAME.fullmatch(name) and not name.startswith("column")
        if cells and not any(isinstance(cell, str | list) for cell in cells):  # such as dates
            continue
        if is_named or any(_CHINESE.search(as_text(cell)) or re.search("[a-z] [a-z]", as_text(cell)) for cell in cells):
            chinese.append(at)
        elif cells:
            other.append(at)
    return chinese or other
