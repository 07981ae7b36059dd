"""A page as a file: the words that can be edited, then a marker, then all that Farley works out."""

import json
import re
from datetime import datetime
from typing import NamedTuple

from core.brain import Brain
from core.memory.records import Page, Source, derived_id
from core.recall.page_view import render

MARKER = "<!-- Farley keeps what follows up to date. Lines that you add below are moved above. -->"
_UNSAFE = re.compile(r'[\x00-\x1f<>:"\\|?*]|(?<![^/])\.')
MAX_NAME_BYTES = 200


class Parts(NamedTuple):
    own: bytes
    generated: str


def split(data: bytes) -> Parts:
    own, marker, generated = data.partition(MARKER.encode())
    return Parts(own.rstrip() + b"\n" if marker else own, generated.decode("utf-8", "replace").strip())


def join(parts: Parts) -> bytes:
    if not parts.generated:
        return parts.own
    newline = b"\r\n" if b"\r\n" in parts.own else b"\n"
    below = f"\n\n{MARKER}\n\n{parts.generated}\n".encode().replace(b"\n", newline)
    return parts.own.rstrip() + below


def fingerprint(own: bytes) -> str:
    """Git may change the line ends, and an editor the last of them."""
    return derived_id(own.replace(b"\r\n", b"\n").strip())


def line_prints(text: str) -> str:
    return " ".join(sorted({_line_print(line) for line in text.split("\n") if line.strip()}))


def added_lines(text: str, known: str) -> list[str]:
    prints = set(known.split())
    return [line.rstrip() for line in text.split("\n") if line.strip() and _line_print(line) not in prints]


def path_for(slug: str) -> str:
    """A name that every system allows, and that is neither hidden nor outside the folder."""
    names = [name for name in _UNSAFE.sub("_", slug).split("/") if name.strip()] or ["untitled"]
    return "/".join(name.encode()[:MAX_NAME_BYTES].decode("utf-8", "ignore") for name in names) + ".md"


def editable(brain: Brain, page: Page) -> Source | None:
    """The page's Markdown note, or the message that is all of it. Other sources are records, and stay."""
    sources = [one for one in brain.memory.sources_of(page.id) if not one.replaced_by]
    notes = [one for one in sources if one.form == "markdown"]
    return next(
        iter(notes or [one for one in sources if one.id == page.titled_by and one.kind == "note"]), None
    )


def words_print(source: Source | None) -> str:
    return derived_id(source.id, source.visible) if source else ""


def own_part(page: Page, source: Source | None) -> bytes:
    fields = {
        "title": "" if page.titled_by and page.type == "note" else page.title,
        "type": page.type,
        "date": source.said.isoformat(timespec="seconds") if source and source.dated else "",
        "author": source.author if source else "",
        "url": page.url,
        "aliases": list(page.aliases),
        "tags": list(page.tags),
    }
    # JSON is valid YAML, and needs no rules about quoting.
    header = "".join(
        f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields.items() if value
    )
    return f"---\n{header}---\n{source.readable if source else ''}".rstrip().encode() + b"\n"


def generated_part(brain: Brain, page: Page, source: Source | None, now: datetime) -> str:
    shown, words = render(brain, page, now), source.readable if source else ""
    others = [one for one in brain.memory.sources_of(page.id) if one.live and one != source]
    if words and not others:
        shown = shown.partition(words)[2]
    elif words:
        shown = shown.replace(words, "", 1)
    sections = re.split(r"\n*^(?=## (?:Links|Backlinks|Revisions)\n)", shown, flags=re.MULTILINE)
    # An editor finds a note's links for itself, so these alone are no reason to touch its file.
    return shown.replace(MARKER, "").strip() if sections[0].strip() else ""


def without_forgotten(own: bytes, source: Source) -> bytes | None:
    """The file less the source's hidden words, with all else as it was. None if they aren't all found."""
    for hidden in source.hidden:
        words = hidden.span.of(source.text).strip().encode()
        if words not in own:
            return None
        own = own.replace(words, b"")
    return own if source.hidden else None


def _line_print(line: str) -> str:
    return derived_id(line.strip())[:8]
