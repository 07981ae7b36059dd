"""Sending a reply where it belongs, with its buttons, and queueing the slow work that it promises."""

import logging
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from core.brain import Brain
from core.chat.access.passes import Bearer, seal_for, with_links
from core.chat.dialogue.echoes import note_reply
from core.chat.focus import (
    Step,
    buttons_for,
    file_focus,
    focus_after,
    focus_at,
    focus_of,
    refocus,
    steer,
    token_for,
)
from core.chat.phone.calls import PHONE
from core.errors import BadInput, FarleyError
from core.language.voice import voice_for
from core.memory.directory import Directory, Entry
from core.memory.records import new_id
from core.ports.channel import Channel
from core.ports.queue import Queue
from core.repair.undo import queue_next_share
from core.replies import Reply
from core.signals import Address, Job, LookupJob, Message, SlowWork, Speaker, encode
from core.upkeep.notices.notice import Notice

SITE = "site"  # a channel that can only answer, and never be written to later

log = logging.getLogger(__name__)


class Home(Entry):
    """The private chat that a person last wrote from. Receipts for their calls go there."""

    channel: str
    room: str
    speaker: str


class ChosenHome(Home):
    """The private chat where a person has asked to hear from the bot."""


@dataclass(frozen=True, slots=True)
class Outbox:
    directory: Directory
    channels: Mapping[str, Channel]
    jobs: Queue

    def channel(self, name: str) -> Channel:
        if name not in self.channels:
            raise BadInput(f"The {name} channel has no credentials. Run `farley setup`.")
        return self.channels[name]

    def note_home(self, message: Message) -> None:
        """Records the message's chat as the one that its sender last wrote from, if it is private."""
        self._file_home(Home, message)

    def choose_home(self, message: Message) -> bool:
        """Makes the message's chat the place for its sender's notices. False if it isn't private."""
        return self._file_home(ChosenHome, message)

    def reaches(self, holder: str) -> bool:
        """Whether the holder has a private chat that notices can be sent to.

        A room's brain has no holder, so nothing unprompted is ever said from it, or in a room.
        """
        return bool(holder and self._homes(holder, ChosenHome, Home))

    def tell_holder(self, holder: str, text: str) -> str:
        """Sends plain words to the holder's private chat. Returns its channel, or "" if they have none."""
        for home in self._homes(holder, ChosenHome, Home)[:1]:
            self.channel(home.channel).send(
                Address(channel=home.channel, room=home.room), Reply(intent="chat", text=text)
            )
            return home.channel
        return ""

    def announce(self, brain: Brain, holder: str, notice: Notice, now: datetime) -> bool:
        """Sends a notice to the holder's private chat. Returns False if no chat takes it."""
        focus, token = focus_of(brain, notice), new_id()
        reply = notice.reply.but(buttons=buttons_for(brain, focus, token, undoable=False))
        for home in self._homes(holder, ChosenHome, Home):
            to = Address(channel=home.channel, room=home.room)
            if (sent := self.send(to, self._linked(brain, reply, home.channel, home.speaker, now))) is None:
                continue
            with suppress(FarleyError):  # it is out, so it must not be taken for unsent
                file_focus(self.directory, focus, to, [token, *sent[-20:]])
                note_reply(brain, reply)
                steer(
                    brain,
                    Message(id=token, text="", at=now, speaker=Speaker(id=home.speaker), origin=to),
                    focus,
                )
            return True
        return False

    def answer(
        self,
        brain: Brain,
        message: Message,
        reply: Reply,
        step: Step | None = None,
        *,
        undoable: bool = False,
    ) -> None:
        """Sends a reply with its buttons and links, and queues the work that it leaves unfinished.

        `step` is what an answer to this reply will refer to.
        """
        token, focus = token_for(message), focus_after(brain, message, reply, step)
        reply = reply.but(buttons=buttons_for(brain, focus, token, undoable=undoable))
        for place in self._places(message):
            to = place.origin
            # A link's life counts from now, however long its message has waited.
            linked = self._linked(brain, reply, to.channel, place.speaker.id, datetime.now(UTC))
            if (sent := self.send(to, linked)) is not None:
                file_focus(self.directory, focus, to, [token, *sent[-20:], to.message, to.thread])
                if place is not message:
                    refocus(brain, place, focus)
                break
        report = SlowWork(brain=brain.id, reply_to=to, language=voice_for(message.text).code, focus=token)
        self.queue([Job(**dict(report), source=id) for id in reply.unfinished], message)
        if reply.looking_up:
            self.queue([LookupJob(**dict(report), page=reply.looking_up)], message)
        if reply.undoing:
            queue_next_share(brain, self.jobs)

    def prepare_links(self, brain: Brain, message: Message) -> None:
        """Gets the seal for an answer's links ready, so that sending it needn't wait for that."""
        if bearer := self._bearer(brain, message.origin.channel, message.speaker.id):
            seal_for(self.directory, brain.id, bearer, datetime.now(UTC))

    def tell(self, message: Message, text: str) -> None:
        """Sends plain words that refer to no note, and so need no buttons or focus."""
        for place in self._places(message):
            if self.send(place.origin, Reply(intent="chat", text=text)) is not None:
                break

    def follow_up(self, job: SlowWork, text: str) -> None:
        """Sends a job's result to the chat that is waiting for it, with the first reply's focus."""
        if (to := job.reply_to) and to.channel != SITE and not (to.channel == PHONE and to.callback):
            sent = self.send(to, Reply(intent="remember", text=text))
            if sent and (focus := focus_at(self.directory, to, job.focus)):
                file_focus(self.directory, focus, to, sent)

    def queue(self, jobs: Iterable[Job | LookupJob], cause: Message) -> None:
        """Puts slow work on a queue of its own, so that no question waits behind it."""
        for job in jobs:
            subject = job.source if isinstance(job, Job) else job.page
            self.jobs.send(encode(job), group=subject, key=f"{cause.id}:{subject}")

    def send(self, to: Address, reply: Reply) -> list[str] | None:
        """Sends a reply, and returns the ids of the messages sent.

        Returns None if it can never be delivered, which is no reason to handle the message again.
        """
        try:
            return self.channel(to.channel).send(to, reply)
        except BadInput as error:
            log.warning("A reply was not delivered: %s", error)
            return None

    def _linked(self, brain: Brain, reply: Reply, channel: str, speaker: str, now: datetime) -> Reply:
        bearer = self._bearer(brain, channel, speaker) if reply.sources else None
        return with_links(self.directory, reply, brain.site_url, bearer, now) if bearer else reply

    def _bearer(self, brain: Brain, channel: str, speaker: str) -> Bearer | None:
        """Whom links are signed for. None where there is no site, or they couldn't be opened."""
        holder = brain.site_url and channel != PHONE and self.directory.holder(channel, speaker)
        return Bearer(holder, channel, speaker) if holder else None

    def _places(self, message: Message) -> list[Message]:
        """Lists where to try sending the reply to a message, in order.

        A phone recording is answered in the caller's chat, or failing that by text. A caller who has hung up
        is answered in their chat.
        """
        holder = message.origin.channel == PHONE and self.directory.holder(PHONE, message.speaker.id)
        homes = (
            self._homes(holder, Home) if holder and (message.attachments or message.origin.callback) else []
        )
        if not homes:
            return [message]
        home = homes[0]
        origin = Address(channel=home.channel, room=home.room)
        in_chat = message.but(origin=origin, speaker=Speaker(id=home.speaker))
        return [in_chat, message] if message.attachments else [message, in_chat]

    def _file_home(self, kind: type[Home], message: Message) -> bool:
        origin = message.origin
        private = not (message.shared or origin.callback or origin.channel == PHONE)
        if not (private and (holder := self.directory.holder(origin.channel, message.speaker.id))):
            return False
        home = kind(channel=origin.channel, room=origin.room, speaker=message.speaker.id)
        self.directory.update(kind, (holder,), lambda _: home)
        return True

    def _homes(self, holder: str, *kinds: type[Home]) -> list[Home]:
        """Returns the holder's private chats of these kinds, where the account is still theirs."""
        filed = (self.directory.get(kind, (holder,)) for kind in kinds)
        homes = {(home.channel, home.room): home for home in filed if home}.values()
        return [home for home in homes if self.directory.holder(home.channel, home.speaker) == holder]
