"""Let BM25 find candidates, and pysim put them in order. Needs `pip install bm25s`."""

import csv
from pathlib import Path

import bm25s

import pysim

faq = csv.DictReader(Path(__file__).with_name("faq.csv").read_text("utf-8").splitlines())
questions = [row["question"] for row in faq]
model, bm25 = pysim.Model(), bm25s.BM25()
bm25.index([model.cut(question) for question in questions], show_progress=False)

for query in ("登录密码怎么更改", "如何关掉自动续费"):
    (found,), _ = bm25.retrieve([model.cut(query)], k=5, show_progress=False)
    candidates = [questions[at] for at in found]
    (best,) = model.rerank(query, candidates, k=1)
    print(f"{query}: BM25 says {candidates[0]}; pysim says {best.text} ({best.score:.2f})")
