"""Who is calling /mcp or the REST API."""

from datetime import UTC, datetime

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from core.agents.access_tokens import Grant, Stranger, TooMany, admit
from core.agents.authorizations import SCOPES
from core.agents.operations.definition import Code
from core.agents.tools import Outcome, failure
from handlers.mcp.paths import RESOURCE_METADATA, resource_at
from infra.wiring import Farley

MAX_BODY_BYTES = 2_000_000

_STATUS: dict[Code, int] = {"not_found": 404, "scope_denied": 403, "unavailable": 503, "internal": 500}


async def granted(farley: Farley, request: Request, is_for_mcp: bool = False) -> Grant | Response:
    """Or the refusal to send. Only the header counts: addresses are logged, and cookies are sent unasked."""
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    secret = secret.strip() if scheme.lower() == "bearer" else ""
    site = farley.settings.site_url
    resource = resource_at(site) if is_for_mcp else ""
    try:
        return await run_in_threadpool(admit, farley.directory, secret, datetime.now(UTC), resource)
    except Stranger as error:
        fix = "Make one with `farley token add`, and send it as Authorization: Bearer TOKEN."
        oauth = f' resource_metadata="{site}{RESOURCE_METADATA[0]}", scope="{" ".join(SCOPES)}"'
        challenge = {"WWW-Authenticate": "Bearer" + oauth * is_for_mcp}
        return respond(failure("scope_denied", str(error), fix), 401, challenge)
    except TooMany as error:
        fix = f"Try again in {error.wait} seconds."
        return respond(failure("unavailable", str(error), fix), 429, {"Retry-After": str(error.wait)})


def too_large() -> Response:
    cause = f"A body holds at most {MAX_BODY_BYTES:,} bytes."
    return respond(failure("invalid_params", cause, "Send less."), 413)


def respond(outcome: Outcome, status: int | None = None, headers: dict[str, str] | None = None) -> Response:
    status = status or (_STATUS.get(outcome.error, 400) if outcome.error else 200)
    return JSONResponse(outcome.body, status, {"Cache-Control": "no-store", **(headers or {})})
