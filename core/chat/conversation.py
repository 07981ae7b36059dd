"""One message from a chat or a phone, from the queue to its reply."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from core.answer.answer import as_reply
from core.answer.inquiry import inquire
from core.answer.routes import ask
from core.brain import Brain
from core.capture.steps import QUICK_STEPS
from core.chat.access.admission import welcome
from core.chat.access.invitations import manage_access
from core.chat.dialogue.bundles import add_caption, announced
from core.chat.dialogue.heard import Heard, hear
from core.chat.dialogue.router import handle, ready_for
from core.chat.focus import Focus, Step, focus_at, last_step, refocus, words_of
from core.chat.lines import line
from core.chat.messages.bursts import burst_name, extend_burst, join_burst
from core.chat.messages.overheard import queue_overheard, switch_listening
from core.chat.messages.threads import Follower, Keeper, asks_to_keep
from core.chat.messages.traces import Trace, leave_trace, trace_name, traces_of
from core.chat.outbox import Home, Outbox
from core.chat.phone import speech
from core.chat.phone.calls import PHONE
from core.language.voice import voice_for
from core.memory.directory import Directory
from core.memory.records import Receipt, Source, State, derived_id
from core.replies import Reply
from core.signals import MAX_PARTS, Errand, Job, Message, encode


def answered(brain: Brain, message: Message) -> Receipt:
    """Returns the receipt that marks a message as answered.

    It is stored once the reply is out, so that a second delivery gets no second reply.
    """
    return Receipt(id=derived_id(brain.id, message.id, "answered"))


@dataclass(frozen=True, slots=True)
class Conversation:
    directory: Directory
    open_brain: Callable[[str], Brain]
    outbox: Outbox

    def receive(self, message: Message) -> None:
        """Handles one queued message: answers it, or follows an edit, a deletion or a room's move."""
        directory = self.directory.reading_once()
        replace(self, directory=directory, outbox=replace(self.outbox, directory=directory))._receive(message)

    def _receive(self, message: Message) -> None:
        origin = message.origin
        if not welcome(self.directory, message):  # they may have been removed since it was queued
            return
        if message.action == "move":
            self.directory.move_room(origin.channel, origin.room, message.text)
        elif message.action in ("edit", "delete"):
            self._follow(message)
        elif complete := self.outbox.channel(origin.channel).complete(message):
            if complete.action == "overhear":
                queue_overheard(self.outbox, complete)
            else:
                self._converse(complete)

    def respond(self, brain: Brain, message: Message, compose: Callable[[Brain, Message], Reply]) -> None:
        """Restores the context of whatever the message answers, calls `compose`, and sends the reply."""
        focus = self._focus(brain, message)
        if focus:
            refocus(brain, message, focus)
        before = last_step(brain, message)
        reply = compose(brain, message)
        own: Step = ("note", derived_id(brain.id, message.id))
        after = last_step(brain, message)
        acted = reply.intent != "undo" and (after != before or after == own)
        step = after if acted else focus.step if focus else None
        send = partial(self.outbox.answer, brain, message, reply, step, undoable=acted)
        if after == own and message.action == "say" and not asks_to_keep(message):
            brain.memory.together(partial(leave_trace, self.directory, message, brain.id, own[1]), send)
        else:
            send()

    def _converse(self, message: Message) -> None:
        if message.action == "press":
            message = self._in_its_room(message)
        access = manage_access(self.directory, self.open_brain, message)
        if not self.directory.admits(message.origin.channel, message.speaker.id):
            return  # somebody else used the code first
        brain = self._ready_brain(message)
        if brain.memory.get(Receipt, answered(brain, message).id):
            return
        self.outbox.channel(message.origin.channel).acknowledge(message)
        self.outbox.note_home(message)
        if message.attachments:
            message = announced(brain, message)
        if access:
            self.outbox.tell(message, access)
        elif message.text.strip() or _keeps_words(message):
            self.respond(brain, message.but(attachments=()), self.reply)
            if message.attachments:
                add_caption(brain, message)
        if message.left_out:
            self.outbox.tell(message, line("left_out", limit=MAX_PARTS, count=message.left_out))
        for number, attachment in enumerate(message.attachments):
            part = message.but(id=f"{message.id}:{number}", text="", links=(), attachments=(attachment,))
            self.outbox.jobs.send(encode(Errand(message=part)), group=part.id, key=part.id)
        brain.memory.add_new(answered(brain, message))

    def _ready_brain(self, message: Message) -> Brain:
        """Opens the message's brain, with what a chat keeps about every message read along the way."""
        directory, origin = self.directory, message.origin
        directory.expect(Home, (directory.holder(origin.channel, message.speaker.id) or "",))
        directory.expect(Trace, trace_name(origin, "said", origin.message))
        brain = self.open_brain(directory.brain_for(message)).reading_once()
        brain.memory.expect(Receipt, [answered(brain, message).id])
        brain.memory.expect(Source, [derived_id(brain.id, message.id)])
        brain.memory.expect(State, [burst_name(message)])
        return ready_for(brain, message)

    def reply(self, brain: Brain, message: Message) -> Reply:
        """Acts on typed words or a button's press."""
        if message.origin.channel == PHONE:
            return (speech.converse_aloud if message.origin.callback else speech.take_text)(brain, message)
        if message.action == "press":
            focus = self._focus(brain, message)
            if not (words := focus and words_of(brain, focus, message)):
                return Reply(intent="chat", text=line("stale_button"))
            return handle(brain, hear(brain, message.but(text=words)), QUICK_STEPS)
        heard = hear(brain, message)
        if heard.intent.kind == "home" and self.outbox.choose_home(message):
            return Reply(intent="setting", text=voice_for(message.text)("home_set"))
        if switched := switch_listening(self.directory, brain, message):
            return switched
        if asks_to_keep(message):
            return Keeper(self.directory, brain, self.outbox.channel(message.origin.channel)).keep(message)
        return self._reply_to_words(brain, message, heard)

    def reply_to_speech(self, brain: Brain, message: Message) -> Reply:
        """Handles a voice message's transcript as if it had been typed."""
        return self._reply_to_words(brain, message, hear(brain, message))

    def _reply_to_words(self, brain: Brain, message: Message, heard: Heard) -> Reply:
        joined = join_burst(brain, message)
        closing = [partial(extend_burst, brain, message)]
        if heard.intent.kind == "ask":
            closing.append(partial(self.outbox.prepare_links, brain, message))
        reply = handle(brain, hear(brain, joined) if joined else heard, QUICK_STEPS, closing)
        if reply.intent in ("ask", "brief") and (team := self.directory.also_readable(message)):
            return with_team_answer(self.open_brain(team), heard, reply)
        return reply.led_by(f"{line('joined')}\n") if joined else reply

    def _focus(self, brain: Brain, message: Message) -> Focus | None:
        focus = focus_at(self.directory, message.origin, message.reply_to)
        return focus if focus and focus.brain == brain.id else None

    def _in_its_room(self, press: Message) -> Message:
        """Marks a button press as shared or private, like the message that its button answered.

        A reply that only the presser can see may be about a room's brain or about their own.
        """
        focus = focus_at(self.directory, press.origin, press.reply_to)
        return press.but(shared=focus.shared, workspace=focus.workspace) if focus else press

    def _follow(self, change: Message) -> None:
        for trace in traces_of(self.directory, change):
            brain = self.open_brain(trace.brain)
            follower = Follower(self.directory, brain, self.outbox.channel(change.origin.channel))
            if (pending := follower.follow(change, trace)) is None:
                continue
            self.outbox.queue([Job(brain=brain.id, source=id) for id in pending], change)
            if trace.how == "said":
                self.outbox.tell(change, line("edited"))


def _keeps_words(message: Message) -> bool:
    """Whether a "keep" action points at any words. One used on a bare file doesn't."""
    quotes = message.quoted.quotes if message.quoted else ()
    return message.action == "keep" and (not message.attachments or any(quote.text for quote in quotes))


def with_team_answer(team: Brain, heard: Heard, own: Reply) -> Reply:
    """Asks the team's brain the same question, and adds its answer to the person's own.

    Each brain answers on its own and with its own citations, so nothing of one is written to the
    other.
    """
    message = heard.message
    theirs = as_reply(ask(inquire(team, heard.body, message.at, message.speaker.name)))
    if not theirs.found:
        return own
    theirs = theirs.led_by(f"{line('from_team')}\n")
    if not own.found:
        return theirs
    both = theirs.led_by(f"{own.text}\n\n")
    return own.but(text=both.text, sources=own.sources + both.sources, marks=own.marks + both.marks)
