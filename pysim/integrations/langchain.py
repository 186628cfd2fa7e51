"""A LangChain vector store, retriever and document compressor."""

import asyncio
import uuid
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self

from pysim.index.filters import Combination
from pysim.index.index import Index
from pysim.index.records import Id, resolved
from pysim.integrations.common import metadata_of, new_index, plain, text_of
from pysim.integrations.filters import from_mapping
from pysim.model import Model, default_model
from pysim.scoring.hits import Hit
from pysim.scoring.settings import RELEVANCE, By, checked_by
from pysim.support.checks import as_list
from pysim.support.errors import require

require("langchain_core", "langchain")

from langchain_core.callbacks import Callbacks  # noqa: E402
from langchain_core.documents import BaseDocumentCompressor, Document  # noqa: E402
from langchain_core.embeddings import Embeddings  # noqa: E402
from langchain_core.retrievers import BaseRetriever  # noqa: E402
from langchain_core.vectorstores import VectorStore  # noqa: E402
from pydantic import ConfigDict  # noqa: E402

SCORE = "relevance_score"


def _document(hit: Hit, **more: float) -> Document:
    return Document(text_of(hit), id=str(hit.id), metadata=metadata_of(hit) | more)


def _search(index: Index, query: str, *wheres: Any, **options: Any) -> list[Hit]:
    """LangChain's `filter` and `score_threshold` are the index's `where` and `cutoff`. No filter lifts another."""
    filters = [*wheres, options.pop("where", None), options.pop("filter", None)]
    where = Combination("all", [from_mapping(each) for each in filters if each is not None])
    options.pop("verbose", None)  # LangChain hands its own option on.
    if (threshold := options.pop("score_threshold", None)) is not None:
        options["cutoff"] = threshold
    return index.search(query, where=where, **options)


class PysimVectorStore(VectorStore):
    """An index behind LangChain's interface. It takes no embedding: its searches take the options of `Index.search`."""

    def __init__(self, index: Index | None = None, *, by: By | None = None) -> None:
        if not isinstance(index, Index | None):
            raise TypeError(f"this store takes a pysim.Index and no embedding, not {type(index).__name__}")
        self.index = new_index(None, by) if index is None else index
        self.by = None if by is None else checked_by(by)

    @classmethod
    def from_texts(
        cls,
        texts: Iterable[str],
        embedding: Embeddings | None = None,
        metadatas: list[dict[str, Any]] | None = None,
        *,
        ids: Sequence[str | None] | None = None,
        model: Model | None = None,
        **options: Any,
    ) -> Self:
        """`embedding` is not used."""
        store = cls(new_index(model, options.get("by")), **options)
        store.add_texts(texts, metadatas, ids=ids)
        return store

    @classmethod
    def from_documents(cls, documents: Iterable[Document], embedding: Embeddings | None = None, **options: Any) -> Self:
        return super().from_documents(list(documents), embedding, **options)  # type: ignore[arg-type]

    @classmethod
    async def afrom_texts(cls, *arguments: Any, **options: Any) -> Self:
        return await asyncio.to_thread(cls.from_texts, *arguments, **options)

    @classmethod
    async def afrom_documents(cls, *arguments: Any, **options: Any) -> Self:
        return await asyncio.to_thread(cls.from_documents, *arguments, **options)

    def add_texts(
        self,
        texts: Iterable[str],
        metadatas: list[dict[str, Any]] | None = None,
        *,
        ids: Sequence[str | None] | None = None,
        **options: Any,
    ) -> list[str]:
        """A text without an id gets a random one. One whose id is taken replaces that text."""
        texts = as_list(texts, "texts")
        names = [str(uuid.uuid4() if id is None else id) for id in ([None] * len(texts) if ids is None else ids)]
        self.index.add(texts, [resolved(self.index, name) for name in names], plain(metadatas))
        return names

    def _held(self, ids: Iterable[str]) -> list[Id]:
        return [id for id in (resolved(self.index, str(each)) for each in as_list(ids, "ids")) if id in self.index]

    def delete(self, ids: list[str] | None = None, **options: Any) -> bool:
        """Unknown ids are passed over."""
        if ids is None or options:
            raise ValueError("give the ids to delete, and nothing else; store.index.ids() lists them all")
        self.index.delete(self._held(ids))
        return True

    def get_by_ids(self, ids: Sequence[str], /) -> list[Document]:
        return [_document(self.index.get(id)) for id in self._held(ids)]

    def similarity_search_with_score(self, query: str, k: int = 4, **options: Any) -> list[tuple[Document, float]]:
        return [(_document(hit), hit.score) for hit in _search(self.index, query, k=k, **({"by": self.by} | options))]

    def similarity_search(self, query: str, k: int = 4, **options: Any) -> list[Document]:
        return [document for document, _ in self.similarity_search_with_score(query, k, **options)]

    def _select_relevance_score_fn(self) -> Callable[[float], float]:
        return float  # scores are in [0, 1] already


class PysimRetriever(BaseRetriever):
    """Searches an index, which may be edited meanwhile. `invoke` takes the same options as the fields, for one call.

    Its documents have their scores in `metadata["relevance_score"]`.
    """

    model_config = ConfigDict(extra="forbid")  # or a misnamed filter would be dropped

    index: Index
    k: int = 4
    cutoff: float = 0.0
    by: By | None = None
    where: dict[str, Any] | None = None
    distinct: str | None = None
    strict: bool = False

    @classmethod
    def from_documents(cls, documents: Iterable[Document], model: Model | None = None, **fields: Any) -> Self:
        """A document without an id gets its position."""
        documents, index = list(documents), new_index(model, fields.get("by"))
        ids = [at if document.id is None else document.id for at, document in enumerate(documents)]
        index.add([each.page_content for each in documents], ids, [plain(each.metadata) for each in documents])
        return cls(index=index, **fields)

    def _get_relevant_documents(self, query: str, *, run_manager: Any, **options: Any) -> list[Document]:
        fields = {name: getattr(self, name) for name in ("k", "cutoff", "by", "distinct", "strict")}
        return [
            _document(hit, **{SCORE: hit.score}) for hit in _search(self.index, query, self.where, **(fields | options))
        ]

    async def _aget_relevant_documents(self, query: str, *, run_manager: Any, **options: Any) -> list[Document]:
        return await asyncio.to_thread(self._get_relevant_documents, query, run_manager=None, **options)


class PysimCompressor(BaseDocumentCompressor):
    """Reranks another retriever's documents, and keeps copies of the best `top_n` that reach the cutoff."""

    model_config = ConfigDict(arbitrary_types_allowed=True, extra="forbid")

    model: Model | None = None
    top_n: int | None = None
    cutoff: float = 0.0
    by: By = RELEVANCE

    def compress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks | None = None
    ) -> Sequence[Document]:
        texts = [document.page_content for document in documents]
        hits = (self.model or default_model()).rerank(query, texts, self.top_n, self.cutoff, by=self.by)
        best = ((documents[int(hit.id)], hit.score) for hit in hits)
        return [each.model_copy(update={"metadata": each.metadata | {SCORE: score}}) for each, score in best]
