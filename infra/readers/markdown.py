"""Markdown and plain-text notes, with their YAML headers. A broken header costs none of a note's words."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime

import yaml

from core.errors import Unreadable
from core.ports.documents import MARKER, Document, Party
from infra.readers.bylines import split_names
from infra.readers.dates import date_in_name, read_date
from infra.readers.upload import Upload

MAX_TITLE = 300
HEADING_SEARCH_LINES = 200

_DATE_FIELDS = ("date", "published", "pubdate", "created", "date created", "date_created", "created_at")
_SWITCHES = ("private", "confidential", "secret")
_LEVELS = ("visibility", "privacy", "access", "classification", "sensitivity")
_NO, _SECRET = ("false", "no", "off", "0"), {"private", "confidential", "secret", "restricted"}
# Fields that label the page or set up an editor. Every other is one of the note's lines.
_LABELS = frozenset(
    {*_DATE_FIELDS, "title", "type", "categories", "category", "author", "authors", "summary", "description"}
    | {"url", "aliases", "alias", "tags", "tag", "id", "slug", "permalink", "layout", "publish", "draft"}
    | {"cssclass", "cssclasses", "updated", "modified", "private"}
)
_BOILERPLATE = re.compile(
    r"(?:^|/)(?:[\W\d_]*templates?/.*|(?:licen[cs]e|copying|notice|code_of_conduct)(?:[-.]\w+)*)$",
    re.IGNORECASE,
)
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_LINK = re.compile(r"\[\[(?:[^\[\]|]*\|)?([^\[\]|]*)\]\]|\[([^\[\]]*)\]\([^()]*\)")

MAX_CHARACTERS = 64 * 1024

Value = str | list[str]

_OPENING = re.compile(r"\s*---[ \t]*\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
_FIELD = re.compile(r"""["']?(\w[\w .-]{0,40}?)["']?[ \t]*[:：](?!//)[ \t]*(.*)""")
_CONTINUATION = re.compile(r"[ \t]+\S|- |-$|[\]}]")
_NOTHING = ("", "~", "null")


def read_note(upload: Upload) -> Document:
    decoded = upload.decoded
    header = _split_front_matter(decoded.text.partition(MARKER)[0])
    fields, body = header.fields, header.body.strip("\n").rstrip()
    # A note that is all header, as a contact card often is, has no other words to be found by.
    text = "\n\n".join(filter(None, [_lines(fields, _LABELS), body])) or _lines(fields, ())
    if not text:
        raise Unreadable("it is empty.")
    written, date_repairs = _written(fields)
    links = (_text(fields, name) for name in ("url", "source", "link"))
    kinds = _items(fields, "[,]", "type", "categories", "category")
    is_boilerplate = _BOILERPLATE.search(upload.name) is not None
    kinds = ("note",) if is_boilerplate else kinds  # the template for a person is not a person
    return Document(
        text=text,
        title=_unlinked(_text(fields, "title") or _first_heading(body, bool(fields)))[:MAX_TITLE],
        type=kinds[0].lower() if kinds else "",
        categories=kinds[1:],
        authors=_authors(fields),
        written=written or date_in_name(upload.stem),
        summary=_text(fields, "summary") or _text(fields, "description"),
        url=next((link for link in links if link.startswith(("http://", "https://"))), ""),
        aliases=_items(fields, "[,，、]", "aliases", "alias"),
        tags=tuple(
            dict.fromkeys(tag.lstrip("#") for tag in _items(fields, r"[,;，、]|\s(?=#)", "tags", "tag"))
        ),
        repairs=(*decoded.repairs, *header.repairs, *date_repairs),
        form="markdown" if upload.name.lower().endswith(".md") else "",
        people=_card(fields),
        published=is_boilerplate,
        private=_privacy(fields),
    )


def _privacy(fields: Mapping[str, Value]) -> bool | None:
    """Any value of `private` but a plain no counts as a yes."""
    switches = [_text(fields, name).lower() for name in _SWITCHES if name in fields]
    levels = {_text(fields, name).lower() for name in _LEVELS}
    if any(value not in _NO for value in switches) or levels & _SECRET:
        return True
    return False if switches or levels & {"public", "world"} else None


def _lines(fields: Mapping[str, Value], but: Collection[str]) -> str:
    return "\n".join(f"{name}: {_text(fields, name)}" for name in fields if name not in but)


def _card(fields: Mapping[str, Value]) -> tuple[Party, ...]:
    """What the header says of the note's subject, should that turn out to be a person."""
    card = Party(
        addresses=_items(fields, "[,;]", "email", "e-mail", "emails", "phone", "mobile", "tel"),
        company=next(
            iter(_items(fields, ";", "company", "org", "organization", "organisation", "employer")), ""
        ),
        role=next(iter(_items(fields, ";", "role", "position", "job", "job title")), ""),
    )
    return (card,) if card.addresses or card.company else ()


def _text(fields: Mapping[str, Value], name: str) -> str:
    value = fields.get(name, "")
    return value if isinstance(value, str) else ", ".join(value)


def _items(fields: Mapping[str, Value], separator: str, *names: str) -> tuple[str, ...]:
    items: list[str] = []
    for name in names:
        value = fields.get(name, [])
        items += re.split(separator, value) if isinstance(value, str) else value
    return tuple(dict.fromkeys(filter(None, map(_unlinked, items))))


def _authors(fields: Mapping[str, Value]) -> tuple[str, ...]:
    bylines = _items(fields, ";", "author", "authors")
    return tuple(
        dict.fromkeys(name for byline in bylines for name in split_names(byline) if name.lower() != "me")
    )


def _written(fields: Mapping[str, Value]) -> tuple[datetime | date | None, list[str]]:
    repairs: list[str] = []
    for name in _DATE_FIELDS:
        value = _unlinked(_text(fields, name))
        if value.lower() in ("", "true", "false"):  # "published" is often a switch
            continue
        try:
            return read_date(value), repairs
        except ValueError as why:
            repairs.append(
                f'The {name} field, "{value[:40]}", {why}, so it was left out. Write it as YYYY-MM-DD.'
            )
    return None, repairs


def _first_heading(text: str, has_header: bool) -> str:
    """Its first heading, unless that only opens a section, as "## Notes" does under a header or prose."""
    lines = text.split("\n", HEADING_SEARCH_LINES)[:HEADING_SEARCH_LINES]
    in_code = False
    for number, (line, below) in enumerate(zip(lines, [*lines[1:], ""], strict=True)):
        if line.lstrip().startswith(("```", "~~~")):
            in_code = not in_code
        elif in_code:
            continue
        elif heading := _HEADING.match(line):
            is_title = heading[1] == "#" or (number == 0 and not has_header)
            return re.sub(r" #+$", "", heading[2].rstrip()[: 2 * MAX_TITLE]).strip("*") if is_title else ""
        elif number == 0 and re.fullmatch(r"={3,}|-{3,}", below.strip()):
            return line
    return ""


def _unlinked(text: str) -> str:
    return " ".join(_LINK.sub(lambda link: link[1] or link[2] or "", text).split())


@dataclass(slots=True)
class FrontMatter:
    body: str
    fields: dict[str, Value] = field(default_factory=dict)  # names in lower case
    repairs: list[str] = field(default_factory=list)


def _split_front_matter(text: str) -> FrontMatter:
    if not (opening := _OPENING.match(text)):
        return FrontMatter(text)
    rest = text[opening.end() :]
    closing = _CLOSING.search(rest, 0, MAX_CHARACTERS)
    lines = rest[: closing.start() if closing else MAX_CHARACTERS].split("\n")
    entries, used = _entries(lines, closed=closing is not None)
    if closing and used < len(lines) and any(not line.strip() for line in lines[:used]):
        # Prose after a gap: the line that seemed to close the header is a rule in the note itself.
        closing = None
        entries, used = _entries(lines, closed=False)
    if not entries and not (closing and used == len(lines) and "#" not in "".join(lines)):
        return FrontMatter(text)

    header = FrontMatter(rest[sum(len(line) + 1 for line in lines[:used]) :])
    if not closing:
        header.repairs.append("The front matter was never closed with ---, so it ends where its fields do.")
    elif used < len(lines):
        header.body = "\n".join(lines[used:]) + rest[closing.end() :]
        header.repairs.append(
            f"Line {used + 2} of the front matter is not a field, so the note starts there."
        )
    else:
        header.body = rest[closing.end() :]
    for name, written in entries:
        try:
            value = _parse(written)
        except (yaml.YAMLError, RecursionError):
            value = _as_written(written)
            header.repairs.append(f"The front matter's {name} is not valid YAML, so it was read as written.")
        if value:
            header.fields.setdefault(name.lower(), value)
    return header


def _entries(lines: list[str], *, closed: bool) -> tuple[list[tuple[str, str]], int]:
    """Each field's name and raw value, and the number of lines that they take up."""
    entries: list[tuple[str, list[str]]] = []
    used = 0
    for line in lines:
        # With no closing line, only its lower case tells a field from "Nora: call me" in the note.
        if (named := _FIELD.match(line)) and (closed or named[1].islower()):
            entries.append((named[1], [named[2]]))
        elif closed and (not line.strip() or line.startswith("#")):
            if entries and not line.strip():
                entries[-1][1].append("")
        elif entries and _CONTINUATION.match(line):
            entries[-1][1].append(line)
        else:
            break
        used += 1
    return [(name, "\n".join(value).rstrip()) for name, value in entries], used


def _parse(written: str) -> Value:
    """Each field is parsed alone, so one mistake spoils no other."""
    if re.match(r"(?:[^\n\"'\[]* )?#\w[^\n]*$", written):
        return written  # "Issue #5" and "#travel" are meant as words, not as YAML comments
    # BaseLoader keeps every scalar as text: a title may look like a date, a number or "no".
    value = yaml.load(f"field: {written}", yaml.BaseLoader)["field"]
    if isinstance(value, list):
        return [text for item in value if (text := _scalar(item))] or _listed(written)
    return _scalar(value)


def _scalar(value: object) -> str:
    for _ in range(3):  # an unquoted [[wiki link]] parses as nested lists, and a person may be {name: ...}
        if isinstance(value, list) and value:
            value = value[0]
        elif isinstance(value, dict):
            value = value.get("name")
    if not isinstance(value, str) or value.strip() in _NOTHING:
        return ""
    return value.encode("utf-16", "surrogatepass").decode("utf-16", "ignore").strip()  # "\ud83d\ude80"


def _listed(written: str) -> list[str]:
    return [item.strip("\"' ") for item in re.findall(r"^[ \t]*- +(\S.*)", written, re.MULTILINE)]


def _as_written(written: str) -> Value:
    if items := _listed(written):
        return items
    text = " ".join(written.split())
    if text.startswith("[") and not re.search(r"\] +\w", text):
        return [item.strip("\"' []") for item in text.split(",")]
    if text[:1] in ("'", '"') and (text.endswith(text[0]) or text.count(text[0]) == 1):
        return text.strip(text[0])
    return text
