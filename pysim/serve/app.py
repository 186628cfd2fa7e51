"""The routes."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

import pysim
from pysim.explain.page import CHINESE
from pysim.serve import answers, schemas
from pysim.serve.guard import Guard
from pysim.serve.replies import Reply, refusal, refused
from pysim.serve.served import Edition, Served

_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": schemas.Refusal, "description": description}
    for status, description in {
        400: "The body is not text",
        401: "The key is missing or wrong",
        403: "The host name or the origin is another's",
        408: "The body came too slowly",
        413: "The body is too large",
        415: "The body is not said to be JSON",
        422: "The request is wrong, or past a limit",
        429: "Too many requests are waiting",
    }.items()
}


class _Scorers:
    """A thread for each core, and requests in the order that they came. One that is alone gets every core."""

    def __init__(self, served: Served, threads: int) -> None:
        self._served, self._threads, self._busy = served, threads, 0
        self._executor, self._turns = ThreadPoolExecutor(threads), asyncio.Semaphore(threads + 1)

    def _reply(self, answer: Callable[[Any, Edition, int], answers.Answer], asked: Any) -> Reply:
        try:
            return Reply(answer(asked, self._served.current, 1 if self._busy > 1 else self._threads))
        except (TypeError, ValueError) as error:  # how the library refuses an argument
            return refusal(422, str(error))

    async def run(self, answer: Callable[[Any, Edition, int], answers.Answer], asked: Any, request: Request) -> Reply:
        asked.check_limits()
        async with self._turns:  # one more than the threads, so that none of them waits for this loop
            if await request.is_disconnected():  # or retries would keep a busy server busy
                return refusal(408, "the client has gone")
            self._busy += 1
            try:
                return await asyncio.get_running_loop().run_in_executor(self._executor, self._reply, answer, asked)
            finally:
                self._busy -= 1


def _api(served: Served, threads: int) -> APIRouter:
    api, scorers = APIRouter(responses=_REFUSALS), _Scorers(served, threads)

    @api.post("/rerank", response_model=schemas.Reranked)
    @api.post("/v2/rerank", response_model=schemas.Reranked)
    @api.post("/v1/rerank", response_model=schemas.Reranked)
    async def rerank(asked: schemas.Rerank, request: Request) -> Reply:
        """Documents by how much of the query they cover, best first, as Cohere's and Jina's clients expect."""
        return await scorers.run(answers.rerank, asked, request)

    @api.post("/v1/similarity", response_model=schemas.Scores)
    async def similarity(asked: schemas.Pairs, request: Request) -> Reply:
        """A score for each pair. By relevance, its first text is the query."""
        return await scorers.run(answers.similarity, asked, request)

    @api.post("/v1/explain", response_model=schemas.Explained)
    async def explain(asked: schemas.Explain, request: Request) -> Reply:
        """Why a pair scores as it does. Spans count Unicode code points."""
        return await scorers.run(answers.explain, asked, request)

    @api.post("/v1/search", response_model=schemas.Hits, include_in_schema=served.current.index is not None)
    async def search(asked: schemas.Search, request: Request) -> Reply:
        """The best texts of the index."""
        return await scorers.run(answers.search, asked, request)

    @api.get("/v1/info")
    async def info() -> schemas.Info:
        edition = served.current
        model, index = edition.model, edition.index
        return schemas.Info(
            version=pysim.__version__,
            preset=model.engine.recipe.preset,
            threshold=model.settings.threshold,
            texts=None if index is None else len(index),
            by=None if index is None else index.by,
        )

    return api


def _page() -> dict[str, tuple[bytes, str]]:
    """Its files, by their paths."""
    files = {
        "/" if file.name == "index.html" else f"/static/{file.name}": (file.read_bytes(), _TYPES[file.suffix])
        for file in (Path(__file__).parent / "static").iterdir()
        if file.suffix in _TYPES
    }
    return files | {"/static/chinese.json": (bytes(Reply(CHINESE).body), "application/json")}


def _giving(content: bytes, kind: str) -> Callable[[Request], Awaitable[Response]]:
    async def give(request: Request) -> Response:
        return Response(content, media_type=kind)

    return give


def make_app(served: Served, key: str | None, is_local: bool, threads: int) -> ASGIApp:
    app = FastAPIOffline(
        title="pysim",
        version=pysim.__version__,
        redoc_url=None,
        redirect_slashes=False,
        swagger_ui_parameters={"validatorUrl": None},
        exception_handlers=dict.fromkeys((HTTPException, RequestValidationError, Exception), refused),
    )
    # This only puts the key in the spec; the guard checks it.
    app.include_router(_api(served, threads), dependencies=[Depends(HTTPBearer(auto_error=False))] if key else [])

    @app.get("/health", responses={403: _REFUSALS[403]})
    async def health() -> schemas.Health:
        return schemas.Health(status="ok")

    for path, file in (page := _page()).items():
        app.add_route(path, _giving(*file), include_in_schema=False)
    return Guard(app, key, is_local, {"/health", *page})
