"""Saving a whole page, or a note from a phone's shortcut."""

from dataclasses import replace
from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, Field

from core.agents.operations.definition import Refusal, operation
from core.agents.operations.fields import SLUG, Name, Words, storable
from core.brain import Brain
from core.capture.imports.files import keep_document
from core.capture.imports.importer import any_read_in_part
from core.capture.provenance import MAX_SLUG, slug_of, title_in, type_of
from core.capture.readers import intent_of
from core.capture.saving import save
from core.capture.steps import finish_soon
from core.facts.visibility import public, whole
from core.memory.records import AGENT, CAPTURE, OWNER, Page, Source, derived_id, new_id

MAX_TEXT = 200_000  # characters

Text = Annotated[str, Field(max_length=MAX_TEXT)]
_SLUG = "Words and hyphens, in folders, such as projects/atlas or notes/release-steps."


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
