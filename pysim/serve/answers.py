"""From each request to the library's call, and back to plain values."""

from typing import Any

from starlette.exceptions import HTTPException

from pysim.model import Model
from pysim.serve import limits, schemas
from pysim.serve.served import Edition
from pysim.support.checks import whole_number

Answer = dict[str, Any]


def _size(text: str | list[str]) -> int:
    return len(text) if isinstance(text, str) else sum(map(len, text))


def _cutoff(model: Model, cutoff: Any) -> float:
    return model.settings.threshold if cutoff == "model" else float(cutoff)


def _texts(asked: schemas.Rerank) -> list[str]:
    return [each if isinstance(each, str) else each.text for each in asked.documents]


def check_limits(asked: Any) -> None:
    """Those that the schemas cannot state. It is quick, so that a refusal waits for no thread."""
    if isinstance(asked, schemas.Rerank):
        limits.check_work((asked.query, text) for text in _texts(asked))
    elif isinstance(asked, schemas.Pairs):
        limits.check_work(asked.pairs)
    elif isinstance(asked, schemas.Explain):
        limits.check(_size(asked.a) + _size(asked.b), limits.EXPLAINED_CHARACTERS, "characters to explain")
    else:
        limits.check(_size(asked.query), limits.SEARCHED_CHARACTERS, "characters in its query")
        lists = (each.get("in") for each in (asked.where or {}).values() if isinstance(each, dict))
        limits.check(sum(len(each) for each in lists if isinstance(each, list)), limits.FILTER_VALUES, "filter values")


def rerank(asked: schemas.Rerank, edition: Edition, workers: int) -> Answer:
    model, texts = edition.model, _texts(asked)
    k = whole_number(asked.top_n, "top_n") if texts and asked.top_n is not None else None
    hits = model.rerank(asked.query, texts, k, _cutoff(model, asked.cutoff), by=asked.by, workers=workers)
    results: list[Answer] = [{"index": hit.id, "relevance_score": hit.score} for hit in hits]
    for result in results if asked.return_documents in (True, "true") else ():
        result["document"] = {"text": texts[result["index"]]}
    return {"model": "pysim", "results": results, "usage": {"total_tokens": len(asked.query) + sum(map(len, texts))}}


def similarity(asked: schemas.Pairs, edition: Edition, workers: int) -> Answer:
    a, b = ([pair[side] for pair in asked.pairs] for side in (0, 1))
    return {"scores": edition.model.paired(a, b, by=asked.by, workers=workers).tolist()}


def explain(asked: schemas.Explain, edition: Edition, workers: int) -> Answer:
    return edition.model.explain(asked.a, asked.b, by=asked.by).to_dict()


def search(asked: schemas.Search, edition: Edition, workers: int) -> Answer:
    if edition.index is None:
        raise HTTPException(404, "this server has no index; start it with --index FOLDER")
    options: dict[str, Any] = dict(asked) | {"cutoff": _cutoff(edition.model, asked.cutoff)}
    return {"hits": [vars(hit) for hit in edition.index.search(**options, workers=workers)]}
