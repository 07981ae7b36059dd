"""The one way in to the readers, and the one place that stores what they find.

Words are read in two passes, and are saved in between, so that a reader's failure loses nothing:
`intent_of` says what a message is for, and `understand` turns a saved source into facts.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import partial
from typing import Literal

from core.brain import Brain
from core.capture.model_form import Opinion, is_for_the_model
from core.capture.model_reader import ask_the_model, reading_of
from core.capture.owner import take_own_name
from core.capture.pages_in_doubt import clear_doubts, pages_in_doubt, put_in_doubt
from core.capture.promises.updates import refresh_promise
from core.capture.reading import MAX_VALUE, Reading
from core.capture.rule_reader import read_by_rules
from core.facts.claims import SHORT, identified
from core.facts.pages import titled_by
from core.facts.tags import set_topics
from core.facts.visibility import as_its_author_sees, list_as_changed, unseen
from core.language.requests.intent_rules import classify
from core.language.requests.intents import Intent
from core.language.text.sentences import sentences
from core.language.words.lexicon import says
from core.language.words.terms import keys_of, read_deed, terms
from core.memory.records import NOBODY, OWNER, PROMISE, Fact, Page, Review, Source, Summary
from core.memory.repository import Memory
from core.values import Span

RECENT, LAPSED = timedelta(days=14), timedelta(days=30)
LATER = 20  # later notes that are checked against a promise which arrives out of order

# A message may ask or command. A note is the sender's own words, and is kept whatever they say.
# Content is somebody else's words, such as a forward.
Role = Literal["message", "note", "content"]


def intent_of(text: str, role: Role = "message") -> Intent:
    """What the words are for. Only a message can ask, or change what was saved before."""
    whole = Span(0, len(text))
    if role == "content":
        return Intent("remember", whole)
    intent = classify(text)
    if role == "note" and intent.kind != "remember" and not intent.is_only_a_mark:  # a mark does no harm
        return Intent("remember", whole, private=intent.private)
    return intent


def understand(brain: Brain, source: Source, look_ahead: bool = True) -> None:
    """Reads a source by the rules, where no model has. Doing so again changes nothing that is right."""
    if not (home := brain.memory.get(Page, source.page)):
        return
    take_own_name(brain, source)  # first, so that the name is read as theirs
    reading = (
        _beside_the_model(brain, source, home) if source.by_model else read_by_rules(brain, source, home)
    )
    reading = _less_what_has_lapsed(reading)
    _label_page(brain, reading, home)
    _store_facts(brain, reading)
    _mind_repairs(brain, reading)
    if look_ahead and (promises := [fact for fact in reading.facts if fact.predicate == PROMISE]):
        _revisit_later_notes(brain, source, promises)


def understand_by_model(brain: Brain, source: Source, parts: Sequence[Opinion] = ()) -> None:
    """Replaces the rules' reading with a model's. `parts` are its answers, if it has been asked already.

    Raises Unavailable if the model must be tried again later.
    """
    memory, parts = brain.memory, parts or ask_the_model(brain, source)
    # A model takes its time, and meanwhile some of the words may have been forgotten.
    memory.refresh()
    current, home = memory.get(Source, source.id), memory.get(Page, source.page)
    if not (parts and current and home and is_for_the_model(current)):
        return
    reading = _less_what_has_lapsed(reading_of(brain, current, home, parts))
    put_in_doubt(memory, source.id, _pages_of(reading.earlier) - _pages_of(reading.facts))
    _store_facts(brain, reading)
    _drop_unused_pages(brain, pages_in_doubt(memory, source.id))
    clear_doubts(memory, source.id)
    if (latest := memory.update(Source, source.id, lambda old: old.but(by_model=True))) and latest.hidden:
        had = {one.id for one in reading.earlier}
        _delete_hidden(memory, [one for one in reading.facts if one.id not in had], latest)
        understand(brain, latest, look_ahead=False)


def _was_settled_since(source: Source, standing: Sequence[Fact]) -> bool:
    """Whether the owner has said whom a name means, and the facts don't show it yet."""
    meant, shown = set(source.meant.values()), {id for fact in standing for id in fact.about}
    return bool(meant - shown - {NOBODY}) or (NOBODY in meant and any(one.candidates for one in standing))


def _beside_the_model(brain: Brain, source: Source, home: Page) -> Reading:
    """The rules' reading of what a model's facts don't cover, such as half of a forgotten sentence."""
    memory, earlier = brain.memory, brain.memory.facts_of(source.id)
    standing = [fact for fact in earlier if fact.pinned and not fact.hidden_by]
    if not source.form and _was_settled_since(source, standing):
        for fact in (one for one in standing if one.predicate != PROMISE and not one.target):
            memory.delete(Fact, fact.id)  # the owner has since said whom a name means
            standing = [one for one in standing if one is not fact]
    elif source.live and not source.hidden and len(standing) == len(earlier) and _covers(standing, source):
        return Reading(source)
    for fact in standing if source.hidden else ():
        memory.update(Fact, fact.id, partial(_less_what_is_hidden, memory, source))
    reading = read_by_rules(brain, source, home)
    uncovered = [one for one in reading.facts if not any(one.span.overlaps(fact.span) for fact in standing)]
    drop_misread_pages(brain, reading.facts, but={id for fact in uncovered for id in fact.about})
    return replace(reading, facts=uncovered)


def _covers(facts: Sequence[Fact], source: Source) -> bool:
    """Whether each sentence has a fact. The night drops one that names a page which has been erased."""
    return all(any(span.overlaps(fact.span) for fact in facts) for span in sentences(source.told))


def _less_what_is_hidden(memory: Memory, source: Source, fact: Fact) -> Fact:
    """A model's fact, without the wording or the pages that it took from a sentence which is now hidden."""
    gone = set(terms(source.text)) - set(terms(source.visible))
    unnamed = {id for id, page in memory.get_many(Page, fact.about).items() if gone & set(terms(page.title))}
    still_meant = fact.about if says(fact.quote, "male", "female") else (fact.subject, fact.object)
    value = (
        fact.quote[:MAX_VALUE] if fact.predicate == PROMISE and gone & set(terms(fact.value)) else fact.value
    )
    return fact.but(
        value=value, about=tuple(id for id in fact.about if id not in unnamed or id in still_meant)
    )


def drop_misread_pages(brain: Brain, facts: Sequence[Fact], but: Collection[str] = ()) -> None:
    """Deletes those of the facts' pages that nothing is about any more, and that nobody has touched."""
    _drop_unused_pages(brain, _pages_of(facts).difference(but))


def _pages_of(facts: Sequence[Fact]) -> set[str]:
    return {id for fact in facts for id in fact.about} - {OWNER}


def _drop_unused_pages(brain: Brain, ids: Collection[str]) -> None:
    memory = brain.memory
    for page in memory.get_many(Page, ids).values():
        is_settled = page.aliases or page.absorbed or page.addresses or page.distinct_from or page.tags
        if not page.live or page.titled_by or is_settled or memory.timeline(page, 1):
            continue
        hidden = (fact for repair in memory.erasable() for fact in memory.hidden_by(repair.id, Fact))
        if not (memory.sources_of(page.id, 1) or any(page.id in fact.about for fact in hidden)):
            memory.delete(Summary, page.id)
            memory.delete(Page, page.id)


def reread(brain: Brain, source: Source, now: datetime) -> None:
    """Reads an old source by today's rules, and keeps what its owner has settled since.

    A promise that was kept, moved or dropped stays as it was. A long-past note gives no new one, since
    it would only be overdue.
    """
    if source.by_model or not (home := brain.memory.get(Page, source.page)):
        return
    reading = read_by_rules(brain, source, home)
    promised = [fact for fact in reading.earlier if fact.predicate == PROMISE and not fact.hidden_by]
    settled = [fact for fact in promised if fact.updated]
    is_recent = now - source.said <= RECENT

    def stands(fact: Fact) -> bool:
        if fact.predicate != PROMISE:
            return fact.value != "maybe" or is_recent
        was_promised = any(fact.span.overlaps(one.span) for one in promised)
        return not any(fact.span.overlaps(one.span) for one in settled) and (was_promised or is_recent)

    updates = [fact for fact in reading.earlier if fact.target and not fact.hidden_by]
    facts = [fact if stands(fact) else _bare(fact) for fact in reading.facts]
    reading = replace(reading, facts=[*facts, *settled, *updates])
    _store_facts(brain, reading)
    _mind_repairs(brain, reading)
    drop_misread_pages(brain, reading.earlier)


def _less_what_has_lapsed(reading: Reading) -> Reading:
    """Makes plain sentences of a file's promises that were long overdue by the time it was imported."""
    source, had = reading.source, {fact.id for fact in reading.earlier}

    def has_lapsed(fact: Fact) -> bool:
        last = fact.when.last if fact.when else source.said.date()
        return fact.predicate == PROMISE and not fact.repeats and source.learned.date() - last > LAPSED

    facts = [_bare(one) if has_lapsed(one) and one.id not in had else one for one in reading.facts]
    return replace(reading, facts=facts) if source.kind == "file" else reading


def _bare(fact: Fact) -> Fact:
    """The fact's sentence, as one that only names its people."""
    return identified(
        fact.but(predicate="", subject="", object="", value="", target="", when=None, repeats=None)
    )


def _label_page(brain: Brain, reading: Reading, home: Page) -> None:
    source, title = reading.source, reading.meeting
    view = as_its_author_sees(brain, source)
    if title is not None:
        renamed = view.memory.update(
            Page, home.id, lambda old: titled_by(view, old.but(type="meeting"), source, title)
        )
        home = renamed or home
    if reading.topics is not None:
        set_topics(view, home, reading.topics)


def _store_facts(brain: Brain, reading: Reading) -> None:
    memory, source, facts = brain.memory, reading.source, reading.facts
    stale = _stale(reading)
    unveiled = [] if source.private else unseen(brain, {id for fact in facts for id in fact.about})
    stored = {fact.id for fact in reading.earlier}
    memory.add_new(*(fact for fact in facts if fact.id not in stored), *Review.of(source.id))
    for id in unveiled:  # to an agent it is new
        list_as_changed(brain, id)
    for fact in stale:
        memory.delete(Fact, fact.id)
    on_promises = (fact for fact in [*facts, *stale] if fact.target or fact.predicate == PROMISE)
    for promise in {fact.target or fact.id for fact in on_promises}:
        refresh_promise(memory, promise)


def _stale(reading: Reading) -> list[Fact]:
    """The earlier facts that the reading no longer has. Hidden ones stay for undo, and so do a model's."""
    wanted, is_current = {fact.id for fact in reading.facts}, not reading.source.replaced_by
    return [
        one
        for one in reading.earlier
        if not (one.id in wanted or one.hidden_by or (one.pinned and is_current))
    ]


def _mind_repairs(brain: Brain, reading: Reading) -> None:
    """Catches up with a repair that came during the reading, and so couldn't hide the new facts."""
    memory, source = brain.memory, reading.source
    if source.kind in ("note", "forward"):  # its receipt will list its facts
        memory.read_ahead(partial(memory.get, Source, source.id), partial(memory.facts_of, source.id))
    latest = memory.get(Source, source.id)
    if latest and latest.hidden != source.hidden:
        understand(brain, latest, look_ahead=False)


def _delete_hidden(memory: Memory, facts: Sequence[Fact], source: Source | None) -> None:
    for fact in facts:
        if not (source and source.live) or any(one.span.overlaps(fact.span) for one in source.hidden):
            memory.delete(Fact, fact.id)


def _revisit_later_notes(brain: Brain, source: Source, promises: list[Fact]) -> None:
    """Reads again the later notes that may update these promises.

    The note that keeps a promise may have been saved before the note that makes it.
    """
    memory = brain.memory
    parties = memory.pages({id for fact in promises for id in (fact.subject, fact.object)} - {OWNER}).values()
    timelines = (partial(memory.timeline, page, LATER) for page in parties)
    newest = partial(memory.between, source.said.date(), date.max, LATER)
    near = [fact for found in memory.together(*timelines, newest) for fact in found]
    keys = {
        key for promise in promises for key in read_deed(promise.value).thing[-1:] or keys_of(promise.value)
    }
    related = {
        fact.source for fact in near if fact.said > source.said and keys.intersection(keys_of(fact.quote))
    }
    replies = (
        one for one in memory.sources_of(source.page) if source.form == "mail" and one.said > source.said
    )
    related |= {
        one.id for one in sorted(replies, key=lambda one: one.said)[:LATER] if memory.has_facts(one.id, 1)
    }
    for later in sorted(memory.get_many(Source, related).values(), key=lambda one: one.said):
        if len(later.text) <= SHORT or later.form == "mail":
            understand(brain, later, look_ahead=False)
