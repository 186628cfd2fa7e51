"""A LlamaIndex retriever and node postprocessor. Both rank by relevance, unless `by` says otherwise."""

import asyncio
from collections.abc import Iterable
from typing import Any, Self

from pysim.index.filters import Where
from pysim.index.index import Index
from pysim.integrations.common import metadata_of, plain, plain_filter, text_of
from pysim.model import Model, default_model
from pysim.scoring.hits import Hit
from pysim.scoring.settings import RELEVANCE, By, checked_by
from pysim.support.errors import require

require("llama_index.core", "llamaindex")

from llama_index.core.postprocessor.types import BaseNodePostprocessor  # noqa: E402
from llama_index.core.retrievers import BaseRetriever  # noqa: E402
from llama_index.core.schema import BaseNode, NodeWithScore, QueryBundle, TextNode  # noqa: E402
from pydantic import Field  # noqa: E402


class PysimRetriever(BaseRetriever):
    """Searches an index, which may be edited meanwhile."""

    def __init__(
        self,
        index: Index,
        similarity_top_k: int = 4,
        cutoff: float = 0.0,
        *,
        by: By = RELEVANCE,
        where: Where | None = None,
        distinct: str | None = None,
        strict: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self.index, self.similarity_top_k, self.cutoff = index, similarity_top_k, cutoff
        self.by, self.where, self.distinct, self.strict = checked_by(by), where, distinct, strict
        self._nodes: dict[object, BaseNode] = {}

    @classmethod
    def from_nodes(cls, nodes: Iterable[BaseNode], model: Model | None = None, **options: Any) -> Self:
        """Retrieves these very nodes, with their relationships."""
        nodes, retriever = list(nodes), cls(Index(model), **options)
        texts, ids = [node.get_content() for node in nodes], [node.node_id for node in nodes]
        retriever.index.add(texts, ids, [plain(node.metadata) for node in nodes])
        retriever._nodes = {node.node_id: node for node in nodes}
        return retriever

    def _node(self, hit: Hit) -> BaseNode:
        node = self._nodes.get(hit.id)
        if node is not None and (node.get_content(), plain(node.metadata)) == (hit.text, metadata_of(hit)):
            return node
        return TextNode(id_=str(hit.id), text=text_of(hit), metadata=metadata_of(hit))

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        filters = {"where": plain_filter(self.where), "distinct": self.distinct, "strict": self.strict}
        hits = self.index.search(query_bundle.query_str, self.similarity_top_k, self.cutoff, by=self.by, **filters)
        return [NodeWithScore(node=self._node(hit), score=hit.score) for hit in hits]

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return await asyncio.to_thread(self._retrieve, query_bundle)  # the default would block the event loop


class PysimRerank(BaseNodePostprocessor):
    """Reranks nodes, and keeps the best `top_n` that reach the cutoff. Without a query it changes nothing."""

    model: Model | None = Field(default=None, exclude=True)
    top_n: int | None = None
    cutoff: float = 0.0
    by: By = RELEVANCE

    @classmethod
    def class_name(cls) -> str:
        return "PysimRerank"

    def _postprocess_nodes(
        self, nodes: list[NodeWithScore], query_bundle: QueryBundle | None = None
    ) -> list[NodeWithScore]:
        if query_bundle is None:
            return nodes
        texts = [each.node.get_content() for each in nodes]
        hits = (self.model or default_model()).rerank(
            query_bundle.query_str, texts, self.top_n, self.cutoff, by=self.by
        )
        return [NodeWithScore(node=nodes[int(hit.id)].node, score=hit.score) for hit in hits]
