"""A FIFO queue that delivers at least once.

SQS's rules for a message are here. The SQLite queue keeps them too, so a laptop finds what would break on
AWS.
"""

import hashlib
import re
from dataclasses import dataclass
from typing import Protocol

from core.errors import BadInput, TooLarge

MAX_BODY_BYTES = 1024 * 1024
MAX_ATTEMPTS = 5

_REFUSED = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class Delivery:
    body: str
    handle: str
    attempt: int  # 1 the first time
    group: str = ""  # as the queue itself names it


class Queue(Protocol):
    """A group's messages come in order, and none while an earlier one is out for delivery.

    A message that has been received MAX_ATTEMPTS times without `done` becomes a dead letter.
    """

    def send(self, body: str, *, group: str, key: str) -> None:
        """A repeat of `key` within five minutes is dropped. `group` and `key` may be any text."""

    def receive(self, wait: float = 0) -> Delivery | None:
        """The next message, waiting up to `wait` seconds. It comes back unless it is marked done."""

    def done(self, delivery: Delivery) -> None: ...

    def retry(self, delivery: Delivery, delay: float) -> None:
        """Delivers it again after `delay` seconds."""

    def set_aside(self, delivery: Delivery) -> None:
        """Makes it a dead letter at once, so that its group moves on."""

    def depth(self) -> int:
        """Roughly how many messages wait, or are out for delivery."""

    def dead_count(self) -> int: ...

    def replay(self) -> int:
        """Puts the dead letters back, each with all its attempts ahead of it. Gives their number."""


def check_body(body: str) -> None:
    if not body or _REFUSED.search(body):
        raise BadInput("A queued message can't be empty or hold control characters. Send it as escaped JSON.")
    if (size := len(body.encode())) > MAX_BODY_BYTES:
        raise TooLarge(
            f"A message holds at most {MAX_BODY_BYTES:,} bytes, not {size:,}. Import it as a file instead."
        )


def opaque_id(text: str) -> str:
    """Any text as a group or deduplication id: short, ASCII, and telling nothing."""
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
