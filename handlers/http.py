"""A web request and its response, the same whether it came through API Gateway or to a local port."""

import logging
from base64 import b64decode
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from core.errors import report
from infra.wiring import Farley

MAX_BODY_BYTES = 1_000_000

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Request:
    base: str  # the public address, up to the path
    path: str
    query: str
    headers: Mapping[str, str]  # with names in lower case
    body: str

    @classmethod
    def from_gateway(cls, event: Mapping[str, Any], public_url: str) -> "Request":
        body = event.get("body") or ""
        return cls(
            base=public_url.rstrip("/") or f"https://{event['requestContext']['domainName']}",
            path=event["rawPath"],
            query=event.get("rawQueryString", ""),
            headers={name.lower(): value for name, value in event.get("headers", {}).items()},
            body=b64decode(body).decode(errors="replace") if event.get("isBase64Encoded") else body,
        )


@dataclass(frozen=True, slots=True)
class Response:
    status: int = 200
    body: str = ""
    content_type: str = "text/plain"

    def for_gateway(self) -> dict[str, Any]:
        return {"statusCode": self.status, "headers": {"content-type": self.content_type}, "body": self.body}


Webhook = Callable[[Farley, Request], Response]

UNSIGNED = Response(401, "The signature is wrong, missing or too old.")
TOO_LARGE = Response(413, f"A request holds at most {MAX_BODY_BYTES:,} bytes.")
NOT_QUEUED = Response(503, "It wasn't saved. Send it again.")


def respond(webhook: Webhook, farley: Farley, request: Request) -> Response:
    """Whatever wasn't queued gets a status that makes its provider send it again."""
    if len(request.body.encode(errors="replace")) > MAX_BODY_BYTES:
        return TOO_LARGE
    try:
        response = webhook(farley, request)
    except Exception as error:
        report(error)
        return NOT_QUEUED
    if response.status == UNSIGNED.status:
        log.warning("Refused an unsigned request. If it was yours, run `farley doctor`.")
    return response
