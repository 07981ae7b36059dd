"""Word documents, with their headings, lists, tables, footnotes and comments."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from xml.etree.ElementTree import Element, ParseError, fromstring

from core.errors import TooLarge, Unreadable
from core.ports.documents import Document
from infra.readers import captions
from infra.readers.upload import MEGABYTE, Upload, clean, nothing_in

MAX_XML = 100 * MEGABYTE
_SPACING = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Formatting, text that was moved elsewhere, and the second copy of a text box.
_UNSEEN = ("pPr", "rPr", "moveFrom", "Fallback")


def recognises(upload: Upload) -> bool:
    return _main_part(upload) != ""


def read(upload: Upload) -> Document:
    repairs = []

    def optional(name: str) -> Element:
        try:
            return part(upload, name)
        except (ParseError, Unreadable, LookupError, ValueError):  # the last two for an unknown encoding
            repairs.append(f"Left out its part {name}, which is damaged.")
            return Element("")

    styles = {
        _attribute(style, "styleId"): _attribute(style.find("{*}name"), "val").lower()
        for style in optional("word/styles.xml").iterfind("{*}style")
    }
    blocks = list(_blocks(part(upload, _main_part(upload)), styles))
    if captions.is_transcript(spoken := clean("\n\n".join(blocks))):
        return captions.read_text(spoken, upload.name)
    for name in ("footnotes", "endnotes", "comments"):
        if notes := list(_notes(optional(f"word/{name}.xml"))):
            blocks += [f"## {name.title()}", *notes]
    if not (text := clean("\n\n".join(blocks))):
        raise nothing_in("the document has no words in it.")
    about, heading = optional("docProps/core.xml"), re.match(r"#+ (.+)", text)
    title = heading[1] if heading else clean(about.findtext("{*}title") or "")
    return Document(text, title=title, repairs=tuple(repairs), written=modified(upload))


def modified(upload: Upload) -> datetime | None:
    """When an Office file was last changed. Its creation date is often its template's."""
    with suppress(ValueError, ParseError, Unreadable, LookupError):
        return datetime.fromisoformat(part(upload, "docProps/core.xml").findtext("{*}modified") or "")
    return None


def part(upload: Upload, name: str) -> Element:
    """An XML file in the package, or an empty element if there is none."""
    if name not in upload.members:
        return Element("")
    if upload.members[name].file_size > MAX_XML:
        raise TooLarge(f"its text takes more than {MAX_XML // MEGABYTE} MB. Split it.")
    return fromstring(upload.member(name))


def _main_part(upload: Upload) -> str:
    return next((name for name in upload.members if re.fullmatch(r"word/document\d*\.xml", name)), "")


def _blocks(parent: Element, styles: dict[str, str]) -> Iterator[str]:
    for child in parent:
        if _tag(child) == "tbl":
            rows = ([_line(cell) for cell in row.iterfind("{*}tc")] for row in child.iterfind("{*}tr"))
            yield "\n".join(" | ".join(cells) for cells in rows if any(cells))
        elif _tag(child) != "p":
            yield from _blocks(child, styles)
        elif words := _words(child).strip():
            yield _prefix(child, styles) + words


def _prefix(paragraph: Element, styles: dict[str, str]) -> str:
    """A style's id is translated with Word's menus, but its name is not."""
    id = _attribute(paragraph.find("{*}pPr/{*}pStyle"), "val")
    style = styles.get(id, id.lower())
    if heading := re.fullmatch(r"title|heading ?([1-6])", style):
        return "#" * int(heading[1] or 1) + " "
    is_item = paragraph.find("{*}pPr/{*}numPr") is not None or style.startswith(
        ("list bullet", "list number")
    )
    return "- " if is_item else ""


def _notes(notes: Element) -> Iterator[str]:
    for note in notes:
        if words := _line(note):
            yield f"- {words} ({author})" if (author := _attribute(note, "author")) else f"- {words}"


def _line(element: Element) -> str:
    return " ".join(_words(element).split())


def _words(element: Element) -> str:
    tag = _tag(element)
    if tag == "t":
        return element.text or ""
    inner = "" if tag in _UNSEEN else "".join(map(_words, element))
    return _SPACING.get(tag) or (f"{inner}\n" if tag == "p" else inner)


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _attribute(element: Element | None, name: str) -> str:
    attributes = {} if element is None else element.attrib
    return next((value for key, value in attributes.items() if key.rpartition("}")[2] == name), "")
