"""The shapes of requests and replies, from which the OpenAPI spec is made."""

import dataclasses
import functools
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetPydanticSchema,
    ValidationInfo,
    create_model,
    field_validator,
)

from pysim._core import LONGEST_TEXT
from pysim.explain.explanation import Explanation
from pysim.explain.relevance import RelevanceExplanation
from pysim.scoring.hits import Hit
from pysim.scoring.settings import RELEVANCE, SIMILARITY, By
from pysim.serve import limits

Score = Annotated[float, Field(ge=0, le=1)]
WHOLE = BeforeValidator(lambda value: int(value) if isinstance(value, float) and value.is_integer() else value)
Cutoff = Annotated[
    Score | Literal["model"] | None, Field(description="The least score; `model` is the model's threshold.")
]
# Null is taken, and is the default.
Scoring = Annotated[By, GetPydanticSchema(lambda kind, handler: handler(kind | None))]
Words = Annotated[list[str], Field(max_length=LONGEST_TEXT, fail_fast=True, description="A text that is already cut.")]
Pair = Annotated[list[str], Field(min_length=2, max_length=2)]


def _config(extra: Literal["ignore", "forbid"], **example: Any) -> ConfigDict:
    """Other rerankers' options are ignored. Elsewhere that would let a mistyped filter show every text."""
    return ConfigDict(strict=True, extra=extra, json_schema_extra={"examples": [example]})


class _Options(BaseModel):
    """Each kind has `check_limits`, for those that the spec cannot state. It is quick, so a refusal needs no thread."""

    @field_validator("*")
    @classmethod
    def _null_is_the_default(cls, value: Any, about: ValidationInfo) -> Any:
        return cls.model_fields[str(about.field_name)].default if value is None else value


class Document(BaseModel):
    text: str


class Rerank(_Options):
    model_config = _config("ignore", query="如何关闭自动续费", documents=["在设置里开启续费。", "在设置里关掉续费。"])
    model: str | None = Field(None, description="Any name: the server has one model.")
    query: str
    documents: list[str | Document] = Field(max_length=limits.DOCUMENTS, fail_fast=True)
    top_n: Annotated[int, Field(ge=0), WHOLE] | None = Field(
        None, description="All, by default; 0 only if there are none."
    )
    return_documents: bool | Literal["true", "false"] | None = False
    rank_fields: list[Literal["text"]] | None = Field(None, max_length=1)
    cutoff: Cutoff = 0.0
    by: Scoring = RELEVANCE

    @functools.cached_property
    def texts(self) -> list[str]:
        return [each if isinstance(each, str) else each.text for each in self.documents]

    def check_limits(self) -> None:
        query, texts = limits.size(self.query), list(map(limits.size, self.texts))
        limits.check_texts([query, *texts])
        limits.check_work((query, text) for text in texts)


class Result(BaseModel):
    index: int
    relevance_score: Score
    document: Document | None = None


class Usage(BaseModel):
    total_tokens: int = Field(description="Characters, of the query and the documents.")


class Reranked(BaseModel):
    model: str
    results: list[Result]
    usage: Usage


class Pairs(_Options):
    model_config = _config("forbid", pairs=[["怎么修改密码", "密码如何更改"]])
    pairs: list[Pair] = Field(max_length=limits.DOCUMENTS, fail_fast=True)
    by: Scoring = SIMILARITY

    def check_limits(self) -> None:
        sizes = [limits.size(text) for pair in self.pairs for text in pair]
        limits.check_texts(sizes)
        limits.check_work(zip(sizes[::2], sizes[1::2], strict=True))


class Scores(BaseModel):
    scores: list[Score]


class Explain(_Options):
    model_config = _config("forbid", a="这张券可以退款", b="这张券不可以退款")
    a: str | Words
    b: str | Words
    by: Scoring = SIMILARITY

    def check_limits(self) -> None:
        limits.check(limits.size(self.a) + limits.size(self.b), limits.EXPLAINED_CHARACTERS, "characters to explain")


def _as_dict(kind: type) -> Any:
    """The fields of its `to_dict`."""
    fields: dict[str, Any] = {each.name: (each.type, ...) for each in dataclasses.fields(kind) if each.repr}
    return create_model(kind.__name__, **fields)


Explained = _as_dict(Explanation) | _as_dict(RelevanceExplanation)


class Search(_Options):
    model_config = _config("forbid", query="邮费怎么算", k=3)
    query: str | Words
    k: Annotated[int, Field(ge=1, le=limits.DOCUMENTS), WHOLE] | None = 10
    cutoff: Cutoff = 0.0
    by: By | None = Field(None, description="The index's own, by default.")
    ids: list[Annotated[int, WHOLE] | str] | None = Field(None, max_length=limits.FILTER_VALUES, fail_fast=True)
    where: dict[str, Any] | None = Field(
        None, max_length=limits.FILTER_KEYS, description="For each metadata key a value, or `in`, `gte` and `lte`."
    )
    distinct: str | None = Field(None, description="Only the best hit for each value of this metadata key.")
    strict: bool | None = Field(False, description="Only texts that say the same as the query.")

    def check_limits(self) -> None:
        limits.check(limits.size(self.query), limits.SEARCHED_CHARACTERS, "characters in its query")
        lists = (each.get("in") for each in (self.where or {}).values() if isinstance(each, dict))
        limits.check(sum(len(each) for each in lists if isinstance(each, list)), limits.FILTER_VALUES, "filter values")


class Hits(BaseModel):
    hits: list[Hit]


class Info(BaseModel):
    version: str
    preset: str
    threshold: Score
    texts: int | None = Field(description="In the index, if there is one.")
    by: By | None = Field(description="The score that the index searches by.")


class Health(BaseModel):
    status: Literal["ok"]


class Refusal(BaseModel):
    message: str
    detail: str = Field(description="The message again, where some clients look for it.")
