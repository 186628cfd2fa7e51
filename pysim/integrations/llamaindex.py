"""A LlamaIndex retriever and node postprocessor."""

import asyncio
import functools
import json
from collections.abc import Callable, Iterable
from typing import Any, Literal, Self

from pysim.index.filters import Combination, Condition, Filter, Test, Where
from pysim.index.index import Index
from pysim.integrations.common import NODE, metadata_of, new_index, plain, text_of
from pysim.integrations.filters import compared, from_mapping
from pysim.model import Model, default_model
from pysim.scoring.hits import Hit
from pysim.scoring.settings import RELEVANCE, By, checked_by
from pysim.support.errors import require

require("llama_index.core", "llamaindex")

from llama_index.core.postprocessor.types import BaseNodePostprocessor  # noqa: E402
from llama_index.core.retrievers import BaseRetriever  # noqa: E402
from llama_index.core.schema import BaseNode, MetadataMode, NodeWithScore, QueryBundle, TextNode  # noqa: E402
from llama_index.core.vector_stores.types import MetadataFilter, MetadataFilters  # noqa: E402
from llama_index.core.vector_stores.utils import metadata_dict_to_node  # noqa: E402
from pydantic import AliasChoices, ConfigDict, Field  # noqa: E402

_COMPARISONS = {"==": "eq", "!=": "ne", ">": "gt", ">=": "gte", "<": "lt", "<=": "lte", "in": "in", "nin": "nin"}
_COMBINATIONS: dict[str, Literal["all", "any", "none"]] = {"and": "all", "or": "any", "not": "none"}


def _contains(wanted: Any, held: Any) -> bool:
    if isinstance(held, str):
        return isinstance(wanted, str) and wanted in held
    return isinstance(held, list) and wanted in held


_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    "contains": _contains,
    "any": lambda wanted, held: any(_contains(each, held) for each in wanted),
    "all": lambda wanted, held: all(_contains(each, held) for each in wanted),
    "text_match": lambda wanted, held: isinstance(held, str) and wanted in held,
    "text_match_insensitive": lambda wanted, held: isinstance(held, str) and wanted.lower() in held.lower(),
    "is_empty": lambda wanted, held: held in (None, "", []),
}


def _filter(given: MetadataFilters | MetadataFilter) -> Filter:
    if isinstance(given, MetadataFilters):
        # LlamaIndex lets everything pass an empty list of filters, whatever joins them.
        joined_by = given.condition.value if given.condition and given.filters else "and"
        return Combination(_COMBINATIONS[joined_by], list(map(_filter, given.filters)))
    operator = given.operator.value
    if operator in _TESTS:
        return Condition(given.key, [], Test(functools.partial(_TESTS[operator], given.value)))
    return compared(given.key, _COMPARISONS[operator], given.value)


def _record(node: BaseNode) -> dict[str, Any]:
    """The node's metadata, which filters read, and beside it all else but its text and its embedding."""
    rest = node.model_dump(exclude={"id_", "text", "text_resource", "metadata", "embedding"})
    return dict(plain(node.metadata | {NODE: rest}))


def _stored_node(hit: Hit) -> BaseNode:
    rest = hit.metadata.get(NODE, {}) if isinstance(hit.metadata, dict) else {}
    fields = {"id_": str(hit.id), "metadata": metadata_of(hit)}
    if not rest:
        return TextNode(text=text_of(hit), **fields)
    stored = {"_node_content": json.dumps(rest | fields), "_node_type": rest.get("class_name")}
    return metadata_dict_to_node(stored, text_of(hit))


class PysimRetriever(BaseRetriever):
    """Searches an index, which may be edited meanwhile."""

    def __init__(
        self,
        index: Index,
        similarity_top_k: int = 4,
        cutoff: float = 0.0,
        *,
        by: By | None = None,
        where: Where | None = None,
        filters: MetadataFilters | None = None,
        distinct: str | None = None,
        strict: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self.index, self.similarity_top_k, self.cutoff = index, similarity_top_k, cutoff
        self.by = None if by is None else checked_by(by)
        self.where, self.filters, self.distinct, self.strict = where, filters, distinct, strict
        self._nodes: dict[object, BaseNode] = {}

    @classmethod
    def from_nodes(cls, nodes: Iterable[BaseNode], model: Model | None = None, **options: Any) -> Self:
        """Retrieves these very nodes. Its index holds them whole, so they come back after saving and loading too."""
        nodes, retriever = list(nodes), cls(new_index(model, options.get("by")), **options)
        texts, ids = [node.get_content() for node in nodes], [node.node_id for node in nodes]
        retriever.index.add(texts, ids, list(map(_record, nodes)))
        retriever._nodes = {node.node_id: node for node in nodes}
        return retriever

    def _node(self, hit: Hit) -> BaseNode:
        node = self._nodes.get(hit.id)
        if node is not None and (node.get_content(), plain(node.metadata)) == (hit.text, metadata_of(hit)):
            return node
        return _stored_node(hit)

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        parts = [] if self.where is None else [from_mapping(self.where)]
        parts += [] if self.filters is None else [_filter(self.filters)]
        hits = self.index.search(
            query_bundle.query_str,
            self.similarity_top_k,
            self.cutoff,
            by=self.by,
            where=Combination("all", parts),
            distinct=self.distinct,
            strict=self.strict,
        )
        return [NodeWithScore(node=self._node(hit), score=hit.score) for hit in hits]

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return await asyncio.to_thread(self._retrieve, query_bundle)  # the default would block the event loop


class PysimRerank(BaseNodePostprocessor):
    """Reranks nodes, and keeps the best `top_n` that reach the cutoff. Without a query it changes nothing.

    Like LlamaIndex's own rerankers, it reads each node with the metadata that an embedding model would see.
    """

    model_config = ConfigDict(extra="forbid")  # A misnamed option would otherwise be dropped.

    model: Model | None = Field(default=None, exclude=True)
    top_n: int | None = Field(default=None, validation_alias=AliasChoices("top_n", "top_k"))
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
        texts = [each.node.get_content(MetadataMode.EMBED) for each in nodes]
        hits = (self.model or default_model()).rerank(
            query_bundle.query_str, texts, self.top_n, self.cutoff, by=self.by
        )
        return [NodeWithScore(node=nodes[int(hit.id)].node, score=hit.score) for hit in hits]
