"""A page as structured data for the site: what is true of it, its ties, its history, and the words behind
each.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import pairwise
from typing import Literal, NamedTuple

from core.answer.briefs.page_view import PageView
from core.answer.citations import by_sentence, distinct
from core.answer.filler import without_framing
from core.answer.kinds.promise_lists import Promise
from core.brain import Brain
from core.facts.addresses import Detail, details_of
from core.facts.truth import Tenure
from core.language.speakers.turns import senders, turns
from core.language.statements.events import MET
from core.memory.records import OWNER, Fact, Page, Source
from core.memory.repository import Memory
from core.values import Span, When

SOURCES = 20  # of a page's own, the newest that are shown

WINDOW = 30_000  # characters shown at once
LEAD = 2_000  # of those, how many come before a quote that lies deep in a long text

_BLANKED = re.compile(r"(?<=\S) {2,}| {12,}")  # what hiding leaves, as against a line's indent


@dataclass(frozen=True, slots=True)
class Truth:
    """One statement about a page. It reads "label other, detail": "works at Acme, head of sales"."""

    fact: Fact
    label: str
    other: Page | None = None
    detail: str = ""
    start: When | None = None
    end: When | None = None
    over: bool = False
    disputed: bool = False
    inward: bool = False  # the other page is its subject


@dataclass(frozen=True, slots=True)
class Tie:
    """A link from a page to another: a relation, a meeting or a mere mention."""

    other: Page
    label: str  # to be read in its direction
    direction: Literal["out", "in", "none"] = "none"
    kind: Literal["current", "past", "loose"] = "current"


class Piece(NamedTuple):
    """A stretch of an excerpt's text, and whether it is the part that was cited."""

    text: str
    quoted: bool = False
    role: Literal["", "speaker", "time"] = ""  # in a conversation


@dataclass(frozen=True, slots=True)
class Excerpt:
    """A window on a source's text, cut into cited and uncited pieces."""

    page: Page
    source: Source
    pieces: list[Piece]
    earlier: int | None  # where the window before this one starts, in a long text
    later: int | None

    @property
    def has_quote(self) -> bool:
        return any(piece.quoted for piece in self.pieces)


class Voices(NamedTuple):
    """Whose words some sources are, by id. Another's "I" would mislead without it."""

    authors: dict[str, str]  # other than the owner
    from_the_web: set[str]


@dataclass(frozen=True, slots=True)
class Dossier:
    """Everything that the site shows for one page."""

    page: Page
    words: list[Excerpt]  # its own, where it is a note or a document
    found: list[Excerpt]  # what look-ups have attached
    truths: list[Truth]
    ties: list[Tie]  # one for each other page, the closest first
    promises: list[Promise]
    timeline: list[list[Fact]]  # the facts of each sentence, newest first
    voices: Voices  # of the sources that are cited
    details: list[Detail]  # how to reach them
    has_older: bool


def dossier(brain: Brain, page: Page, now: datetime, limit: int) -> Dossier:
    """Gathers what the site shows for a page. `limit` is how many of the newest facts are read."""
    view = PageView(brain, page, now, limit)
    ties: dict[str, Tie] = {}
    for tie in _ties(view):
        ties.setdefault(tie.other.id, tie)
    ties.pop(page.id, None)
    # An article comes before the comments on it.
    own = [source for source in view.live if not source.found_at]
    sources = sorted(own[-SOURCES:], key=lambda source: source.kind not in ("web", "file"))
    sources = sorted(sources, key=lambda one: one.said) if {one.form for one in own} == {"mail"} else sources
    truths = sorted(_truths(view), key=lambda truth: truth.over)
    return Dossier(
        page=page,
        words=[excerpt(page, source) for source in sources],
        found=[excerpt(page, source) for source in view.attached[-SOURCES:]],
        truths=truths,
        ties=list(ties.values()),
        promises=view.open,
        timeline=by_sentence(without_framing(view.memory, view.mentions)),
        voices=voices_of(view.memory, [*view.mentions, *(one.fact for one in truths)]),
        details=details_of(view.memory, page),
        has_older=len(view.mentions) == limit,
    )


def voices_of(memory: Memory, facts: Iterable[Fact]) -> Voices:
    sources = memory.get_many(Source, {fact.source for fact in facts}).values()
    linked = {
        id for id, page in memory.pages(one.page for one in sources if one.kind == "web").items() if page.url
    }
    return Voices(
        {one.id: one.author for one in sources if one.author},
        {one.id for one in sources if one.found_at or (one.kind == "web" and one.page in linked)},
    )


def _as_told(tenure: Tenure, day: date | None, rivals: Iterable[Tenure] = ()) -> When | None:
    """A day as precisely as it was given: 2015, and not 1 January 2015. Another job may have given it."""
    told = (fact.when for one in (tenure, *rivals) for fact in one.facts if fact.when)
    return next((when for when in told if when.day == day), When(day)) if day else None


def _once_each(view: PageView) -> Iterator[Tenure]:
    """Leaves out an undated "used to work at Acme" where the same job is known in more detail."""

    def relation(one: Tenure) -> tuple[str, str, str]:
        return one.subject.id, one.predicate, one.object.id

    listed: set[tuple[str, str, str]] = set()
    vague = [
        one
        for one in view.tenures
        if one.ended_by(view.today) and not one.start and one.facts[0].phase in ("ends", "ended")
    ]
    for one in [*(one for one in view.tenures if one not in vague), *vague]:
        if one not in vague or relation(one) not in listed:
            yield one
        listed |= {relation(one)} if one.ended_by(view.today) else set()


def _truths(view: PageView) -> Iterator[Truth]:
    for tenure in _once_each(view):
        predicate, outward = view.schema.predicates[tenure.predicate], tenure.subject.id == view.page.id
        yield Truth(
            fact=tenure.best,
            label=_label(view, tenure),
            other=tenure.object if outward else tenure.subject,
            detail=tenure.role,
            start=_as_told(tenure, tenure.start) if predicate.state else None,
            end=_as_told(tenure, tenure.end, view.tenures) if tenure.facts[-1].phase != "ended" else None,
            over=tenure.ended_by(view.today),
            disputed=tenure.disputed and tenure.holds(When(view.today)),
            inward=not outward,
        )
    for fact in view.standing:
        yield Truth(fact, f"{view.schema.predicates[fact.predicate].label}:", detail=fact.value)
    for fact in distinct(view.memory.outgoing(view.page, "is", SOURCES)):
        over = fact.phase != "holds"
        yield Truth(fact, "was" if over else "is", detail=fact.value, over=over)


def _ties(view: PageView) -> Iterator[Tie]:
    for tenure in sorted(view.tenures, key=lambda tenure: tenure.ended_by(view.today)):
        outward, mutual = tenure.subject.id == view.page.id, view.schema.predicates[tenure.predicate].mutual
        yield Tie(
            other=tenure.object if outward else tenure.subject,
            label=_label(view, tenure),
            direction="none" if mutual else "out" if outward else "in",
            kind="past" if tenure.ended_by(view.today) else "current",
        )
    own = [fact for source in view.live[-SOURCES:] for fact in view.memory.facts_of(source.id)]
    facts = [fact for fact in [*view.mentions, *own] if not fact.hidden_by]
    held = (fact for fact in facts if fact.predicate == MET and fact.phase != "denied")
    meetings = [(one.subject, one.object) for one in held if not (one.when and one.when.day > view.today)]
    met = [id for pair in meetings if set(pair) & set(view.page.ids) for id in pair]
    for other in view.memory.pages(met).values():
        yield Tie(other, view.schema.predicates[MET].label)
    named = Counter(id for fact in facts for id in fact.about if id != OWNER)
    for other in view.memory.pages(id for id, _ in named.most_common(SOURCES)).values():
        yield Tie(other, "mentioned", kind="loose")


def _label(view: PageView, tenure: Tenure) -> str:
    predicate = view.schema.predicates[tenure.predicate]
    return (tenure.ended_by(view.today) and predicate.past_label) or predicate.label


def excerpt_at(memory: Memory, id: str, spans: Sequence[Span], start: int | None = None) -> Excerpt | None:
    """Gives an excerpt of a cited source, or None once it is forgotten.

    If the note has been edited since, the excerpt is of its latest revision.
    """
    cited = source = memory.get(Source, id)
    while source and source.replaced_by:
        source = memory.get(Source, source.replaced_by)
    if not (cited and source and source.live and (page := memory.page(source.page))):
        return None
    return excerpt(page, source, spans if source is cited else list(_moved(cited, source, spans)), start)


def excerpt(page: Page, source: Source, spans: Sequence[Span] = (), start: int | None = None) -> Excerpt:
    """Cuts a window from a source's visible text, with the spans marked as quoted.

    With no `start`, it opens at the top, or shortly before spans that lie deep in a long text.
    """
    text = source.visible.rstrip()
    if start is None:
        start = min(spans).start - LEAD if spans and max(span.end for span in spans) > WINDOW else 0
    start = max(0, min(start, len(text) - 1))
    end = min(start + WINDOW, len(text))
    pieces = [one._replace(text=_BLANKED.sub(" ", one.text)) for one in _cut(source, Span(start, end), spans)]
    pieces[:1] = [one._replace(text=one.text.lstrip()) for one in pieces[:1]]
    earlier, later = max(0, start - WINDOW) if start else None, end if end < len(text) else None
    return Excerpt(page, source, pieces, earlier, later)


def _cut(source: Source, window: Span, spans: Sequence[Span]) -> Iterator[Piece]:
    """Cuts wherever a quote or a speaker's label begins or ends, and puts in a recording's times."""
    text, is_a_talk = source.visible, source.form in ("transcript", "chat")
    cast = (one for one in senders(text) if one.speaker in source.meant) if is_a_talk else ()
    labels = {one.span.start: one.span.end for one in cast}
    labels |= {one.span.start: one.opening for one in (turns(text) if is_a_talk else ()) if one.speaker}
    marks = source.marks if source.form == "transcript" else ()
    times = {at + len(text[at : at + 2]) - len(text[at : at + 2].lstrip()): time for at, time in marks}
    edges = {*window, *(edge for span in spans for edge in span), *labels, *labels.values(), *times}
    label_end = 0
    for start, end in pairwise(sorted(edge for edge in edges if window.start <= edge <= window.end)):
        label_end, words = labels.get(start, label_end), text[start:end]
        if start in times and words.strip():
            yield Piece(times[start], role="time")
        is_quoted = bool(words.strip()) and any(span.start <= start < span.end for span in spans)
        yield Piece(words, is_quoted, "speaker" if start < label_end else "")


def _moved(old: Source, new: Source, spans: Sequence[Span]) -> Iterator[Span]:
    before, after = old.visible, new.visible
    for words in (span.of(before).strip() for span in spans):
        if words and (start := after.find(words)) >= 0:
            yield Span(start, start + len(words))
