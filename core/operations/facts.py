"""A page's history, and the promises that are open."""

from datetime import date, datetime
from typing import Annotated

from pydantic import BaseModel, Field

from core.brain import Brain
from core.operations.defining import operation
from core.operations.pages import page_at
from core.recall.claims import Claim, claims_from
from core.recall.commitments import open_with
from core.replies import Commitment

READ = 2000  # the newest facts of a page


class Period(BaseModel):
    slug: Annotated[str, Field(min_length=1, max_length=250, description="Such as people/alice-wang.")]
    since: Annotated[date, Field(description="The first day, as 2026-04-22.")] = date.min
    until: Annotated[date, Field(description="The last day. A future one gives planned meetings too.")] = (
        date.max
    )
    limit: Annotated[int, Field(ge=1, le=500)] = 50


class Entry(BaseModel):
    id: str
    date: date
    text: str
    source: str  # the slug of the page that says it


class Timeline(BaseModel):
    slug: str
    title: str
    entries: list[Entry]


@operation(Period, writes=False)
def timeline(brain: Brain, request: Period, now: datetime) -> Timeline:
    """Gives what was said about a person, company or project, newest first, each with its date and id."""
    page = page_at(brain, request.slug, now)
    today = now.astimezone(brain.zone).date()
    if request.until != date.max or request.since > today:
        facts = brain.memory.timeline(page, READ)
    else:
        facts = brain.memory.timeline_until(page, today, 4 * request.limit)
    claims = claims_from(brain.memory, [fact for fact in facts if request.since <= fact.day <= request.until])
    return Timeline(slug=page.slug, title=page.title, entries=list(map(_entry, claims[: request.limit])))


def _entry(claim: Claim) -> Entry:
    return Entry(id=claim.id, date=claim.day, text=claim.text, source=claim.home.slug)


class Party(BaseModel):
    slug: Annotated[str, Field(max_length=250, description="Only those that involve this page.")] = ""


class Commitments(BaseModel):
    commitments: list[Commitment]


@operation(Party, writes=False)
def commitments(brain: Brain, request: Party, now: datetime) -> Commitments:
    """Lists the open promises, the soonest due first: who owes what to whom. The owner is people/me."""
    pages = [page_at(brain, request.slug, now)] if request.slug else []
    return Commitments(commitments=[one.commitment for one in open_with(brain.memory, pages)])
