"""What a brain holds. The JSON form of these records is the stored format: see migrations.py."""

import hashlib
import secrets
from bisect import bisect_right
from collections.abc import Sequence
from datetime import date
from typing import Any, Literal, NamedTuple, get_args

from pydantic import AwareDatetime, ConfigDict, Field

from core.values import Frozen, Mark, Repeat, Series, Span, When

NOBODY = "-"  # in `Source.meant`, for a name that is none of the pages that go by it
SOMEBODY = "Somebody"  # in `Source.author`, for one whose name is unknown or has been erased
OWNER = "me"  # the id of the owner's page
OWNER_SLUG = "people/me"
UNNAMED_OWNER = "Me"  # its title until their name is known
PROMISE = "promised"  # the one predicate that the memory itself must know, to list what is open
AGENT, CAPTURE = "agent", "capture"  # the channels of agents and tokens
# "ended": it was true once, and no date says when it stopped.
Phase = Literal["holds", "begins", "ends", "ended", "denied"]
# What a later fact does to a promise. "maybe" waits for a yes, and "open" is the no.
Outcome = Literal["done", "dropped", "moved", "maybe", "open"]
Category = Literal["event", "preference", "commitment", "belief", "fact"]
Step = Literal["fetch", "words", "facts", "meaning", "model"]


def new_id() -> str:
    return secrets.token_hex(8)


def derived_id(*inputs: object) -> str:
    """The same id for the same inputs, so that work which runs twice writes one record."""
    return hashlib.sha256("\x1f".join(map(str, inputs)).encode(errors="surrogatepass")).hexdigest()[:20]


class Record(Frozen):
    id: str
    version: int = Field(default=0, exclude=True)  # the Store's version when it was read


class Stamped(Record):
    """A record whose changes can be followed. Stamps rise in the order of the commits: see change.py."""

    stamp: int = Field(default=0, exclude=True)  # milliseconds since 1970


class Page(Stamped):
    """A person, a company, a note, an article. Its slug and names are labels; its id never changes."""

    slug: str
    title: str
    type: str
    created: AwareDatetime
    aliases: tuple[str, ...] = ()
    handles: tuple[str, ...] = ()  # folded names by which text can refer to it; a note has none
    tags: tuple[str, ...] = ()
    topics: tuple[str, ...] = ()  # tags that its words suggest, as against those that were written
    addresses: tuple[str, ...] = ()  # fingerprints of a person's email addresses and phone numbers
    held: date | None = None  # the day of a meeting, by which its other records find it
    pronoun: str = ""
    url: str = ""
    summary: str = ""
    titled_by: str = ""  # the source whose first words are its title; empty when the title was given
    merged_into: str = ""
    absorbed: tuple[str, ...] = ()  # pages merged into this one; their facts still name them
    distinct_from: tuple[str, ...] = ()  # pages that a person has said are somebody else
    private: bool = False  # first named in private words
    hidden_by: str = ""  # the repair that took it out of every answer

    @property
    def ids(self) -> tuple[str, ...]:
        """Its own id, and those of the pages merged into it."""
        return (self.id, *self.absorbed)

    @property
    def live(self) -> bool:
        return not (self.hidden_by or self.merged_into)


class Hidden(NamedTuple):
    """A span of a source's text, and the id of the repair that hides it."""

    span: Span
    repair: str


class Patch(NamedTuple):
    """Marks a text as an earlier note with one span put right, and keeps the words that corrected it."""

    span: Span
    words: str


class Source(Record):
    """Words as they were said, and by whom. Everything else is derived from these."""

    page: str
    kind: Literal["note", "forward", "file", "web"]
    text: str
    channel: str
    author: str = ""  # empty for the brain's owner
    said: AwareDatetime  # with the speaker's offset, so that its date is the speaker's date
    dated: bool = True  # False when `said` only stands in for an unknown date
    learned: AwareDatetime
    start: int = 0  # where the content begins, after words such as "remember this:"
    hidden: tuple[Hidden, ...] = ()
    requests: tuple[Span, ...] = ()  # words that only ask: they are kept, and are no fact and no answer
    private: bool = False
    context: tuple[str, ...] = ()  # the pages that the conversation was about, for a pronoun to mean
    # Folded name -> the page that a person has said it means here. A plain default is slow to copy.
    meant: dict[str, str] = Field(default_factory=dict)
    patch: Patch | None = None
    provenance: str = ""  # where an agent says that it learned this
    category: Category | None = None  # as the agent gave it
    filed: str = ""  # a page that all of it is about, whether or not it names it
    session: str = ""  # a fingerprint of the agent's session
    expires: AwareDatetime | None = None
    content: str = ""  # a fingerprint of the file as it was read
    origin: str = ""  # a fingerprint of where the file was
    form: str = ""  # what kind of document it was read from
    by_model: bool = False  # a language model has read it, and its facts stand in place of the rules'
    revision: int = 0  # as the document counts its own
    marks: tuple[Mark, ...] = ()  # in the order of the text
    found_at: str = ""  # the web address, where a look-up attached it to a person's or a company's page
    replaced_by: str = ""  # a later revision of the same note or file
    blob: str = ""  # where a long text is kept
    original: str = ""  # the name under which the file that it was read from is kept
    ends: AwareDatetime | None = None  # of a calendar event, which begins at `said`
    all_day: bool = False
    cancelled: bool = False
    awaited: bool = False  # a meeting that was still ahead, so nobody has attended it yet
    series: Series | None = None  # of a recurring event, whose first date is `said`

    @property
    def visible(self) -> str:
        """The text with forgotten and corrected spans blanked, so that offsets still hold."""
        if not (self.start or self.hidden):
            return self.text
        return blank(self.text, [Span(0, self.start), *(hidden.span for hidden in self.hidden)])

    @property
    def told(self) -> str:
        """The visible text, with the words that only ask blanked too."""
        return blank(self.visible, list(self.requests))

    @property
    def readable(self) -> str:
        """The visible text, with the hidden spans cut out instead of blanked."""
        kept, position = [], self.start
        for start, end in sorted(one.span for one in self.hidden):
            kept.append(self.text[position : max(position, start)])
            position = max(position, end)
        return _closed_up([*kept, self.text[position:]])

    @property
    def live(self) -> bool:
        """Whether it is the latest revision and still has visible words."""
        return not self.replaced_by and bool(self.visible.strip())

    @property
    def from_outside(self) -> bool:
        """Whether it came from somebody who may not see what is private."""
        return self.channel in (AGENT, CAPTURE)

    def where(self, span: Span) -> str:
        """Where the words are in the original, as "p. 12" or "14:05". Empty if it has no such places."""
        passed = bisect_right(self.marks, span.start, key=lambda mark: mark.offset)
        return self.marks[passed - 1].label if passed else ""


def _closed_up(parts: list[str]) -> str:
    """Joins the parts with a space between each two, or with the widest line break that was there."""
    whole, breaks = "", 0
    for part in parts:
        breaks = max(breaks, part.removesuffix(part.lstrip()).count("\n"))
        if words := part.strip():
            words = words.lstrip(", ") if breaks or whole.endswith((".", ":")) else words
            whole += ("\n" * min(breaks, 2) or ("" if words[:1] in ".,;" else " ")) + words
            breaks = part.removeprefix(part.rstrip()).count("\n")
    return whole.strip()


def blank(text: str, spans: list[Span]) -> str:
    """Replaces the spans with spaces, so that offsets still hold."""
    for start, end in spans:
        text = text[:start] + " " * (end - start) + text[end:]
    return text


class Fact(Stamped):
    """One claim made by one sentence. Relations, events and promises are all facts."""

    source: str
    span: Span
    quote: str
    corrected_by: str = ""  # what was really said, where the quote is a sentence with a correction applied
    said: AwareDatetime
    learned: AwareDatetime
    about: tuple[str, ...] = ()  # every page that the sentence names or refers to
    loose: tuple[str, ...] = ()  # folded names in it that have no page yet
    addresses: tuple[str, ...] = ()  # hashes of the phone numbers and email addresses in it
    dated: bool = True  # False when `said` is only when its file was imported
    predicate: str = ""  # from the schema; empty for a sentence that fits none
    subject: str = ""
    object: str = ""
    value: str = ""  # a role, a quantity, or what was promised
    when: When | None = None  # when it happened or began; for a promise, when it is due
    phase: Phase = "holds"
    alongside: bool = False  # a second role, which ends no other
    target: str = ""  # the promise that this fact keeps, drops or moves; `value` says which
    repeats: Repeat | None = None  # the days on which a promise comes round
    updated: bool = False  # a promise that some later fact targets
    settled: bool = False  # a promise that a later fact has kept or dropped
    candidates: tuple[str, ...] = ()  # pages that an unclear name may mean, until somebody says which
    pinned: bool = False  # not found by the rules, so reading the source again must leave it be
    origin: Literal["said", "fetched"] = "said"
    visibility: Literal["world", "private"] = "world"
    hidden_by: str = ""  # the repair that took it out of every answer

    @property
    def day(self) -> date:
        """Its place on a timeline: when it happened, or else when it was said."""
        today = self.said.date()
        is_due_date = self.predicate == PROMISE or bool(self.target)
        return self.when.day if self.when and self.when.day <= today and not is_due_date else today

    @property
    def is_undated(self) -> bool:
        """Whether nothing says when it was, so that its `day` is only that of an import."""
        return not self.dated and self.day == self.said.date()

    def after(self, updates: Sequence["Fact"]) -> "Fact":
        """The promise, marked as open or settled by its updates. Keeping one that repeats leaves it open."""
        sure = (one for one in updates if one.value != "maybe")
        latest = max(sure, key=lambda update: update.said, default=None)
        endings = ("dropped",) if self.repeats else ("dropped", "done")
        return self.but(updated=bool(updates), settled=latest is not None and latest.value in endings)


class Repair(Record):
    """One change that somebody asked for. What it hid names it, so that it can be undone or erased."""

    kind: Literal["forget", "correct", "expire", "merge", "split", "rename", "withhold", "publish", "answer"]
    at: AwareDatetime
    added: str = ""  # the source that came with it
    spans: tuple[tuple[str, Span], ...] = ()  # what it hides, by source; kept so that a retry hides the same
    page: str = ""  # a page that it hides, with everything about it
    page_only: bool = False  # its file was deleted, and what other notes say of the page stays
    aliases: dict[str, tuple[str, ...]] = {}  # page -> the other names that it took away, or else gave
    before: tuple[Page, ...] = ()  # pages as they were
    reassigned: tuple[str, ...] = ()  # sources that were made private or public, or gave a name away
    question: str = ""  # the finding or the unclear fact that it settled
    choice: str = ""  # the answer that was given to that
    # "undoing": it is taken back, and some of what it hid has yet to return.
    state: Literal["done", "undoing", "undone", "erased"] = "done"

    @property
    def hides(self) -> bool:
        return self.kind in ("forget", "correct", "expire")

    @property
    def is_taken_back(self) -> bool:
        return self.state in ("undoing", "undone")


class Tombstone(Record):
    """Its id is a fingerprint of a forgotten sentence or event, which stays out if a file brings it back."""

    repair: str
    part: Span  # what went, within the sentence
    length: int  # of the sentence


class Task(Record):
    """The steps still to be run for the source with the same id."""

    steps: tuple[Step, ...]
    url: str = ""  # what the fetch step reads
    failures: int = 0
    error: str = ""


Reviewer = Literal["enrich", "night"]


class Review(Record):
    """A source whose facts have changed since a job last ran. Each change leaves one for each job."""

    source: str

    @staticmethod
    def of(source: str) -> list["Review"]:
        """Each has its own id, so a job that clears the ones it has read can't lose a newer one."""
        return [Review(id=f"{job}-{new_id()}", source=source) for job in get_args(Reviewer)]


class Summary(Record):
    """What matters most about the page with the same id. It lists its facts, and holds no words."""

    facts: tuple[str, ...] = ()
    salience: float = 0
    archived: tuple[str, ...] = ()  # a project's notes of which nothing is current any more
    occasions: dict[
        str, str
    ] = {}  # a day to bring it up, as "03-14" for every year -> the fact that says why
    at: AwareDatetime


class Finding(Record):
    """Something that the night noticed and only a person can settle."""

    kind: Literal["same", "copy", "conflict"]  # two people, two notes, or two facts
    ids: tuple[str, str]
    at: AwareDatetime
    settled: bool = False


Tier = Literal[1, 2, 3]
Cause = Literal["asked", "tier", "post"]


class Lookup(Record):
    """The page with the same id waits to be looked up on the web."""

    tier: Tier
    cause: Cause  # of the chain that it is part of
    chain: tuple[str, ...] = ()  # the pages that led to it, the first one first
    at: AwareDatetime


class Probe(Frozen):
    """One question that was put to one service. It holds ids and counts, and none of the words."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    at: AwareDatetime
    service: str
    topic: str
    cause: Cause
    chain: tuple[str, ...] = ()
    basis: str  # a fingerprint of what was known of the page
    outcome: Literal["answered", "limited", "failed"] = "answered"
    seen: int = 0
    attached: tuple[str, ...] = ()  # sources
    cost: float = 0


class Dossier(Record):
    """The trail of look-ups for the page with the same id."""

    probes: tuple[Probe, ...] = ()  # oldest first
    grounds: dict[str, str] = {}  # attached source -> the page or source that showed it to be no namesake's


class Receipt(Record):
    """Proof that a message was handled. It holds none of the message's words, and is kept for good."""

    repair: str = ""  # what an "undo" undid, or a yes agreed to
    held_until: AwareDatetime | None = None  # while a notice is being sent; past that, its sender has died


class State(Record):
    """A small named value that a job keeps between runs, such as how far it got."""

    value: dict[str, Any]
