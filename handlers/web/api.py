"""The REST API: the agents' tools, the capture endpoint, and the OpenAPI document made from them."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import partial
from typing import Any
from urllib.parse import parse_qsl

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from core.agents.operations.page_operations import capture
from core.agents.tools import PROTOCOL_VERSION, TOOLS, Failure, Tool, call, failure, input_schema
from handlers.web.bearer import MAX_BODY_BYTES, granted, respond, too_large
from handlers.web.guards import body_within
from infra.wiring import Farley

ENDPOINTS = {f"/api/v1/{tool.name}": tool for tool in (*TOOLS.values(), capture)}

JSON, FORM = "application/json", "application/x-www-form-urlencoded"


def routes(farley: Farley) -> list[BaseRoute]:
    def describe(_: Request) -> Response:
        return JSONResponse(document(ENDPOINTS, farley.settings.site_url))

    return [
        Route("/api/v1/openapi.json", describe),
        *(Route(path, partial(_serve, farley, tool), methods=["POST"]) for path, tool in ENDPOINTS.items()),
    ]


def no_such_tool() -> Response:
    return respond(failure("not_found", "There is no such tool.", f"POST to one of: {', '.join(ENDPOINTS)}."))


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


def document(endpoints: Mapping[str, Tool], url: str) -> dict[str, Any]:
    shapes: list[type[BaseModel]] = [Failure, *(one for tool in endpoints.values() for one in tool.outputs)]
    references, definitions = models_json_schema(
        [(shape, "serialization") for shape in shapes], ref_template="#/components/schemas/{model}"
    )
    stamp = {
        "properties": {"protocol_version": {"const": PROTOCOL_VERSION}},
        "required": ["protocol_version"],
    }

    def response(description: str, *shapes: type[BaseModel]) -> dict[str, Any]:
        options = [references[shape, "serialization"] for shape in shapes]
        schema = {"allOf": [{"anyOf": options} if options[1:] else options[0], stamp]}
        return {"description": description, "content": {JSON: {"schema": schema}}}

    def described(tool: Tool) -> dict[str, Any]:
        bodies = {kind: {"schema": input_schema(tool)} for kind in (JSON, FORM)}
        plain = {"text/plain": {"schema": {"type": "string"}}} if tool is capture else {}
        return {
            "operationId": tool.name,
            "description": tool.description,
            "tags": ["write" if tool.writes else "read"],
            "requestBody": {"content": bodies | plain},
            "responses": {"200": response("Done.", *tool.outputs), "default": response("Refused.", Failure)},
        }

    return {
        "openapi": "3.1.0",
        "info": {"title": "Farley", "version": str(PROTOCOL_VERSION)},
        "servers": [{"url": url or "/"}],
        "security": [{"token": []}],
        "paths": {path: {"post": described(tool)} for path, tool in endpoints.items()},
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "schemas": definitions["$defs"],
        },
    }
