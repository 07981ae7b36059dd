"""The site's forms for putting a page right, and its buttons for forgetting and taking that back."""

from dataclasses import dataclass
from datetime import date, datetime

from starlette.responses import Response

from core.chat.outbox import SITE
from core.errors import BadInput, NotFound
from core.facts.pages import UNNAMED_TYPES, pages_called
from core.language.names.handles import MAX_NAME, handle
from core.memory.records import OWNER, Page, Repair, Source, new_id
from core.repair import jobs, merges, retraction
from core.repair.hiding import GRACE
from core.repair.undo import queue_next_share
from handlers.web.rendering import redirect
from handlers.web.visiting import Visitor

LISTED = 100


def rename(visitor: Visitor) -> Response:
    page, name = _page(visitor), _line(visitor, "name")
    if not handle(name):
        raise BadInput("A name needs a letter or a digit.")
    repair = Repair(id=new_id(), kind="rename", at=visitor.now)
    merges.rename(visitor.brain, repair, page, name, page.title)  # notes still have the old one
    return _done(visitor, page, did="renamed", repair=repair.id)


def set_job(visitor: Visitor) -> Response:
    page, firm, role = _page(visitor), _line(visitor, "firm"), _line(visitor, "role")
    note = jobs.correct_job(visitor.brain, page, firm, role, SITE, visitor.now)
    return _done(visitor, page, did="job" if note else "nothing", note=note)


def merge(visitor: Visitor) -> Response:
    page, name = _page(visitor), _line(visitor, "other")
    others = [one for one in pages_called(visitor.brain, name) if one.id != page.id and one.type == page.type]
    if len(others) != 1:
        slugs = ", ".join(one.slug for one in others)
        raise BadInput(
            f"Several pages go by that name. Give one of: {slugs}."
            if others
            else f"No other {page.type} is called “{name}”. Give the name as its page has it."
        )
    repair = Repair(id=new_id(), kind="merge", at=visitor.now)
    return _done(
        visitor, merges.merge(visitor.brain, repair, page, others[0]), did="merged", repair=repair.id
    )


def retype(visitor: Visitor) -> Response:
    """With no type, the page goes and the notes that name it stay."""
    brain, page, type = visitor.brain, _page(visitor), visitor.field("type")
    if not type:
        own = (source for id in page.ids for source in brain.memory.sources_of(id))
        if any(one.kind != "web" and one.form != "contact" and one.visible.strip() for one in own):
            raise BadInput("That page has words of its own, which would go too. Choose a kind, or forget it.")
        return redirect("/", did="removed", repair=retraction.discard(brain, page, visitor.now))
    if type not in brain.schema.types or type in UNNAMED_TYPES:
        raise BadInput("There is no such kind of page.")
    merges.retype(brain, repair := Repair(id=new_id(), kind="rename", at=visitor.now), page, type)
    return _done(visitor, page, did="retyped", repair=repair.id)


def _page(visitor: Visitor) -> Page:
    page = visitor.brain.memory.page(visitor.field("page"))
    if not (page and page.handles) or page.id == OWNER:
        raise NotFound("That page has gone. It may have been forgotten or removed.")
    return page


def _line(visitor: Visitor, name: str) -> str:
    if len(text := " ".join(visitor.field(name).split())) > MAX_NAME:
        raise BadInput(f"A {name} holds at most {MAX_NAME} characters. Shorten it.")
    return text


def _done(visitor: Visitor, page: Page, **query: str) -> Response:
    return redirect(visitor.path_of(page.id, otherwise="/"), **query)


@dataclass(frozen=True, slots=True)
class Forgotten:
    """It is described without its words or its name, which show nowhere once they are forgotten."""

    id: str
    at: datetime
    page_type: str
    passages: int
    words: int
    source: Source | None  # the first, of which only its kind and time are shown
    about: list[Page]  # those that are still there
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
        return redirect(visitor.path_of(page, otherwise="/forgotten"), did="forgot_some", repair=repair.id)
    return redirect(visitor.back("/forgotten"), did="forgot", repair=repair.id)


def undo(visitor: Visitor) -> Response:
    """Takes back a repair, or the note that a button made."""
    if note := visitor.field("note"):
        retraction.forget_source(visitor.brain, note, visitor.now)
        return redirect(visitor.back("/"), did="undone")
    repair = retraction.bring_back(visitor.brain, visitor.field("repair"), visitor.now)
    if is_unfinished := retraction.is_unfinished(visitor.brain, repair):
        queue_next_share(visitor.brain, visitor.brain.queues()["jobs"])
    source = _first_source(visitor, repair)
    pages = (repair.page, *(page.id for page in repair.before), source.page if source else "")
    back = visitor.back(visitor.path_of(*pages, otherwise="/forgotten"))
    return redirect(back, did="undoing" if is_unfinished else "undone")


def forgotten(visitor: Visitor) -> Response:
    repairs = retraction.undoable(visitor.brain, visitor.now)
    start = visitor.number("from") or 0
    listed = [_described(visitor, repair) for repair in repairs[start : start + LISTED]]
    later = start + LISTED if repairs[start + LISTED :] else None
    return visitor.show("forgotten", forgotten=listed, later=later)


def _described(visitor: Visitor, repair: Repair) -> Forgotten:
    memory, at, places = visitor.brain.memory, repair.at.astimezone(visitor.now.tzinfo), set(repair.spans)
    page, source = memory.get(Page, repair.page), _first_source(visitor, repair)
    own = [span for id, span in places if source and id == source.id]
    facts = (
        one for one in (memory.facts_of(source.id) if source else ()) if any(map(one.span.overlaps, own))
    )
    about = memory.pages(id for fact in facts for id in fact.about if id != OWNER).values()
    return Forgotten(
        id=repair.id,
        at=at,
        page_type=page.type if page else "",
        passages=len(places),
        words=sum(len(span.of(source.text).split()) for span in own) if source else 0,
        source=source,
        about=list({one.id: one for one in about if one.handles}.values())[:3],
        erased_on=(at + GRACE).date(),
    )


def _first_source(visitor: Visitor, repair: Repair) -> Source | None:
    return visitor.brain.memory.get(Source, repair.spans[0][0]) if repair.spans else None
