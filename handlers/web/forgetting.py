"""Forgetting with a button, and taking it back."""

from dataclasses import dataclass
from datetime import date, datetime

from starlette.responses import Response

from core.memory.records import Page, Repair, Source
from core.repair import retraction
from core.repair.hiding import GRACE
from handlers.web.rendering import page_path, redirect
from handlers.web.visiting import Visitor

LISTED = 100


@dataclass(frozen=True, slots=True)
class Forgotten:
    """It is described without its words or its name, which show nowhere once they are forgotten."""

    id: str
    at: datetime
    page_type: str
    passages: int
    said: date | None
    erased_on: date


def forget(visitor: Visitor) -> Response:
    brain, now = visitor.brain, visitor.now
    if page := visitor.field("page"):
        repair = retraction.forget_page(brain, page, now)
    elif source := visitor.field("source"):
        repair = retraction.forget_source(brain, source, now)
    else:
        repair = retraction.forget_facts(brain, visitor.field("facts").split(), now)
    if page and not repair.page:  # the page stays while some of its sentences are left
        return redirect(f"{_path_of(visitor, page)}?forgot={repair.id}&some=1")
    return redirect(f"{_path_of(visitor, visitor.field('back'))}?forgot={repair.id}")


def undo(visitor: Visitor) -> Response:
    repair = retraction.bring_back(visitor.brain, visitor.field("repair"), visitor.now)
    source = _first_source(visitor, repair)
    pages = (visitor.field("back"), repair.page, *(page.id for page in repair.before))
    return redirect(f"{_path_of(visitor, *pages, source.page if source else '')}?undone=1")


def forgotten(visitor: Visitor) -> Response:
    repairs = retraction.undoable(visitor.brain, visitor.now)
    start = visitor.number("from") or 0
    listed = [_described(visitor, repair) for repair in repairs[start : start + LISTED]]
    later = start + LISTED if repairs[start + LISTED :] else None
    return visitor.show("forgotten", forgotten=listed, later=later)


def _described(visitor: Visitor, repair: Repair) -> Forgotten:
    page, source = visitor.brain.memory.get(Page, repair.page), _first_source(visitor, repair)
    at = repair.at.astimezone(visitor.now.tzinfo)
    said = source.said.date() if source and source.dated else None
    return Forgotten(
        repair.id, at, page.type if page else "", len(set(repair.spans)), said, (at + GRACE).date()
    )


def _first_source(visitor: Visitor, repair: Repair) -> Source | None:
    return visitor.brain.memory.get(Source, repair.spans[0][0]) if repair.spans else None


def _path_of(visitor: Visitor, *ids: str) -> str:
    """Of the first of these pages that is still there."""
    pages = visitor.brain.memory.pages(ids)
    return next((page_path(pages[id].slug) for id in ids if id in pages), "/forgotten")
