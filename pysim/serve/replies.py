"""JSON replies, and errors as such."""

import json
import re
from collections.abc import Mapping
from typing import Any

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse

_SHOWN_ERRORS = 3
_BRANCH = re.compile(r"str|bool|Document|constrained-\w+|.*\]")  # pydantic's name for one type of several


class Reply(JSONResponse):
    def render(self, content: Any) -> bytes:
        """A chunker may cut an emoji in two. Its half has no UTF-8, and goes back as the escape that it came as."""
        text = json.dumps(content, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
        return text.encode("utf-8", "backslashreplace")


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> Reply:
    return Reply({"message": message, "detail": message}, status, headers)


def _invalid(error: RequestValidationError) -> Reply:
    """FastAPI's own reply repeats the input, which may be huge, or no valid JSON."""
    causes = []
    for each in error.errors()[:_SHOWN_ERRORS]:
        if each["type"] == "json_invalid":
            causes.append(f"the body is not JSON: {each['ctx']['error']} at character {each['loc'][-1]}")
        else:
            steps = (str(step)[:40] for step in each["loc"][1:] if not _BRANCH.fullmatch(str(step)))
            causes.append(f"{'.'.join(steps) or 'the body'}: {each['msg']}")
    return refusal(422, "; ".join(causes))


async def refused(request: Request, error: Exception) -> Reply:
    if isinstance(error, RequestValidationError):
        return _invalid(error)
    if not isinstance(error, HTTPException):
        return refusal(500, "the server failed")
    if error.status_code == 400:  # FastAPI could not parse it, and does not say why
        return refusal(400, "the body is not JSON in UTF-8, or has too deep a nesting or too long a number")
    return refusal(error.status_code, error.detail, error.headers)
