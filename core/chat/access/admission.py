"""Letting a message in: from a known person, with a code, or in a room where the bot listens.

It is all that a webhook runs, so it imports little.
"""

import logging

from core.chat.access.codes import offered
from core.chat.messages.traces import traces_of
from core.memory.directory import Directory, Entry
from core.ports.queue import Queue
from core.signals import Address, Message, encode

log = logging.getLogger(__name__)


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
