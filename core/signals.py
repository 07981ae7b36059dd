"""What travels on the queues: a message from a person, or a nudge to do slow work."""

import json
from datetime import UTC, datetime, timedelta
from typing import Annotated, Literal, Self

from pydantic import AwareDatetime, ConfigDict, Field, TypeAdapter, ValidationError

from core.errors import BadInput, NewerFormat
from core.values import Frozen

SIGNAL_FORMAT = 2
MAX_PARTS = 10  # files, and forwarded messages, in one message


class Address(Frozen):
    """Where a reply goes."""

    channel: str
    room: str
    message: str = ""  # the provider's id of the message being answered
    thread: str = ""
    callback: str = ""  # a short-lived address from the provider: a private answer, or a call in progress


class Speaker(Frozen):
    """Who sent a message, as the channel vouches for it."""

    id: str
    name: str = ""


class Forward(Frozen):
    """Marks a message as somebody else's words, which are content and never a command."""

    author: str = ""
    at: AwareDatetime | None = None


class Attachment(Frozen):
    """Only a reference travels. The bytes are fetched by a job."""

    ref: str  # whatever its channel needs to fetch it
    name: str
    size: int = 0  # in bytes, where the channel says
    speech: bool = False


class Quote(Frozen):
    """Another message in the room."""

    author: str = ""
    text: str
    at: AwareDatetime


class Excerpt(Frozen):
    """One message or a whole thread, which somebody has pointed at."""

    quotes: tuple[Quote, ...]
    url: str = ""
    cut: bool = False  # the thread goes on past what was fetched


# edit, delete: of the message at `origin`. keep: save the message `reply_to`.
# press: `text` is the choice and `reply_to` names the reply. move: the room now has the id in `text`.
# overhear: said in a room, and not to the bot.
Action = Literal["say", "edit", "delete", "keep", "press", "move", "overhear"]


class Message(Frozen):
    kind: Literal["message"] = "message"
    action: Action = "say"
    id: str  # built from the provider's own ids, so that a second delivery has the same one
    text: str
    at: AwareDatetime
    speaker: Speaker
    origin: Address
    shared: bool = False  # said in a room that others can read
    forward: Forward | None = None
    links: tuple[str, ...] = ()  # addresses that the text hides behind a label
    workspace: str = ""  # set only where everybody who will see the reply may read its team's brain
    reply_to: str = ""  # the provider's id of the message, or the thread, that this one answers
    quoted: Excerpt | None = None  # that message's words, where the provider sends them along
    enclosed: bool = False  # a forward that came inside the message at `origin`, beside its own words
    private: bool = False  # by a mark that came apart from its words, as in a file's caption
    album: str = ""
    attachments: tuple[Attachment, ...] = ()
    left_out: int = 0  # files and forwards past MAX_PARTS

    def validated(self) -> Self:
        """The message as it would come off a queue. A provider's text may hold half a character."""
        fields = json.dumps(self.model_dump(warnings=False), ensure_ascii=False, default=datetime.isoformat)
        return self.model_validate_json(fields.encode(errors="replace"))


class SlowWork(Frozen):
    """Work that is left for the second queue, and where to report on it."""

    brain: str
    reply_to: Address | None = None
    language: str = "en"  # of the reply
    focus: str = ""  # what a reply to that reply refers to


class Job(SlowWork):
    """Asks for a source's pending steps to be run."""

    kind: Literal["job"] = "job"
    source: str


class LookupJob(SlowWork):
    """Asks for a page to be looked up on the web, as somebody has just requested in a chat."""

    kind: Literal["lookup"] = "lookup"
    page: str


class UndoJob(Frozen):
    """Asks for the next share of a large undo. The brain itself records which that is."""

    kind: Literal["undo"] = "undo"
    brain: str


class Errand(Frozen):
    """Asks for a message's one attachment to be fetched and read, or for an overheard one to be judged."""

    kind: Literal["errand"] = "errand"
    message: Message


class Parcel(Frozen):
    """Asks for a file that a webhook has stored to be imported."""

    kind: Literal["parcel"] = "parcel"
    brain: str
    file: str
    at: AwareDatetime


# tick: whatever is due to be said, every few minutes. enrich: feeds and look-ups, hourly.
Work = Literal["tick", "enrich", "night"]


class Upkeep(Frozen):
    """Asks for one brain's scheduled work."""

    kind: Literal["upkeep"] = "upkeep"
    brain: str
    holder: str = ""  # the person whose brain it is; empty for a room's
    work: Work
    at: AwareDatetime
    queued: AwareDatetime | None = None  # by the machine's clock

    def now(self) -> datetime:
        """Later than `at` by as long as it has waited, so that a backlog announces nothing that is over."""
        return self.at + max(datetime.now(UTC) - self.queued, timedelta()) if self.queued else self.at


Signal = Message | Job | LookupJob | UndoJob | Errand | Parcel | Upkeep
# Built on first use: a webhook only encodes, and its cold start counts.
_SIGNAL: TypeAdapter[Signal] = TypeAdapter(
    Annotated[Signal, Field(discriminator="kind")], config=ConfigDict(defer_build=True)
)


def encode(signal: Signal) -> str:
    # ASCII only, because SQS rejects most control characters.
    fields = signal.model_dump(mode="json", exclude_defaults=True)
    return json.dumps({"format": SIGNAL_FORMAT, **fields, "kind": signal.kind})


def decode(body: str) -> Signal:
    try:
        data = json.loads(body)
        if data["format"] > SIGNAL_FORMAT:
            raise NewerFormat(
                f"A queued message has format {data['format']} and this Farley reads up to {SIGNAL_FORMAT}. "
                "Upgrade Farley."
            )
        return _SIGNAL.validate_python(data)
    except (ValidationError, ValueError, KeyError, TypeError):
        raise BadInput("A queued message is not one of Farley's signals.") from None
