"""What became of a chat's message, so that an edit, a deletion or a reply can find it. Only ids are kept."""

from typing import Literal

from pydantic import AwareDatetime

from core.memory.directory import Directory, Entry, Name
from core.signals import Address, Message

MAX_ATTACHED = 5000  # sources; the pages of a larger archive outlast its message

# said: sent to the bot. quote, thread: somebody asked for it, or for the thread that it begins, to be kept.
# heard: kept while listening in its room.
How = Literal["said", "heard", "quote", "thread"]


class Trace(Entry):
    brain: str
    how: How = "said"
    id: str  # the provider's id of the message
    source: str = ""  # the latest revision of its words
    attached: tuple[str, ...] = ()  # the sources that came with it: files, speech, forwards
    until: AwareDatetime | None = None  # what was said in a thread after this was never asked for


def trace_name(room: Address, how: How, id: str) -> Name:
    return room.channel, room.room, how, id


def traces_of(directory: Directory, message: Message) -> list[Trace]:
    """Returns the traces of everything saved that holds the words of an edited or deleted message."""
    room = message.origin
    places: list[tuple[How, str]] = [
        ("said", room.message),
        ("heard", room.message),
        ("quote", room.message),
        ("thread", room.thread or room.message),
    ]
    return [trace for how, id in places if (trace := directory.get(Trace, trace_name(room, how, id)))]


def leave_trace(directory: Directory, message: Message, brain: str, *sources: str) -> None:
    """Records which sources came from a message, so that an edit or a deletion can find them."""

    def add(old: Trace | None) -> Trace:
        trace = old or Trace(brain=brain, id=message.origin.message)
        if message.attachments or message.enclosed:  # an edit changes only the message's own words
            return trace.but(attached=tuple(dict.fromkeys([*trace.attached, *sources]))[:MAX_ATTACHED])
        return trace.but(source=trace.source or sources[0])

    if message.origin.message:
        directory.update(Trace, trace_name(message.origin, "said", message.origin.message), add)
