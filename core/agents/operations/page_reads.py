"""Listing and reading pages, a page's history, and the open promises."""

from datetime import date, datetime
from typing import Annotated

from pydantic import BaseModel, Field

from core.agents.operations.definition import operation
from core.answer.briefs import page_view
from core.answer.kinds.promise_lists import open_with
from core.brain import Brain
from core.capture.provenance import slug_of
from core.errors import BadInput, NotFound
from core.facts.claims import Claim, claims_from
from core.facts.pages import owner_page, pages_called
from core.facts.tags import canonical_tags
from core.facts.visibility import whole
from core.language.text.labels import tag as normal_tag
from core.memory.records import OWNER_SLUG, Page
from core.replies import Commitment

READ = 2000  # the newest facts of a page


class Filter(BaseModel):
    type: str = ""
    tag: Annotated[str, Field(max_length=100)] = ""


class Listed(BaseModel):
    slug: str
    title: str
    type: str


class Pages(BaseModel):
    pages: list[Listed]


@operation(Filter, writes=False)
def list_pages(brain: Brain, request: Filter, now: datetime) -> Pages:
    """Lists every page, or those of one type or with one tag."""
    type = brain.schema.type_called(request.type) or ""
    if request.type and not type:
        raise BadInput(
            f"There is no page type {request.type[:40]!r}. The types are: {', '.join(brain.schema.types)}."
        )
    if request.tag:
        tagged = [
            page
            for tag in canonical_tags(brain, [normal_tag(request.tag)])
            for page in brain.memory.tagged(tag)
        ]
        pages = [
            Listed(slug=page.slug, title=page.title, type=page.type)
            for page in tagged
            if type in ("", page.type)
        ]
    else:
        pages = [Listed.model_validate(entry) for entry in brain.memory.listing(type)]
    return Pages(pages=sorted(pages, key=lambda page: page.slug))


class Slug(BaseModel):
    slug: Annotated[
        str, Field(min_length=1, max_length=250, description="A slug, such as people/alice-wang.")
    ]
    revision: Annotated[int | None, Field(description="An earlier one, counting from 1 for the oldest.")] = (
        None
    )


class Shown(Listed):
    body: str


def page_at(brain: Brain, path: str, now: datetime) -> Page:
    """Finds a page by its slug, or by a name that only it has. Raises NotFound otherwise."""
    slug = slug_of(path)
    if slug == OWNER_SLUG:
        owner_page(whole(brain), now)
    if page := brain.memory.page(brain.memory.slugged([slug]).get(slug, "")):
        return page
    named = [] if "/" in path else pages_called(brain, path)
    if len(named) == 1:
        return named[0]
    if named:
        raise NotFound(
            f"{slug!r} fits several pages. Give one of: {', '.join(one.slug for one in named[:10])}."
        )
    raise NotFound(f"There is no page {slug!r}. Find its slug with `farley search` or `farley list`.")


@operation(Slug, writes=False)
def show(brain: Brain, request: Slug, now: datetime) -> Shown:
    """Gives one page as Markdown, or the words of one of its earlier revisions."""
    page = page_at(brain, request.slug, now)
    body = (
        page_view.render(brain, page, now)
        if request.revision is None
        else page_view.revision(brain, page, request.revision)
    )
    if body is None:
        raise NotFound(f"{page.slug} has no revision {request.revision}. Its page lists those that it has.")
    return Shown(slug=page.slug, title=page.title, type=page.type, body=body)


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
