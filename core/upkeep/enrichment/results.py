"""Attaching a recognised web result to its page as sentences.

It can then be searched, quoted and forgotten like any other source.
"""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, date, datetime, time

from core.brain import Brain
from core.capture.clues import Subject, detach
from core.capture.tombstones import with_forgotten_hidden
from core.facts.addresses import linkable
from core.facts.web_findings import ADDRESSES, attached_to
from core.language.text.sentences import sentences
from core.language.voice import Voice, clipped, voice_for
from core.memory.change import Change, retrying
from core.memory.records import Dossier, Page, Probe, Source, Task, derived_id
from core.ports.lookups import Detail, Result
from core.upkeep.enrichment.matches import Match
from core.values import Mark

MAX_ATTACHED, MAX_PROBES = 40, 60  # on one page
MATCHES = 5  # of one answer
CHANNEL = "lookup"

MAX_LINES, PROSE_LINES, LINE = 20, 4, 400
_MARKUP = re.compile(r"\[\d{1,3}\]|\]\([^)\s]{0,500}\)|[\[\]<>`*]")


def record(brain: Brain, subject: Subject, probe: Probe, matches: Sequence[Match] = ()) -> list[str]:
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


def drop_oldest(brain: Brain, page: Page) -> None:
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
    text, marks = written_out(subject.name, match.result, known)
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


def written_out(name: str, result: Result, known: Collection[str]) -> tuple[str, tuple[Mark, ...]]:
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
