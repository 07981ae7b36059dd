"""Sending the look-up services the queries that are due about one page, and attaching what is recognised.

A result is attached as sentences, so it can be searched, quoted and forgotten like any other source.
"""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from pydantic import RootModel

from core.brain import Brain
from core.capture.clues import Subject, detach, subject_of, withdraw_unfounded
from core.capture.spending import Meter, OverBudget, metered
from core.capture.steps import run_steps
from core.capture.tombstones import with_forgotten_hidden
from core.errors import Unavailable
from core.facts.addresses import linkable
from core.facts.web_findings import ADDRESSES, attached_to
from core.language.text.sentences import sentences
from core.language.voice import Voice, clipped, voice_for
from core.memory.change import Change, retrying
from core.memory.records import Dossier, Lookup, Page, Probe, Source, Task, derived_id
from core.ports.lookups import Detail, LookupService, Query, RateLimited, Result, Topic
from core.ports.models import NotServed
from core.upkeep.enrichment.matches import Match, recognised
from core.upkeep.preferences import is_on
from core.values import Mark

FRESH, FRESH_WHEN_ASKED = timedelta(days=30), timedelta(days=1)  # an answer this young isn't asked for again
FAILURES = 3  # after which a service is left alone for the rest of a round
PAUSES = "lookup-pauses"

_Pauses = RootModel[dict[str, float]]  # until when each service has asked to be left alone

MAX_ATTACHED, MAX_PROBES = 40, 60  # on one page
MATCHES = 5  # of one answer
CHANNEL = "lookup"

MAX_LINES, PROSE_LINES, LINE = 20, 4, 400
_MARKUP = re.compile(r"\[\d{1,3}\]|\]\([^)\s]{0,500}\)|[\[\]<>`*]")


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
            sources = _record(brain, current, answered, recognised(current, results))
            withdraw_unfounded(brain, [current.page])  # in case of a forgetting in between
            _drop_oldest(brain, current.page)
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
        _record(self.brain, subject, probe.but(outcome=outcome, cost=cost))


def _basis(subject: Subject, question: Question) -> str:
    """Returns a fingerprint of what an answer depends on, or "" if no answer could be recognised.

    A web search is made again only if its words change. Acquaintances are only ever known as
    co-authors.
    """
    if question.service.takes_hint:
        return subject.hint and derived_id(subject.name, subject.hint)
    useful = {one.value for one in subject.told if one.kind != "acquaintance" or question.topic == "papers"}
    return derived_id(subject.name, *sorted(useful)) if useful else ""


def _record(brain: Brain, subject: Subject, probe: Probe, matches: Sequence[Match] = ()) -> list[str]:
    """Stores a probe, its matches as sources and their steps in one commit. Returns the sources' ids."""
    memory = brain.memory

    def attempt() -> list[str]:
        change, old = memory.change(), memory.get(Dossier, subject.page.id)
        dossier, attached = old or Dossier(id=subject.page.id), attached_to(memory, subject.page)
        grounds, ids = dict(dossier.grounds), []
        for match in matches[:MATCHES]:
            if source := _attach(brain, change, subject, probe, match, attached):
                attached = [source, *(one for one in attached if one.id != source.id)]
                grounds.setdefault(source.id, match.clue.ground)
                ids.append(source.id)
        probes = _trail(dossier.probes, probe.but(attached=tuple(ids)))
        new = dossier.but(probes=probes, grounds=grounds)
        (change.replace(old, new) if old else change.add(new)).commit()
        return ids

    return retrying(attempt)


def _drop_oldest(brain: Brain, page: Page) -> None:
    """Deletes a page's oldest results beyond MAX_ATTACHED. Profiles go last, as others may rest on them."""
    sources = sorted(attached_to(brain.memory, page), key=lambda source: not source.marks)
    for source in sources[MAX_ATTACHED:]:
        detach(brain, source)


def _attach(
    brain: Brain, change: Change, subject: Subject, probe: Probe, match: Match, attached: Sequence[Source]
) -> Source | None:
    url = linkable(match.result.url)
    old = next((one for one in attached if (one.found_at, one.form) == (url, probe.topic)), None)
    if old and (old.hidden or old.learned == probe.at):  # its spans must hold, for an undo
        return old
    known = {line for one in attached if one is not old for line in one.text.split("\n")}
    text, marks = _written_out(subject.name, match.result, known)
    published = _day(match.result.published, probe.at)
    source = Source(
        id=old.id if old else derived_id(subject.page.id, url, probe.topic, probe.at),
        page=old.page if old else subject.page.id,
        kind="web",
        text=text,
        channel=CHANNEL,
        said=published or probe.at.astimezone(brain.zone),
        dated=published is not None,
        learned=probe.at.astimezone(brain.zone),
        form=probe.topic,
        marks=marks,
        found_at=url,
    )
    source = with_forgotten_hidden(brain, source)
    if not source.live or (not old and brain.memory.get(Source, source.id)):
        return old
    change.replace(old, source) if old else change.add(source)
    task = Task(id=source.id, steps=("words", "meaning") if brain.embedder else ("words",))
    pending = brain.memory.get(Task, source.id)
    change.replace(pending, task) if pending else change.add(task)
    return source


def _day(published: date | None, now: datetime) -> datetime | None:
    is_credible = published and date(1990, 1, 1) <= published <= now.date()
    return datetime.combine(published, time(12), UTC) if published and is_credible else None


def _trail(probes: Sequence[Probe], new: Probe) -> tuple[Probe, ...]:
    """Adds a probe to a page's history, where a question that keeps failing is listed once."""
    question = (new.service, new.topic)
    kept = (one for one in probes if one.outcome == "answered" or (one.service, one.topic) != question)
    return (*kept, new)[-MAX_PROBES:]


def _written_out(name: str, result: Result, known: Collection[str]) -> tuple[str, tuple[Mark, ...]]:
    """Writes a result as sentences, without the `known` lines. Returns the text and its marks.

    A mark opens each field's value, and an empty one ends it.
    """
    text, marks, seen = "", list[Mark](), set(known)
    for before, value, after, trait in _lines(voice_for(name), _plain(name), result):
        if (line := before + value + after) not in seen and text.count("\n") < MAX_LINES:
            start = len(text) + len(before)
            marks += [Mark(start, trait), Mark(start + len(value), "")] if before else []
            text += f"{line}\n"
            seen.add(line)
    return text.strip(), tuple(marks)


def _lines(voice: Voice, name: str, result: Result) -> Iterator[tuple[str, str, str, str]]:
    prose = " \n".join(_plain(one.value) for one in result.details if one.trait == "prose")
    for span in sentences(prose)[:PROSE_LINES]:
        yield "", clipped(span.of(prose), LINE), "", "prose"
    for detail in result.details:
        if detail.trait != "prose" and (value := _value(detail)):
            when = voice.period(detail.when) if detail.when else ""
            line = f"web_{detail.trait}_dated" if when else ""
            template = voice.line(line) or voice.line(f"web_{detail.trait}")
            before, after = (part.format(name=name, when=when) for part in template.split("{value}"))
            yield before, value, after, detail.trait


def _value(detail: Detail) -> str:
    if detail.trait in ADDRESSES:
        return linkable(detail.value)
    return clipped(_plain(detail.value), LINE).rstrip(".。")


def _plain(text: str) -> str:
    """Strips markup and control characters, so that web text can't pose as a link, image or citation."""
    kept = (" " if c.isspace() else c for c in text[: LINE * MAX_LINES])
    legible = "".join(c for c in kept if not unicodedata.category(c).startswith("C"))
    return " ".join(_MARKUP.sub("", legible).split())
