"""Which of a table's first rows is its header. In doubt none is, so that no row is lost."""

import re
from collections import Counter
from collections.abc import Sequence

from pysim.support.errors import DataError
from pysim.support.labels import is_label
from pysim.tables.cells import Cells, Row, as_text, is_blank, plain_name, quoted
from pysim.tables.notes import Notes

_MOST_TITLE_ROWS = 20
_LONGEST_NAME = 40
# Over columns of text, only its words tell a header from a row. They never decide what a column is for.
_HEADING = re.compile(
    r"(\w*_|[a-z]|uu|[一-鿿]{1,4})?id\d?|\w{0,4}(编号|序号)|key|no\.?|index|label|score|similarity|gold|标签|分数|得分|相似度"
    r"|group|class|category|cluster|intent|组|组别|分组|类别|分类|意图"
    r"|((标准|相似|用户|客户|顾客|原始|常见|商品|候选|扩展|原|新|旧|左|右|源|目标)?"
    r"(问|问题|问句|问法|提问|句|句子|语句|文本|内容|标题|答案|回答|回复|描述|名称|评论|留言|备注|原文|译文|词|词语|查询|段落|文档|列)"
    r"|text|sentence|sent|question|query|answer|title|content|word|column|col|left|right|source|target|[abqst]"
    r"|passage|context|document|doc)"
    r"_?([0-9ab一二甲乙]|left|right)?"
)


def _filled(cells: Cells) -> int:
    return sum(not is_blank(cell) for cell in cells)


def _heading_share(cells: Cells) -> float:
    names = [plain_name(cell) for cell in cells if not is_blank(cell)]
    return sum(bool(_HEADING.fullmatch(name)) for name in names) / max(len(names), 1)


def _evidence(cells: Cells, body: Sequence[Cells]) -> float:
    """1 for a word on top of numbers; else the share of its cells that are usual headings."""
    names = {at: as_text(cell).strip() for at, cell in enumerate(cells) if not is_blank(cell)}
    if any(
        len(name) > _LONGEST_NAME or (is_label(name) and name.lower() not in ("y", "n", "no"))
        for name in names.values()
    ):
        return 0
    below = [[row[at] for row in body if at < len(row) and not is_blank(row[at])] for at in names]
    return 1 if any(column and all(map(is_label, column)) for column in below) else _heading_share(cells)


def starts_a_table(line: str) -> bool:
    """Whether a text file's first line is plainly a header of several columns."""
    cells = re.split("[\t,;]", line.strip())
    return len(cells) > 1 and _evidence(cells, []) >= 0.5


def row_with_names(rows: Sequence[Cells], wanted: Sequence[str]) -> int | None:
    """The first row that holds the name of every column that the user asked for."""
    names = set(map(plain_name, wanted))
    tops = enumerate(rows[:_MOST_TITLE_ROWS] if names else ())
    return next((at for at, cells in tops if names <= set(map(plain_name, cells))), None)


def _guess(sample: Sequence[Row], is_told: bool, notes: Notes) -> int | None:
    rows = [cells for _, cells in sample]
    usual = max((count, filled) for filled, count in Counter(map(_filled, rows)).items())[1]
    for at, cells in enumerate(rows[:_MOST_TITLE_ROWS]):
        filled = _filled(cells)
        # A header may lack one name, as over pandas' index. A lone cell at the left is a title.
        is_wide = filled >= usual or (filled == usual - 1 and (filled > 1 or is_blank(cells[0])))
        evidence = 1 if is_told and filled >= usual else _evidence(cells, rows[at + 1 :]) if is_wide else 0
        if evidence == 1 or (evidence >= 0.5 and at == 0):
            return at
        if evidence >= 0.5:  # too little to drop the rows above it as a title
            notes.infer(f"{quoted(cells)} on line {sample[at][0]} may be a header under a title")
        if filled >= usual:
            break
    for line, cells in sample[1:3] if usual == 1 and not is_told else ():  # here a title looks like any row
        if _heading_share(cells) == 1:
            raise DataError(
                f"{notes.where(line)}: {quoted(cells)} may be a header under a title, or a text; "
                f"pass --column {quoted(cells)[1:-1]} or --no-header"
            )
    return 0 if is_told else None


def find_header(sample: Sequence[Row], wanted: Sequence[str], header: bool | None, notes: Notes) -> int | None:
    """Rows above a header are a title. Whatever is a guess is noted, with each row that it leaves out."""
    if header is False or not sample:
        return None
    named = row_with_names([cells for _, cells in sample], wanted)
    at = _guess(sample, bool(header), notes) if named is None else named
    if at is None:
        notes.infer("found no header, so every row is data (--header overrules this)")
    elif at or (named is None and not header):
        titles = f", and left out {', '.join(quoted(cells) for _, cells in sample[:at])} above it as a title"
        guess = f"took {quoted(sample[at][1])} for the header{titles if at else ''} (--no-header overrules this)"
        notes.infer(guess, drops_rows=True)
    return at
