"""Retrieve from an FAQ with LangChain, and rerank any retriever's documents. Needs the langchain extra."""

import csv
from pathlib import Path

from langchain_core.documents import Document

from pysim.integrations.langchain import PysimCompressor, PysimRetriever

faq = csv.DictReader(Path(__file__).with_name("faq.csv").read_text("utf-8").splitlines())
documents = [Document(row["question"], id=row["id"], metadata={"answer": row["answer"]}) for row in faq]

for document in PysimRetriever.from_documents(documents, k=2, by="similarity").invoke("登录密码怎么更改"):
    print(document.page_content, document.metadata)

for document in PysimCompressor(top_n=1).compress_documents(documents, "自动续费怎么关掉"):
    print(document.page_content, document.metadata)
