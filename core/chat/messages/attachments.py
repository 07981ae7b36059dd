"""Handling a file that comes with a message or a webhook: it is imported, or if speech, read as if typed.

A webhook only stores its file, and a job imports it.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath

from core.brain import Brain
from core.capture.imports.importer import File, Imported, any_read_in_part, finish, save_file
from core.capture.spending import OverBudget
from core.capture.transcriptions import Pieces, Unfinished
from core.chat.conversation import Conversation, answered
from core.chat.dialogue.bundles import arrived, bundle_name, bundle_named
from core.chat.lines import line
from core.chat.messages.traces import leave_trace
from core.chat.phone.calls import PHONE
from core.chat.phone.speech import known_names, take_note, with_match_offered
from core.errors import BadInput, FarleyError, NotFound, TooLarge, Unavailable, Unreadable
from core.language.voice import clipped, voice_for
from core.memory.records import Receipt, derived_id, new_id
from core.ports.channel import Channel
from core.ports.documents import Reader
from core.ports.models import Transcriber
from core.ports.queue import Queue
from core.replies import Reply
from core.signals import Errand, Message, Parcel, encode

SHOWN = 1000  # characters of a transcript
TURN_SECONDS = 480  # of reading one file, which leaves a Lambda function time to keep it


@dataclass(frozen=True, slots=True)
class Errands:
    """The slow work on attachments, which is done from the jobs queue."""

    conversation: Conversation
    transcriber: Callable[[], Transcriber]  # raises BadInput when there is none

    def run(self, message: Message) -> None:
        """Imports or transcribes the message's one attachment, and replies. A long file is requeued."""
        directory, [attachment] = self.conversation.directory, message.attachments
        if not directory.admits(message.origin.channel, message.speaker.id):
            return
        brain = self.conversation.open_brain(directory.brain_for(message))
        if not brain.memory.get(Receipt, answered(brain, message).id):
            self._channel(message).acknowledge(message)
            message = message.but(
                private=message.private or bundle_named(brain, bundle_name(message)).private
            )
            try:
                self.conversation.respond(brain, message, self._hear if attachment.speech else self._read)
            except Unfinished:
                again = encode(Errand(message=message))
                self.conversation.outbox.jobs.send(again, group=message.id, key=new_id())
                return
            except (Unreadable, TooLarge) as error:
                if message.origin.channel == PHONE:
                    raise  # the recording is the only copy, so it stays for a replay
                self._refuse(brain, message, str(error))
            brain.memory.add_missing(Receipt, [answered(brain, message)])
        self._channel(message).release(attachment)

    def _hear(self, brain: Brain, message: Message) -> Reply:
        """Transcribes speech and handles its words.

        Like a typed message, it is outside the daily budget, since its speaker is waiting.
        """
        [attachment], transcriber = message.attachments, self.transcriber()
        names = known_names(brain, message)
        text = transcriber.transcribe(attachment.name, self._channel(message).download(attachment), names)
        if not any(letter.isalnum() for letter in text):
            return Reply(intent="chat", text=line("heard_nothing"))
        said = message.but(text=text.strip())
        handle = take_note if message.origin.channel == PHONE else self.conversation.reply_to_speech
        reply = with_match_offered(brain, said, handle(brain, said), names)
        return reply.led_by(f"{line('heard', words=clipped(text, SHOWN))}\n")

    def _read(self, brain: Brain, message: Message) -> Reply:
        [attachment], memory = message.attachments, brain.memory
        data = self._channel(message).download(attachment)
        name = PurePosixPath(attachment.name.replace("\\", "/")).name or "file"
        file = File(name, f"files/{name}", message.id, lambda: data, message.private)
        imported = self._import(brain, file, message)
        if not (pages := list(memory.pages(memory.slugged(imported.slugs).values()).values())):
            return Reply(intent="chat", text=line("file_forgotten"))
        title = clipped(pages[0].title, 120)
        new = [one for page in pages for one in memory.sources_of(page.id, 1) if one.learned == message.at]
        voice = voice_for(message.text)
        is_private = arrived(brain, message, [source.id for source in new] or imported.sources, bool(new))
        notes = [voice("saved_private")] if imported.private or is_private else []
        notes += [voice("read_in_part")] if any_read_in_part(brain, imported.long_sources) else []
        if not new:
            return Reply(intent="remember", text=line("file_known", title=title)).followed_by(*notes)
        leave_trace(self.conversation.directory, message, brain.id, *(source.id for source in new))
        if len(new) > 1:  # "undo" takes back one source, so it isn't offered
            text = line("files_saved", count=len(new), name=clipped(name, 80))
        else:
            text = line("file_saved", title=title)
        return Reply(intent="remember", text=text).followed_by(*notes)

    def _import(self, brain: Brain, file: File, message: Message) -> Imported:
        deadline = time.monotonic() + TURN_SECONDS
        pieces = Pieces(brain, lambda: time.monotonic() >= deadline)
        try:
            imported, sources = save_file(brain, brain.reader(), file, message.at, pieces)
        except (BadInput, OverBudget) as error:
            raise Unreadable(str(error)) from None
        except Unavailable as error:
            # Under a rate limit a long file fails many times, so a try that got further uses up no attempt.
            raise Unfinished(str(error)) if pieces.added else error from None
        finish(brain, sources)
        return imported

    def _refuse(self, brain: Brain, message: Message, reason: str) -> None:
        """Tells the sender why a file can't be read. An album gets one reply for each reason."""
        outbox, name = self.conversation.outbox, clipped(message.attachments[0].name, 80)
        told = Receipt(id=derived_id(brain.id, message.origin.room, message.album, reason))
        if not message.album:
            outbox.tell(message, line("file_unread", name=name, reason=reason))
        elif not brain.memory.get(Receipt, told.id):
            outbox.tell(message, line("album_unread", reason=reason))
            brain.memory.add_missing(Receipt, [told])

    def _channel(self, message: Message) -> Channel:
        return self.conversation.outbox.channel(message.origin.channel)


def post_parcel(brain: Brain, jobs: Queue, data: bytes, now: datetime) -> None:
    """Stores a posted file, and queues a job to import it.

    One brain's parcels are opened in turn, so two copies of a meeting can't each make its people.
    """
    parcel = Parcel(brain=brain.id, file=f"parcel-{new_id()}", at=now)
    brain.memory.put_file(parcel.file, data)
    try:
        jobs.send(encode(parcel), group=f"parcels/{brain.id}", key=parcel.file)
    except FarleyError:
        brain.memory.delete_file(parcel.file)
        raise


def open_parcel(brain: Brain, reader: Reader, parcel: Parcel) -> None:
    """Imports a stored parcel, and then deletes it."""
    try:
        data = brain.memory.file(parcel.file)
    except NotFound:  # an earlier delivery has opened it
        return
    try:
        _, sources = save_file(
            brain, reader, File("", "", parcel.file, lambda: data), parcel.at, Pieces(brain)
        )
    except BadInput:
        brain.memory.delete_file(parcel.file)
        raise
    finish(brain, sources)
    brain.memory.delete_file(parcel.file)
