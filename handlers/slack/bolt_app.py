"""The Bolt app that both the webhook and Socket Mode dispatch to. It calls nothing at Slack."""

import logging
import re
from collections.abc import Callable

from slack_bolt import Ack, App, BoltResponse
from slack_bolt.authorization import AuthorizeResult
from slack_bolt.error import BoltUnhandledRequestError

from core.errors import report
from core.signals import Message
from handlers.slack.payloads import Json, from_button, from_command, from_event, from_shortcut

ANY = re.compile(".*")

MALFORMED = (KeyError, IndexError, TypeError, ValueError, AttributeError)  # what an odd payload raises

log = logging.getLogger(__name__)


def slack_app(accept: Callable[[Message], None]) -> App:
    """It trusts its requests: the webhook has verified them, or they came down a socket that we opened."""
    silent = logging.getLogger("slack_bolt")
    silent.setLevel(logging.CRITICAL + 1)  # it logs whole payloads
    app = App(
        name="farley",
        logger=silent,
        request_verification_enabled=False,
        authorize=_anybody,
        process_before_response=True,  # so that Slack hears "200" only once the message is queued
        raise_error_for_unhandled_request=True,
    )

    def listener(translate: Callable[[Json], list[Message]]) -> Callable[..., None]:
        def queue(ack: Ack, body: Json) -> None:
            for message in _translated(translate, body):
                accept(message)
            ack()

        return queue

    app.event(ANY)(listener(from_event))
    app.command(ANY)(listener(from_command))
    app.message_shortcut(ANY)(listener(from_shortcut))
    app.block_action(ANY)(listener(from_button))
    app.error(_failed)
    return app


def _anybody(enterprise_id: str | None, team_id: str | None) -> AuthorizeResult:
    """Bolt's own would call auth.test first. Who may write is the directory's business."""
    return AuthorizeResult(enterprise_id=enterprise_id, team_id=team_id)


def _translated(translate: Callable[[Json], list[Message]], body: Json) -> list[Message]:
    try:
        return [message.validated() for message in translate(body)]
    except (*MALFORMED, OverflowError, OSError) as error:  # the last two for a time out of range
        log.warning("Skipped a Slack payload (%s).", type(error).__name__)
        return []


def _failed(error: Exception) -> BoltResponse:
    """Slack sends again whatever isn't acknowledged, which helps only where the queue failed."""
    if isinstance(error, BoltUnhandledRequestError):
        return BoltResponse(status=200)
    if isinstance(error, MALFORMED):
        return BoltResponse(status=400)
    report(error)
    return BoltResponse(status=503)
