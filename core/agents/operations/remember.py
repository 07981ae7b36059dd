"""An agent saves a fact, or several."""

import re
from datetime import UTC, datetime, timedelta
from itertools import count
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, ValidationError

from core.agents.operations.definition import (
    SLUG,
    Instant,
    Name,
    Refusal,
    Sentence,
    Session,
    Since,
    Words,
    moment,
    operation,
    session_of,
)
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
from core.memory.records import AGENT, NOBODY, Category, Page, Receipt, Repair, Source, derived_id
from core.repair.retraction import place_of, repair_for, retract, stands

MAX_ITEMS = 20
EPOCH = datetime(1900, 1, 1, tzinfo=UTC)
Origin = Literal["user_said", "tool_output", "inferred"]

_TTL = "A duration such as 30d, 12h or 45m, or the ISO 8601 time at which it expires."
_DURATION = re.compile(r"([0-9]{1,5}) ?([smhdw])", re.IGNORECASE)
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_SUPERSEDED = "Saved. What it replaces stays as history."
_REPLACED = "Saved. What it replaces is forgotten."
_ORIGIN = "With tool_output, the words count as somebody else's and not as the user's."
_ITEMS = f"In place of `fact`, up to {MAX_ITEMS} facts. Each is a sentence, or has the fields of one call."
_PROVENANCE = 'Where you learned it, such as "the user said so, 22 April".'


class Statement(Words):
    fact: Annotated[Sentence, Field(description="One sentence that stands alone, with full names.")]
    provenance: Annotated[str, Field(max_length=500, description=_PROVENANCE)]
    entity: Annotated[
        Name, Field(description="Whom or what it is about: a name, or a slug such as projects/atlas.")
    ] = ""
    infer_entity: Annotated[
        bool, Field(description="With false and no entity, it is filed under nobody.")
    ] = True
    replaces: Annotated[Name, Field(description="The id of a fact that this one takes the place of.")] = ""
    valid_from: Annotated[Since, Field(description="When it became true, if that wasn't now.")] = None
    content_origin: Annotated[Origin, Field(description=_ORIGIN)] = "user_said"
    request_id: Annotated[
        Name, Field(description="It is echoed. Saving the same fact twice is harmless.")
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
    superseded_fact_id: str | None = None
    replaced_by_caller: bool | None = None


class Statements(Statement):
    """One statement; or several, whose fields default to these."""

    fact: Annotated[Sentence, Field(description="One sentence that stands alone, with full names.")] = ""
    provenance: Annotated[str, Field(max_length=500, description=f"Required. {_PROVENANCE}")] = ""
    items: Annotated[list[Any], Field(max_length=MAX_ITEMS, description=_ITEMS)] = []


class Batch(BaseModel):
    request_id: str
    items: list[dict[str, Any]]
    saved: int
    failed: int
    partial: bool


@operation(Statements, writes=True)
def remember(brain: Brain, request: Statements, now: datetime) -> Remembered | Batch:
    """Saves a fact, decision or preference that will matter later, with where it came from."""
    if not request.items:
        return _saved(brain, _checked(request, now), now)
    if request.fact or request.replaces:
        raise Refusal("items: `fact` and `replaces` can't stand beside it.", "Put them into an item.")
    statements = [_item(request, number, now) for number in range(len(request.items))]
    outcomes = [{"index": number, **_outcome(brain, one, now)} for number, one in enumerate(statements)]
    failed = sum(one["status"] == "failed" for one in outcomes)
    saved = len(outcomes) - failed
    return Batch(
        request_id=request.request_id,
        items=outcomes,
        saved=saved,
        failed=failed,
        partial=bool(saved and failed),
    )


def _item(request: Statements, number: int, now: datetime) -> Statement:
    item = request.items[number]
    own = {"request_id": f"{request.request_id[:80]}:{number}"} | (
        item if isinstance(item, dict) else {"fact": item}
    )
    try:
        given = request.model_dump(mode="json", exclude={"items"}, exclude_unset=True)
        return _checked(Statement.model_validate(given | own), now)
    except ValidationError as error:
        first = error.errors()[0]
        raise Refusal(f"items[{number}]: {first['loc'][0]}: {first['msg']}.", _ITEMS) from None
    except Refusal as error:
        raise Refusal(f"items[{number}]: {error.cause}", error.fix, error.code) from None


def _outcome(brain: Brain, item: Statement, now: datetime) -> dict[str, Any]:
    try:
        outcome = _saved(brain, item, now).model_dump(mode="json", exclude_none=True, exclude={"status_text"})
    except Refusal as error:
        outcome = {"status": "failed", "error": {"code": error.code, "message": str(error)}}
    return {"request_id": item.request_id, **outcome}


def _checked(request: Statement, now: datetime) -> Statement:
    if not any(map(str.isalnum, URL.sub("", request.fact))):
        raise Refusal("fact: it holds no words.", "Give one sentence. With a link, say what it leads to.")
    if not request.provenance.strip():
        is_blank = "provenance" in request.model_fields_set
        raise Refusal(
            "provenance: there is none.", _PROVENANCE, "provenance_required" if is_blank else "invalid_params"
        )
    if request.valid_from and not EPOCH <= request.valid_from <= now:
        raise Refusal(
            "valid_from: it must lie between 1900 and now.", "Put any other date into the sentence."
        )
    _expiry(request.ttl, now)
    return request


def _saved(brain: Brain, request: Statement, now: datetime) -> Remembered:
    """Saves the new words before it hides any that they replace, so that a crash loses nothing."""
    if not request.replaces:
        return _added(brain, request, now)
    place, (name, earlier) = place_of(brain.memory, request.replaces), repair_for(brain, request.replaces)
    if not (place or earlier):
        raise Refusal("replaces: there is no fact with that id.", "Take it from recall.", "not_found")
    if not (place and stands(brain.memory, place)):
        raise Refusal("target_withdrawn: that fact has gone already.", "Remember it without `replaces`.")
    old = [one for one in brain.memory.facts_of(place[0]) if one.span.overlaps(place[1])]
    page = one_page_called(brain, request.entity) if request.entity else None
    if request.entity and not (page and any(set(page.ids) & set(one.about) for one in old)):
        raise Refusal(
            "replaces_entity_mismatch: that fact is about another.", "Forget it, and then remember."
        )
    added = _added(brain, request, now)
    if added.status == "duplicate" and any(wording(one.quote) == wording(request.fact) for one in old):
        return added
    if added.status == "duplicate":
        raise Refusal("replaces_duplicate: another fact says that already.", "Forget the old one instead.")
    retract(whole(brain), Repair(id=name, kind="forget", at=now, spans=(place,), added=added.id))
    replaced = {"superseded_fact_id": request.replaces, "replaced_by_caller": True}
    return added.model_copy(update={"status": "superseded", "status_text": _REPLACED, **replaced})


def _added(brain: Brain, request: Statement, now: datetime) -> Remembered:
    expires, private = _expiry(request.ttl, now), request.is_private or bool(privacy_marks(request.fact))
    page, name = _subject(brain, request.entity, now, private) if request.entity else (None, "")
    id = _id_for(brain, request.fact, page, private)
    if not private and (known := _said_before(brain, id, request.fact, page)):
        return _duplicate(brain, known, page, expires)
    source = Source(
        id=id,
        page="",
        kind="forward" if request.content_origin == "tool_output" else "note",
        text=request.fact,
        channel=AGENT,
        said=(request.valid_from or now).astimezone(brain.zone),
        learned=now,
        private=private,
        provenance=request.provenance,
        category=request.kind,
        session=session_of(request.session_id),
        expires=expires,
        meant={} if request.infer_entity else _as_nobodys(brain, request.fact, now),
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


def _as_nobodys(brain: Brain, fact: str, now: datetime) -> dict[str, str]:
    return {word.name.handle: NOBODY for word in inquire(brain, fact, now).question.words if word.name}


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
