"""Long polling, for a machine that Telegram can't call.

python-telegram-bot's own loop deletes the bot's webhook and confirms updates before they are handled.
"""

import asyncio
import logging
import re
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any

from telegram import Bot, Update
from telegram.error import Conflict, InvalidToken, RetryAfter, TelegramError
from telegram.request import HTTPXRequest

from core.errors import BadInput, FarleyError, Unavailable
from core.signals import Message
from handlers.telegram.updates import UPDATES, to_message

POLL_SECONDS = 25
FIRST_PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 30.0

_BAD_TOKEN = "Telegram doesn't accept the bot token. Copy it again from @BotFather into Farley's settings."
_HAS_WEBHOOK = (
    "This Telegram bot delivers to a webhook, so it can't be polled, and Farley left the webhook in place. "
    "Make a second bot with @BotFather for this machine, or remove the webhook if nothing uses it."
)

log = logging.getLogger(__name__)


def poll(token: str, base_url: str, accept: Callable[[Message], None], stop: threading.Event) -> None:
    """Gives each message to `accept` until `stop` is set. A message comes again unless `accept` returned.

    After Unavailable from `accept` it is tried again, after BadInput it is dropped, and any other
    exception ends the polling.
    """
    if not re.fullmatch(r"[\w:-]+", token, re.ASCII):
        raise FarleyError(_BAD_TOKEN)
    # httpx logs each URL, which holds the token. The SDK logs the token and whole updates.
    logging.getLogger("httpx").setLevel(logging.WARNING)
    logging.getLogger("telegram").setLevel(logging.CRITICAL + 1)
    asyncio.run(_poll_until_stopped(token, base_url, accept, stop))


async def _poll_until_stopped(
    token: str, base_url: str, accept: Callable[[Message], None], stop: threading.Event
) -> None:
    async with _TolerantRequest() as request:
        bot = Bot(token, f"{base_url.rstrip('/')}/bot", request=request, get_updates_request=request)
        poller = _Poller(bot, accept)
        polling = asyncio.create_task(poller.run(stop))
        while not stop.is_set() and not polling.done():
            await asyncio.wait([polling], timeout=0.1)
        polling.cancel()
        with suppress(asyncio.CancelledError):
            await polling
        await poller.confirm()


class _Poller:
    def __init__(self, bot: Bot, accept: Callable[[Message], None]) -> None:
        self._bot, self._accept = bot, accept
        self._offset: int | None = None  # past the updates that were accepted and are not yet confirmed

    async def run(self, stop: threading.Event) -> None:
        pause = FIRST_PAUSE_SECONDS
        while not stop.is_set():
            try:
                for update in await self._fetch():
                    self._deliver(update)
                    self._offset = update.update_id + 1
                pause = FIRST_PAUSE_SECONDS
            except Unavailable as error:
                log.warning("%s Trying again in %g s.", error, pause)
                await asyncio.sleep(pause)
                pause = min(pause * 2, LONGEST_PAUSE_SECONDS)

    async def confirm(self) -> None:
        """Spares the next start a second delivery, which would do no harm."""
        if self._offset is not None:
            with suppress(TelegramError):
                await self._bot.get_updates(self._offset, limit=1, read_timeout=2, connect_timeout=2)

    async def _fetch(self) -> Sequence[Update]:
        try:
            updates = await self._bot.get_updates(
                self._offset, timeout=timedelta(seconds=POLL_SECONDS), allowed_updates=UPDATES
            )
        except InvalidToken:
            raise FarleyError(_BAD_TOKEN) from None
        except Conflict as error:
            if "webhook" in error.message.lower():
                raise FarleyError(_HAS_WEBHOOK) from None
            raise Unavailable("Another program is polling this Telegram bot. Stop one of the two.") from None
        except RetryAfter as error:
            wait = error.retry_after
            await asyncio.sleep(wait.total_seconds() if isinstance(wait, timedelta) else wait)
            raise Unavailable("Telegram asked for fewer requests.") from None
        except (TelegramError, KeyError) as error:
            raise Unavailable(f"Telegram can't be reached ({type(error).__name__}).") from None
        # Update ids restart at random after an idle week, and an old offset would then discard new updates.
        self._offset = None
        return updates

    def _deliver(self, update: Update) -> None:
        if message := to_message(update):
            try:
                self._accept(message)
            except BadInput as error:
                log.warning("Dropped Telegram update %d: %s", update.update_id, error)


class _TolerantRequest(HTTPXRequest):
    """One update that the SDK can't parse would fail its whole batch, on every try."""

    @staticmethod
    def parse_json_payload(payload: bytes) -> dict[str, Any]:
        answer = HTTPXRequest.parse_json_payload(payload)
        if isinstance(answer.get("result"), list):
            answer["result"] = [_parsable(update) for update in answer["result"]]
        return answer


def _parsable(update: dict[str, Any]) -> dict[str, Any]:
    try:
        to_message(Update.de_json(update))
    except Exception as error:
        log.warning("Skipped Telegram update %s (%s).", update["update_id"], type(error).__name__)
        return {"update_id": update["update_id"]}
    return update
