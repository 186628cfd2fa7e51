import json

import numpy as np
import pytest
from helpers import read_tsv

TOPICS = [
    ["怎么修改密码", "如何更改密码", "密码怎么改", "修改登录密码", "怎么修改密码"],
    ["怎样申请退货", "我想退货", "退货怎么申请"],
    ["今天天气很好", "今天天气很好！"],
]
TEXTS = [*TOPICS[2], "", "量子力学", *TOPICS[1], "？", *TOPICS[0]]
LABELS = [2, 2, -1, -1, 1, 1, 1, -1, 0, 0, 0, 0, 0]


def test_clusters_are_numbered_from_the_largest(model):
    assert model.cluster(TEXTS).tolist() == model.cluster(model.encode(TEXTS), workers=1).tolist() == LABELS
    assert model.cluster(TEXTS, 1).tolist() == [0, 0, *[-1] * 6, 1, -1, -1, -1, 1]
    assert [model.cluster(texts).tolist() for texts in ([], [""], ["好"])] == [[], [-1], [-1]]


def test_many_equal_texts_do_not_hide_their_neighbours(model):
    assert set(model.cluster(TOPICS[0] * 50).tolist()) == {0}


def test_the_command(run, tmp_path):
    (tmp_path / "in.csv").write_text("id,text\n" + "".join(f"{n},{text}\n" for n, text in enumerate(TEXTS)), "gbk")
    out, notes = run("cluster", "in.csv", "--to", "json", notes=True)
    rows = json.loads(out)
    assert [(row["cluster"], row["cluster_size"]) for row in rows] == [(n, [5, 3, 2, 1][n]) for n in LABELS]
    assert [row["central_text"] for row in rows[2:5] + rows[-1:]] == [None, None, "退货怎么申请", "怎么修改密码"]
    assert "13 rows: 10 in 3 clusters, 3 in none" in notes


def test_the_bq_groups(model, shared):
    groups, texts = zip(*read_tsv(shared / "sentences" / "bq_dev_groups.tsv"), strict=True)
    labels = model.cluster(texts)
    labels = np.where(labels < 0, -1 - np.arange(len(labels)), labels)
    assert pytest.importorskip("sklearn.metrics").adjusted_mutual_info_score(groups, labels) > 0.47
