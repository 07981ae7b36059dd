"""E-books, in reading order, with each passage placed by its chapter."""

import posixpath
import re
from contextlib import suppress
from datetime import date
from urllib.parse import unquote

from core.errors import Unreadable
from core.ports.documents import Document
from infra.readers.bylines import split_names
from infra.readers.decoding import decode
from infra.readers.docx import part
from infra.readers.plain_html import plain_text
from infra.readers.upload import Upload, clean, marked, nothing_in

_CONTAINER = "META-INF/container.xml"


def recognises(upload: Upload) -> bool:
    return _CONTAINER in upload.members


def read(upload: Upload) -> Document:
    path = next(part(upload, _CONTAINER).iterfind(".//{*}rootfile")).attrib["full-path"]
    package = part(upload, path)
    files = {
        item.get("id"): posixpath.normpath(
            posixpath.join(posixpath.dirname(path), unquote(item.get("href", "")))
        )
        for item in package.iterfind(".//{*}item")
    }
    order = [files.get(entry.get("idref"), "") for entry in package.iterfind(".//{*}itemref")]
    locked = {
        one.get("URI") for one in part(upload, "META-INF/encryption.xml").iterfind(".//{*}CipherReference")
    }
    if locked.intersection(order):
        raise Unreadable("the book is locked with DRM. Use a copy without it.")
    chapters = (plain_text(decode(upload.member(name)).text) for name in order if name in upload.members)
    pieces, chapter = [], ""
    for piece in (piece for text in chapters for piece in re.split(r"\n+(?=#{1,3} )", text) if piece):
        chapter = heading[1][:60] if (heading := re.match(r"#+ (.+)", piece)) else chapter
        pieces.append((chapter, f"\n\n{piece}"))
    text, marks = marked(pieces)
    if not text:
        raise nothing_in("the book has no words in it.")

    def stated(field: str) -> list[str]:
        return [clean(one.text) for one in package.iterfind(f"{{*}}metadata//{{*}}{field}") if one.text]

    return Document(
        text,
        title="".join(stated("title")[:1]),
        type="article",
        authors=tuple(name for byline in stated("creator") for name in split_names(byline)),
        written=_day(stated("date")),
        tags=tuple(stated("subject")),
        marks=marks,
        published=True,
    )


def _day(dates: list[str]) -> date | None:
    with suppress(ValueError, IndexError):
        return date.fromisoformat(dates[0][:10])
    return None
