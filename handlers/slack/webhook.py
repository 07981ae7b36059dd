"""Slack's webhook, for events, the command, the shortcut and buttons."""

from slack_bolt import BoltRequest
from slack_sdk.signature import SignatureVerifier

from handlers.http import UNSIGNED, Request, Response
from handlers.runtime import behind_gateway
from handlers.slack.bolt_app import MALFORMED, slack_app
from infra.settings import revealed
from infra.wiring import Farley


def receive(farley: Farley, request: Request) -> Response:
    if not _signed(request, revealed(farley.settings.slack_signing_secret)):
        return UNSIGNED
    try:
        parsed = BoltRequest(body=request.body, headers=dict(request.headers))
        answer = slack_app(farley.accept).dispatch(parsed)
    except MALFORMED:
        return Response(400, "That is not a payload of Slack's.")
    return Response(answer.status, answer.body, answer.first_headers().get("content-type", "text/plain"))


def _signed(request: Request, secret: str) -> bool:
    """Before Bolt sees the body, which it would parse first."""
    try:
        return bool(secret) and SignatureVerifier(secret).is_valid_request(
            request.body, dict(request.headers)
        )
    except (ValueError, TypeError):  # the timestamp isn't a number, or the signature isn't ASCII
        return False


handler = behind_gateway(receive)
