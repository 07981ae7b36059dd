"""The queue of pages to look up, and running it: every hour, or at once for a page that was asked about."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from core.brain import Brain
from core.capture.clues import Subject, subject_of, withdraw_unfounded
from core.capture.meetings.agenda import events_on
from core.capture.provenance import AUTHORED
from core.errors import Conflict, Unavailable
from core.facts.truth import relations_from, relations_to
from core.facts.visibility import public
from core.facts.web_findings import attached_to
from core.language.names.handles import handle, spellings
from core.language.words.tokens import split
from core.memory.change import retrying
from core.memory.records import Fact, Lookup, Page
from core.upkeep.enrichment.matches import names_in_text
from core.upkeep.enrichment.probes import Prober
from core.upkeep.preferences import is_on

FLAG_BATCHES = 20  # of a hundred changed sources each, in one round
MAX_CHAIN, FAN_OUT = 3, 3  # steps from where a chain began, and pages that each step leads to
COMPETES = "competes_with"

PAGES = 10  # looked up in an hour: four requests each stay within GitHub's 60 without a token
PAGES_AT_ONCE = 3  # for somebody who is waiting; the rest of the chain follows in the next round
EXAMINED = 200  # pages in a round, with those that turn out to need nothing
SECONDS = 240  # after which a round starts on no further page


def _notice_changes(brain: Brain, now: datetime) -> None:
    """Queues look-ups for the authors and the important people and companies in changed sources.

    It reads only what has changed since it last ran, and also withdraws results whose clues have
    gone.
    """
    memory, seen = brain.memory, set[str]()
    for _ in range(FLAG_BATCHES):
        if not (flags := memory.to_review("enrich")):
            return
        facts = [fact for source in {flag.source for flag in flags} for fact in memory.facts_of(source)]
        named = memory.pages(id for fact in facts for id in fact.about).values()
        pages = {
            page.id: page for page in named if page.type in ("person", "company") and page.id not in seen
        }
        withdraw_unfounded(brain, pages.values())
        for subject in filter(None, (subject_of(brain, id) for id in pages)):
            if subject.tier < 3:
                enqueue(brain, Lookup(id=subject.page.id, tier=subject.tier, cause="tier", at=now))
        for fact in _bylines(facts):
            enqueue(brain, Lookup(id=fact.subject, tier=2, cause="post", chain=(fact.object,), at=now))
        seen |= pages.keys()
        memory.reviewed(flags)


def _notice_meetings(brain: Brain, now: datetime) -> None:
    """Queues look-ups for those at a meeting later today or tomorrow, in time for its brief."""
    today = now.astimezone(brain.zone).date()
    for event in (*events_on(brain, today), *events_on(brain, today + timedelta(days=1))):
        for page in event.attendees if event.start > now else ():
            enqueue(brain, Lookup(id=page.id, tier=1, cause="tier", at=now))


def enqueue(brain: Brain, lookup: Lookup) -> None:
    """Queues a look-up. A page that is waiting already keeps one entry, with its most pressing reason."""

    def attempt() -> None:
        change = brain.memory.change()
        if not (old := brain.memory.get(Lookup, lookup.id)):
            change.add(lookup).commit()
        elif (best := min(old, lookup, key=_urgency).but(tier=min(old.tier, lookup.tier))) != old:
            change.replace(old, best).commit()

    retrying(attempt)


def _urgency(lookup: Lookup) -> tuple[int, int, int]:
    """Returns a sort key that puts the most pressing look-up first."""
    return ("asked", "tier", "post").index(lookup.cause), lookup.tier, len(lookup.chain)


def _leads_from(brain: Brain, lookup: Lookup) -> list[Lookup]:
    """Returns the look-ups that follow from this one: a person's company, or a company's competitors.

    Only those that have pages in the brain count.
    """
    subject = subject_of(brain, lookup.id)
    leads_on = lookup.tier == 1 or (lookup.cause == "post" and subject and subject.kind == "person")
    if not subject or not leads_on or len(lookup.chain) >= MAX_CHAIN:
        return []
    brain, chain = public(brain), (*lookup.chain, lookup.id)
    pages = _employers(brain, subject) if subject.kind == "person" else _competitors(brain, subject.page)
    ids = list(dict.fromkeys(page.id for page in pages if page.type == "company" and page.id not in chain))
    tier = 1 if subject.kind == "person" else 2
    return [lookup.but(id=id, tier=tier, chain=chain, version=0) for id in ids[:FAN_OUT]]


def _bylines(facts: list[Fact]) -> Iterator[Fact]:
    by_post: dict[str, list[Fact]] = {}
    for fact in facts:
        if fact.predicate == AUTHORED and fact.origin == "fetched" and fact.pinned and not fact.hidden_by:
            by_post.setdefault(fact.object, []).append(fact)
    return (fact for authors in by_post.values() for fact in authors[:FAN_OUT])


def _employers(brain: Brain, subject: Subject) -> list[Page]:
    """Returns the pages of a person's employers, from the notes or else from a fetched profile."""
    told = [clue.ground for clue in subject.told if clue.kind == "employer"]
    named = brain.memory.named(map(handle, [] if told else subject.values("employer"))).values()
    return [*brain.memory.pages(told).values(), *(pages[0] for pages in named if len(pages) == 1)]


def _competitors(brain: Brain, page: Page) -> Iterator[Page]:
    yield from (one.object for one in relations_from(brain, page, COMPETES) if one.end is None)
    yield from (one.subject for one in relations_to(brain, page, COMPETES) if one.end is None)
    for text in (one.visible for one in attached_to(brain.memory, page) if one.form == "competitors"):
        words = split(text)
        keys = {key for start in range(len(words)) for _, key in spellings(words, start)}
        named = (other for pages in brain.memory.named(sorted(keys)).values() for other in pages)
        yield from (other for other in named if names_in_text(other.title, text))


def enrich(brain: Brain, now: datetime) -> tuple[int, int]:
    """Runs one round of look-ups. Returns how many pages were looked up, and how many still wait.

    If a service fails, it raises Unavailable at the end.
    """
    _notice_changes(brain, now)
    if not is_on(brain, "lookups"):
        return 0, 0
    _notice_meetings(brain, now)
    prober = Prober(brain, now)
    done = _work(prober, list(brain.memory.every(Lookup)), PAGES)
    if prober.failures:
        raise Unavailable(" ".join(errors[-1] for errors in prober.failures.values()))
    return done, sum(1 for _ in brain.memory.every(Lookup))


def look_up_now(brain: Brain, page: str, now: datetime) -> list[str]:
    """Runs a page's queued look-up at once. Returns the reasons why any of its queries must still wait."""
    prober = Prober(brain, now)
    _work(prober, list(brain.memory.get_many(Lookup, [page]).values()), PAGES_AT_ONCE)
    return list(prober.obstacles.values())


def _work(prober: Prober, lookups: Sequence[Lookup], most: int) -> int:
    brain, deadline = prober.brain, time.monotonic() + SECONDS
    waiting, examined, done = {one.id: one for one in lookups}, set[str](), 0
    while waiting and done < most and len(examined) < EXAMINED and time.monotonic() < deadline:
        lookup = waiting.pop(min(waiting.values(), key=lambda one: (_urgency(one), one.at)).id)
        examined.add(lookup.id)
        before = prober.asked
        is_complete = prober.look_up(lookup)
        done += prober.asked > before
        # Whom it leads to is recorded before it is struck off, so that a kill in between loses nobody.
        leads = _leads_from(brain, lookup)
        for lead in leads:
            enqueue(brain, lead)
        waiting |= brain.memory.get_many(Lookup, (lead.id for lead in leads if lead.id not in examined))
        if is_complete:
            with suppress(Conflict):  # it has been asked for again meanwhile
                brain.memory.change().remove(lookup).commit()
    return done
