"""The pages that only read: the front page, a search, a page, a source, the lists."""

from datetime import timedelta

from starlette.responses import Response

from core.agents.operations import searches
from core.agents.operations.page_reads import list_pages
from core.answer.briefs.dossier import authors_of, dossier, excerpt_at
from core.answer.citations import distinct
from core.answer.inquiry import inquire
from core.answer.kinds.promise_lists import Promise, open_with
from core.answer.routes import ask
from core.capture.readers import intent_of
from core.chat.access.source_links import spans_as_text, spans_in
from core.errors import BadInput, NotFound
from core.facts.pages import owner_page
from core.language.voice import voice
from core.memory.records import OWNER, OWNER_SLUG, Page
from core.upkeep.health import troubles
from core.upkeep.open_questions import pending_questions
from handlers.web.answers import laid_out
from handlers.web.picture import picture
from handlers.web.rendering import MAX_QUERY
from handlers.web.visiting import Visitor

RESULTS = 20
GLANCE = 6  # of each kind of thing on the front page
LATELY = timedelta(days=90)
STEP = 100  # pages of a list, or facts of a timeline, shown at once
MAX_FACTS = 2000


def front(visitor: Visitor) -> Response:
    memory, today = visitor.brain.memory, visitor.today
    facts = memory.between(today - LATELY, today, 10 * GLANCE)
    named = memory.pages(id for fact in facts for id in fact.about if id != OWNER).values()
    promises, lately = open_with(memory, []), distinct(facts)[:GLANCE]
    return visitor.show(
        "front",
        troubles=troubles(visitor.brain, visitor.now),
        questions=len(pending_questions(visitor.brain, voice())),
        promises=promises[:GLANCE],
        more_promises=len(promises) > GLANCE,
        lately=lately,
        authors=authors_of(memory, lately),
        named=list({page.id: page for page in named}.values())[:GLANCE],
    )


def search(visitor: Visitor) -> Response:
    """A question is answered too. Nothing typed here is saved or obeyed."""
    brain, now, query = visitor.brain, visitor.now, visitor.field("q").strip()
    if len(query) > MAX_QUERY:
        raise BadInput(f"A search holds at most {MAX_QUERY:,} characters. Shorten it.")
    if not query or visitor.from_elsewhere:  # another site mustn't be able to run up a bill with the models
        return visitor.show("search", query=query, answer=None, found=None)
    intent = intent_of(query)
    answer = ask(inquire(brain, intent.body.of(query), now)) if intent.kind == "ask" else None
    found = searches.search(brain, now, query=query, limit=RESULTS)
    layout = laid_out(answer) if answer and (answer.found or not intent.tentative) else None
    return visitor.show("search", query=query, answer=layout, found=found)


def page(visitor: Visitor) -> Response:
    limit = min(visitor.number("facts") or STEP, MAX_FACTS)
    known = dossier(visitor.brain, _page_at(visitor, visitor.field("slug")), visitor.now, limit)
    more = min(4 * limit, MAX_FACTS) if known.has_older and limit < MAX_FACTS else None
    return visitor.show("page", dossier=known, picture=picture(known.ties), more=more)


def source(visitor: Visitor) -> Response:
    spans, start = spans_in(visitor.field("quote")), visitor.number("from")
    if not (excerpt := excerpt_at(visitor.brain.memory, visitor.field("id"), spans, start)):
        raise NotFound("There is no such note. It may have been forgotten.")
    return visitor.show(
        "source", excerpt=excerpt, spans=spans, start=start, query=f"quote={spans_as_text(spans)}&"
    )


def listing(visitor: Visitor) -> Response:
    brain, type, start = visitor.brain, visitor.field("type") or "person", visitor.number("from") or 0
    pages = list_pages(brain, visitor.now, type=type).pages
    if type == "note":  # their slugs begin with their dates
        pages.reverse()
    else:
        pages.sort(key=lambda page: page.title.casefold())
    later = start + STEP if pages[start + STEP :] else None
    shown = pages[start : start + STEP]
    return visitor.show(
        "listing", type=type, types=brain.schema.types, pages=shown, count=len(pages), later=later
    )


def promises(visitor: Visitor) -> Response:
    groups: dict[str, list[Promise]] = {"You owe": [], "Owed to you": [], "Between others": []}
    for one in open_with(visitor.brain.memory, []):
        to_me = not one.creditor or one.creditor.id == OWNER
        groups["You owe" if one.debtor.id == OWNER else "Owed to you" if to_me else "Between others"].append(
            one
        )
    return visitor.show("promises", groups=groups)


def _page_at(visitor: Visitor, slug: str) -> Page:
    memory = visitor.brain.memory
    if slug == OWNER_SLUG:
        return owner_page(visitor.brain, visitor.now)
    if len(slug) > 250 or not (found := memory.page(memory.slugged([slug]).get(slug, ""))):
        raise NotFound("There is no such page. It may have been renamed or forgotten: try a search.")
    return found
