"""An agent saves one fact."""

import re
from datetime import datetime, timedelta
from itertools import count
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from core.agents.operations.definition import Refusal, operation
from core.agents.operations.fields import SLUG, Instant, Name, Sentence, Session, Words, moment, session_of
from core.answer.inquiry import inquire
from core.brain import Brain
from core.capture.saving import filed_under, page_to_file_under, save_statement
from core.capture.steps import finish_soon
from core.facts.claims import Claim, claims_from, claims_like, wording
from core.facts.pages import UNNAMED_TYPES, owner_page, pages_called, type_and_name
from core.facts.truth import relations_from
from core.facts.visibility import public, whole
from core.language.names.handles import MAX_NAME, handle
from core.language.requests.privacy_marks import privacy_marks
from core.language.words.tokens import URL
from core.memory.records import AGENT, Category, Page, Receipt, Source, derived_id

_TTL = "A duration such as 30d, 12h or 45m, or the ISO 8601 time at which it expires."
_DURATION = re.compile(r"([0-9]{1,5}) ?([smhdw])", re.IGNORECASE)
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_SUPERSEDED = "Saved. What it replaces stays as history."
_PROVENANCE = 'Where you learned it, such as "the user said so, 22 April".'


class Statement(Words):
    fact: Annotated[Sentence, Field(description="One sentence that stands alone, with full names.")]
    provenance: Annotated[str, Field(max_length=500, description=_PROVENANCE)]
    entity: Annotated[
        Name, Field(description="Whom or what it is about: a name, or a slug such as projects/atlas.")
    ] = ""
    kind: Category = "fact"
    ttl: Annotated[str, Field(max_length=50, description=_TTL)] = ""
    session_id: Session = ""


class Remembered(BaseModel):
    id: str
    status: Literal["inserted", "duplicate", "superseded"]
    status_text: str
    entity_slug: str | None
    valid_until: Instant | None


@operation(Statement, writes=True)
def remember(brain: Brain, request: Statement, now: datetime) -> Remembered:
    """Saves one fact, decision or preference that will matter later, with where it came from."""
    if not request.provenance.strip():
        raise Refusal("provenance: it is blank.", _PROVENANCE, "provenance_required")
    if not any(map(str.isalnum, URL.sub("", request.fact))):
        raise Refusal("fact: it holds no words.", "Give one sentence. With a link, say what it leads to.")
    expires, private = _expiry(request.ttl, now), request.is_private or bool(privacy_marks(request.fact))
    page, name = _subject(brain, request.entity, now, private) if request.entity else (None, "")
    id = _id_for(brain, request.fact, page, private)
    if not private and (known := _said_before(brain, id, request.fact, page)):
        return _duplicate(brain, known, page, expires)
    source = Source(
        id=id,
        page="",
        kind="note",
        text=request.fact,
        channel=AGENT,
        said=now.astimezone(brain.zone),
        learned=now,
        private=private,
        provenance=request.provenance,
        category=request.kind,
        session=session_of(request.session_id),
        expires=expires,
    )
    save_statement(whole(brain), filed_under(source, page, name) if page else source)
    finish_soon(whole(brain), [source.id])
    saved = claims_from(brain.memory, brain.memory.facts_of(source.id))
    ends_another = any(_ends_another(brain, claim) for claim in saved)
    return Remembered(
        id=source.id,
        status="superseded" if ends_another else "inserted",
        status_text="Saved, privately." if private else _SUPERSEDED if ends_another else "Saved.",
        entity_slug=_slug_of(brain, saved[0].about[0] if saved and saved[0].about else page),
        valid_until=expires,
    )


def _expiry(ttl: str, now: datetime) -> datetime | None:
    if duration := _DURATION.fullmatch(ttl := ttl.strip()):
        return now + timedelta(**{_UNITS[duration[2].lower()]: int(duration[1])})
    try:
        return moment(ttl) if ttl else None
    except ValueError:
        raise Refusal("ttl: it is neither a duration nor a time.", f"{_TTL} Write P30D as 30d.") from None


def _subject(brain: Brain, entity: str, now: datetime, private: bool) -> tuple[Page, str]:
    """Finds or makes the page for an entity. Returns it with the name by which the caller knows it."""
    owner_page(whole(brain), now)
    if page := one_page_called(brain, entity):
        return page, page.title
    type, name = type_and_name(brain, entity)
    if type in UNNAMED_TYPES or not handle(name) or len(name) > MAX_NAME:
        fix = f"Give a name of up to {MAX_NAME} characters, or a slug such as people/alice-wang."
        raise Refusal("entity: no page can be made for that.", fix)
    guesses = (one.guess for one in inquire(brain, name, now).unknown if one.handle == handle(name))
    type = type or next(filter(None, guesses), "concept")
    slug = entity if "/" in entity and re.fullmatch(SLUG, entity) else ""
    return page_to_file_under(whole(brain), type, name, now, private, slug), name


def one_page_called(brain: Brain, entity: str) -> Page | None:
    """Returns the page with this name or slug, or None. Raises Refusal if several have it."""
    if len(pages := pages_called(brain, entity)) > 1:
        slugs = ", ".join(page.slug for page in pages)
        raise Refusal("entity: several pages go by that name.", f"Give one of their slugs: {slugs}.")
    return next(iter(pages), None)


def _said_before(brain: Brain, id: str, fact: str, page: Page | None) -> Claim | None:
    claims = claims_from(brain.memory, brain.memory.facts_of(id)) or claims_like(brain, fact)
    same = (claim for claim in claims if wording(claim.text) == wording(fact))
    return next((one for one in same if not page or page.id in (each.id for each in one.about)), None)


def _duplicate(brain: Brain, known: Claim, page: Page | None, expires: datetime | None) -> Remembered:
    """Reports a fact as known already, and makes it last as long as either copy was meant to."""
    until = known.source.expires and expires and max(known.source.expires, expires)
    brain.memory.update(Source, known.source.id, lambda old: old.but(expires=until))
    return Remembered(
        id=known.id,
        status="duplicate",
        status_text="It was already known.",
        entity_slug=_slug_of(brain, page or next(iter(known.about), None)),
        valid_until=until,
    )


def _id_for(brain: Brain, fact: str, page: Page | None, private: bool) -> str:
    """Derives a fact's id, which is the same on every call until the fact is forgotten or made private."""
    memory = brain.memory.whole  # or a private fact that is sent twice would be saved twice
    for generation in count():
        id = derived_id(
            brain.id, wording(fact), page and page.id, "private" if private else "world", generation
        )
        old = memory.get(Source, id)
        if not memory.get(Receipt, id) or (old and old.live and old.private == private):
            return id
    raise AssertionError


def _ends_another(brain: Brain, claim: Claim) -> bool:
    for fact in (one for one in claim.facts if one.object and one.predicate in brain.schema.predicates):
        subject = brain.memory.page(fact.subject)
        tenures = relations_from(brain, subject, fact.predicate) if subject else []
        for own in (one for one in tenures if fact in one.facts):
            begins_here, ends_here = own.facts[0] == fact, fact.phase == "ends" and len(own.facts) > 1
            if ends_here or (begins_here and own.start and any(one.end == own.start for one in tenures)):
                return True
    return False


def _slug_of(brain: Brain, page: Page | None) -> str | None:
    """Returns a page's slug as an agent may see it now that the fact is saved. None if it is private."""
    seen = page and public(brain).memory.page(page.id)
    return seen.slug if seen else None
