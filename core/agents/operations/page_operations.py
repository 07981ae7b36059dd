"""Listing, reading and saving pages; a page's history; and the open promises."""

from dataclasses import replace
from datetime import date, datetime
from typing import Annotated

from pydantic import BaseModel, Field

from core.agents.operations.definition import SLUG, Name, Refusal, Words, operation, storable
from core.answer.briefs import page_view
from core.answer.kinds.promise_lists import open_with
from core.brain import Brain
from core.capture.imports.document_pages import keep_document
from core.capture.imports.importer import any_read_in_part
from core.capture.provenance import MAX_SLUG, slug_of, title_in, type_of
from core.capture.readers import intent_of
from core.capture.saving import save
from core.capture.steps import finish_soon
from core.errors import BadInput, NotFound
from core.facts.claims import Claim, claims_from
from core.facts.commands import is_a_commands_slug
from core.facts.pages import owner_page, pages_called
from core.facts.tags import canonical_tags
from core.facts.visibility import public, whole
from core.language.text.labels import tag as normal_tag
from core.memory.records import AGENT, CAPTURE, OWNER, OWNER_SLUG, Page, Source, derived_id, new_id
from core.replies import Commitment

READ = 2000  # the newest facts of a page

MAX_TEXT = 200_000  # characters

Text = Annotated[str, Field(max_length=MAX_TEXT)]
_SLUG = "Words and hyphens, in folders, such as projects/atlas or notes/release-steps."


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
        listed = map(Listed.model_validate, brain.memory.listing(type))
        pages = [page for page in listed if not is_a_commands_slug(page.slug)]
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


def _page_at(brain: Brain, path: str, now: datetime) -> Page:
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
    page = _page_at(brain, request.slug, now)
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
    page = _page_at(brain, request.slug, now)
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
    pages = [_page_at(brain, request.slug, now)] if request.slug else []
    return Commitments(commitments=[one.commitment for one in open_with(brain.memory, pages)])


class Draft(Words):
    slug: Annotated[Name, Field(max_length=MAX_SLUG, pattern=SLUG, description=_SLUG)]
    content: Annotated[Text, Field(description="Markdown. Front matter may give a title, a type and tags.")]


class Put(BaseModel):
    slug: str
    title: str
    type: str
    private: bool = False
    read_in_part: bool = False  # it is longer than is read for facts; all of it can be searched


@operation(Draft, writes=True)
def put_page(brain: Brain, request: Draft, now: datetime) -> Put:
    """Saves a Markdown page, in place of what agents put there before. The owner's own words stay."""
    if not (content := storable(request.content)):
        raise Refusal("content: it is empty.", "Give the page's Markdown.")
    slug, memory = slug_of(request.slug), brain.memory
    seen = memory.page(memory.slugged([slug]).get(slug, ""))
    document = brain.reader().read("page.md", content.encode())
    brain, origin = whole(brain), f"{AGENT} {slug}"
    onto = seen and brain.memory.page(seen.id)
    if seen and onto and seen.title != onto.title:  # a page with a file of its own shows its whole title
        raise _closed()
    if onto and not _is_agents_own(brain, onto):
        if not (onto.handles or onto.id == OWNER) or onto.titled_by:
            raise Refusal("That slug holds one of the owner's notes.", "Choose another, or use correct.")
        document = replace(document, title=onto.title, type=onto.type)
    page, sources = keep_document(
        brain, slug, document, now, origin, onto, latest=True, private=request.is_private, channel=AGENT
    )
    if page is None:
        raise Refusal("The page at that slug has been forgotten.", "Choose another slug.")
    finish_soon(brain, sources)
    in_part = any_read_in_part(brain, sources[:1])
    if any(source.private for source in brain.memory.get_many(Source, sources[:1]).values()):
        title, type = (
            document.title or title_in(slug),
            type_of(brain, slug, document),
        )  # as the caller gave them
        return Put(slug=slug, title=title, type=type, private=True, read_in_part=in_part)
    if not (shown := public(brain).memory.page(page.id)):
        raise _closed()
    return Put(slug=shown.slug, title=shown.title, type=shown.type, read_in_part=in_part)


def _closed() -> Refusal:
    return Refusal("That page can't be written as a whole.", "Choose another slug, or use remember.")


def _is_agents_own(brain: Brain, page: Page) -> bool:
    sources = brain.memory.sources_of(page.id)
    made_with_it = any(source.learned == page.created for source in sources)
    return made_with_it and all(source.channel == AGENT and source.kind == "file" for source in sources)


class Note(Words):
    text: Annotated[Text, Field(description="A note, a link, or both.")]
    id: Annotated[Name, Field(description="Your own id for it, so that a retry counts once.")] = ""


class Captured(BaseModel):
    saved: bool
    private: bool = False
    read_in_part: bool = False


@operation(Note, writes=True)
def capture(brain: Brain, request: Note, now: datetime) -> Captured:
    """Saves a note as the owner's, and has its links read. It is never taken for a question or a command."""
    if not (text := storable(request.text)):
        raise Refusal("text: it is empty.", "Send a note or a link.")
    brain, intent = whole(brain), intent_of(text, "note")
    source = Source(
        id=derived_id(brain.id, CAPTURE, request.id or new_id()),
        page="",
        kind="note",
        text=text,
        channel=CAPTURE,
        said=now.astimezone(brain.zone),
        learned=now,
        start=intent.body.start if intent.kind == "remember" and intent.body.of(text).strip() else 0,
        private=request.is_private or intent.private,
    )
    saved = save(brain, source)
    finish_soon(brain, [saved.source, *saved.articles])
    return Captured(saved=True, private=source.private, read_in_part=any_read_in_part(brain, [saved.source]))
