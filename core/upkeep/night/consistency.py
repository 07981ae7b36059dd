"""Checking that facts, pages and the index still agree with the sources.

What changed is checked that night. The rest is checked a stretch at a time, so a night's cost is bounded.
"""

import re
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from itertools import islice
from typing import TypeVar

from core.brain import Brain
from core.capture.private_notes import withhold
from core.capture.provenance import NOTE_FORMS
from core.capture.saving import queue_steps
from core.capture.steps import run_steps
from core.language.requests.privacy_marks import marks_document, privacy_marks
from core.memory.change import retrying
from core.memory.migrations import OLD_MARKS, Progress
from core.memory.records import Fact, Page, Record, Source, Task
from core.repair.hiding import GRACE
from core.search.indexing import index_meaning, unindex
from core.search.sections import sections_of
from core.upkeep.night.batch import Changes
from core.upkeep.open_questions import close, sides
from core.values import Frozen

T = TypeVar("T")
R = TypeVar("R", bound=Record)

STRETCH = 1000

MARKS_STRETCH = 20_000  # sources in one night

_DENIED = re.compile(r"(?im)^(?:private|confidential|secret): (?:false|no|off|0)$")  # a field of front matter


def repair_citations(changes: Changes) -> int:
    """Repairs the changed facts that misquote their source or name a missing page. Returns how many."""
    return _repair(changes.brain, changes.facts)


def sweep(brain: Brain, now: datetime) -> int:
    """Closes obsolete questions, applies old marks of privacy, and checks tonight's stretch of facts.

    Returns how many notes and facts it put right.
    """
    for finding in brain.memory.unsettled(STRETCH):  # an undo may still revive a newer one
        if now - finding.at > GRACE and not sides(brain, finding):
            close(brain, finding)
    return _honour_old_marks(brain) + _repair(
        brain, _tonights(brain, "facts", now, partial(_stretch, brain, Fact))
    )


def check_index(brain: Brain, now: datetime) -> int:
    """Compares tonight's stretch of the index with the sources, and puts the index right.

    Returns how many sources were missing from it, or were in it and shouldn't be.
    """
    memory, index = brain.memory, brain.index
    listed = _tonights(brain, "places", now, lambda after: index.listing(brain.id, after, STRETCH))
    known = memory.get_many(Source, listed)
    unindex(brain, strays := [id for id in listed if id not in known or not known[id].live])
    stored = _tonights(brain, "sources", now, partial(_stretch, brain, Source))
    sources = [source for source in stored if source.live]
    ids = [source.id for source in sources]
    accounted_for = index.holding(brain.id, ids) | memory.get_many(Task, ids).keys()
    absent = [source for source in sources if source.id not in accounted_for]
    pages = memory.get_many(Page, [source.page for source in absent])
    entries = [(pages[one.page], one) for one in absent if one.page in pages]
    if entries := [entry for entry in entries if sections_of(*entry)]:
        index_meaning(brain, entries)
    return len(strays) + len(entries)


class _Stretch(Frozen):
    """The part of a walk through the records that the last night took."""

    day: str = ""
    start: str = ""
    end: str = ""


def _tonights(brain: Brain, walk: str, now: datetime, read: Callable[[str], tuple[list[T], str]]) -> list[T]:
    """Returns the next stretch of a walk that wraps round. A second run on one day gets the same one."""
    name, day = f"walk-{walk}", now.astimezone(brain.zone).date().isoformat()
    last = brain.memory.state(_Stretch, name)
    start = last.start if last.day == day else last.end
    found, end = read(start)
    brain.memory.set_state(name, _Stretch(day=day, start=start, end=end))
    return found


def _stretch(brain: Brain, kind: type[R], after: str) -> tuple[list[R], str]:
    records = list(islice(brain.memory.every(kind, after), STRETCH))
    return records, records[-1].id if len(records) == STRETCH else ""


def _repair(brain: Brain, facts: Sequence[Fact]) -> int:
    """Drops each fact that misquotes its source or leads to no page, and reads its source again."""
    memory = brain.memory
    facts = [fact for fact in facts if not fact.hidden_by]
    sources = memory.get_many(Source, {fact.source for fact in facts})
    pages = memory.get_many(Page, {id for fact in facts for id in _linked(fact)})

    def is_sound(fact: Fact) -> bool:
        source = sources.get(fact.source)
        quotes = source is not None and fact.span.of(source.text) == fact.quote
        return quotes and all(id in pages for id in _linked(fact))

    broken = [fact for fact in facts if not is_sound(fact)]
    for id in {fact.source for fact in broken} & sources.keys():  # first, in case this is interrupted
        retrying(partial(_queue_reading, brain, id))
    for fact in broken:
        memory.delete(Fact, fact.id)
    run_steps(brain, sorted({fact.source for fact in broken}), ["facts"])
    return len(broken)


def _queue_reading(brain: Brain, source: str) -> None:
    queue_steps(brain, brain.memory.change(), source, ("facts",)).commit()


def _linked(fact: Fact) -> set[str]:
    return {*fact.about, fact.subject, fact.object} - {""}


def _honour_old_marks(brain: Brain) -> int:
    """Makes private the notes in an upgraded brain whose words mark them so. Returns how many.

    It goes through the brain once, a stretch each night.
    """
    after, seen, changed = brain.memory.state(Progress, OLD_MARKS).after, [], 0
    if after is None:
        return 0
    for source in islice(brain.memory.every(Source, after), MARKS_STRETCH):
        seen.append(source.id)
        if not source.private and _is_marked(brain, source):
            withhold(brain, source)
            changed += 1
    brain.memory.set_state(OLD_MARKS, Progress(after=seen[-1] if len(seen) == MARKS_STRETCH else None))
    return changed


def _is_marked(brain: Brain, source: Source) -> bool:
    if source.kind == "file":
        page = brain.memory.get(Page, source.page) if source.form == "markdown" else None
        tags = " ".join(f"#{tag}" for tag in page.tags) if page else ""
        text = _DENIED.sub("", source.text)
        return source.form in NOTE_FORMS and (marks_document(text) or marks_document(tags))
    return source.kind != "web" and bool(privacy_marks(source.text))
