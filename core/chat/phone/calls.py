"""Calls in progress, and the PIN that a caller needs to hear anything, as caller ID can be forged."""

import hashlib
import hmac
import re
import secrets
from datetime import datetime, timedelta
from typing import Literal

from pydantic import AwareDatetime

from core.errors import BadInput
from core.memory.directory import Directory, Entry, Expiring

PHONE = "phone"
TRIES = 5
FIRST_LOCK = timedelta(hours=1)
CALL_LIFE = timedelta(days=2)  # a recording's notice can come long after the call
UNLOCKED_FOR = timedelta(minutes=30)

Verdict = Literal["right", "wrong", "locked"]


class Call(Expiring):
    """A recording's notice names only the call, so the caller is kept here."""

    caller: str
    began: AwareDatetime
    unlocked_until: AwareDatetime | None = None

    def unlocked(self, now: datetime) -> bool:
        return self.unlocked_until is not None and now < self.unlocked_until


class Pin(Entry):
    salt: str
    digest: str
    misses: int = 0
    locked_until: AwareDatetime | None = None

    def locked(self, now: datetime) -> bool:
        return self.locked_until is not None and now < self.locked_until


def begin_call(directory: Directory, id: str, caller: str, now: datetime) -> None:
    call = Call(caller=caller, began=now, expires=now + CALL_LIFE)
    directory.update(Call, (id,), lambda known: known or call)


def unlock_call(directory: Directory, id: str, now: datetime) -> None:
    directory.update(Call, (id,), lambda call: call and call.but(unlocked_until=now + UNLOCKED_FOR))


def set_pin(directory: Directory, holder: str, digits: str) -> None:
    """Stores a hash of the holder's new PIN, and ends any lock-out."""
    if not re.fullmatch("[0-9]{4,12}", digits):
        raise BadInput("A PIN has from 4 to 12 digits, and nothing else.")
    salt = secrets.token_hex(16)
    directory.update(Pin, (holder,), lambda _: Pin(salt=salt, digest=_digest(digits, salt)))


def try_pin(directory: Directory, holder: str, digits: str, now: datetime) -> Verdict:
    """Checks a PIN, and locks it after too many misses.

    A try is counted as a miss before it is checked, so that calls made at once get no extra guesses.
    """
    pin = directory.update(
        Pin, (holder,), lambda old: old if not old or old.locked(now) else _missed(old, now)
    )
    if not pin or pin.locked(now):
        return "locked"
    if not hmac.compare_digest(_digest(digits, pin.salt), pin.digest):
        return "locked" if _missed(pin, now).locked(now) else "wrong"
    directory.update(Pin, (holder,), lambda old: old and old.but(misses=0, locked_until=None))
    return "right"


def _missed(pin: Pin, now: datetime) -> Pin:
    """Counts one miss, and locks the PIN after every TRIES. Each lock-out is twice as long as the last."""
    locks, spare = divmod(pin.misses + 1, TRIES)
    until = None if spare else now + FIRST_LOCK * 2 ** min(locks - 1, 12)
    return pin.but(misses=pin.misses + 1, locked_until=until)


def _digest(digits: str, salt: str) -> str:
    return hashlib.scrypt(digits.encode(), salt=salt.encode(), n=2**14, r=8, p=1).hex()
