"""LangChain's own tests of a vector store and a retriever."""

import pytest
from langchain_tests import integration_tests

import pysim
from pysim.integrations import langchain

if not hasattr(integration_tests, "VectorStoreIntegrationTests"):
    pytest.skip("the oldest langchain-core allows only a langchain-tests without them", allow_module_level=True)


class TestStandardStore(integration_tests.VectorStoreIntegrationTests):
    @pytest.fixture
    def vectorstore(self):
        return langchain.PysimVectorStore()


class TestStandardRetriever(integration_tests.RetrieversIntegrationTests):
    retriever_constructor = langchain.PysimRetriever
    retriever_query_example = "怎么退货"

    @property
    def retriever_constructor_params(self):
        index = pysim.Index()
        index.add(["今天天气很好", "如何修改登录密码", "怎样申请退货", "运费怎么算"])
        return {"index": index}
