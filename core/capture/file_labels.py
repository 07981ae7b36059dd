"""The slug, the type and the stand-in title of a document's page."""

import unicodedata
from pathlib import PurePosixPath

from core.brain import Brain
from core.capture import meetings
from core.capture.provenance import time_of
from core.language.labels import slugify
from core.memory.records import OWNER_SLUG, derived_id
from core.ports.documents import Document

MAX_SLUG = 200
NOTE_FORMS = ("", "markdown")
_FOLDERS = {"event": "events", "mail": "mail", "chat": "chats", "contact": "people"}


def slug_of(path: str) -> str:
    """A file's slug is its path in the folder, less `.md`."""
    path = unicodedata.normalize("NFC", path).encode("utf-8", "replace").decode()
    slug = path[:-3] if path.lower().endswith(".md") else path
    return slug if len(slug) <= MAX_SLUG else f"{slug[: MAX_SLUG - 21]}-{derived_id(slug)}"


def folder_name(path: str) -> str:
    """The top folder as a schema names it: "20 Book Notes" is book-notes."""
    return slugify(path.partition("/")[0]).lstrip("0123456789-")


def slug_in(brain: Brain, name: str, document: Document) -> str:
    """A file is named for its path. What has none, or shares one, is named for its date and title."""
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
    path = PurePosixPath(slug)
    return (
        path.stem
        if path.suffix[1:].isalpha() and path.suffix.islower() and len(path.suffix) < 6
        else path.name
    )


def type_of(brain: Brain, slug: str, document: Document) -> str:
    for stated in (document.type, *document.categories):
        if type := brain.schema.type_called(stated.lower()):
            return type
    if "/" in slug and (type := brain.schema.type_in(folder_name(slug))):
        return type
    return "meeting" if document.form in NOTE_FORMS and meetings.is_minutes(document) else "note"
