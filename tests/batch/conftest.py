import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import sample


@pytest.fixture
def files(tmp_path):
    a, b = ([text for text in sample(700, seed) if text and isinstance(text, str)][:600] for seed in (1, 2))
    rows = "".join(f"{n:04}\t{x}\t{y}\n" for n, (x, y) in enumerate(zip(a, b, strict=True)))
    (tmp_path / "pairs.tsv").write_text("id\ta\tb\n" + rows, "utf-8")
    for name, texts in (("a.txt", a), ("b.txt", b)):
        (tmp_path / name).write_text("\n".join(texts), "utf-8")
    return a, b


@pytest.fixture
def folder(files, tmp_path):
    table = pa.table({"id": range(600), "a": [None, *files[0][1:]], "b": [None, *files[1][1:]]})
    for shop in range(2):
        (tmp_path / "in" / f"shop={shop}").mkdir(parents=True)
        pq.write_table(table[300 * shop :][:300], tmp_path / "in" / f"shop={shop}" / "0.parquet", row_group_size=120)
