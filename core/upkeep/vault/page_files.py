"""A page as a file: its editable words above a marker, and taking forgotten words out of them."""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from difflib import SequenceMatcher
from typing import NamedTuple

from core.answer.briefs.page_view import render
from core.brain import Brain
from core.facts.visibility import public
from core.folding import words
from core.language.text.sentences import sentences
from core.memory.records import Page, Repair, Source, derived_id
from core.ports.documents import MARKER
from core.repair.forgetting import whole
from core.values import Span

_UNSAFE = re.compile(r'[\x00-\x1f<>:"\\|?*]|(?<![^/])\.')
# Where a link leads. An editor rewrites that when a file is renamed, and nobody has added a line.
_TARGET = re.compile(r"(?<=\[\[)[^\[\]|]*\|")
_LINK = re.compile(r"\[\[[^\[\]]*\]\]|\]\([^()]*\)")
FORMER_LINES = 200
MAX_NAME_BYTES = 200

_HEADER = re.compile(r"\ufeff?\s*---[ \t]*\n.*?\n?^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE)
_FIELD = r"(?im)^([\"']?{}[\"']?[ \t]*[:：]).*(?:\n(?:[ \t]+\S|- ).*)*"  # with any lines that continue it
_GAP = "\0"  # stands for each character that goes; no stored text has one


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


def in_step(brain: Brain, own: bytes, source: Source, corrections: Sequence[str]) -> bytes:
    """Returns the file with hidden words cut, restored ones put back and these corrections applied.

    A file that isn't UTF-8 is converted to it.
    """
    text = own.decode() if is_utf8(own) else brain.reader().decode(own)
    newline = "\r\n" if b"\r\n" in own.replace(b"\0", b"") else "\n"
    header, body = _parts(text.replace("\r\n", "\n"))
    wanted = _with_gaps(source.text, _cuts(brain, source))
    fields = _fields_of(brain, header, source)
    lead, rest = (wanted[: len(fields)], wanted[len(fields) + 2 :]) if fields else ("", wanted)
    for span, right in sorted(_right_words(brain, source, corrections), reverse=True):
        if (start := span.start - (len(wanted) - len(rest))) >= 0:
            rest = rest[:start] + right + rest[start + span.end - span.start :]
    if fields:
        header = _header_in_step(brain, header, fields, lead)
    return (header + _body_in_step(body, rest)).replace("\n", newline).encode()


def is_utf8(own: bytes) -> bool:
    return b"\x00" not in own and own.decode("utf-8", "ignore").encode() == own


def has_words(own: bytes) -> bool:
    """Whether a file has any words below its front matter."""
    return bool(words(_parts(own.decode("utf-8", "replace").replace("\r\n", "\n"))[1]))


def _parts(text: str) -> tuple[str, str]:
    end = found.end() if (found := _HEADER.match(text)) else 0
    return text[:end], text[end:]


def _cuts(brain: Brain, source: Source) -> list[Span]:
    """Returns the spans to cut from a file: its hidden words, unless it was forgotten whole.

    Then a note of several sentences is left as it is, and a file about somebody loses only the
    sentences that name them.
    """
    said = sentences(source.text)
    wholly = {one.repair for one in source.hidden if one.span == whole(source)[1] and len(said) > 1}
    cuts = [one.span for one in source.hidden if one.repair not in wholly]
    pages = [repair.page for repair in brain.memory.get_many(Repair, wholly).values()]
    for page in brain.memory.get_many(Page, pages).values():
        cuts += [one for one in said if _names(page, one.of(source.text))]
    return cuts


def _right_words(brain: Brain, source: Source, corrections: Sequence[str]) -> Iterator[tuple[Span, str]]:
    """Yields the span of each corrected mistake, with the words to put in its place.

    A correction is a note of its own in the brain. In the file it stands where the mistake did.
    """
    memory = brain.memory
    for repair in (one for one in memory.get_many(Repair, corrections).values() if not one.is_taken_back):
        added = memory.get(Source, repair.added)
        while added and not added.live and added.hidden:  # it may have been corrected in its turn
            later = memory.get(Repair, added.hidden[-1].repair)
            added = memory.get(Source, later.added) if later and later.kind == "correct" else None
        if added and added.live and (source.private or not added.private):
            yield from ((span, added.readable) for id, span in repair.spans[:1] if id == source.id)


def _names(page: Page, sentence: str) -> bool:
    said = f" {' '.join(words(sentence))} "
    return any(f" {handle} " in said or f" {handle}'s " in said for handle in page.handles)


def _with_gaps(text: str, cuts: list[Span]) -> str:
    for start, end in cuts:
        text = text[:start] + re.sub(".", _GAP, text[start:end]) + text[end:]
    return text


def _fields_of(brain: Brain, header: str, source: Source) -> str:
    """Returns the source's first paragraph if it was made from the front matter's fields, or else ""."""
    lead = source.text.partition("\n\n")[0]
    names = [line.partition(": ")[0] for line in lead.split("\n") if line.strip()]
    is_in_header = all(re.search(_FIELD.format(re.escape(name)), header) for name in names)
    return lead if header and is_in_header and (names or _lines_from(brain, header)) else ""


def _lines_from(brain: Brain, header: str) -> list[str]:
    """Returns the lines that this front matter adds to a note's text."""
    return brain.reader().read("note.md", f"{header.rstrip()}\n.".encode()).text.split("\n")[:-2]


def _header_in_step(brain: Brain, header: str, fields: str, wanted: str) -> str:
    """Empties the front matter's fields that have lost words, and refills those that have them back.

    An emptied field keeps its name, so that the value can return to its place.
    """
    whole = {line for line, now in zip(fields.split("\n"), wanted.split("\n"), strict=True) if line == now}
    present = set(_lines_from(brain, header))
    for line in sorted(present - whole) + sorted(whole - present):
        name, _, value = line.partition(": ")
        kept = f" {value}" if line in whole else ""
        if field := re.search(_FIELD.format(re.escape(name)), header):
            header = header[: field.end(1)] + kept + header[field.end() :]
    return header


def _body_in_step(body: str, wanted: str) -> str:
    """Edits a file's body to match the wanted text, replacing only the lines whose words differ."""
    opening = body[: len(body) - len(body.lstrip("\n"))] if words(body) else ""
    old, new = body.strip("\n").split("\n"), [line for line in wanted.split("\n") if not _is_emptied(line)]
    before, after = ([_closed_up(line).strip() for line in lines] for lines in (old, new))
    lines: list[str] = []
    for kind, a, b, c, d in SequenceMatcher(None, before, after).get_opcodes():
        lines += old[a:b] if kind == "equal" else map(_as_written, new[c:d])
    return opening + "\n".join(lines).strip("\n") + "\n"


def _is_emptied(line: str) -> bool:
    """Whether a line has lost all its words. It then goes, or it would split its list or table."""
    return (_GAP in line or line.endswith("    ")) and not words(line)


def _closed_up(line: str) -> str:
    """Removes from a line the gaps, and the runs of spaces that erased words have left."""
    closed = re.sub(
        rf"(?<=[^ {_GAP}])[ {_GAP}]{{2,}}", " ", re.sub(rf"^([ \t]*){_GAP}[{_GAP} ]*", r"\1", line)
    )
    return re.sub(r" (?=[.,;](?: |$)|$)", "", closed.replace(_GAP, ""))


def _as_written(line: str) -> str:
    """Returns a line for the file: closed up if it has lost words, and otherwise as it was."""
    if _GAP not in line and not re.search(r"\S {4}|^ {9}", line):
        return line
    return _closed_up(line).lstrip() if line.startswith(" " * 9) else _closed_up(line)
