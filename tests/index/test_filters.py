"""`where`, `distinct` and `strict`, against filtering every score by hand."""

import random

import numpy as np
import pytest
from helpers import ODD, SENTENCES, assert_close, sample

import pysim
from pysim.index.page import Entries

FILTERS = [
    (None, lambda m: True),
    ({"shop": "007"}, lambda m: m.get("shop") == "007"),
    ({"shop": None}, lambda m: m.get("shop") is None),
    ({"shop": 7.0}, lambda m: m.get("shop") == 7),
    ({"shop": True}, lambda m: m.get("shop") is True),
    ({"shop": {"in": ["7", 1, "none"]}}, lambda m: m.get("shop") in ("7", 1) and m["shop"] is not True),
    ({"shop": {"in": []}}, lambda m: False),
    ({"year": {"gte": np.int64(2024)}, "shop": "7"}, lambda m: m.get("year", 0) >= 2024 and m.get("shop") == "7"),
    ({"year": {"lte": 2001.5}}, lambda m: m.get("year", 9999) <= 2001),
    ({"year": {"gte": 2030, "lte": 2010}}, lambda m: False),
    ({"day": {"gte": "2024-03", "lte": "2024-07"}}, lambda m: "2024-03" <= m.get("day", "") <= "2024-07"),
    ({"n": {"in": range(0, 4000, 3), "lte": 900}}, lambda m: m.get("n", 1) % 3 == 0 and m["n"] <= 900),
    ({"n": 5}, lambda m: m.get("n") == 5),
    ({"absent": 1}, lambda m: False),
]


@pytest.fixture(scope="module")
def edited(model):
    """An index of several segments, with replaced and deleted entries; and what it holds, in order."""
    choose, index, held = random.Random(0), pysim.Index(model), {}
    for count in (3000, 500, 60, 5):
        ids = choose.sample(range(4000), count)
        records = [
            {"n": id, "year": 2000 + id % 30, "day": f"2024-{id % 12 + 1:02}-01", "kind": id % 3}
            | {
                "shop": choose.choice(["007", "7", 7, 1, True, None, ["7"]]),
                "answer": choose.choice([id % 40, "", None]),
            }
            if id % 11
            else choose.choice([None, "text", {}])
            for id in ids
        ]
        index.add(batch := sample(count, count), ids, records)
        held |= dict(zip(ids, zip(batch, records, strict=True), strict=True))
        index.delete(gone := choose.sample(list(held), 40))
        held = {id: entry for id, entry in held.items() if id not in gone}
    assert len(index._contents.segments) > 2
    return index, held


def by_hand(index, held, query, by):
    scores = index.model.paired([query] * len(held), [text for text, _ in held.values()], by=by)
    entries = [(id, text, each if isinstance(each, dict) else {}) for id, (text, each) in held.items()]
    return [(scores[at], *entries[at]) for at in np.argsort(-scores, kind="stable")]


def check(hits, wanted, k):
    assert_close([hit.score for hit in hits], [each[0] for each in wanted[:k]])
    assert {hit.id for hit in hits} <= {id for score, id, *_ in wanted if score >= hits[-1].score - 1e-5}


@pytest.mark.parametrize("query", [SENTENCES[3], "怎么退款", ""])
def test_where_and_distinct_are_exact(edited, by, query):
    index, held = edited
    ranked = by_hand(index, held, query, by)
    for where, passes in FILTERS:
        wanted = [each for each in ranked if passes(each[3])]
        check(index.search(query, 12, by=by, where=where), wanted, 12)
        for key in ("answer", "kind", "absent"):
            firsts = {}
            for each in wanted:
                firsts.setdefault(("id", each[1]) if each[3].get(key) in (None, "") else each[3][key], each)
            check(index.search(query, 12, by=by, where=where, distinct=key), list(firsts.values()), 12)


def test_strict_is_exact(edited, by):
    index, held = edited
    for query in [*SENTENCES[:6], f"你好，请问{SENTENCES[7]}？谢谢", "毫不相干", *ODD]:
        wanted = [each for each in by_hand(index, held, query, by) if index.model.same(query, each[2])]
        check(index.search(query, 5, by=by, strict=True), wanted, 5)
        chosen = [each for each in wanted if each[3].get("kind") == 1 and each[1] < 2000]
        check(index.search(query, 5, by=by, strict=True, where={"kind": 1}, ids=range(2000)), chosen, 5)


def test_a_cache_never_answers_another_question(model):
    index = pysim.Index(model)
    index.add(["北京到上海的机票", "订单12能退款吗", "您好，请问如何退貨呀？谢谢"] + ["退货"] * 300)
    assert index.search("上海到北京的机票", strict=True) == index.search("订单21能退款吗", strict=True) == []
    assert [hit.id for hit in index.search("怎么退货", 1, strict=True)] == [2]


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"where": {"year": {"gt": 3}}}, ValueError, "unknown operator 'gt'.*in, gte, lte"),
        ({"where": {"year": {}}}, ValueError, "no operator"),
        ({"where": {"$or": [{"year": 1}]}}, ValueError, "no operator '.or'"),
        ({"where": "year=2024"}, TypeError, "must be a dict"),
        ({"where": {"year": [2023, 2024]}}, TypeError, "write .'in'"),
        ({"where": {"year": {"in": "2024"}}}, TypeError, "takes a list"),
        ({"where": {"year": {"gte": None}}}, TypeError, "take numbers"),
        ({"where": {"year": {"gte": 1, "lte": "2"}}}, TypeError, "take numbers"),
        ({"where": {"year": float("nan")}}, ValueError, "NaN"),
        ({"where": {"year": object()}}, TypeError, "not object"),
        ({"where": {"year": "2024"}}, TypeError, "with strings, but the index has only numbers"),
        ({"where": {"day": {"gte": 2024}}}, TypeError, "with numbers, but the index has only strings"),
        ({"distinct": ["answer"]}, TypeError, "one key"),
        ({"strict": "no"}, TypeError, "True or False"),
        ({"by": "bm25"}, ValueError, "by must be"),
    ],
)
def test_a_wrong_filter_is_named(edited, options, error, words):
    with pytest.raises(error, match=words):
        edited[0].search("退款", **options)


def test_deleted_entries_have_no_say_in_types(model):
    index = pysim.Index(model)
    index.add(["退款"] * 3, metadata=[{"year": "2024"}, None, None])
    with pytest.raises(TypeError):
        index.search("退款", where={"year": 2024})
    index.delete([0])
    assert (index.search("退款", where={"year": 2024}), index.metadata_keys()) == ([], [])


def test_unknown_keys_parse_the_metadata_once(model, monkeypatch):
    index, parses, parse = pysim.Index(model), [], Entries.mappings
    index.add(["退货"] * 3, metadata=[{"shop": 1, "year": 2}] * 3)
    monkeypatch.setattr(Entries, "mappings", lambda self: parses.append(self) or parse(self))
    for turn in range(3):
        assert index.search("退货", where={f"{turn}-{n}": 1 for n in range(32)} | {"shop": 1, "year": 2}) == []
    assert len(index.search("退货", where={"other": None, "shop": 1}, distinct="unknown")) == 3
    assert len(parses) == 1
