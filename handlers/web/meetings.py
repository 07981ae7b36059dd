"""The webhook for note-takers, signed as Circleback signs it. It only verifies, stores and enqueues."""

import hmac
from datetime import UTC, datetime

from pydantic import BaseModel, Field, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Route

from core.chat.messages.attachments import post_parcel
from core.errors import Unavailable, report
from handlers.web.guards import body_within
from infra.settings import revealed
from infra.wiring import Farley

MAX_BYTES = 5_000_000  # a day of talk is about 1 MB, and Lambda takes 6

_UNSIGNED = (
    "The x-signature header must be the body's HMAC-SHA256, in hex, keyed with FARLEY_MEETINGS_SECRET."
)
_TOO_LARGE = f"A meeting holds at most {MAX_BYTES:,} bytes. Send less, or give the file to `farley import`."
_MISSHAPEN = 'Send one meeting as a JSON object, with its "id" and its "createdAt" as an ISO time.'


class _Envelope(BaseModel):
    id: int | str
    created: datetime = Field(alias="createdAt")


def routes(farley: Farley) -> list[BaseRoute]:
    async def receive(request: Request) -> Response:
        if (body := await body_within(request, MAX_BYTES)) is None:
            return PlainTextResponse(_TOO_LARGE, 413)
        return await run_in_threadpool(_accept, farley, body, request.headers.get("x-signature", ""))

    return [Route("/meetings", receive, methods=["POST"])]


def _accept(farley: Farley, body: bytes, signature: str) -> Response:
    secret = revealed(farley.settings.meetings_secret)
    expected = hmac.digest(secret.encode(), body, "sha256").hex()
    if not secret or not hmac.compare_digest(expected.encode(), signature.lower().encode()):
        return PlainTextResponse(_UNSIGNED, 401)
    try:
        _Envelope.model_validate_json(body)
        post_parcel(farley.brain(), farley.jobs, body, datetime.now(UTC))
    except ValidationError:
        return PlainTextResponse(_MISSHAPEN, 400)
    except Unavailable as error:
        report(error)
        return PlainTextResponse("The meeting couldn't be stored. Send it again.", 503)
    return PlainTextResponse("Queued.")
