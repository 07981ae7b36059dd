"""Telegram's webhook."""

import hmac
import json
import logging

from telegram import Update

from handlers.http import UNSIGNED, Request, Response
from handlers.runtime import behind_gateway
from handlers.telegram.updates import to_message
from infra.settings import revealed
from infra.wiring import Farley

log = logging.getLogger(__name__)


def receive(farley: Farley, request: Request) -> Response:
    secret = revealed(farley.settings.telegram_secret)
    given = request.headers.get("x-telegram-bot-api-secret-token", "")
    if not (secret and hmac.compare_digest(given.encode(errors="replace"), secret.encode())):
        return UNSIGNED
    logging.getLogger("telegram").setLevel(logging.CRITICAL + 1)  # it logs an update that it can't parse
    try:
        message = to_message(Update.de_json(json.loads(request.body)))
    except Exception as error:  # a refusal would make Telegram hold back the chat's later messages for a day
        log.warning("Skipped a Telegram update (%s).", type(error).__name__)
        return Response()
    if message:
        farley.accept(message)
    return Response()


handler = behind_gateway(receive)
