"""The exports of note-taking apps: Evernote's .enex, and Google Keep's JSON."""

import json
import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from io import BytesIO
from xml.etree.ElementTree import Element, iterparse

from core.errors import BadInput, Unreadable
from core.memory.records import derived_id
from core.ports.documents import Document
from infra.readers.plain_html import plain_text
from infra.readers.structured import plausible
from infra.readers.upload import Upload, clean, nothing_in, safe_path, together

_TO_DO = re.compile(r"<en-todo\b([^>]*)>|<li\b[^>]*--en-checked:(\w+)[^>]*>(?:\s*<div>)?")


def is_evernotes(upload: Upload) -> bool:
    return upload.head.startswith("<") and "<en-export" in upload.head


def read_evernote(upload: Upload) -> Document:
    documents, repairs = list[Document](), list[str]()
    for _, element in iterparse(BytesIO(upload.decoded.text.encode())):
        if element.tag == "note":
            note = _note(element)
            documents += [note, *_attached(upload, element, note, repairs)]
            element.clear()
    return together(documents, repairs, empty="the export holds no notes.")


def _note(note: Element) -> Document:
    title, created = clean(note.findtext("title") or ""), note.findtext("created") or ""
    html = _TO_DO.sub(
        lambda box: f"<div>- [{'x' if 'true' in (box[1] or box[2] or '') else ' '}] ",
        note.findtext("content") or "",
    )
    text = re.sub(r"<en-crypt.*?</en-crypt>", "(encrypted)", html, flags=re.DOTALL)
    document = Document(
        clean(plain_text(text)) or title,
        title=title,
        tags=tuple(clean(tag.text or "") for tag in note.iterfind("tag")),
        key=f"evernote {derived_id(title, created)}",
        path=f"evernote/{safe_path(title.replace('/', ' ')) or 'untitled'}",
        published=bool(note.findtext("note-attributes/source-url")),  # a clipping
    )
    with suppress(ValueError):
        return replace(document, written=plausible(datetime.fromisoformat(created)))
    return document


def _attached(upload: Upload, element: Element, note: Document, repairs: list[str]) -> Iterator[Document]:
    for resource in element.iterfind("resource"):
        name = safe_path(resource.findtext("resource-attributes/file-name") or "").rpartition("/")[2]
        if note.published:
            continue
        try:
            found = upload.read_inner(
                f"{note.path}/{name or 'attachment'}", b64decode(resource.findtext("data") or "")
            )
        except (BadInput, ValueError) as error:
            repairs.append(f"Left out an attachment of “{note.title[:60]}”: {error}")
        else:
            yield replace(found, written=found.written or note.written)


def is_keeps(upload: Upload) -> bool:
    return upload.head.startswith("{") and '"isTrashed"' in upload.head and '"isPinned"' in upload.head


def read_keep(upload: Upload) -> Document:
    note = json.loads(upload.decoded.text)
    if note["isTrashed"]:
        raise Unreadable("it is in Keep's bin. Restore it there if you want it.")
    items = (
        f"- [{'x' if one.get('isChecked') else ' '}] {one['text']}" for one in note.get("listContent", [])
    )
    if not (text := clean("\n".join([note.get("textContent", ""), *items])) or clean(note.get("title", ""))):
        raise nothing_in("the note has no words in it.")
    edited = note.get("userEditedTimestampUsec") or note.get("createdTimestampUsec")
    return Document(
        text,
        title=clean(note.get("title", "")),
        written=plausible(datetime.fromtimestamp(edited / 1e6, UTC)) if edited else None,
        tags=tuple(clean(label["name"]) for label in note.get("labels", [])),
    )
