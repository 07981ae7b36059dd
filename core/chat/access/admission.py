"""Letting a message in: from a known person, in a room where the bot listens, or with a one-time code.

It is all that a webhook runs, so it imports little.
"""

import logging
import re
import secrets
from datetime import datetime, timedelta

from core.chat.messages.traces import traces_of
from core.memory.directory import Account, Directory, Entry, Expiring
from core.memory.records import new_id
from core.ports.queue import Queue
from core.signals import Address, Message, encode

log = logging.getLogger(__name__)

LINK_LIFE = timedelta(minutes=15)
INVITATION_LIFE = timedelta(days=7)
ALPHABET = "23456789ABCDEFGHJKMNPQRSTVWXYZ"  # nothing that looks like something else; ten give 49 bits

_OFFERED = re.compile(rf"(?:/?link|/start)\s+([{ALPHABET}]{{5}}-[{ALPHABET}]{{5}})\.?", re.IGNORECASE)


def accept(directory: Directory, signals: Queue, message: Message) -> None:
    """Queues a message if it is let in. A stranger's is dropped, with nothing stored and no reply."""
    channel = message.origin.channel
    if welcome(directory, message):
        signals.send(encode(message), group=f"{channel}:{message.origin.room}", key=message.id)
    elif message.action not in ("edit", "delete", "overhear"):
        log.warning("Ignored %s user %s, who is not on the allow-list.", channel, message.speaker.id)


def welcome(directory: Directory, message: Message) -> bool:
    """Whether a message is let in.

    A stranger can bring a code, and can change or withdraw words of theirs that somebody has kept.
    """
    if message.action == "overhear":
        room = message.origin
        return listens_in(directory, room) and directory.admits(room.channel, message.speaker.id)
    if directory.admits(message.origin.channel, message.speaker.id):
        return True
    if message.action in ("edit", "delete"):
        return any(
            trace.how != "said" or message.action == "delete" for trace in traces_of(directory, message)
        )
    if message.action == "move":
        return directory.room_brain(message.origin.channel, message.origin.room) is not None
    return offered(directory, message) is not None


class Listening(Entry):
    """Where it is absent, what isn't said to the bot is dropped at the door."""


def listens_in(directory: Directory, room: Address) -> bool:
    return directory.get(Listening, (room.channel, room.room)) is not None


def set_listening(directory: Directory, room: Address, on: bool) -> None:
    directory.update(Listening, (room.channel, room.room), lambda _: Listening() if on else None)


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
