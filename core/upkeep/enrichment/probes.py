"""Sending the look-up services the queries that are due about one page."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from pydantic import RootModel

from core.brain import Brain
from core.capture.clues import Subject, subject_of, withdraw_unfounded
from core.capture.spending import Meter, OverBudget, metered
from core.capture.steps import run_steps
from core.errors import Unavailable
from core.memory.records import Dossier, Lookup, Probe, derived_id
from core.ports.lookups import LookupService, Query, RateLimited, Topic
from core.ports.models import NotServed
from core.upkeep.enrichment.matches import recognised
from core.upkeep.enrichment.results import drop_oldest, record
from core.upkeep.preferences import is_on

FRESH, FRESH_WHEN_ASKED = timedelta(days=30), timedelta(days=1)  # an answer this young isn't asked for again
FAILURES = 3  # after which a service is left alone for the rest of a round
PAUSES = "lookup-pauses"

_Pauses = RootModel[dict[str, float]]  # until when each service has asked to be left alone


class Question(NamedTuple):
    """One topic to ask one service about."""

    service: LookupService
    topic: Topic


@dataclass(slots=True)
class Prober:
    """Queries the look-up services for one round, and keeps track of their failures."""

    brain: Brain
    now: datetime
    asked: int = 0
    failures: dict[str, list[str]] = field(default_factory=dict)  # by service
    obstacles: dict[str, str] = field(default_factory=dict)  # why a service's questions wait

    def look_up(self, lookup: Lookup) -> bool:
        """Asks every question that is due about a page. Returns False if any has to wait."""
        tried: set[Question] = set()
        is_complete = True
        # Read afresh for each question: the last answer may be a clue, and something may have been forgotten.
        while is_on(self.brain, "lookups") and (subject := subject_of(self.brain, lookup.id)):
            for question in (one for one in self.due(subject, lookup) if one not in tried):
                tried.add(question)
                if self.is_open(question.service):
                    is_complete &= self.put(question, subject, lookup)
                    break
                is_complete = False
            else:
                return is_complete
        return is_on(self.brain, "lookups")

    def due(self, subject: Subject, lookup: Lookup) -> Iterator[Question]:
        """Yields the questions that suit the look-up's tier, have clues, and lack a recent answer."""
        dossier = self.brain.memory.get(Dossier, subject.page.id) or Dossier(id=subject.page.id)
        since = self.now - (FRESH_WHEN_ASKED if lookup.cause == "asked" else FRESH)
        answered = {
            (one.service, one.topic, one.basis)
            for one in dossier.probes
            if one.outcome == "answered" and one.at > since and set(one.attached) <= dossier.grounds.keys()
        }
        for service in self.brain.lookups():
            for topic in service.topics(subject.kind):
                basis = _basis(subject, Question(service, topic))
                if (
                    basis
                    and (lookup.tier == 1 or topic == "profile")
                    and (service.name, topic, basis) not in answered
                ):
                    yield Question(service, topic)

    def services_for(self, subject: Subject) -> list[LookupService]:
        """Returns the services to which a full look-up would send the subject's name."""
        return [
            service
            for service in self.brain.lookups()
            if any(_basis(subject, Question(service, topic)) for topic in service.topics(subject.kind))
        ]

    def is_open(self, service: LookupService) -> bool:
        """Whether a service may be asked: it hasn't asked for a pause, or failed too often this round."""
        until = self.brain.memory.state(_Pauses, PAUSES).root.get(service.name, 0)
        if self.now.timestamp() < until:
            self.obstacles.setdefault(service.name, f"{service.name} has asked for a pause.")
            return False
        return len(self.failures.get(service.name, ())) < FAILURES

    def put(self, question: Question, subject: Subject, lookup: Lookup) -> bool:
        """Pays for and asks one question, and attaches the matches. Returns False if it must wait."""
        brain, (service, topic) = self.brain, question
        probe = Probe(
            at=self.now,
            service=service.name,
            topic=topic,
            cause=lookup.cause,
            chain=lookup.chain,
            basis=_basis(subject, question),
            cost=service.price,
        )
        try:
            with Meter(brain, self.now).paying(service.price):
                results = service.find(
                    Query(subject.name, subject.kind, topic, subject.hint, subject.accounts)
                )
        except Unavailable as error:
            self.note(error, probe, subject)
            return False
        self.asked += 1
        if current := subject_of(brain, lookup.id):
            answered = probe.but(seen=len(results))
            sources = record(brain, current, answered, recognised(current, results))
            withdraw_unfounded(brain, [current.page])  # in case of a forgetting in between
            drop_oldest(brain, current.page)
            run_steps(metered(brain, self.now), sources)
        return True

    def note(self, error: Unavailable, probe: Probe, subject: Subject) -> None:
        """Records why a question went unanswered, and pauses a service that has limited our rate."""
        memory = self.brain.memory
        self.obstacles[probe.service] = str(error)
        if isinstance(error, OverBudget):
            return
        if isinstance(error, RateLimited):
            pause = {probe.service: self.now.timestamp() + error.seconds}
            memory.set_state(PAUSES, _Pauses(memory.state(_Pauses, PAUSES).root | pause))
        else:
            self.failures.setdefault(probe.service, []).append(str(error))
        outcome = "limited" if isinstance(error, RateLimited) else "failed"
        cost = 0 if isinstance(error, NotServed) else probe.cost
        record(self.brain, subject, probe.but(outcome=outcome, cost=cost))


def _basis(subject: Subject, question: Question) -> str:
    """Returns a fingerprint of what an answer depends on, or "" if no answer could be recognised.

    A web search is made again only if its words change. Acquaintances are only ever known as
    co-authors.
    """
    if question.service.takes_hint:
        return subject.hint and derived_id(subject.name, subject.hint)
    useful = {one.value for one in subject.told if one.kind != "acquaintance" or question.topic == "papers"}
    return derived_id(subject.name, *sorted(useful)) if useful else ""
