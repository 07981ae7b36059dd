"""Running the queued look-ups: every hour, or at once for a page that somebody has asked about."""

import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from core.brain import Brain
from core.errors import Conflict, Unavailable
from core.memory.records import Lookup
from core.upkeep.enrichment.backlog import enqueue, leads_from, notice_changes, notice_meetings, urgency
from core.upkeep.enrichment.probes import Prober
from core.upkeep.preferences import is_on

PAGES = 10  # looked up in an hour: four requests each stay within GitHub's 60 without a token
PAGES_AT_ONCE = 3  # for somebody who is waiting; the rest of the chain follows in the next round
EXAMINED = 200  # pages in a round, with those that turn out to need nothing
SECONDS = 240  # after which a round starts on no further page


def enrich(brain: Brain, now: datetime) -> tuple[int, int]:
    """Runs one round of look-ups. Returns how many pages were looked up, and how many still wait.

    If a service fails, it raises Unavailable at the end.
    """
    notice_changes(brain, now)
    if not is_on(brain, "lookups"):
        return 0, 0
    notice_meetings(brain, now)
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
        lookup = waiting.pop(min(waiting.values(), key=lambda one: (urgency(one), one.at)).id)
        examined.add(lookup.id)
        before = prober.asked
        is_complete = prober.look_up(lookup)
        done += prober.asked > before
        # Whom it leads to is recorded before it is struck off, so that a kill in between loses nobody.
        leads = leads_from(brain, lookup)
        for lead in leads:
            enqueue(brain, lead)
        waiting |= brain.memory.get_many(Lookup, (lead.id for lead in leads if lead.id not in examined))
        if is_complete:
            with suppress(Conflict):  # it has been asked for again meanwhile
                brain.memory.change().remove(lookup).commit()
    return done
