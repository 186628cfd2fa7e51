"""Memory, and how time grows. Linux only.

python benchmarks/scale.py DATA [matrix] [duplicates] [cutoff] [clusters] [index] [streaming] [vectors]
"""

import functools
import itertools
import random
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import workloads
from measuring import Row, apart, markdown, megabytes, timed

import pysim
from pysim import batch


def matrix_row(data: Path) -> Row:
    model = pysim.Model("paper")
    a, b = map(model.encode, workloads.halves(data))
    before = megabytes("VmRSS")
    result = round(model.matrix(a, b).nbytes / 1e6)
    return ["20,000 × 20,000", result, megabytes("VmHWM") - before - result]


SURNAMES = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁任沈"
GIVEN = "伟芳娜敏静丽强磊军洋勇艳杰娟涛明超秀霞平刚桂英华玉萍红玲芬燕彬鹏辉建国"
GIVEN += "志文斌宇浩凯健俊帆晨欣怡婷雪梅琳晶颖慧莹佳嘉雨子梓涵轩博思雅诗梦瑶"


def duplicates_row(data: Path, kind: str, count: int, threshold: float | None) -> Row:
    pool, choose = workloads.clauses(data), random.Random(0)

    def name() -> str:
        return choose.choice(SURNAMES) + "".join(choose.choices(GIVEN, k=2))

    make: dict[str, Callable[[], str]] = {
        "two clauses": lambda: f"{choose.choice(pool)}，{choose.choice(pool)}",
        "near copies of 100 texts": lambda: f"{pool[(n := choose.randrange(100))]}，{pool[n + 100]}{name()[: n % 3]}",
        "a template with a number": lambda: f"您的订单{choose.randrange(10**9)}已经发货，请注意查收",
        "a template with a name and a number": lambda: f"{name()}消费{choose.randrange(10**4)}元，如有疑问请联系客服",
        "a template with a name": lambda: f"尊敬的{name()}，您的订单已经发货，请注意查收",
    }
    texts, model, before = [make[kind]() for _ in range(count)], pysim.Model(), megabytes("VmRSS")
    groups, seconds = timed(lambda: model.duplicates(texts, threshold))
    copies, each = sum(len(group) - 1 for group in groups), (megabytes("VmHWM") - before) * 10**6 // count
    return [kind, f"{count:,}", str(threshold or "same"), f"{copies:,}", f"{seconds:.2f}", f"{each:,}"]


def cutoff_rows(data: Path) -> list[Row]:
    model, texts = pysim.Model(), workloads.joined_clauses(data, 120_000)
    found = (
        timed(functools.partial(model.topk, texts[:20_000], texts[20_000:], 10, each))[1] for each in (0.8, 0.9, 0.95)
    )
    return [list(found)]


def clusters_row(data: Path) -> Row:
    labels, seconds = timed(lambda: pysim.Model().cluster(workloads.clauses(data)[:200_000]))
    return [f"{labels.max() + 1:,}", seconds, megabytes("VmHWM")]


def saved_index_row(data: Path, count: int, folder: str) -> Row:
    texts, index = workloads.spliced_clauses(data, count), pysim.Index()
    ids, build = timed(lambda: index.add(texts))
    index.save(folder)
    size = sum(file.stat().st_size for file in Path(folder).iterdir())
    return [
        f"{count:,}",
        build,
        (size - sum(len(f"{id}{text}".encode()) for id, text in zip(ids, texts, strict=True))) // count,
    ]


def opened_index_row(queries: list[str], folder: str) -> Row:
    index, load = timed(lambda: pysim.Index.load(folder))
    before = megabytes("RssAnon")
    _, first = timed(lambda: index.search("第一次"))
    _, search = timed(lambda: [index.search(query) for query in queries])
    memory = (megabytes("RssAnon") - before) * 10**6 // len(index)
    index.add(["第一次"])
    _, add = timed(lambda: [index.add([text]) for text in queries])
    return [round(1000 * load), first, *(f"{1000 * each / len(queries):.2f}" for each in (search, add)), memory]


def index_row(data: Path, count: int) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        return apart(saved_index_row, data, count, folder) + apart(
            opened_index_row, workloads.clauses(data)[:500], folder
        )


def streaming_row(data: Path, job: str, count: int) -> Row:
    a, b = workloads.halves(data)
    with tempfile.TemporaryDirectory() as folder:
        source, corpus, output = (Path(folder, name) for name in ("in.csv", "faq.txt", "out.csv"))
        corpus.write_text("\n".join(b[:1000]), "utf-8")
        pairs = itertools.cycle([text.replace('"', "") for text in pair] for pair in zip(a, b, strict=True))
        with source.open("w", encoding="utf-8") as file:
            file.write("id,a,b\n")
            file.writelines(f'{n},"{x} {n}","{y}"\n' for n, (x, y) in zip(range(count), pairs, strict=False))
        run = batch.pairs if job == "pairs" else functools.partial(batch.match, corpus=corpus, column="a")
        _, seconds = timed(lambda: run(source, output=output))
    return [job, f"{count:,}", f"{count / seconds:,.0f}", megabytes("VmHWM")]


def vectors_row(folder: str) -> Row:
    model, seconds = timed(lambda: pysim.Model(vectors=pysim.Vectors.load(folder)))
    model.similarity("词1 词2", "词3")
    return [seconds, megabytes("RssFile"), megabytes("RssAnon")]


def vectors_rows(data: Path) -> list[Row]:
    rows = np.random.default_rng(0).random((1_000_000, 200), np.float32)
    with tempfile.TemporaryDirectory() as folder:
        pysim.Vectors.from_arrays([f"词{n}" for n in range(len(rows))], rows).save(folder)
        return [apart(vectors_row, folder)]


DUPLICATES = [
    *(("two clauses", count, threshold) for threshold in (None, 0.95) for count in (50_000, 500_000, 5_000_000)),
    ("two clauses", 50_000, 0.9),
    ("two clauses", 200_000, 0.9),
    ("two clauses", 50_000, 0.8),
    ("near copies of 100 texts", 500_000, 0.95),
    *((f"a template with {what}", 500_000, 0.95) for what in ("a number", "a name and a number")),
    *(("a template with a name", count, 0.95) for count in (50_000, 500_000)),
]
TABLES: dict[str, tuple[str, Callable[[Path], list[Row]]]] = {
    "matrix": ("matrix|result, MB|working memory, MB", lambda data: [apart(matrix_row, data)]),
    "duplicates": (
        "texts|how many|threshold|copies|seconds|bytes each",
        lambda data: [apart(duplicates_row, data, *each) for each in DUPLICATES],
    ),
    "cutoff": ("topk of 20,000 in 100,000: seconds at 0.8|0.9|0.95", cutoff_rows),
    "clusters": ("clusters of 200,000 clauses|seconds|peak, MB", lambda data: [apart(clusters_row, data)]),
    "index": (
        "sentences|add, s|saved bytes each|open, ms|first search, s|search, ms|add one, ms|bytes each in memory",
        lambda data: [index_row(data, count) for count in (46_700, 467_000, 4_670_000)],
    ),
    "streaming": (
        "job|rows|rows a second|peak, MB",
        lambda data: [
            apart(streaming_row, data, job, n) for job, n in (("pairs", 10**6), ("pairs", 10**7), ("match", 10**6))
        ],
    ),
    "vectors": ("1,000,000 × 200 vectors: open, s|shared, MB|private, MB", vectors_rows),
}

if __name__ == "__main__":
    for name in sys.argv[2:] or TABLES:
        header, rows = TABLES[name]
        print(markdown([list(header.split("|")), *rows(Path(sys.argv[1]))]), flush=True)
