"""Twilio's webhooks for calls and texts, and a call's WebSocket. Each only verifies and enqueues.

The call is tied to its connection during the handshake, so no words can arrive before they have a caller.
"""

import json
import logging
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any
from urllib.parse import parse_qsl, urlencode

from twilio.request_validator import RequestValidator

from core.chat.phone.calls import PHONE, SOCKET, Socket, open_socket
from core.signals import Address, Message, Speaker
from handlers.http import UNSIGNED, Request, Response
from handlers.runtime import Event, behind_gateway, entry_point, wired
from handlers.voice.line import INSIST, STEPS, Line
from infra.settings import revealed
from infra.wiring import Farley

PATH = "/voice"
NEEDED = {
    "sms": ("From", "MessageSid"),
    "call": ("From", "CallSid"),
    "recording": ("CallSid", "RecordingSid"),
    "recorded": ("CallSid", "RecordingSid"),
}

RELAY = "/voice/relay"  # on a laptop

log = logging.getLogger(__name__)


def addresses(public_url: str) -> tuple[str, str]:
    """Where Twilio is to send calls, and texts."""
    base = public_url.rstrip("/") + PATH
    return f"{base}/call{INSIST}", f"{base}/sms{INSIST}"


def receive(farley: Farley, request: Request) -> Response:
    form = dict(parse_qsl(request.body, keep_blank_values=True))  # blank fields are signed too
    url = request.base + request.path + (f"?{request.query}" if request.query else "")
    token, signature = revealed(farley.settings.twilio_token), request.headers.get("x-twilio-signature", "")
    if not (token and RequestValidator(token).validate(url, form, signature)):
        return UNSIGNED
    if not (step := STEPS.get(step_name := request.path.removeprefix(f"{PATH}/"))):
        return Response(404, "There is no such step. Run `farley doctor`.")
    if missing := [name for name in NEEDED.get(step_name, ("CallSid",)) if not form.get(name)]:
        return Response(400, f"The request has no {missing[0]}.")
    line = Line(
        farley.directory,
        farley.accept,
        request.base + PATH,
        relay_url(farley, request.base),
        form,
        datetime.now(UTC),
    )
    return Response(200, str(step(line)), "text/xml")


@entry_point
def _on_the_socket(event: Event, context: Any) -> Event:
    farley, about = wired(hurried=True), event["requestContext"]
    if about["eventType"] == "CONNECT":
        headers = {name.lower(): value for name, value in event.get("headers", {}).items()}
        query, signature = event.get("queryStringParameters") or {}, headers.get("x-twilio-signature", "")
        return {"statusCode": 200 if admit(farley, about["connectionId"], query, signature) else 401}
    hear(farley, about["connectionId"], event.get("body") or "")
    return {"statusCode": 200}


def handler(event: Event, context: Any) -> Event:
    """It serves both the HTTP API and the WebSocket API."""
    is_a_frame = "eventType" in event.get("requestContext", {})
    return (_on_the_socket if is_a_frame else behind_gateway(receive))(event, context)


def relay_url(farley: Farley, base: str) -> str:
    return farley.settings.relay_url or base.replace("http", "ws", 1) + RELAY


def admit(farley: Farley, connection: str, query: Mapping[str, str], signature: str) -> bool:
    """Whether Twilio opens it, for a call that has just given its PIN."""
    validator = RequestValidator(token := revealed(farley.settings.twilio_token))
    url = relay_url(farley, farley.settings.public_url.rstrip("/"))
    call, ticket = query.get("call", ""), query.get("ticket", "")
    fields = {"call": call, "ticket": ticket}
    # Twilio's documents and its own code differ on how a handshake's query is signed.
    forms = [(url, fields), *((url + end, {}) for end in (f"?{urlencode(fields)}", "", "/"))]
    if not (token and any(validator.validate(*one, signature) for one in forms)):
        log.warning("Refused an unsigned WebSocket. If it was yours, run `farley doctor`.")
        return False
    return open_socket(farley.directory, call, ticket, connection, datetime.now(UTC))


def hear(farley: Farley, connection: str, frame: str) -> None:
    """Queues what the caller has finished saying. Twilio itself stops speaking when they interrupt."""
    now, socket = datetime.now(UTC), farley.directory.get(Socket, (connection,))
    try:
        said = json.loads(frame)
    except ValueError:
        return
    match said:
        case {"type": "prompt", "voicePrompt": str(words)} if words.strip() and said.get("last", True):
            if socket and now < socket.expires:
                origin = Address(channel=PHONE, room=socket.caller, callback=SOCKET + connection)
                id, speaker = f"{PHONE}:{socket.call}:{now.timestamp()}", Speaker(id=socket.caller)
                farley.accept(
                    Message(id=id, text=words.strip(), at=now, speaker=speaker, origin=origin).validated()
                )
        case {"type": "error"}:
            log.warning("ConversationRelay reported an error, which Twilio's debugger describes.")
