"""Retrieve from an FAQ with LlamaIndex, and rerank any retriever's nodes. Needs the llamaindex extra."""

import csv
from pathlib import Path

from llama_index.core.schema import NodeWithScore, TextNode

from pysim.integrations.llamaindex import PysimRerank, PysimRetriever

faq = csv.DictReader(Path(__file__).with_name("faq.csv").read_text("utf-8").splitlines())
nodes = [TextNode(text=row["question"], metadata={"answer": row["answer"]}) for row in faq]

for found in PysimRetriever.from_nodes(nodes, similarity_top_k=2, by="similarity").retrieve("登录密码怎么更改"):
    print(f"{found.score:.2f}", found.text, found.metadata)

candidates = [NodeWithScore(node=node) for node in nodes]
for found in PysimRerank(top_n=1).postprocess_nodes(candidates, query_str="自动续费怎么关掉"):
    print(f"{found.score:.2f}", found.text, found.metadata)
