"""The REST API: the agents' tools, and the capture endpoint."""

import json
from datetime import UTC, datetime
from functools import partial
from typing import Any
from urllib.parse import parse_qsl

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from core.agents.operations.page_writes import capture
from core.agents.tools import TOOLS, Tool, call, failure
from handlers.web.bearer import MAX_BODY_BYTES, granted, respond, too_large
from handlers.web.guards import body_within
from handlers.web.openapi import FORM, document
from infra.wiring import Farley

ENDPOINTS = {f"/api/v1/{tool.name}": tool for tool in (*TOOLS.values(), capture)}


def routes(farley: Farley) -> list[BaseRoute]:
    def describe(_: Request) -> Response:
        return JSONResponse(document(ENDPOINTS, farley.settings.site_url))

    return [
        Route("/api/v1/openapi.json", describe),
        *(Route(path, partial(_serve, farley, tool), methods=["POST"]) for path, tool in ENDPOINTS.items()),
    ]


def no_such_tool() -> Response:
    return respond(failure("not_found", "There is no such tool.", f"POST to one of: {', '.join(ENDPOINTS)}."))


async def _serve(farley: Farley, tool: Tool, request: Request) -> Response:
    """Even a read is a POST, which keeps questions out of the logs of addresses."""
    if isinstance(grant := await granted(farley, request), Response):
        return grant
    if (body := await body_within(request, MAX_BODY_BYTES)) is None:
        return too_large()
    if (arguments := _arguments(tool, request.headers.get("content-type", ""), body)) is None:
        return respond(failure("invalid_params", "The body can't be read.", "Send a JSON object, in UTF-8."))
    arguments = dict(request.query_params) | arguments if tool.writes else arguments  # ?private=true
    return respond(await run_in_threadpool(call, tool, arguments, grant, farley.brain, datetime.now(UTC)))


def _arguments(tool: Tool, content_type: str, body: bytes) -> dict[str, Any] | None:
    """A phone's shortcut finds plain text or a form easier to send than JSON."""
    kind = content_type.partition(";")[0].strip().lower()
    try:
        text = body.decode("utf-8-sig")
        if tool is capture and kind == "text/plain":
            return {"text": text}
        if kind == FORM and not text.lstrip().startswith("{"):  # curl calls JSON a form too
            return dict(parse_qsl(text, max_num_fields=50))
        arguments = json.loads(text or "{}")
    except (ValueError, RecursionError):
        return None
    return arguments if isinstance(arguments, dict) else None
