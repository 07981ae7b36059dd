"""Facts as a list, with the pages that fit a query, packed into a budget."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import accumulate, islice
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field

from core.agents.operations.definition import (
    Budget,
    Budgeted,
    Instant,
    Name,
    Session,
    Since,
    operation,
    session_of,
    spending,
    tokens_in,
)
from core.agents.operations.remember import one_page_called
from core.answer.page_search import Found, search
from core.brain import Brain
from core.facts.claims import Claim, claims_in_turn, superseded
from core.facts.pages import type_and_name
from core.language.names.handles import handle
from core.language.words.terms import terms
from core.memory.records import Category, Fact

READ = 2000  # the newest facts that a filter looks through
FACTS, PAGES, MOST = 50, 10, 100

Evidence = Literal["alias_hit", "exact_title_match", "keyword_exact", "weak_semantic"]
Safety = Literal["exists", "probable", "unknown"]


class Recall(BaseModel):
    query: Annotated[str, Field(max_length=4000, description="Words or a question to search for.")] = ""
    entity: Annotated[Name, Field(description="Only facts about this name or slug.")] = ""
    grep: Annotated[Name, Field(description="Only facts that contain this text.")] = ""
    since: Since = None
    session_id: Session = ""
    include_expired: Annotated[bool, Field(description="Also facts that later ones have ended.")] = False
    supersessions: Annotated[bool, Field(description="Only those.")] = False
    limit: Annotated[float, Field(allow_inf_nan=False, description=f"Of each list; at most {MOST}.")] = 0
    budget_tokens: Budget = 0
    budget_policy: Annotated[
        Literal["facts_first", "query_first"] | None,
        BeforeValidator(lambda given: given or None),
        Field(description="Whether the facts or the query's pages get the budget first."),
    ] = None


class Recalled(BaseModel):
    id: int  # the protocol keeps a number for its oldest clients; nothing takes it
    fact_id: str
    fact: str
    kind: Category
    entity_slug: str | None
    provenance: str
    valid_from: Instant
    valid_until: Instant | None
    visibility: Literal["world", "private"]


class Match(BaseModel):
    slug: str
    title: str
    chunk: str
    evidence: Evidence
    create_safety: Safety
    provenance: str


class Recollection(Budgeted):
    facts: list[Recalled]
    total: int
    results: list[Match] | None = None
    search_degraded: str | None = None
    budget_packing: dict[str, Any] | None = None


@operation(Recall, writes=False)
def recall(brain: Brain, request: Recall, now: datetime) -> Recollection:
    """Gives saved facts: those about an entity, those that fit a query, or else the newest.

    With a query it also gives the pages that fit. Use it before asking the user what they may have said.
    """
    limit, query = min(max(int(request.limit), 0), MOST), request.query.strip()
    brain = brain.without_language_model()  # the protocol promises that this verb is cheap
    found, degraded = search(brain, query, now, limit or PAGES) if query else ([], "")
    claims = _filtered(brain, request, _facts_for(brain, request, found, now), now)
    facts, matches = list(map(recalled, islice(claims, limit or FACTS))), [match(one, query) for one in found]
    costs = [tokens_in(one.fact) for one in facts], [tokens_in(one.title, one.chunk) for one in matches]
    room = int(request.budget_tokens) if request.budget_tokens > 0 else sum(map(sum, costs))
    pages_first = request.budget_policy == "query_first" and bool(query) and request.budget_tokens > 0
    kept_facts = _fitting(costs[0], room - (sum(_fitting(costs[1], room)) if pages_first else 0))
    kept_matches = _fitting(costs[1], room - sum(kept_facts))
    dropped = len(facts) + len(matches) - len(kept_facts) - len(kept_matches)
    result = Recollection.model_validate(
        {"facts": facts[: len(kept_facts)], "total": len(kept_facts)}
        | spending(request.budget_tokens, sum(kept_facts) + sum(kept_matches), dropped)
    )
    if request.budget_policy:
        result.budget_packing = _packing(request, pages_first, costs, (kept_facts, kept_matches))
    if query:
        result.results = matches[: len(kept_matches)]
    if query and (degraded or not brain.embedder):
        result.search_degraded = degraded or "Only keywords were used, because no embedding model is set."
    return result


def _packing(
    request: Recall, pages_first: bool, costs: Sequence[Sequence[int]], kept: Sequence[Sequence[int]]
) -> dict[str, Any]:
    """The protocol's account of how a budget was spent."""
    reasons = {
        "no_query": request.budget_policy == "query_first" and not request.query.strip(),
        "no_positive_finite_budget": request.budget_tokens <= 0,
        "budget_below_one": request.budget_tokens < 1,
        "no_candidates": not any(costs),
        "first_items_exceed_budget": not any(kept),
        "packed": True,
    }
    arms = {
        name: {"candidates": len(every), "kept": len(own), "dropped": len(every) - len(own), "used": sum(own)}
        for name, every, own in zip(("facts", "results"), costs, kept, strict=True)
    }
    applied = pages_first or (request.budget_policy == "facts_first" and request.budget_tokens >= 1)
    reason = next(name for name, holds in reasons.items() if holds)
    return {
        "policy": "query_first" if pages_first else "facts_first",
        "applied": applied,
        "reason": reason,
        **arms,
    }


def recalled(claim: Claim) -> Recalled:
    """Converts a claim to the protocol's form of a fact."""
    return Recalled(
        id=int(claim.id[:12], 16),
        fact_id=claim.id,
        fact=claim.text,
        kind=claim.category,
        entity_slug=claim.about[0].slug if claim.about else None,
        provenance=claim.provenance,
        valid_from=claim.began,
        valid_until=claim.source.expires,
        visibility=claim.facts[0].visibility,
    )


def match(found: Found, query: str) -> Match:
    """Converts a search hit to the protocol's form, with why it matched and if it is the page named."""
    page, name = found.page, handle(query)
    evidence: Evidence = "keyword_exact" if "words" in found.why else "weak_semantic"
    safety: Safety = "probable" if set() < set(terms(query)) <= set(terms(page.title)) else "unknown"
    if name and (name == handle(page.title) or name in map(handle, page.aliases)):
        evidence, safety = "exact_title_match" if name == handle(page.title) else "alias_hit", "exists"
    return Match(
        slug=page.slug,
        title=page.title,
        chunk=found.snippet,
        evidence=evidence,
        create_safety=safety,
        provenance=page.slug,
    )


def _fitting(costs: Sequence[int], room: int) -> Sequence[int]:
    """Returns the leading costs that fit in `room` together, stopping at the first that doesn't."""
    return costs[: sum(total <= room for total in accumulate(costs))]


def _facts_for(brain: Brain, request: Recall, found: list[Found], now: datetime) -> Iterable[Fact]:
    memory = brain.memory
    if request.entity and (page := one_page_called(brain, request.entity)):
        is_filtered = request.grep or request.session_id or request.since or request.supersessions
        return memory.timeline_until(
            page, now.astimezone(brain.zone).date(), READ if is_filtered else 4 * MOST
        )
    if request.entity:
        return memory.loose(filter(None, [handle(type_and_name(brain, request.entity)[1])]), READ)
    if request.query.strip():
        places = [one.place for one in found if one.place]
        return (fact for id, span in places for fact in memory.facts_of(id) if fact.span.overlaps(span))
    return islice(memory.newest(Fact), READ)


def _filtered(brain: Brain, request: Recall, facts: Iterable[Fact], now: datetime) -> Iterator[Claim]:
    session, grep = session_of(request.session_id), request.grep.casefold()
    for claims in claims_in_turn(brain.memory, facts):
        over = superseded(brain, claims, now)
        yield from (
            claim
            for claim in claims
            if grep in claim.text.casefold()
            and session in ("", claim.source.session)
            and (not request.since or claim.began >= request.since)
            and (
                claim.id in over if request.supersessions else request.include_expired or claim.id not in over
            )
        )
