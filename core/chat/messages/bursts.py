"""Putting on one page the messages that were sent together: a comment and its forwards, or an album."""

from pydantic import AwareDatetime, BaseModel

from core.brain import Brain
from core.capture.saving import source_from
from core.chat.dialogue.heard import MAX_MESSAGE
from core.chat.dialogue.turn import ONE_BREATH, load_thread
from core.memory.records import Source, derived_id
from core.repair.revisions import place
from core.signals import Message


class Burst(BaseModel):
    page: str = ""
    album: str = ""
    at: AwareDatetime | None = None


def join_burst(brain: Brain, message: Message) -> Message | None:
    """Saves a message on the previous one's page if it continues that. Returns it as saved, or None."""
    burst = brain.memory.state(Burst, burst_name(message))
    follows = (
        message.forward is not None and burst.at is not None and abs(message.at - burst.at) <= ONE_BREATH
    )
    continues = follows or (bool(message.album) and message.album == burst.album)
    page = brain.memory.page(burst.page) if continues and len(message.text) <= MAX_MESSAGE else None
    if not page or page.type != "note":  # a link's page is only for comments on that link
        return None
    # Away from its link's page, a hidden address would be lost unless it is spelt out.
    message = message.but(text="\n".join([message.text, *message.links]))
    is_private = load_thread(brain, message).keeps_private(message)
    place(brain, source_from(brain, message, private=is_private).but(page=page.id))
    return message


def extend_burst(brain: Brain, message: Message) -> None:
    """Records the page and time of a message that was saved, so that the next one can join it."""
    if source := brain.memory.get(Source, derived_id(brain.id, message.id)):
        burst = Burst(page=source.page, album=message.album, at=message.at)
        brain.memory.set_state(burst_name(message), burst)


def burst_name(message: Message) -> str:
    return f"burst-{derived_id(message.origin.channel, message.origin.room, message.speaker.id)}"
