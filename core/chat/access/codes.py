"""One-time codes, which join an account to a person's brain or give a newcomer one."""

import re
import secrets
from datetime import datetime, timedelta

from core.memory.directory import Account, Directory, Expiring
from core.memory.records import new_id
from core.signals import Message

LINK_LIFE = timedelta(minutes=15)
INVITATION_LIFE = timedelta(days=7)
ALPHABET = "23456789ABCDEFGHJKMNPQRSTVWXYZ"  # nothing that looks like something else; ten give 49 bits

_OFFERED = re.compile(rf"(?:/?link|/start)\s+([{ALPHABET}]{{5}}-[{ALPHABET}]{{5}})\.?", re.IGNORECASE)


class Code(Expiring):
    holder: str
    invites: bool = False
    used_in: str = ""  # the message that spent it


def link_code(directory: Directory, holder: str, now: datetime) -> str:
    """Issues a code that joins another account to the holder's brain."""
    return _issued(directory, Code(holder=holder, expires=now + LINK_LIFE))


def invitation(directory: Directory, now: datetime) -> str:
    """Issues a code that gives a newcomer a brain of their own."""
    return _issued(directory, Code(holder=f"person/{new_id()}", invites=True, expires=now + INVITATION_LIFE))


def code_in(message: Message) -> str | None:
    """Returns the code in a message such as "link ABCDE-23456", without checking that it is valid."""
    own_words = message.action == "say" and not message.forward
    found = _OFFERED.fullmatch(message.text.strip()) if own_words else None
    return found[1].upper() if found else None


def offered(directory: Directory, message: Message) -> Code | None:
    """Returns the message's code if its sender may use it. A code sent in a shared room doesn't count."""
    text = None if message.shared else code_in(message)
    code = directory.get(Code, (text,)) if text else None
    return code if _usable(code, message) else None


def redeem(directory: Directory, message: Message) -> bool:
    """Spends the message's code and admits its sender's account. Returns whether that worked.

    Of two who race for a code, one gets it. A second delivery of that message succeeds again.
    """
    channel, id = account = message.origin.channel, message.speaker.id

    def use(code: Code | None) -> Code | None:
        return code.but(used_in=message.id) if code and _usable(code, message) else code

    code = directory.update(Code, (code_in(message) or "",), use)
    if not code or not _usable(code, message):
        return False
    directory.put(Account(channel=channel, id=id, holder=code.holder, name=message.speaker.name), account)
    return True


def _issued(directory: Directory, code: Code) -> str:
    text = "-".join("".join(secrets.choice(ALPHABET) for _ in range(5)) for _ in range(2))
    directory.update(Code, (text,), lambda _: code)
    return text


def _usable(code: Code | None, message: Message) -> bool:
    return code is not None and message.at <= code.expires and code.used_in in ("", message.id)
