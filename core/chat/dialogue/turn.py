"""One message being handled, and what the conversation remembers between messages.

What it remembers is ids and times. It holds no words, so forgetting has nothing to chase here.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Literal

from pydantic import AwareDatetime, BaseModel

from core.answer.inquiry import Inquiry, Trace, inquire
from core.brain import Brain
from core.capture.model_form import Opinion
from core.language.requests.intents import Intent
from core.language.voice import Voice
from core.memory.records import OWNER, Receipt, Repair, Source, Step, derived_id
from core.replies import Intent as ReplyIntent
from core.replies import Reply
from core.signals import Message
from core.values import Frozen, Span

ATTENTION = timedelta(hours=12)  # how long "she" and "that" can point back
ONE_BREATH = timedelta(seconds=2)  # between messages sent together; chats stamp them to the second
UNDO_DEPTH = 20

Done = tuple[Literal["note", "repair"], str]  # a source or a repair, by id


class Option(Frozen):
    """One thing that an offer would change."""

    spans: list[tuple[str, Span]] = []
    page: str = ""
    repairs: list[str] = []  # forgettings, to be erased or undone


class Offer(Frozen):
    """A repair that has been shown, and waits one message for a yes or a choice."""

    id: str
    kind: Literal["forget", "erase", "correct", "restore"]
    options: list[Option]
    note: str = ""  # the message that asked, if it was kept as a note in case it was one


class Thread(BaseModel):
    at: AwareDatetime | None = None
    spoke: AwareDatetime | None = None  # when the person last did
    about: list[str] = []  # pages, the most prominent first
    shown: list[str] = []  # the facts in the last reply, if it was an answer
    listed: list[str] = []  # the promises in the last numbered list
    done: list[Done] = []  # oldest first
    asked_which: str = ""  # the source with a name that the bot has asked about
    asked_same: list[str] = []  # two pages that the bot has offered to merge
    asked: str = ""  # a pending question that the bot has put
    reminded: str = ""  # the promise that it has just reminded of, or asked about
    offer: Offer | None = None
    answered: tuple[str, Offer] | None = None  # the last message that answered one, in case it comes again
    files: str = ""  # the bundle of files that came last, until something else is saved
    repeated: str = ""  # the earlier note that the last message only said again
    next_is_private: bool = False  # a mark of privacy came ahead of its note
    marked_private: AwareDatetime | None = None  # when the last private message came

    def offer_for(self, message: Message) -> Offer | None:
        """Returns the offer that this message may answer, if there is one.

        A second delivery answers what the first one did, and never the offer that it brought itself.
        """
        if self.answered and self.answered[0] == message.id:
            return self.answered[1]
        return self.offer if self.offer and self.offer.id != offer_id(message) else None

    def keeps_private(self, message: Message) -> bool:
        """Whether an earlier mark of privacy covers this message.

        A comment and the forwards that go with it arrive as separate messages.
        """
        is_close = self.marked_private is not None and abs(message.at - self.marked_private) <= ONE_BREATH
        return self.next_is_private or (is_close and bool(message.forward or message.album))


@dataclass(slots=True)
class Turn:
    """One message being handled, with its intent and the state of its conversation."""

    brain: Brain
    message: Message
    intent: Intent
    voice: Voice
    thread: Thread
    steps: Collection[Step]  # those that are run before replying
    may_answer: bool = True  # what the bot has asked; a forward or a dictated note never does
    trace: Trace = field(default_factory=Trace)
    opinion: Opinion | None = None  # a language model's reading of the message
    model_failure: str = ""  # why there is none, if it failed
    kept: str = ""  # the source that holds the message's words, once they are saved
    closing: list[Callable[[], None]] = field(default_factory=list)  # bookkeeping, done at once at the end

    @property
    def body(self) -> str:
        """The part of the message that its intent applies to, without any opening command."""
        return self.intent.body.of(self.message.text)

    @property
    def asker(self) -> str:
        """The id of the speaker's page. Empty for somebody in a shared room who has none."""
        return self.inquiry("").asker if self.message.shared else OWNER

    @property
    def conversation(self) -> str:
        """The name under which this speaker's conversation in this room is stored."""
        return thread_name(self.message)

    @property
    def last_note(self) -> Source | None:
        """The latest live note in this conversation, which is what "that" means."""
        return next(self._recent_notes(), None)

    @property
    def last_told(self) -> Source | None:
        """The last note that wasn't set aside, which is what a correction is likeliest to be of."""
        return next((source for source in self._recent_notes() if source.told.strip()), None)

    def _recent_notes(self) -> Iterator[Source]:
        ids = [id for kind, id in reversed(self.thread.done) if kind == "note"][:3]
        sources = self.brain.memory.get_many(Source, [self.thread.repeated, *ids])
        return (source for source in sources.values() if source.live)

    @property
    def last_repair(self) -> Repair | None:
        """The latest repair in this conversation, unless a note has been saved since."""
        ids = [id for kind, id in self.thread.done[-1:] if kind == "repair" and not self.thread.repeated]
        return next(iter(self.brain.memory.get_many(Repair, ids).values()), None)

    @property
    def was_saved_whole(self) -> bool:
        """Whether an earlier delivery kept the message as a note, as a model may have had it do."""
        source = self.brain.memory.get(Source, derived_id(self.brain.id, self.message.id))
        return source is not None and source.text == self.message.text

    def inquiry(self, text: str | None = None, before_itself: bool = False) -> Inquiry:
        """Parses `text`, or else the message's body, as a question in this conversation's context.

        `before_itself` passes over the pages that an earlier delivery made of this very message.
        """
        author = self.message.speaker.name if self.message.shared else None
        said, thread = self.body if text is None else text, self.thread
        asks = self.intent.kind == "ask"
        own = derived_id(self.brain.id, self.message.id)
        saved = self.brain.memory.get(Source, own) if before_itself else None
        inquiry = inquire(self.brain, said, self.message.at, author, thread.about, thread.shown, asks, saved)
        return replace(inquiry, own_source=own, trace=self.trace)

    def repair(
        self, kind: Literal["forget", "correct", "merge", "split", "rename", "withhold", "publish"]
    ) -> Repair:
        """Builds this message's repair, without storing it.

        Its id comes from the message, so a second delivery finds the repair that the first one made.
        """
        return Repair(id=derived_id(self.brain.id, self.message.id, "repair"), kind=kind, at=self.message.at)

    def did(self, kind: Literal["note", "repair"], id: str) -> None:
        """Records a note or a repair as the latest thing that "undo" takes back."""
        self.thread.done = [*(step for step in self.thread.done if step != (kind, id)), (kind, id)][
            -UNDO_DEPTH:
        ]
        self.thread.shown, self.thread.files, self.thread.repeated = [], "", ""
        self.thread.next_is_private &= kind != "note"

    def reply(self, intent: ReplyIntent, line: str, /, **values: object) -> Reply:
        """Builds a reply from the named line of wording, in the speaker's language."""
        return Reply(intent=intent, text=self.voice(line, **values))


def offer_id(message: Message) -> str:
    return derived_id(message.id, "offer")


def thread_name(message: Message) -> str:
    return f"thread-{derived_id(message.origin.channel, message.origin.room, message.speaker.id)}"


def load_thread(brain: Brain, message: Message) -> Thread:
    """Loads the speaker's conversation, dropping what "she" or "yes" would mean after a long pause."""
    thread = brain.memory.state(Thread, thread_name(message))
    if thread.at and abs(message.at - thread.at) > ATTENTION:
        thread.about, thread.shown, thread.asked, thread.reminded = [], [], "", ""
        thread.offer, thread.next_is_private, thread.listed = None, False, []
    if confirmed := confirmed_by(brain, message):
        thread.answered = (message.id, confirmed)
    return thread


def record_consent(turn: Turn, confirmed: Offer) -> None:
    """Stores for good what the message has agreed to, so that however late it comes again, it means that."""
    id = derived_id(turn.brain.id, turn.message.id)
    turn.brain.memory.set_state(_consent_name(turn.message), confirmed)
    turn.brain.memory.add_missing(Receipt, [Receipt(id=id, repair=turn.repair("forget").id)])


def confirmed_by(brain: Brain, message: Message) -> Offer | None:
    """Returns the offer that an earlier delivery of the message agreed to, with only the option chosen.

    Every message's receipt is read anyway, so only one that did agree costs another read.
    """
    receipt = brain.memory.get(Receipt, derived_id(brain.id, message.id))
    return brain.memory.state(Offer, _consent_name(message)) if receipt and receipt.repair else None


def _consent_name(message: Message) -> str:
    return f"consent-{derived_id(message.id)}"


def save_thread(brain: Brain, message: Message, thread: Thread) -> None:
    brain.memory.set_state(thread_name(message), thread.model_copy(update={"at": message.at}))


def in_order(at: datetime, thread: Thread) -> datetime:
    """Moves a message's time just past the previous message's, if the two are tied.

    Chats stamp messages to the second. Of two with one stamp, the second must still count as later.
    """
    tied = thread.at is not None and timedelta(0) <= thread.at - at < timedelta(seconds=1)
    return (thread.at + timedelta(microseconds=1)).astimezone(at.tzinfo) if tied and thread.at else at
