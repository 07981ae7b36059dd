"""Reading what look-ups have attached to a page, and the trail of which service was asked what.

An attached source gives no facts, so it can't change a relation, a timeline or what counts as recent.
It is only ever quoted, as the web's word.
"""

from collections.abc import Iterator
from datetime import date
from itertools import groupby, islice, pairwise, zip_longest
from typing import NamedTuple

from core.brain import Brain
from core.facts.addresses import host
from core.facts.claims import sentence_fact
from core.facts.truth import relations_from, relations_to
from core.language.text.sentences import sentences
from core.language.voice import Voice
from core.language.words.terms import terms
from core.memory.records import OWNER, Dossier, Fact, Page, Probe, Source
from core.memory.repository import Memory
from core.values import Span, When

ADDRESSES = ("picture", "website", "account")
TIES = 20  # of each kind, the newest that are compared with the web
_STATED_BY = {"works_at": "employer", "lives_in": "location", "advises": ""}  # predicate -> a profile's field


class WebLine(NamedTuple):
    """One sentence of a source that a look-up attached."""

    fact: Fact  # a stand-in that is stored nowhere
    source: Source
    trait: str  # the field of a profile that it gives, if any


def attached_to(memory: Memory, page: Page) -> list[Source]:
    """Gives the live sources that look-ups have attached to the page, newest first."""
    sources = (source for id in page.ids for source in memory.sources_of(id)) if page.handles else ()
    return [source for source in sources if source.found_at and source.live]


def fields_of(source: Source) -> Iterator[tuple[str, str]]:
    """Yields each field of a profile with its value, unless that has been forgotten."""
    visible = source.visible
    for start, end in pairwise(source.marks):
        span = Span(start.offset, end.offset)
        if start.label and (value := span.of(visible)).strip() and value == span.of(source.text):
            yield start.label, value


def lines_of(source: Source) -> Iterator[WebLine]:
    """Yields the sentences of an attached source, except those with forgotten words."""
    visible = source.visible
    for span in sentences(visible):
        if span.of(visible) == span.of(source.text):
            traits = (
                mark.label for mark in source.marks if mark.label and span.start <= mark.offset < span.end
            )
            yield WebLine(sentence_fact(source, span).but(about=(source.page,)), source, next(traits, ""))


def uncontested(brain: Brain, page: Page, today: date) -> list[WebLine]:
    """Gives the web's lines on a page, less those that the notes overrule.

    It drops lines on a job or a home of which the notes have spoken, or on a tie that has ended.
    """
    if not (sources := attached_to(brain.memory, page)):
        return []
    settled, over = set[str](), list[set[str]]()
    for predicate, trait in _STATED_BY.items():
        facts = brain.memory.outgoing(page, predicate, TIES) + brain.memory.incoming(page, predicate, TIES)
        told = [fact for fact in facts if fact.origin == "said"]
        tenures = relations_from(brain, page, predicate) + relations_to(brain, page, predicate, TIES)
        current = {end.id for one in tenures if one.holds(When(today)) for end in (one.subject, one.object)}
        others = brain.memory.pages(id for fact in told for id in (fact.subject, fact.object)).values()
        over += [set(terms(one.title)) for one in others if one.id not in {page.id, *current}]
        settled |= {trait} if told and trait else set()
    return [
        line
        for source in sources
        for line in lines_of(source)
        if line.trait not in settled and not any(name <= set(terms(line.fact.quote)) for name in over if name)
    ]


def highlights(brain: Brain, page: Page, today: date, count: int) -> list[WebLine]:
    """Picks up to `count` of the web's lines on a page.

    Half is the latest news. The rest is a line from each source in turn, profiles first.
    """
    by_source: dict[str, list[WebLine]] = {}
    for line in uncontested(brain, page, today):
        # Of a passage only the opening, since what follows is mostly what it was recognised by.
        if line.trait not in ADDRESSES and (line.source.marks or line.source.id not in by_source):
            by_source.setdefault(line.source.id, []).append(line)
    groups = sorted(
        by_source.values(), key=lambda lines: (lines[0].source.form != "profile", lines[0].source.found_at)
    )
    news = sorted((lines[0] for lines in groups if lines[0].source.dated), key=lambda line: line.source.said)
    latest = news[::-1][: (count + 1) // 2]
    in_turn = (line for turn in zip_longest(*groups) for line in turn if line and line not in latest)
    others = list(islice(in_turn, count - len(latest)))
    return [*latest, *(line for lines in groups for line in lines if line in others)]


def trail(brain: Brain, page: Page, voice: Voice) -> Iterator[str]:
    """Describes each round of look-ups for a page in a line, newest first.

    A forgotten or private page that led to it is left unnamed.
    """
    memory = brain.memory
    for dossier in memory.get_many(Dossier, page.ids if page.handles else ()).values():
        ids = [*dossier.grounds, *dossier.grounds.values()]
        sources = {id: one for id, one in memory.get_many(Source, ids).items() if one.live}
        pages = memory.pages([*dossier.grounds.values(), *(id for one in dossier.probes for id in one.chain)])
        reasons = {
            id: _reason(voice, page, pages.get(ground) or sources.get(ground))
            for id, ground in dossier.grounds.items()
            if id in sources
        }
        rounds = groupby(dossier.probes, lambda one: (one.at, one.cause, one.chain))
        for (at, cause, chain), probes in reversed([(key, list(group)) for key, group in rounds]):
            through = " → ".join(pages[id].title if id in pages else "…" for id in chain)
            yield voice(
                "trail",
                date=at.astimezone(brain.zone).date(),
                why=voice(f"trail_{cause}_chain" if chain else f"trail_{cause}", chain=through),
                probes="; ".join(_described(voice, probe, reasons) for probe in probes),
            )


def _reason(voice: Voice, page: Page, ground: Page | Source | None) -> str:
    if isinstance(ground, Source) and ground.found_at:
        return voice("ground_profile", site=host(ground.found_at))
    if isinstance(ground, Page) and ground.id not in (page.id, OWNER):
        return ground.title
    return voice("ground_notes")


def _described(voice: Voice, probe: Probe, reasons: dict[str, str]) -> str:
    kept = [reasons[id] for id in probe.attached if id in reasons]
    outcome = "kept" if kept else "unmatched" if probe.seen else probe.outcome
    result = voice(f"probe_{outcome}", seen=probe.seen, kept=len(kept), by=voice.listed(dict.fromkeys(kept)))
    cost = f", ${probe.cost:.3f}" if probe.cost else ""
    return f"{probe.service} ({probe.topic}{cost}) {result}"
