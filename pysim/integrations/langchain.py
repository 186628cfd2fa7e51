"""A LangChain retriever and document compressor. Each returns copies, with `metadata["relevance_score"]`."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

from pysim.index.index import Index
from pysim.integrations.common import metadata_of, rerank, text_of
from pysim.model import Model
from pysim.support.errors import require

require("langchain_core", "langchain")

from langchain_core.callbacks import CallbackManagerForRetrieverRun, Callbacks  # noqa: E402
from langchain_core.documents import BaseDocumentCompressor, Document  # noqa: E402
from langchain_core.retrievers import BaseRetriever  # noqa: E402
from pydantic import ConfigDict  # noqa: E402

SCORE = "relevance_score"


class PysimRetriever(BaseRetriever):
    """Searches an index, which may be edited meanwhile."""

    index: Index
    k: int = 4
    cutoff: float = 0.0

    @classmethod
    def from_documents(cls, documents: Iterable[Document], model: Model | None = None, **fields: Any) -> Self:
        """A document without an id gets its position."""
        documents, index = list(documents), Index(model)
        ids = [at if document.id is None else document.id for at, document in enumerate(documents)]
        index.add([document.page_content for document in documents], ids, [document.metadata for document in documents])
        return cls(index=index, **fields)

    def _get_relevant_documents(self, query: str, *, run_manager: CallbackManagerForRetrieverRun) -> list[Document]:
        hits = self.index.search(query, self.k, self.cutoff)
        return [Document(text_of(hit), id=str(hit.id), metadata=metadata_of(hit) | {SCORE: hit.score}) for hit in hits]


class PysimCompressor(BaseDocumentCompressor):
    """Reranks another retriever's documents, and keeps the best `top_n` that reach the cutoff."""

    model_config = ConfigDict(arbitrary_types_allowed=True)

    model: Model | None = None
    top_n: int | None = None
    cutoff: float = 0.0

    def compress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks | None = None
    ) -> Sequence[Document]:
        best = rerank(self.model, query, [document.page_content for document in documents], self.top_n, self.cutoff)
        return [documents[at].model_copy(update={"metadata": documents[at].metadata | {SCORE: s}}) for at, s in best]
