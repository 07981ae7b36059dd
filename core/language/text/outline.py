"""A Markdown document's structure: what each line is, the headings above it, and its links."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from core.memory.records import blank
from core.values import Span

Kind = Literal["heading", "item", "field", "columns", "row", "prose"]

FARTHEST = 300_000  # characters; what lies beyond is read as prose
LONGEST_LEAD_IN = 80
NEXT_HEADING = 800  # characters past a line in which its section's end is looked for

_LINE = re.compile(r"[^\n]+")
_HEADING = re.compile(r" *(#{1,6}) ")
_ITEM = re.compile(r"([ \t]*)(?:[-*+•–]|\d{1,2}[.)]) ")
_FIELD = re.compile(r" *\**[^\W\d][^:：\n.!?]{0,30}(?::\**\s+|：)\S")
_BOLD = re.compile(r" *\*\*[^*]+\*\*:? *")
_RULE = re.compile(r"[\s|:=*_-]+")
_BORDER = re.compile(r"(?<!\\)\|(?![^\[\]|]{0,200}\]\])")  # not the bar of a wiki link
_LEAD_IN, _LISTED = 7, 8  # depths, below those of Markdown's six headings

_WIKI = r"\[\[(?P<page>[^\[\]|#\n]{1,200})(?:#[^\[\]|\n]{0,200})?(?:\|(?P<alias>[^\[\]\n]{1,200}))?\]\]"
# Inside a run of letters and digits, such as a password, brackets are no link.
_MARKDOWN = r"(?<![A-Za-z0-9])\[(?P<label>[^\[\]\n]{1,200})\]\((?P<target>[^()\s]{1,2000})\)"
_BOLD_WORDS = re.compile(r"(?<![^\s(])\*\*(\S[^*\n]{0,300})\*\*(?![A-Za-z0-9])")
_LINK = re.compile(f"!?(?:{_WIKI}|{_MARKDOWN})")
_ELSEWHERE = re.compile(r"[a-z][a-z0-9+.-]*:|#")

EMPHASIS = frozenset("*_`#>")


class Line(NamedTuple):
    """One line of a document: what kind it is, and what it stands under."""

    span: Span
    kind: Kind
    under: tuple[Span, ...]  # its headings, and the lines that lead into it; the outermost first
    is_first: bool  # nothing stands between it and the last of those
    columns: Span | None = None  # for a row, the line that names its columns, if one does


class Cell(NamedTuple):
    column: str
    value: str


@lru_cache(maxsize=32)
def outline(text: str) -> Sequence[Line]:
    """Reads a Markdown text into lines, each with its kind and the headings and lead-ins above it."""
    lines, above, columns = list[Line](), list[tuple[int, Span]](), None
    written = list(_lines(text))
    for number, (span, kind, opens_block) in enumerate(written):
        following = written[number + 1] if number + 1 < len(written) else None
        depth = _depth(span.of(text), kind, opens_block, following)
        ends_list = opens_block and kind != "item" and bool(lines) and lines[-1].kind != "heading"
        limit = depth or (_LEAD_IN if ends_list else _LISTED)
        above = [one for one in above if one[0] < limit]
        if kind != "row" or opens_block:
            columns = None
        if kind == "row" and columns is None:
            opens_table = opens_block or written[number - 1].kind != "row"
            if opens_table and _names_columns(text, written[number : number + 3]):
                kind, columns = "columns", span
            elif opens_table and not (following and following.kind == "row"):
                kind = "prose"
        elif kind == "prose" and depth and _is_only_a_heading(span.of(text)):
            kind = "heading"
        under = tuple(one for _, one in above)
        lines.append(Line(span, kind, under, bool(under) and under[-1] == lines[-1].span, columns))
        above += [(depth, span)] if depth else []
    return lines


def line_at(text: str, position: int) -> Line | None:
    lines = outline(text)
    at = bisect_right(lines, position, key=lambda line: line.span.start)
    return lines[at - 1] if at and position < lines[at - 1].span.end else None


@lru_cache(maxsize=32)
def paths(text: str) -> frozenset[tuple[Span, ...]]:
    """Gives the path to each line that has others under it: the spans from the top down to its own."""
    return frozenset(line.under for line in outline(text) if line.under)


def has_lines_under(text: str, line: Line) -> bool:
    return (*line.under, line.span) in paths(text)


@lru_cache(maxsize=32)
def fields(text: str) -> Mapping[str, Sequence[Line]]:
    """The "Key: value" lines, by key."""
    found: dict[str, list[Line]] = {}
    for line in outline(text):
        if key := key_of_field(line.span.of(text)):
            found.setdefault(key, []).append(line)
    return found


def section_around(text: str, line: Line) -> Span:
    """Gives the span from the Markdown heading above the line to the next heading.

    It runs to the end of the text if no heading follows within NEXT_HEADING characters.
    """
    start = next((one.start for one in reversed(line.under) if _HEADING.match(one.of(text))), 0)
    following = text.find("\n#", line.span.end, line.span.end + NEXT_HEADING)
    return Span(start, following if following >= 0 and _HEADING.match(text, following + 1) else len(text))


def cells(text: str, row: Line) -> list[Cell]:
    """Splits a table's row into cells, each with its column's name. A blank or a dash has no value."""
    names, values = _split(row.columns.of(text)) if row.columns else [], _split(row.span.of(text))
    names, values = names + [""] * (len(values) - len(names)), values + [""] * (len(names) - len(values))
    return [
        Cell(name, value if value.strip("-–—") else "") for name, value in zip(names, values, strict=True)
    ]


def key_of_field(line: str) -> str:
    """Gives the key of a "Key: value" line: "price" for "- **Price:** 12". Empty for other lines."""
    bare = line[item.end() :] if (item := _ITEM.match(line)) else line
    return plain(re.split("[:：]", bare, maxsplit=1)[0]).casefold() if _FIELD.match(bare) else ""


def plain(line: str) -> str:
    """Strips a line of its bullet or heading marks, its bold marks and a closing colon."""
    marker = _HEADING.match(line) or _ITEM.match(line)
    return " ".join(without_bold(line[marker.end() if marker else 0 :]).split()).rstrip(":：")


class _Written(NamedTuple):
    span: Span
    kind: Kind
    opens_block: bool


def _lines(text: str) -> Iterator[_Written]:
    """Yields each line with its kind, skipping rules and code fences.

    Code counts as prose, since its "#" begins a comment.
    """
    end, in_code = -2, False
    for found in (one for one in _LINE.finditer(text, 0, FARTHEST) if not one[0].isspace()):
        is_a_fence = found[0].lstrip().startswith("```")
        in_code ^= is_a_fence
        if not (is_a_fence or _RULE.fullmatch(found[0])):
            opens_block = "\n\n" in text[max(end, 0) : found.start()] or end < 0
            yield _Written(Span(*found.span()), "prose" if in_code else _kind(found[0]), opens_block)
        end = found.end()


def _kind(line: str) -> Kind:
    if _HEADING.match(line):
        return "heading"
    if _ITEM.match(line):
        return "item"
    if "|" in line and _BORDER.search(line) and (line.lstrip()[0] == "|" or " | " in line):
        return "row"
    return "field" if _FIELD.match(line) else "prose"


def _depth(line: str, kind: Kind, opens_block: bool, following: _Written | None) -> int:
    """Gives the line's depth in the outline if other lines can stand under it, or else 0."""
    if kind == "heading" and (heading := _HEADING.match(line)):
        return len(heading[1])
    if kind == "item" and (item := _ITEM.match(line)):
        return _LISTED + len(item[1].expandtabs(4))
    if kind != "prose" or not following or len(line) > LONGEST_LEAD_IN:
        return 0
    is_listed = following.kind in ("item", "field", "row")
    is_a_caption = opens_block and not following.opens_block and line.rstrip()[-1] not in ".!?。"
    announces = line.rstrip().endswith((":", "："))
    leads_in = announces or is_a_caption if is_listed else announces and not following.opens_block
    return _LEAD_IN if leads_in or _BOLD.fullmatch(line) else 0


def _names_columns(text: str, rows: Sequence[_Written]) -> bool:
    """Whether a table's first row names its columns.

    It does if a rule follows it, as in Markdown, or if it has only words over a column of figures.
    """
    first, *others = rows
    if not others or others[0].kind != "row":
        return False
    if "--" in text[first.span.end : others[0].span.start]:
        return True
    names, *below = (
        [any(map(str.isdigit, cell)) for cell in _split(one.span.of(text))]
        for one in rows
        if one.kind == "row"
    )
    has_figures = any(map(all, zip(*below, strict=False)))
    return len(names) > 2 and len(below) == 2 and has_figures and not any(names)


def _is_only_a_heading(lead_in: str) -> bool:
    return bool(_BOLD.fullmatch(lead_in)) or lead_in.rstrip().endswith((":", "："))


def _split(row: str) -> list[str]:
    parts = _BORDER.split(row.strip().removeprefix("|"))
    parts = parts[:-1] if row.lstrip().startswith("|") and not parts[-1].strip() else parts
    return [" ".join(without_bold(part).replace("\\|", "|").split()) for part in parts]


class Link(NamedTuple):
    label: str
    target: str


def labels_only(text: str) -> tuple[str, dict[int, Link]]:
    """Blanks each link in the text but for its label, so that positions stay the same.

    Also returns the links to pages, keyed by where each label starts.
    """
    pieces, links, position = [], {}, 0
    for link in _LINK.finditer(text) if "]" in text else ():
        group = next(name for name in ("alias", "page", "label") if link[name])
        start, end = link.span(group)
        start += link["page"].rfind("/") + 1 if group == "page" else 0
        label, target = text[start:end], (link["page"] or link["target"]).strip()
        if label == label.strip() and not _ELSEWHERE.match(target) and not link[0].startswith("!"):
            links[start] = Link(label, target)
        around = [Span(0, start - link.start()), Span(end - link.start(), len(link[0]))]
        pieces += [text[position : link.start()], blank(link[0], around)]
        position = link.end()
    return "".join(pieces) + text[position:], links


def without_bold(text: str) -> str:
    """Removes the double asterisks around whole words. Any others belong to what was written."""
    return _BOLD_WORDS.sub(r"\1", text)
