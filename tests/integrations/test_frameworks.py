import asyncio
import datetime
import decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from langchain_core.documents import Document
from llama_index.core.schema import NodeWithScore, TextNode

import pysim
from pysim.integrations import langchain, llamaindex

TEXTS = ["今天天气很好", "如何修改登录密码", "怎样申请退货"]


def test_langchain_retriever(model):
    documents = [Document(text, metadata={"n": n}) for n, text in enumerate(TEXTS)]
    retriever = langchain.PysimRetriever.from_documents(documents, model, k=2)
    (first, _), (second, _) = retriever.batch(["密码怎么改", "我要退货"])
    assert (first.id, first.page_content, second.metadata["n"]) == ("1", TEXTS[1], 2)
    assert abs(first.metadata["relevance_score"] - model.relevance("密码怎么改", TEXTS[1])) < 1e-5
    retriever.index.delete([1])
    assert TEXTS[1] not in [each.page_content for each in asyncio.run(retriever.ainvoke("密码怎么改"))]


def test_langchain_compressor_leaves_its_input_alone():
    documents = [Document(text, id=str(n), metadata={"n": n}) for n, text in enumerate(TEXTS)]
    (kept,) = langchain.PysimCompressor(cutoff=0.35).compress_documents(documents, "我要退货")
    assert (kept.id, set(kept.metadata), documents[2].metadata) == ("2", {"n", "relevance_score"}, {"n": 2})
    assert langchain.PysimCompressor(top_n=2).compress_documents([], "好") == []


def test_llamaindex_retriever(model):
    nodes = [TextNode(text=text) for text in TEXTS]
    retriever = llamaindex.PysimRetriever.from_nodes(nodes, model, similarity_top_k=1)
    assert retriever.retrieve("密码怎么改")[0].node is nodes[1]
    index = pysim.Index(model)
    index.add(TEXTS, metadata=[None, None, {"page": 3}])
    found = asyncio.run(llamaindex.PysimRetriever(index).aretrieve("我要退货"))
    assert (found[0].node_id, found[0].metadata, len(found)) == ("2", {"page": 3}, 3)


def test_llamaindex_postprocessor(model):
    nodes = [NodeWithScore(node=TextNode(text=text), score=0.5) for text in TEXTS]
    rerank = llamaindex.PysimRerank(model=model, top_n=2)
    best = rerank.postprocess_nodes(nodes, query_str="我要退货")
    assert (best[0].text, len(best), nodes[2].score) == (TEXTS[2], 2, 0.5)
    assert best[0].score > best[1].score
    assert rerank.postprocess_nodes(nodes) == nodes


LOADED = {
    "source": Path("a.pdf"),
    "box": (1, (2.5, np.float32(3))),
    "day": datetime.date(2024, 10, 1),
    "seen": pd.Timestamp("2024-10-01 08:00"),
    "made": np.datetime64("2024-10-01T08:00:00.000000000"),
    "blank": [float("nan"), pd.NaT, pd.NA, np.nan],
    "page": np.int64(3),
    "price": decimal.Decimal("9.5"),
    "more": {1: {"b", "a"}, "raw": b"PDF\xff", "row": np.arange(2), "flag": np.True_},
}
PLAIN = {
    "source": "a.pdf",
    "box": [1, [2.5, 3]],
    "day": "2024-10-01",
    "seen": "2024-10-01T08:00:00",
    "made": "2024-10-01T08:00:00",
    "blank": [None] * 4,
    "page": 3,
    "price": 9.5,
    "more": {"1": ["a", "b"], "raw": "PDF\\xff", "row": [0, 1], "flag": True},
}


def test_the_metadata_of_real_loaders():
    documents, where = [Document(TEXTS[2]), Document(TEXTS[0], metadata=LOADED)], {"day": {"gte": LOADED["day"]}}
    (found,) = langchain.PysimVectorStore.from_documents(documents).similarity_search("退货", filter=where)
    assert found.metadata == PLAIN
    (found,) = langchain.PysimRetriever.from_documents(documents, where=where).invoke("退货")
    assert found.metadata.keys() - PLAIN.keys() == {"relevance_score"}
    nodes = [TextNode(text=each.page_content, metadata=each.metadata) for each in documents]
    assert [each.node for each in llamaindex.PysimRetriever.from_nodes(nodes, where=where).retrieve("退货")] == nodes[
        1:
    ]


def test_every_adapter_takes_by(model, by):
    wanted, options = getattr(model, by)("我要退货", TEXTS[2]), {"by": by} if by == "similarity" else {}
    documents, nodes = list(map(Document, TEXTS)), [TextNode(text=text) for text in TEXTS]
    candidates = [NodeWithScore(node=node) for node in nodes]
    scores = [
        langchain.PysimVectorStore.from_texts(TEXTS, **options).similarity_search_with_relevance_scores("我要退货")[0][
            1
        ],
        langchain.PysimRetriever.from_documents(documents, **options).invoke("我要退货")[0].metadata["relevance_score"],
        langchain.PysimCompressor(**options).compress_documents(documents, "我要退货")[0].metadata["relevance_score"],
        llamaindex.PysimRetriever.from_nodes(nodes, **options).retrieve("我要退货")[0].score,
        llamaindex.PysimRerank(**options).postprocess_nodes(candidates, query_str="我要退货")[0].score,
    ]
    assert scores == pytest.approx([wanted] * 5, abs=1e-5)


def test_a_store_over_an_existing_index(model):
    index = pysim.Index(model)
    index.add(TEXTS * 2, metadata=[{"answer": n % 3} for n in range(6)])
    store = langchain.PysimVectorStore(index)
    retriever = store.as_retriever(search_kwargs={"k": 2, "distinct": "answer"})
    assert len({each.page_content for each in retriever.invoke("退货")}) == 2
    strict = store.as_retriever(search_type="similarity_score_threshold", search_kwargs={"score_threshold": 0.5})
    assert [each.id for each in strict.invoke("退货")] == ["2", "5"]
    store.add_texts(["退货"], ids=["2"])
    store.delete(["5"])
    assert (index.ids(), store.get_by_ids(["2", "5"])) == ([0, 1, 2, 3, 4], [Document("退货", id="2")])
    with pytest.raises(ValueError, match="give the ids"):
        store.delete()


def test_no_filter_is_dropped(model):
    records = [{"shop": n % 2, "day": datetime.datetime(2024, 10, 1 + n // 2, 9)} for n in range(4)]
    documents = [Document("退货", metadata=each) for each in records]
    retriever = langchain.PysimRetriever.from_documents(documents, where={"shop": {"in": range(1)}})
    for name in ("where", "filter"):
        found = retriever.invoke("退货", **{name: {"day": {"lte": datetime.date(2024, 10, 1)}}})
        assert [each.id for each in found] == ["0"]
    with pytest.raises(ValueError, match="two filters name 'shop'"):
        retriever.invoke("退货", filter={"shop": 1})
    with pytest.raises(ValueError, match="NaN"):
        retriever.invoke("退货", filter={"page": float("nan")})
    with pytest.raises(ValueError, match="filter"):
        langchain.PysimRetriever.from_documents(documents, filter={"shop": 1})


def test_a_replaced_node_has_its_new_metadata(model):
    retriever = llamaindex.PysimRetriever.from_nodes([TextNode(id_="n", text="退货", metadata={"shop": "a"})], model)
    retriever.index.add(["退货"], ["n"], [{"shop": "b"}])
    assert retriever.retrieve("退货")[0].metadata == {"shop": "b"}
