import asyncio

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
    assert abs(first.metadata["relevance_score"] - model.similarity("密码怎么改", TEXTS[1])) < 1e-5
    retriever.index.delete([1])
    assert TEXTS[1] not in [each.page_content for each in asyncio.run(retriever.ainvoke("密码怎么改"))]


def test_langchain_compressor_leaves_its_input_alone():
    documents = [Document(text, id=str(n), metadata={"n": n}) for n, text in enumerate(TEXTS)]
    (kept,) = langchain.PysimCompressor(cutoff=0.5).compress_documents(documents, "我要退货")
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
