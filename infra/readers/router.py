"""Picks a reader by what a file holds, whatever it is called."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from core.errors import FarleyError, TooLarge, Unreadable
from core.ports.documents import Document, Once, Original, at_once
from core.ports.models import Transcriber
from infra.readers import (
    address_books,
    agent_logs,
    archives,
    assistant_chats,
    bookmark_export,
    calendars,
    captions,
    docx,
    epub,
    mail,
    note_apps,
    note_takers,
    outlook,
    pdf,
    pictures,
    recordings,
    slides,
    structured,
    tables,
    telegram_export,
    whatsapp_export,
)
from infra.readers.decoding import decode, looks_like_text
from infra.readers.markdown import read_note
from infra.readers.pictures import Vision
from infra.readers.upload import COMPOUND, MEGABYTE, Upload

HTML_HEAD_BYTES = 4096

# Formats that have no reader, some of which would pass for text.
_UNSUPPORTED = {
    rb"\{\\rtf": "an RTF document. Save it as DOCX, PDF or text",
    rb"Rar!\x1a|7z\xbc\xaf|\xfd7zXZ|BZh\d1AY": "an archive of a kind that Farley can't open. Unpack it first",
}


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    megabytes: int
    recognises: Callable[[Upload], bool]
    read: Callable[[Upload], Document]
    suffix: Callable[[Upload], str] | str = ""  # under which the file itself is kept, if it is


def is_html(name: str, data: bytes) -> bool:
    """Markdown may open with a tag too, so the name settles a page that has no outer ones."""
    if not looks_like_text(head := data[:HTML_HEAD_BYTES]):
        return False
    text = decode(head, "latin-1").text.lstrip().lower()
    has_outer_tags = re.search(r"<(?:!doctype html|html|head|body)[\s>]", text) is not None
    named_html = name.lower().endswith((".html", ".htm", ".xhtml"))
    return sum((text.startswith("<"), has_outer_tags, named_html)) >= 2


def _read_html(upload: Upload) -> Document:
    from infra.readers.article import read_article  # trafilatura is slow to import

    return read_article(upload.data)


# The most specific first. To read a new format, add its line.
FORMATS = (
    Format("a PDF", 500, pdf.recognises, pdf.read, "pdf"),
    Format("a Word document", 500, docx.recognises, docx.read, "docx"),
    Format("a spreadsheet", 100, tables.is_a_workbook, tables.read_workbook),
    Format("a slide deck", 500, slides.recognises, slides.read, "pptx"),
    Format("an Outlook mail", 150, outlook.recognises, outlook.read),
    Format("an e-book", 500, epub.recognises, epub.read, "epub"),
    Format("an archive", 2048, archives.recognises, archives.read),
    Format("a picture", 50, pictures.recognises, pictures.read, pictures.kind_of),
    Format("a recording", 2048, recordings.recognises, recordings.read, recordings.kind_of),
    Format("a calendar", 100, calendars.recognises, calendars.read),
    Format("a file of contacts", 200, address_books.recognises, address_books.read),
    Format("mail", 2048, mail.recognises, mail.read),
    Format("a Telegram export", 1024, telegram_export.recognises, telegram_export.read),
    Format("a coding agent's log", 200, agent_logs.recognises, agent_logs.read),
    Format("a note-taker's meeting", 25, note_takers.recognises, note_takers.read),
    Format("an export of ChatGPT or Claude", 1024, assistant_chats.recognises, assistant_chats.read),
    Format("an Evernote export", 2048, note_apps.is_evernotes, note_apps.read_evernote),
    Format("a note from Google Keep", 25, note_apps.is_keeps, note_apps.read_keep),
    Format("a file of bookmarks", 100, bookmark_export.recognises, bookmark_export.read),
    Format("a saved web page", 25, lambda upload: is_html(upload.name, upload.data), _read_html, "html"),
    Format("a WhatsApp chat", 200, whatsapp_export.recognises, whatsapp_export.read),
    Format("a transcript", 25, captions.recognises, captions.read, captions.kind_of),
    Format("structured data", 2048, structured.recognises, structured.refuse),
    Format("a table", 100, tables.is_csv, tables.read_csv),
    Format("a text file", 25, lambda upload: looks_like_text(upload.data), read_note),
)


class FileReader:
    """`transcriber` is called only when a recording arrives, and may raise BadInput to say there is none."""

    def __init__(
        self, transcriber: Callable[[], Transcriber] | None = None, vision: Vision | None = None
    ) -> None:
        self._transcriber, self._vision = transcriber, vision

    def read(self, name: str, data: bytes, once: Once = at_once) -> Document:
        return _route(Upload(name, data, _route, self._transcriber, self._vision, once))

    def decode(self, data: bytes) -> str:
        return decode(data).text


def _route(upload: Upload) -> Document:
    for start, kind in _UNSUPPORTED.items():
        if re.match(start, upload.data, re.DOTALL):
            raise Unreadable(f"it is {kind}.")
    format = next((format for format in FORMATS if format.recognises(upload)), None)
    if format is None and upload.data.startswith(COMPOUND):
        raise Unreadable("it is an old or password-protected Office document. Save it as DOCX, PPTX or PDF.")
    if format is None:
        raise Unreadable(
            "it is a binary file, and its content doesn't show what kind. Which program made it? "
            "Save it from there as PDF, DOCX or text."
        )
    if len(upload.data) > format.megabytes * MEGABYTE:
        raise TooLarge(
            f"it is over the limit of {format.megabytes} MB for {format.name}. Split it into smaller files."
        )
    try:
        document = format.read(upload)
    except FarleyError:
        raise
    except Exception:  # parsers meet every kind of damage, and few of them list what they raise
        return _salvaged(upload, format)
    suffix = format.suffix if isinstance(format.suffix, str) else format.suffix(upload)
    return replace(document, original=Original(upload.data, suffix)) if suffix else document


def _salvaged(upload: Upload, format: Format) -> Document:
    is_prose = upload.head and not (
        structured.recognises(upload) or format.read in (pdf.read, tables.read_csv)
    )
    if not is_prose or format.read is read_note or len(upload.data) > MEGABYTE:
        raise Unreadable(f"it looks like {format.name}, but is damaged. Save or export it again.") from None
    note = read_note(upload)
    return replace(note, repairs=(f"It looks like {format.name} but is damaged, so it was kept as text.",))
