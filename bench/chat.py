"""A chat with no provider behind it, for counting what a message costs on its way to the reply."""

from collections.abc import Callable

from bench.generator import NOW
from core.chat.conversation import Conversation
from core.chat.outbox import Outbox
from core.errors import NotFound
from core.memory.directory import OWNER, Account, Directory
from core.memory.records import new_id
from core.ports.channel import Channel
from core.replies import Reply
from core.signals import Address, Attachment, Message, Speaker
from infra.wiring import Farley


class Unread(Channel):
    """Takes each reply at once, and calls `replied`."""

    def __init__(self, replied: Callable[[], None]) -> None:
        self._replied = replied

    def send(self, to: Address, reply: Reply) -> list[str]:
        self._replied()
        return [new_id()]

    def download(self, attachment: Attachment) -> bytes:
        raise NotFound("This chat has no files.")

    def check(self) -> str:
        return "nobody"


def chat_with(farley: Farley, replied: Callable[[], None]) -> Callable[[str], None]:
    """Gives the function that handles the owner's words as the queue's consumer does.

    Their account came in with a code, so it is looked up in the Store as an invited person's is.
    """
    directory = Directory(farley.store, {})
    directory.put(Account(channel="telegram", id="1", holder=OWNER), ("telegram", "1"))
    outbox = Outbox(directory, {"telegram": Unread(replied)}, farley.jobs)
    conversation = Conversation(directory, farley.brain, outbox)

    def say(text: str) -> None:
        origin = Address(channel="telegram", room="1", message=(id := new_id()))
        conversation.receive(Message(id=id, text=text, at=NOW, speaker=Speaker(id="1"), origin=origin))

    return say
