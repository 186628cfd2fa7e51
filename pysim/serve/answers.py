"""From each request to the library's call, and back to plain values."""

from typing import Any

from starlette.exceptions import HTTPException

from pysim.model import Model
from pysim.serve import schemas
from pysim.serve.served import Edition
from pysim.support.checks import whole_number

Answer = dict[str, Any]


def _cutoff(model: Model, cutoff: Any) -> float:
    return model.settings.threshold if cutoff == "model" else float(cutoff)


def rerank(asked: schemas.Rerank, edition: Edition, workers: int) -> Answer:
    model, texts = edition.model, asked.texts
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
