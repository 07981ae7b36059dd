"""The pages that only read: a search, a list of pages, a page with the picture of its ties, and a source."""

import math
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import accumulate
from pathlib import PurePosixPath
from typing import NamedTuple

from starlette.responses import Response

from core.answer import page_search
from core.answer.briefs.dossier import Tie, dossier, excerpt_at
from core.answer.inquiry import inquire
from core.answer.routes import ask
from core.brain import Brain
from core.capture.provenance import slug_of
from core.capture.readers import intent_of
from core.chat.access.passes import spans_as_text, spans_in
from core.errors import BadInput, NotFound
from core.facts.commands import is_a_commands_slug
from core.facts.pages import UNNAMED_TYPES, owner_page, pages_called
from core.memory.records import OWNER_SLUG, Page
from core.repair.jobs import present_job
from handlers.web.answers import laid_out
from handlers.web.rendering import MAX_QUERY, page_path, redirect
from handlers.web.visiting import Visitor

RESULTS = 20
FACTS_SHOWN = 100  # facts of a timeline that are shown at once
MAX_FACTS = 2000

PAGES_LISTED = 60
SHELVES = {"mail": "mail", "calendar": "calendar"}  # beside the types of page

_DATED = re.compile(r"\d{4}-\d\d-\d\d")

MAX_NODES = 8  # more would need labels too small for a phone
RING = (128, 112)  # its half-width and half-height
HUB, NODE, GAP = 28, 19, 5  # the two radii, and the space between a circle and a line
LABEL = 17  # Latin letters; a Chinese one counts as two
LINE = 15  # the height of a label's line
WIDTH = 376


def search(visitor: Visitor) -> Response:
    """A question is answered too. Nothing typed here is saved or obeyed."""
    brain, now, query = visitor.brain, visitor.now, visitor.field("q").strip()
    if len(query) > MAX_QUERY:
        raise BadInput(f"A search holds at most {MAX_QUERY:,} characters. Shorten it.")
    if not query or visitor.from_elsewhere:  # another site mustn't be able to run up a bill with the models
        return visitor.show("search", query=query, answer=None, found=None, degraded="")
    intent = intent_of(query)
    answer = ask(inquire(brain, intent.body.of(query), now)) if intent.kind == "ask" else None
    found, degraded = page_search.search(brain, query, now, RESULTS)
    layout = laid_out(answer) if answer and (answer.found or not intent.tentative) else None
    return visitor.show("search", query=query, answer=layout, found=found, degraded=degraded)


def page(visitor: Visitor) -> Response:
    limit = min(visitor.number("facts") or FACTS_SHOWN, MAX_FACTS)
    known = dossier(visitor.brain, _page_at(visitor, visitor.field("slug")), visitor.now, limit)
    more = min(4 * limit, MAX_FACTS) if known.has_older and limit < MAX_FACTS else None
    job = present_job(visitor.brain, known.page, visitor.now) if known.page.type == "person" else None
    return visitor.show("page", dossier=known, picture=picture(known.ties), more=more, job=job)


def source(visitor: Visitor) -> Response:
    spans, start = spans_in(visitor.field("quote")), visitor.number("from")
    if not (excerpt := excerpt_at(visitor.brain.memory, visitor.field("id"), spans, start)):
        raise NotFound("There is no such note. It may have been forgotten.")
    return visitor.show(
        "source", excerpt=excerpt, spans=spans, start=start, query=f"quote={spans_as_text(spans)}&"
    )


def go(visitor: Visitor) -> Response:
    """Follows a link in a note: to the page of that name or file, or else to a search for it."""
    brain, name = visitor.brain, visitor.field("to").partition("#")[0].removesuffix(".md").strip("./ ")[:200]
    if pages := pages_called(brain, name) or pages_called(brain, PurePosixPath(name).name):
        return redirect(page_path(pages[0].slug))
    ending = f"/{slug_of(PurePosixPath(name).name)}"
    slugs = (one["slug"] for one in brain.memory.listing() if f"/{one['slug']}".endswith(ending))
    return redirect(page_path(slug)) if (slug := next(slugs, "")) else redirect("/search", q=name)


def _page_at(visitor: Visitor, slug: str) -> Page:
    memory = visitor.brain.memory
    if slug == OWNER_SLUG:
        return owner_page(visitor.brain, visitor.now)
    if len(slug) > 250 or not (found := memory.page(memory.slugged([slug]).get(slug, ""))):
        raise NotFound("There is no such page. It may have been renamed or forgotten: try a search.")
    return found


@dataclass(slots=True)
class Tile:
    slug: str
    title: str
    day: date | None
    detail: str = ""
    private: bool = False


def listing(visitor: Visitor) -> Response:
    brain, asked, start = visitor.brain, visitor.field("type") or "person", visitor.number("from") or 0
    if not (kind := asked if asked in SHELVES else brain.schema.type_called(asked)):
        raise BadInput("There is no such kind of page. Choose one under Browse.")
    tiles, is_dated = _tiles(brain, kind), kind in (*SHELVES, *UNNAMED_TYPES, "meeting")
    order = visitor.field("sort") if is_dated and visitor.field("sort") in ("name", "oldest") else "newest"
    tiles.sort(key=lambda one: one.title.casefold())
    if is_dated and order != "name":
        tiles.sort(
            key=lambda one: (not one.day, (one.day or date.min).toordinal() * (-1) ** (order == "newest"))
        )
    return visitor.show(
        "listing",
        kind=kind,
        kinds=dict(list(brain.schema.types.items())[:2]) | SHELVES | brain.schema.types,
        order=order if is_dated else "",
        has_faces=not is_dated,
        tiles=_described(brain, tiles[start : start + PAGES_LISTED], kind),
        count=len(tiles),
        earlier=max(start - PAGES_LISTED, 0) if start else None,
        later=start + PAGES_LISTED if tiles[start + PAGES_LISTED :] else None,
    )


def _tiles(brain: Brain, kind: str) -> list[Tile]:
    """Mail and events are filed as notes and meetings, and told from others by their folders."""
    types = {"mail": ["note", "article"], "calendar": ["note", "meeting"]}.get(kind, [kind])
    entries = (
        (type, one)
        for type in types
        for one in brain.memory.listing(type)
        if not is_a_commands_slug(one["slug"])
    )
    tiles = []
    for type, one in entries:
        shelf = {"mail": "mail", "events": "calendar"}.get(one["slug"].partition("/")[0], type)
        if shelf == kind or (kind, type) in (("calendar", "meeting"), ("meeting", "meeting")):
            tiles.append(Tile(one["slug"], one["title"], _day_in(one["slug"])))
    return tiles


def _day_in(slug: str) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(found[0]) if (found := _DATED.search(slug)) else None
    return None


def _described(brain: Brain, tiles: list[Tile], kind: str) -> list[Tile]:
    """Adds what takes a read for each: whether it is private, and who wrote in a thread."""
    ids = brain.memory.slugged(one.slug for one in tiles)
    pages = brain.memory.pages(ids.values())
    for tile in tiles:
        if page := pages.get(ids.get(tile.slug, "")):
            mails = (
                [one for one in brain.memory.sources_of(page.id, 10) if one.live] if kind == "mail" else []
            )
            tile.private = page.private
            tile.detail = ", ".join(dict.fromkeys(one.author or "You" for one in mails))
    return tiles


class Point(NamedTuple):
    x: float
    y: float


@dataclass(frozen=True, slots=True)
class Node:
    tie: Tie
    name: str
    label: str
    centre: Point
    text_y: float  # of the first of its two lines
    tail: Point  # the line runs in the tie's direction
    head: Point


@dataclass(frozen=True, slots=True)
class Picture:
    nodes: list[Node]
    others: Sequence[Tie]  # those that there is no room for
    view_box: str
    hub_radius: int = HUB
    node_radius: int = NODE
    line_height: int = LINE


def picture(ties: Sequence[Tie]) -> Picture:
    drawn = ties[:MAX_NODES]
    first = -math.pi / 2 if len(drawn) > 2 else 0  # one or two lie level, and take less height
    nodes = [_node(tie, first + 2 * math.pi * n / len(drawn)) for n, tie in enumerate(drawn)]
    top = min([-HUB, *(min(node.text_y - LINE, node.centre.y - NODE) for node in nodes)]) - GAP
    bottom = max([HUB, *(max(node.text_y + LINE, node.centre.y + NODE) for node in nodes)]) + 2 * GAP
    return Picture(nodes, ties[MAX_NODES:], f"{-WIDTH / 2:.0f} {top:.0f} {WIDTH} {bottom - top:.0f}")


def _node(tie: Tie, angle: float) -> Node:
    centre = Point(round(RING[0] * math.cos(angle), 1), round(RING[1] * math.sin(angle), 1))
    length = math.hypot(*centre)
    inner, outer = (
        Point(round(centre.x * along / length, 1), round(centre.y * along / length, 1))
        for along in (HUB + GAP, length - NODE - GAP)
    )
    # The label goes on the side that no line crosses.
    text_y = centre.y - NODE - GAP - LINE - 3 if centre.y < -NODE else centre.y + NODE + LINE + 1
    tail, head = (outer, inner) if tie.direction == "in" else (inner, outer)
    return Node(tie, _shortened(tie.other.title), _shortened(tie.label), centre, round(text_y, 1), tail, head)


def _shortened(text: str) -> str:
    widths = accumulate(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)
    fitting = sum(width <= LABEL for width in widths)
    return text if fitting == len(text) else text[: fitting - 1].rstrip() + "…"
