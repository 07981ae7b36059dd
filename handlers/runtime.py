"""What the Lambda functions share: their logs, their wiring, and the shape of a webhook."""

import logging
import time
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any

from aws_lambda_powertools import Logger

from core.errors import report
from handlers.http import NOT_QUEUED, Request, Webhook, respond
from infra.settings import load_settings
from infra.wiring import Farley

REFRESH_SECONDS = 300  # a changed secret is in use within this time

Event = dict[str, Any]
Handler = Callable[[Event, Any], Event]

logger = Logger(service="farley")


class Failed(Exception):
    """Lambda logs whatever a handler raises, so this stands in for an exception that may quote a note."""


def wired(*, hurried: bool = False, **settings: str) -> Farley:
    return _wired(int(time.monotonic()) // REFRESH_SECONDS, hurried, **settings)


@lru_cache(maxsize=1)
def _wired(period: int, hurried: bool, **settings: str) -> Farley:
    return Farley(load_settings(**settings), hurried=hurried)


def entry_point(handler: Handler) -> Handler:
    """Logs become JSON with the request's id. The event is never logged, whatever the environment says."""

    @wraps(handler)
    def run(event: Event, context: Any) -> Event:
        logger.append_keys(request_id=context.aws_request_id)
        for output in logging.getLogger().handlers:
            output.setFormatter(logger.registered_formatter)
        try:
            return handler(event, context)
        except Exception as error:
            report(error)
        raise Failed("The line before this one gives the cause.")

    return run


def behind_gateway(webhook: Webhook) -> Handler:
    @entry_point
    def handler(event: Event, context: Any) -> Event:
        try:
            farley = wired(hurried=True)
        except Exception as error:
            report(error)
            return NOT_QUEUED.for_gateway()
        return respond(webhook, farley, Request.from_gateway(event, farley.settings.public_url)).for_gateway()

    return handler
