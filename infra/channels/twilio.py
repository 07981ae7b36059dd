"""Twilio's REST API: texts, recordings, and speaking into a call that is waiting.

A call's WebSocket is held by this process, or on AWS by API Gateway.
"""

import json
import logging
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from twilio.base.exceptions import TwilioException, TwilioRestException
from twilio.http.http_client import TwilioHttpClient
from twilio.rest import Client
from twilio.twiml.voice_response import VoiceResponse

from core.chat.phone.calls import SOCKET
from core.errors import BadInput, NotFound, Unavailable
from core.ports.channel import Channel
from core.replies import Reply
from core.signals import Address, Attachment
from infra.channels.downloads import fetch
from infra.channels.splitting import parts

TIMEOUT_SECONDS = 15
MAX_TEXT = 1500  # of Twilio's 1,600
MAX_RECORDING_BYTES = 120_000_000  # an hour takes about half of it

_GONE = "The caller has hung up."


class TwilioChannel(Channel):
    def __init__(
        self, account: str, token: str, number: str, base_url: str, post: Callable[[str, str], None]
    ) -> None:
        """`post` writes a frame to a call's WebSocket."""
        self._post = post
        logging.getLogger("twilio").setLevel(logging.WARNING)  # it logs each request
        self._account, self._number, self._url = account, number, base_url.rstrip("/")
        self._authorization = {"Authorization": f"Basic {b64encode(f'{account}:{token}'.encode()).decode()}"}
        self._client = Client(account, token, http_client=TwilioHttpClient(timeout=TIMEOUT_SECONDS))
        self._client.api.base_url = self._url

    def send(self, to: Address, reply: Reply) -> list[str]:
        # XML has no way to write most control characters.
        text = "".join(letter for letter in reply.text if letter.isprintable() or letter == "\n")
        if to.callback.startswith(SOCKET):
            frame = {"type": "text", "token": text, "last": True, "interruptible": True, "preemptible": True}
            self._post(to.callback.removeprefix(SOCKET), json.dumps(frame))
            return []
        first = next(parts(text, MAX_TEXT), "")
        with _calling():
            if to.callback:
                speech = VoiceResponse()
                speech.say(first)
                speech.redirect(to.callback)
                self._client.calls(to.thread).update(twiml=str(speech))
            else:
                self._client.messages.create(to=to.room, from_=self._number, body=first)
        return []

    def download(self, attachment: Attachment) -> bytes:
        url = f"{self._url}/2010-04-01/Accounts/{self._account}/Recordings/{attachment.ref}.wav"
        if not (found := fetch("Twilio", url, MAX_RECORDING_BYTES, self._authorization)):
            raise Unavailable("Twilio doesn't have the recording ready.")
        return found.data

    def release(self, attachment: Attachment) -> None:
        with suppress(NotFound), _calling():
            self._client.recordings(attachment.ref).delete()

    def check(self) -> str:
        return str(self._own_number().phone_number)

    def webhooks(self) -> tuple[str, str]:
        """For calls and for texts."""
        number = self._own_number()
        return number.voice_url or "", number.sms_url or ""

    def register(self, calls: str, texts: str) -> None:
        number = self._own_number()
        with _calling():
            number.update(voice_url=calls, voice_method="POST", sms_url=texts, sms_method="POST")

    def _own_number(self) -> Any:
        with _calling():
            numbers = self._client.incoming_phone_numbers.list(phone_number=self._number, limit=1)
        if not numbers:
            raise BadInput("The Twilio account doesn't own FARLEY_TWILIO_NUMBER. Copy it from the console.")
        return numbers[0]


@contextmanager
def _calling() -> Iterator[None]:
    try:
        yield
    except TwilioRestException as error:
        raise _explained(error.status, error.code) from None
    except TwilioException as error:  # a listing fails this way, with the response as its argument
        raise _explained(getattr(error.args[-1], "status_code", 500), None) from None
    except (OSError, ValueError) as error:
        raise Unavailable(f"Twilio can't be reached ({type(error).__name__}). Check the network.") from None


def _explained(status: int, code: int | None) -> Exception:
    if status == 401:
        return Unavailable(
            "Twilio doesn't accept the account SID and auth token. Copy them from its console."
        )
    if status >= 500 or status == 429:
        return Unavailable(f"Twilio is busy or down (HTTP {status}). Try again later.")
    kind = NotFound if status == 404 else BadInput
    return kind(
        f"Twilio refused the request, with error {code or status}. Its error dictionary gives the fix."
    )


def post_locally(sockets: Mapping[str, Callable[[str], None]], connection: str, frame: str) -> None:
    if not (send := sockets.get(connection)):
        raise NotFound(_GONE)
    send(frame)


def post_through_gateway(relay_url: str, connection: str, frame: str) -> None:
    from infra.aws import calling

    gateway = _gateway(relay_url)
    with calling("the call's WebSocket"):
        try:
            gateway.post_to_connection(ConnectionId=connection, Data=frame.encode())
        except gateway.exceptions.GoneException:
            raise NotFound(_GONE) from None


@cache
def _gateway(relay_url: str) -> Any:
    from infra.aws import client

    return client("apigatewaymanagementapi", hurried=True, endpoint=relay_url.replace("ws", "http", 1))
