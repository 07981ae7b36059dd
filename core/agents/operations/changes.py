"""What has changed since a time or a cursor: pages and facts, in the order of their commits."""

import heapq
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice, takewhile
from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field
from pydantic.json_schema import SkipJsonSchema

from core.agents.operations.definition import Budget, Budgeted, Instant, Refusal, Session, Since, operation
from core.agents.operations.entities import (
    Entities,
    Packet,
    Thread,
    fact_text,
    names_in,
    names_left_out,
    threads_in,
)
from core.agents.operations.recall import Recalled, recalled
from core.brain import Brain
from core.facts.claims import Claim, claims_from
from core.facts.pages import pages_called
from core.memory.records import Fact, Page
from core.memory.repository import Memory
from core.upkeep.agent_sessions import Progress, SessionNote

READ = 200  # changes in one call

_EPOCH, _TICK = datetime(1970, 1, 1, tzinfo=UTC), timedelta(milliseconds=1)
_FACTS, _PAGES, _PAST_BOTH = range(3)  # within one commit
_WITHIN = re.compile(r"@([01])/([\w/-]{1,100})")


class Position(NamedTuple):
    """A place in the stream of changes: just past one change or, with no `place`, past a whole commit."""

    stamp: int
    arm: int = _PAST_BOTH
    place: str = ""


class Changed(BaseModel):
    since: Since = None
    since_slug: Annotated[str, Field(max_length=250, description="The last next_cursor's slug.")] = ""
    session_id: Annotated[Session, Field(description="Any name. The server then keeps your cursor.")] = ""
    entities: Entities = ""
    budget_tokens: Budget = 0
    caller: SkipJsonSchema[str] = ""  # set by the server, so that two callers' sessions stay apart


class Cursor(BaseModel):
    since: Instant
    slug: str


class ChangedPage(BaseModel):
    slug: str
    title: str
    updated_at: Instant


class Delta(Budgeted):
    since: Instant
    pages: list[ChangedPage]
    facts: list[Recalled]
    threads: list[Thread]
    has_more: bool
    next_cursor: Cursor
    text: str
    degraded_reason: str | None = None


@operation(Changed, writes=False)
def delta(brain: Brain, request: Changed, now: datetime) -> Delta:
    """Gives the pages and facts that are new or changed, oldest first. It needs `since` or `session_id`.

    While has_more is true, call again with the session_id, or with next_cursor as since and since_slug.
    """
    memory, packet = brain.memory, Packet(request.budget_tokens)
    session = SessionNote(memory, "delta", request.caller, request.session_id) if request.session_id else None
    # Commits that land while the two kinds are read are left for the next call, or one could be passed over.
    latest = max(
        (one.stamp for one in (*islice(memory.newest(Page), 1), *islice(memory.newest(Fact), 1))), default=0
    )
    position = start = _start(request, session, latest)
    stream = takewhile(lambda change: change[0].stamp <= latest, _changes(memory, start))
    changes = list(islice(stream, READ + 1))
    pages, claims = list[ChangedPage](), dict[str, Claim]()
    for (after, _), news in zip(changes, _news(brain, request, changes[:READ]), strict=False):
        if isinstance(news, Page) and packet.add("Pages", f"- {news.title} ({news.slug})"):
            pages.append(ChangedPage(slug=news.slug, title=news.title, updated_at=_time(news.stamp)))
        elif isinstance(news, Claim) and packet.add("Facts", fact_text(recalled(news))):
            claims[news.id] = news
        if not packet.dropped:
            position = after
    waiting = [after for after, _ in changes if after > position]
    if not any(after.stamp == position.stamp for after in waiting):
        position = Position(position.stamp)
    if session:
        session.write(now, Progress(position=position))
    result = Delta(
        since=request.since or _time(start.stamp),
        pages=pages,
        facts=list(map(recalled, claims.values())),
        threads=threads_in(list(claims.values())),
        has_more=bool(waiting),
        next_cursor=_cursor(position),
        **packet.totals(),
    )
    if packet.dropped and not (pages or claims):
        result.degraded_reason = "budget_tokens is too small for the next change."
    elif warning := names_left_out(request.entities):
        result.degraded_reason = warning
    return result


def _start(request: Changed, session: SessionNote | None, latest: int) -> Position:
    """Returns where to start reading: at `since`, or where the session left off. A new one starts now."""
    if request.since:
        stamp = max(0, (request.since - _EPOCH) // _TICK)
        if within := _WITHIN.fullmatch(request.since_slug):
            return Position(stamp + 1, int(within[1]), within[2])
        # A page's slug: its whole commit comes again.
        return Position(max(0, stamp - bool(request.since_slug)))
    if session:
        return Position(*session.read().position or [latest])
    raise Refusal("delta needs a starting point.", "Give since, such as 2026-04-22T15:00Z, or a session_id.")


def _cursor(position: Position) -> Cursor:
    """Turns a position into the cursor that the caller sends back.

    Within a commit the time is just before it, so that a caller who drops the slug loses nothing.
    """
    if position.place:
        return Cursor(since=_time(position.stamp - 1), slug=f"@{position.arm}/{position.place}")
    return Cursor(since=_time(position.stamp), slug="")


def _time(stamp: int) -> datetime:
    return _EPOCH + stamp * _TICK


def _changes(memory: Memory, start: Position) -> Iterator[tuple[Position, Page | Fact]]:
    def of(kind: type[Page] | type[Fact], arm: int) -> Iterator[tuple[Position, Page | Fact]]:
        stamp, place = start.stamp - (arm > start.arm), start.place if arm == start.arm else ""
        for at, record in memory.changed(kind, stamp, place):
            assert isinstance(record, Page | Fact)
            yield Position(record.stamp, arm, at), record

    return heapq.merge(of(Fact, _FACTS), of(Page, _PAGES), key=lambda change: change[0])


def _news(
    brain: Brain, request: Changed, changes: list[tuple[Position, Page | Fact]]
) -> Iterator[Page | Claim | None]:
    """Yields the page or claim to report for each change, or None if there is nothing to report.

    A sentence is told once, however many facts it gave.
    """
    names = names_in(request.entities)
    wanted = {page.id for name in names for page in pages_called(brain, name)}
    claims = claims_from(brain.memory, (record for _, record in changes if isinstance(record, Fact)))
    opening = {
        claim.facts[0].id: claim
        for claim in claims
        if not names or any(one.id in wanted for one in claim.about)
    }
    for _, record in changes:
        if isinstance(record, Fact):
            yield opening.get(record.id)
        else:
            yield record if record.live and (not names or record.id in wanted) else None
