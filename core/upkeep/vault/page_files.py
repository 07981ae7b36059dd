"""A page as a file: the words that can be edited, then a marker, then all that Farley works out."""

import json
import re
from datetime import datetime
from typing import NamedTuple

from core.answer.briefs.page_view import render
from core.brain import Brain
from core.facts.visibility import public
from core.folding import words
from core.memory.records import Page, Source, derived_id
from core.ports.documents import MARKER

_UNSAFE = re.compile(r'[\x00-\x1f<>:"\\|?*]|(?<![^/])\.')
# Where a link leads. An editor rewrites that when a file is renamed, and nobody has added a line.
_TARGET = re.compile(r"(?<=\[\[)[^\[\]|]*\|")
_LINK = re.compile(r"\[\[[^\[\]]*\]\]|\]\([^()]*\)")
FORMER_LINES = 200
MAX_NAME_BYTES = 200


class Parts(NamedTuple):
    """A file's two parts: the person's editable words, and what Farley generates below the marker."""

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
    """Hashes a file's editable part, ignoring line ends, which Git or an editor may change."""
    return derived_id(own.replace(b"\r\n", b"\n").strip())


def line_prints(text: str, earlier: str = "") -> str:
    """Returns a fingerprint for each generated line, followed by the newest of the `earlier` ones.

    Those are kept because an editor may save a version that it has long held.
    """
    own = dict.fromkeys(_line_print(_TARGET.sub("", line)) for line in text.split("\n") if line.strip())
    return " ".join([*own, *[one for one in earlier.split() if one not in own][:FORMER_LINES]])


def added_lines(text: str, known: str) -> list[str]:
    """Returns the lines that the person added below the marker, with the blank lines between them.

    A second use of one of Farley's headings counts as the person's.
    """
    prints, added, headings = set(known.split()), list[str](), set[str]()
    for line in (one.rstrip("\r") for one in text.split("\n")):
        # A ledger of version 1 has the prints of lines with their targets.
        is_ours = (
            not prints.isdisjoint(map(_line_print, (line, _TARGET.sub("", line)))) and line not in headings
        )
        headings |= {line} if line.startswith("## ") else set()
        if line.strip() and not is_ours:
            added.append(line)
        elif added and added[-1]:
            added.append("")
    return added[:-1] if added and not added[-1] else added


def lines_in(text: str) -> set[str]:
    """Returns a text's lines for comparing files, without headings or links.

    A renaming elsewhere may have changed the links.
    """
    lines = (" ".join(_LINK.sub("", line).split()) for line in text.splitlines())
    return {line for line in lines if words(line) and not line.startswith("#")}


def path_for(slug: str) -> str:
    """Turns a slug into a path that every system allows, and is neither hidden nor outside the folder."""
    names = [name for name in _UNSAFE.sub("_", slug).split("/") if name.strip()] or ["untitled"]
    return "/".join(name.encode()[:MAX_NAME_BYTES].decode("utf-8", "ignore") for name in names) + ".md"


def editable(brain: Brain, page: Page) -> Source | None:
    """Returns the source that a page's file can edit: its Markdown note, or the message that made it.

    Other sources are records, and stay as they are.
    """
    sources = [one for one in brain.memory.sources_of(page.id) if not one.replaced_by]
    notes = [one for one in sources if one.form == "markdown"]
    return next(
        iter(notes or [one for one in sources if one.id == page.titled_by and one.kind == "note"]), None
    )


def words_print(source: Source | None) -> str:
    """Returns a fingerprint of a source's visible words, to tell when they change in the brain."""
    return derived_id(source.id, source.visible) if source else ""


def says_private(own: bytes) -> bool:
    return b"\nprivate: true" in own


def is_private(brain: Brain, page: Page, source: Source | None) -> bool:
    """Whether a page's file is private: its source is, or without one, any of the names that it lists."""
    if source:
        return source.private
    seen = public(brain).memory.page(page.id)
    return seen is None or (seen.title, seen.aliases) != (page.title, page.aliases)


def own_part(brain: Brain, page: Page, source: Source | None) -> bytes:
    """Writes the editable part of a page's file: its front matter, and then its words."""
    fields = {
        "title": "" if page.titled_by and page.type == "note" else page.title,
        "type": page.type,
        "date": source.said.isoformat(timespec="seconds") if source and source.dated else "",
        "author": source.author if source else "",
        "url": page.url,
        "aliases": list(page.aliases),
        "tags": list(page.tags),
        "private": is_private(brain, page, source),
    }
    # JSON is valid YAML, and needs no rules about quoting.
    header = "".join(
        f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields.items() if value
    )
    return f"---\n{header}---\n{source.readable if source else ''}".rstrip().encode() + b"\n"


def generated_part(brain: Brain, page: Page, source: Source | None, now: datetime) -> str:
    """Writes the part below the marker: the page less its editable words. Empty if only links remain."""
    shown, words = render(brain, page, now), source.readable if source else ""
    others = [
        one for one in brain.memory.sources_of(page.id) if one.live and one.id != (source and source.id)
    ]
    if words and not others:
        shown = shown.partition(words)[2]
    elif words:
        shown = shown.replace(words, "", 1)
    sections = re.split(r"\n*^(?=## (?:Links|Backlinks|Revisions)\n)", shown, flags=re.MULTILINE)
    # An editor finds a note's links for itself, so these alone are no reason to touch its file.
    return shown.replace(MARKER, "").strip() if sections[0].strip() else ""


def _line_print(line: str) -> str:
    return derived_id(line.strip())[:8]
