"""Saves a small model, index and vectors, with the scores that they give, as tests/data/format-N.

Run it once for each new format version. The older folders stay as they are: they stand for users' data.
"""

import dataclasses
import json

import numpy as np
from helpers import DATA

import pysim
from pysim._core import Dictionary, Strings
from pysim.analysis.folding import names_of
from pysim.support.storage import VERSIONS
from pysim.words.idf import Idf

TEXTS = [
    "怎么修改密码",
    "如何申請退貨",
    "iPhone 15 不能打开",
    "猫追狗",
    "退款五百元",
    ["北京", "到", "上海"],
    "",
    "关闭订单",
]
QUERIES = ["如何更改口令", "狗追猫", "退钱500元", "iphone15能打开", "打开订单"]

folder = DATA / f"format-{max(VERSIONS.values())}"
folder.mkdir()
vectors = pysim.Vectors.load(DATA / "vectors.txt")
parts = {"thesaurus": pysim.Cilin.load(DATA / "cilin.txt"), "vectors": vectors, "synonyms": [["退款", "退钱"]]}
model = pysim.Model(**parts, user_words=["口令"], word_weights={"订单": 2})
# The whole dictionary and the whole IDF would take megabytes.
words = sorted({word for text in TEXTS + QUERIES + ["如何打开订单"] for word in model.cut(text)})
recipe = model.engine.recipe
idf = Idf(names_of(Strings.pack(words)), np.array([recipe.idf[word] for word in words], np.float32))
dictionary = Dictionary.of(words, [9000] * len(words))
model = pysim.Model.from_recipe(dataclasses.replace(recipe, dictionary=dictionary, idf=idf))
index = pysim.Index(model)
index.add(TEXTS, ["a", "b", 7, "007", 8, 9, 10, 11], [{"n": n} for n in range(len(TEXTS))])
index.delete([10])
index.add(["如何打开订单"], ["b"])
for name, thing in (("vectors", vectors), ("model", model), ("index", index)):
    thing.save(folder / name)
    (folder / name / ".lock").unlink(missing_ok=True)
hits = [[[hit.id, hit.text, hit.score, hit.metadata] for hit in index.search(query, 3)] for query in QUERIES]
expected = {"texts": TEXTS, "queries": QUERIES, "scores": model.matrix(QUERIES, TEXTS).tolist(), "hits": hits}
(folder / "expected.json").write_text(json.dumps(expected, ensure_ascii=False), "utf-8")
