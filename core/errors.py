"""Failures that callers tell apart, and how they are logged without anybody's words.

Every message names the cause and, where there is one, the fix.
"""

import logging
import traceback

log = logging.getLogger(__name__)


class FarleyError(Exception):
    """Its message is safe to show and to log: it holds no token and none of a note's words."""


class BadInput(FarleyError):
    """Trying again can't help."""


class NotFound(BadInput):
    pass


class TooLarge(BadInput):
    pass


class Unreadable(BadInput):
    """A link or file that holds nothing we can read. The message completes "I couldn't read it: ..."."""


class NewerFormat(FarleyError):
    """The data was written by a later Farley."""


class Unavailable(FarleyError):
    """A service or model failed, or answered nonsense. Trying again later may help."""


class Conflict(FarleyError):
    """A guarded commit lost a race and wrote nothing. Read again and retry."""


def report(error: Exception) -> None:
    """Other exceptions' messages may quote a note or a token, so only their type and place are logged."""
    if isinstance(error, FarleyError):
        log.warning("%s", error)
    else:
        place = "".join(traceback.format_tb(error.__traceback__))
        log.error("Unexpected %s at:\n%s", type(error).__name__, place)
