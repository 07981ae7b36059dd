"""Listing and reading pages."""

from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, Field

from core.brain import Brain
from core.capture.file_labels import slug_of
from core.capture.pages import owner_page
from core.capture.tags import canonical_tags
from core.capture.visibility import whole
from core.errors import BadInput, NotFound
from core.language.labels import tag as normal_tag
from core.memory.records import OWNER_SLUG, Page
from core.operations.defining import operation
from core.recall import page_view
from core.recall.naming import pages_called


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
