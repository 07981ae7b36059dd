"""What a document says of itself (author, date, title, type), and its ties to its authors and concepts."""

import re
import unicodedata
from datetime import UTC, datetime, time
from itertools import groupby
from pathlib import PurePosixPath

from core.brain import Brain
from core.capture.meetings import meeting
from core.capture.people import Cast
from core.facts.claims import identified, sentence_fact
from core.facts.name_context import person
from core.facts.pages import handles_for, slug_for, standing_id
from core.folding import slugify
from core.language.names.handles import handle
from core.language.text.sentences import sentences
from core.memory.change import retrying
from core.memory.records import OWNER_SLUG, Fact, Page, Source, derived_id
from core.ports.documents import Document
from core.values import Mark, Span

MAX_MARKS = 6000
YEARS = range(1000, 3000)
SUMMARY = 300

MAX_SLUG = 200
NOTE_FORMS = ("", "markdown")
_FOLDERS = {"event": "events", "mail": "mail", "chat": "chats", "contact": "people"}

AUTHORED, COVERS = "authored", "covers"
KEY_CONCEPTS = "Key concepts: "  # opens the last line of a paper's text, with semicolons between them
MAX_CONCEPTS = 8


def provenance(brain: Brain, document: Document, otherwise: datetime) -> dict[str, object]:
    """Returns a source's author and date fields as its document states them, or dated `otherwise`."""
    said = time_of(brain, document)
    return {"author": "; ".join(document.authors[:10]), "said": said or otherwise, "dated": said is not None}


def time_of(brain: Brain, document: Document) -> datetime | None:
    """Returns when a document was written, with a time zone, or None if it gives no credible date.

    A time in UTC tells nothing of where its writer was, so it is given in the owner's zone.
    """
    written = document.written
    if written is None or written.year not in YEARS:
        return None
    if not isinstance(written, datetime):
        written = datetime.combine(written, time(12))
    return (
        written.astimezone(brain.zone)
        if written.tzinfo is UTC
        else written.replace(tzinfo=written.tzinfo or brain.zone)
    )


def thinned(marks: tuple[Mark, ...]) -> tuple[Mark, ...]:
    """Drops repeated marks, and samples the rest evenly until they fit in the source's record."""
    distinct = [next(group) for _, group in groupby(marks, lambda mark: mark.label)]
    return tuple(distinct[:: len(distinct) // MAX_MARKS + 1])


def summary_of(text: str) -> str:
    """Returns a text's opening sentences, for a page that offers no summary of its own."""
    summary = ""
    for span in sentences(text[:5000]):
        sentence = " ".join(span.of(text).split())
        if sentence[-1] in '.!?。！？"”' and len(summary) + len(sentence) <= SUMMARY:
            summary = f"{summary} {sentence}".strip()
        elif summary:
            break
    return summary or " ".join(text[:SUMMARY].split())


def slug_of(path: str) -> str:
    """Returns a file's slug: its path in the folder less `.md`, shortened if it is too long."""
    path = unicodedata.normalize("NFC", path).encode("utf-8", "replace").decode()
    slug = path[:-3] if path.lower().endswith(".md") else path
    return slug if len(slug) <= MAX_SLUG else f"{slug[: MAX_SLUG - 21]}-{derived_id(slug)}"


def folder_name(path: str) -> str:
    """Returns a path's top folder as a schema names it: "20 Book Notes" is book-notes."""
    return slugify(path.partition("/")[0]).lstrip("0123456789-")


def slug_in(brain: Brain, name: str, document: Document) -> str:
    """Chooses a document's slug: its path, or its date and title if it has no path of its own."""
    if document.form not in _FOLDERS and (path := document.path or name):
        return slug_of(path)
    folder = _FOLDERS.get(document.form, "notes")
    if document.type in ("person", "company", "meeting"):
        folder = brain.schema.folder(document.type)
    said = time_of(brain, document)
    day = str(said.date()) if said and document.form != "contact" else ""
    title = slugify(document.title.replace(day, "")) or "untitled"
    slug = f"{folder}/{day}-{title}" if day else f"{folder}/{title}"
    return f"{slug}-2" if slug == OWNER_SLUG else slug


def title_in(slug: str) -> str:
    """Returns the title that a slug suggests: its last part, without any file extension."""
    path = PurePosixPath(slug)
    return (
        path.stem
        if path.suffix[1:].isalpha() and path.suffix.islower() and len(path.suffix) < 6
        else path.name
    )


def type_of(brain: Brain, slug: str, document: Document) -> str:
    """Chooses a document's page type: the one that it states, its folder's, or else meeting or note."""
    for stated in (document.type, *document.categories):
        if type := brain.schema.type_called(stated.lower()):
            return type
    if "/" in slug and (type := brain.schema.type_in(folder_name(slug))):
        return type
    return "meeting" if document.form in NOTE_FORMS and meeting.is_minutes(document) else "note"


def tie_publication(brain: Brain, source: Source, page: Page) -> None:
    _credit_authors(brain, source, page)
    if page.type == "paper":
        _tie_to_concepts(brain, source, page)


def _credit_authors(brain: Brain, source: Source, page: Page) -> None:
    """Gives each author a page, and puts the article on their timeline."""
    opening = next(iter(sentences(source.visible[:5000])), None)
    for author in source.author.split("; ") if source.author and opening else ():
        writer = Cast(brain, source.but(author=author), page, [], set()).page(person(brain, author))
        if writer and opening:
            _state(brain, source, opening, writer.id, AUTHORED, page.id, about=writer.id)


def _tie_to_concepts(brain: Brain, source: Source, page: Page) -> None:
    """Gives each of a paper's key concepts a page, and lists the paper on it."""
    listed = re.search(rf"^{KEY_CONCEPTS}(.*)\Z", source.visible, re.MULTILINE)
    if not listed:
        return
    for name in listed[1].rstrip(". ").split("; ")[:MAX_CONCEPTS]:
        if handle(name := name.strip()[:80]):
            concept = retrying(lambda name=name: _concept(brain, name, source))  # type: ignore[misc]
            _state(brain, source, Span(*listed.span()), page.id, COVERS, concept.id, about=concept.id)


def _concept(brain: Brain, name: str, source: Source) -> Page:
    key = handle(name)
    id, page = standing_id(brain, "concept", key)
    named = (one for one in brain.memory.named([key]).get(key, []) if one.type == "concept")
    if known := page or next(named, None):
        return known
    slug, handles = slug_for(brain, "concept", name), handles_for(name, "concept")
    page = Page(id=id, slug=slug, title=name, type="concept", created=source.learned, handles=handles)
    brain.memory.change().add(page).commit()
    return page


def _state(
    brain: Brain, source: Source, span: Span, subject: str, predicate: str, object: str, about: str
) -> None:
    fact = sentence_fact(source, span).but(
        about=(about,), predicate=predicate, subject=subject, object=object, origin="fetched", pinned=True
    )
    brain.memory.add_missing(Fact, [identified(fact)])
