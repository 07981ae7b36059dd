"""A page as a card of a few lines, and several cards packed for the start of an agent's session."""

import datetime as dt
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import islice, zip_longest
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, Field

from core.agents import for_an_agent
from core.agents.operations.definition import (
    Budget,
    Budgeted,
    Instant,
    Name,
    Session,
    Since,
    operation,
    session_of,
    spending,
    tokens_in,
)
from core.agents.operations.recall import READ, Recalled, Safety, match, recalled
from core.answer.filler import without_framing
from core.answer.kinds.promise_lists import Promise, open_with
from core.answer.page_search import search
from core.brain import Brain
from core.facts.claims import Claim, claims_from, superseded
from core.facts.pages import pages_called, type_and_name
from core.facts.truth import Tenure, relations_of
from core.language.names.handles import handle
from core.language.voice import clipped
from core.memory.records import Fact, Page

THREADS, SUGGESTIONS, ENTITIES, FACTS = 3, 5, 8, 20
RECENT = timedelta(days=90)


Entities = Annotated[
    str, Field(max_length=2500, description=f"Up to {ENTITIES} names or slugs, with commas.")
]

T = TypeVar("T")

CARD_FACTS = 50  # the newest facts of a page
TIES = 10
SUMMARY, LINE = 600, 240  # characters


class Named(BaseModel):
    name: Annotated[Name, Field(min_length=1, description="A name, an alias or a slug.")]


class Thread(BaseModel):
    kind: Literal["commitment", "recent_event"]
    text: str
    date: dt.date | None


class Edge(BaseModel):
    type: str
    direction: Literal["out", "in"]
    slug: str
    context: str | None


class Label(BaseModel):
    slug: str
    title: str
    type: str


class Touched(BaseModel):
    updated_at: Instant
    last_retrieved_at: None  # reads leave no trace
    last_timeline_date: dt.date | None


class Outline(BaseModel):
    summary: str
    open_threads: list[Thread]
    edges: list[Edge]
    backlink_count: int


class EntityCard(Outline):
    entity: Label
    aka: list[str]
    last_touched: Touched
    active_fact_count: int


class Suggestion(BaseModel):
    slug: str
    title: str
    create_safety: Safety


class Lookup(BaseModel):
    found: bool
    latency_ms: int
    suggestions: list[Suggestion]
    card: EntityCard | None = None


@operation(Named, writes=False)
def entity(brain: Brain, request: Named, now: datetime) -> Lookup:
    """Gives the card of one person, company or project. It uses no model. A miss gives suggestions."""
    started, pages = time.perf_counter(), pages_called(brain, request.name)
    others = [Suggestion(slug=page.slug, title=page.title, create_safety="exists") for page in pages[1:]]
    result = Lookup(
        found=bool(pages), latency_ms=0, suggestions=others if pages else _near(brain, request.name, now)
    )
    if pages:
        card = _card_of(brain, pages[0], now)
        result.card = EntityCard(
            **dict(_outline(card, now - RECENT)),
            entity=_label(card.page),
            aka=list(card.page.aliases),
            last_touched=Touched(
                updated_at=card.updated,
                last_retrieved_at=None,
                last_timeline_date=card.claims[0].day if card.claims else None,
            ),
            active_fact_count=len(card.claims),
        )
    result.latency_ms = round((time.perf_counter() - started) * 1000)
    return result


def _near(brain: Brain, asked: str, now: datetime) -> list[Suggestion]:
    name = type_and_name(brain, asked)[1]
    by_part = (page for pages in brain.memory.named(handle(name).split()).values() for page in pages)
    near = {
        page.slug: Suggestion(slug=page.slug, title=page.title, create_safety="probable") for page in by_part
    }
    by_words = replace(brain.without_language_model(), embedder=None)
    for found in search(by_words, name, now, SUGGESTIONS)[0] if name.strip() else ():
        near.setdefault(found.page.slug, Suggestion.model_validate(dict(match(found, name))))
    return list(near.values())[:SUGGESTIONS]


def _label(page: Page) -> Label:
    return Label(slug=page.slug, title=page.title, type=page.type)


@dataclass(frozen=True, slots=True)
class Card:
    page: Page
    summary: str
    claims: list[Claim]  # those that still hold, newest first
    promises: list[Promise]
    ties: list[Tenure]  # those that still hold, its own first
    updated: datetime


def _outline(card: Card, since: datetime) -> Outline:
    threads = [
        Thread(kind="commitment", text=clipped(one.fact.quote, LINE), date=one.due) for one in card.promises
    ]
    threads += threads_in([claim for claim in card.claims if claim.began > since])
    edges = [
        Edge(type=tie.predicate, direction="out", slug=tie.object.slug, context=tie.role or None)
        if tie.subject.id == card.page.id
        else Edge(type=tie.predicate, direction="in", slug=tie.subject.slug, context=tie.role or None)
        for tie in card.ties
    ]
    return Outline(
        summary=card.summary,
        open_threads=[one for n, one in enumerate(threads) if one.text not in (t.text for t in threads[:n])][
            :THREADS
        ],
        edges=edges,
        backlink_count=len({claim.home.id for claim in card.claims} - {card.page.id}),
    )


def threads_in(claims: list[Claim]) -> list[Thread]:
    """Returns the claims that are unsettled promises or events, as open threads."""
    return [
        Thread(
            kind="commitment" if claim.category == "commitment" else "recent_event",
            text=clipped(claim.text, LINE),
            date=claim.day,
        )
        for claim in claims
        if claim.category in ("commitment", "event") and not any(fact.settled for fact in claim.facts)
    ]


class Wanted(BaseModel):
    entities: Entities
    since: Since = None
    session_id: Session = ""
    budget_tokens: Budget = 0


class PackedCard(Outline, Label):
    pass


class Pack(Budgeted):
    entities: list[str]
    cards: list[PackedCard]
    open_threads: list[Thread]
    facts: list[Recalled]
    text: str
    degraded_reason: str | None = None


@operation(Wanted, writes=False)
def context_pack(brain: Brain, request: Wanted, now: datetime) -> Pack:
    """Gives cards, open threads and recent facts for a few entities, also as one text.

    Call it at the start of a session and after compaction. It uses no model.
    """
    names, packet = names_in(request.entities), Packet(request.budget_tokens)
    pages = {page.id: page for name in names for page in pages_called(brain, name)[:1]}
    cards = [_card_of(brain, page, now) for page in pages.values()]
    since = request.since or now - RECENT
    packed = packet.pack(
        "Entities",
        [PackedCard(**dict(_outline(card, since)), **dict(_label(card.page))) for card in cards],
        _card_text,
    )
    in_turns = (claim for row in zip_longest(*(card.claims for card in cards)) for claim in row if claim)
    claims = {claim.id: claim for claim in (*_said_in(brain, request.session_id), *in_turns)}
    facts = packet.pack("Facts", list(map(recalled, islice(claims.values(), FACTS))), fact_text)
    threads = {thread.text: thread for card in packed for thread in card.open_threads}
    result = Pack(
        entities=names, cards=packed, open_threads=list(threads.values()), facts=facts, **packet.totals()
    )
    if warning := names_left_out(request.entities):
        result.degraded_reason = warning
    return result


def names_in(listed: str) -> list[str]:
    """Returns the first ENTITIES distinct names in a list with commas."""
    return _all_names(listed)[:ENTITIES]


def names_left_out(listed: str) -> str:
    """Returns a warning that lists the names beyond ENTITIES, or "" if there are none."""
    rest = ", ".join(_all_names(listed)[ENTITIES:])
    return rest and f"A call takes {ENTITIES} entities. Call again for those that were left out: {rest}."


def _all_names(listed: str) -> list[str]:
    return list(dict.fromkeys(filter(None, (name.strip()[:250] for name in listed.split(",")))))


def fact_text(fact: Recalled) -> str:
    return f"- {fact.valid_from.date()}: {clipped(fact.fact, 2 * LINE)}"


def _card_text(card: PackedCard) -> str:
    promised = (one for one in card.open_threads if one.kind == "commitment")
    lines = (f"  Open: {one.text}{f' ({one.date})' if one.date else ''}" for one in promised)
    return "\n".join([f"- {card.title} ({card.slug}): {card.summary}", *lines])


def _said_in(brain: Brain, session_id: str) -> list[Claim]:
    claims = claims_from(brain.memory, islice(brain.memory.newest(Fact), READ // 10 if session_id else 0))
    return [claim for claim in claims if claim.source.session == session_of(session_id)][: FACTS // 2]


class Packet:
    """Collects lines for an agent within a budget of tokens. A budget that isn't positive is no limit."""

    def __init__(self, budget: float) -> None:
        self._budget, self._sections, self.dropped = budget, dict[str, list[str]](), 0

    @property
    def text(self) -> str:
        return for_an_agent(self._sections)

    def add(self, heading: str, line: str) -> bool:
        """Adds a line if it fits, and returns whether it did. After one miss, no later line is taken."""
        grown = self._sections | {heading: [*self._sections.get(heading, []), line]}
        if self.dropped or 0 < self._budget < tokens_in(for_an_agent(grown)):
            self.dropped += 1
            return False
        self._sections = grown
        return True

    def pack(self, heading: str, items: Iterable[T], line: Callable[[T], str]) -> list[T]:
        """Adds a line for each item, and returns the items that fitted."""
        return [item for item in items if self.add(heading, line(item))]

    def totals(self) -> dict[str, Any]:
        """Returns the text and the budget's figures, as fields for a result."""
        return {"text": self.text, **spending(self._budget, tokens_in(self.text), self.dropped)}


def _card_of(brain: Brain, page: Page, now: datetime) -> Card:
    memory, today = brain.memory, now.astimezone(brain.zone).date()
    said = claims_from(memory, without_framing(memory, memory.timeline_until(page, today, CARD_FACTS)))
    over = superseded(brain, said, now)
    claims = [claim for claim in said if claim.id not in over]
    ties = [one for one in relations_of(brain, page, TIES) if not one.ended_by(today)][:TIES]
    own = [source for id in page.ids for source in memory.sources_of(id, 5) if source.live]
    # The owner's words come before the web's.
    lines = [
        *(source.visible[: 4 * LINE] for source in own if not source.found_at),
        *(one.best.quote for one in ties if one.subject.id == page.id),
        *(claim.text for claim in sorted(claims, key=lambda claim: claim.source.kind == "web")),
    ]
    return Card(
        page=page,
        summary=_within(lines, SUMMARY),
        claims=claims,
        promises=open_with(memory, [page]),
        ties=ties,
        updated=max([*(one.source.learned for one in said), *(one.learned for one in own)], default=now),
    )


def _within(lines: list[str], room: int) -> str:
    summary = ""
    for line in (clipped(line, LINE) for line in lines):
        if len(summary) + len(line) >= room:
            break
        if line not in summary:
            summary = f"{summary} {line}".strip()
    return summary
