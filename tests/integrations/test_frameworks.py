import asyncio
import datetime
import decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from langchain_core.documents import Document
from llama_index.core.schema import IndexNode, MetadataMode, NodeRelationship, NodeWithScore, QueryBundle, TextNode
from llama_index.core.vector_stores.types import FilterOperator, MetadataFilter, MetadataFilters
from llama_index.core.vector_stores.utils import build_metadata_filter_fn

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
    assert retriever.invoke("退货", filter={"shop": 1}) == []
    with pytest.raises(ValueError, match="NaN"):
        retriever.invoke("退货", filter={"page": float("nan")})
    with pytest.raises(ValueError, match="filter"):
        langchain.PysimRetriever.from_documents(documents, filter={"shop": 1})


def test_a_replaced_node_has_its_new_metadata(model):
    retriever = llamaindex.PysimRetriever.from_nodes([TextNode(id_="n", text="退货", metadata={"shop": "a"})], model)
    retriever.index.add(["退货"], ["n"], [{"shop": "b"}])
    assert retriever.retrieve("退货")[0].metadata == {"shop": "b"}


def test_an_adapter_over_an_index_searches_by_its_score(model, by):
    index = pysim.Index(model, by=by)
    index.add(TEXTS)
    scores = [
        langchain.PysimVectorStore(index).similarity_search_with_score("我要退货")[0][1],
        langchain.PysimRetriever(index=index).invoke("我要退货")[0].metadata["relevance_score"],
        llamaindex.PysimRetriever(index).retrieve("我要退货")[0].score,
    ]
    assert scores == pytest.approx([getattr(model, by)("我要退货", TEXTS[2])] * 3, abs=1e-5)


def test_langchains_async_constructors_and_its_own_option():
    make = langchain.PysimVectorStore
    for made in (make.afrom_texts(TEXTS), make.afrom_documents(list(map(Document, TEXTS)))):
        retriever = asyncio.run(made).as_retriever()
        assert retriever.invoke("退货", verbose=True)[0].page_content == TEXTS[2]


@pytest.mark.parametrize(
    ("where", "pages"),
    [
        ({"page": {"$gte": 3}}, [3, 4]),
        ({"page": {"$gt": 1, "$lt": 4}}, [2, 3]),
        ({"page": {"$ne": 1}, "shop": {"$eq": "a"}}, [0, 2, 4]),
        ({"page": {"$nin": [0, 1, 2]}}, [3, 4]),
        ({"day": {"$gt": datetime.date(2024, 10, 4)}}, [4]),
        ({"$and": [{"page": {"$gte": 1}}, {"page": {"$lte": 2}}]}, [1, 2]),
        ({"$or": [{"shop": "b"}, {"$and": [{"page": {"$in": [0, 9]}}]}]}, [0, 1, 3]),
        ({"$not": {"shop": "a"}}, [1, 3]),
        ({"$or": []}, []),
    ],
)
def test_langchains_filter_operators(where, pages):
    records = [{"page": n, "shop": "ab"[n % 2], "day": datetime.datetime(2024, 10, 1 + n, 9)} for n in range(5)]
    store = langchain.PysimVectorStore.from_texts(["退货"] * 5, metadatas=records)
    assert [each.metadata["page"] for each in store.similarity_search("退货", 9, filter=where)] == pages
    with pytest.raises(ValueError, match="unknown operator 'regex'"):
        store.similarity_search("退货", filter={"shop": {"$regex": "a"}})


@pytest.mark.parametrize("condition", ["and", "or", "not"])
@pytest.mark.parametrize("operator", FilterOperator)
def test_llamaindex_filters_mean_what_they_mean_there(operator, condition):
    records = [{"page": n, "title": "Aa"[n % 2] * n, "tags": ["x", "y"][: n % 3]} for n in range(6)] + [{}]
    key, value = {
        "in": ("page", [1, 2]),
        "nin": ("page", [1, 2]),
        "any": ("tags", ["y", "z"]),
        "all": ("tags", ["x", "y"]),
        "contains": ("tags", "x"),
        "is_empty": ("tags", None),
        "text_match": ("title", "aa"),
        "text_match_insensitive": ("title", "aa"),
    }.get(operator.value, ("page", 2))
    parts = [MetadataFilter(key=key, value=value, operator=operator), MetadataFilter(key="page", value=1, operator=">")]
    filters = MetadataFilters(filters=parts, condition=condition)
    nodes = [TextNode(id_=str(n), text="退货", metadata=each) for n, each in enumerate(records)]
    found = llamaindex.PysimRetriever.from_nodes(nodes, similarity_top_k=9, filters=filters).retrieve("退货")
    passes = build_metadata_filter_fn(lambda id: records[int(id)], filters)
    assert [each.node for each in found] == [node for node in nodes if passes(node.node_id)]


def test_llamaindex_nodes_are_whole_after_saving_and_loading(tmp_path):
    source = TextNode(id_="manual", text="手册", metadata={"pages": 3})
    hidden = TextNode(text=TEXTS[2], metadata={"cost": "secret"}, excluded_llm_metadata_keys=["cost"], start_char_idx=5)
    hidden.relationships[NodeRelationship.SOURCE] = source.as_related_node_info()
    nodes = [hidden, IndexNode(text=TEXTS[1], index_id="elsewhere")]
    llamaindex.PysimRetriever.from_nodes(nodes).index.save(tmp_path)
    index = pysim.Index.load(tmp_path)
    first, second = (llamaindex.PysimRetriever(index)._retrieve(QueryBundle(each.text))[0].node for each in nodes)
    assert [first, second] == nodes
    assert first.ref_doc_id == "manual" and "secret" not in first.get_content(MetadataMode.LLM)
    assert langchain.PysimVectorStore(index).similarity_search("退货")[0].metadata == {"cost": "secret"}


def test_the_llamaindex_reranker_reads_metadata_and_takes_top_k():
    titles = [{"title": "退货"}, {"title": "发票"}, {"title": "退货"}]
    nodes = [NodeWithScore(node=TextNode(text="七天内在订单页申请。", metadata=each)) for each in titles]
    nodes[0].node.excluded_embed_metadata_keys = ["title"]
    (best,) = llamaindex.PysimRerank(top_k=1).postprocess_nodes(nodes, query_str="怎么退货")
    assert best.node is nodes[2].node
    assert llamaindex.PysimRerank.from_dict(llamaindex.PysimRerank(top_n=2).to_dict()).top_n == 2
    with pytest.raises(ValueError, match="topn"):
        llamaindex.PysimRerank(topn=1)
