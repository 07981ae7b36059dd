"""Deleting what repairs have hidden, down to the bytes. Only the tombstones stay."""

from collections.abc import Iterable

from core.brain import Brain
from core.capture.saving import queue_steps
from core.capture.steps import run_steps
from core.capture.transcriptions import discard_all
from core.facts.forgotten_people import names_forgotten, sentences_naming
from core.folding import fold
from core.language.names.handles import handle
from core.memory.batches import update_all
from core.memory.records import (
    SOMEBODY,
    Dossier,
    Fact,
    Lookup,
    Page,
    Repair,
    Source,
    State,
    Summary,
    Task,
    blank,
)
from core.repair.hiding import LAST_QUESTIONS
from core.repair.undo import finish_undoing
from core.search.indexing import unindex
from core.values import Span


def erase(brain: Brain, repairs: Iterable[Repair]) -> None:
    """Deletes for good what the repairs have hidden, and scrubs the store and the index.

    One that has been taken back since it was read is spared.
    """
    finish_undoing(brain)  # it may pass words to these repairs, or still need a page that they hide
    repairs = list(repairs)
    _erase_from_revisions(
        brain, names_forgotten(brain.memory, (one for one in repairs if _stands(brain, one)))
    )
    for repair in repairs:
        if _stands(brain, repair):
            _erase(brain, repair)
    brain.memory.delete(State, LAST_QUESTIONS)
    discard_all(brain.memory)
    brain.memory.scrub()
    brain.index.scrub()


def _stands(brain: Brain, repair: Repair) -> bool:
    return repair.state == "erased" or not (brain.memory.get(Repair, repair.id) or repair).is_taken_back


def _erase_from_revisions(brain: Brain, names: list[str]) -> None:
    """Blanks the sentences of earlier revisions that give one of these names.

    A revision has no facts and isn't indexed, so only a walk finds a sentence that the next one dropped.
    """
    for source in brain.memory.every(Source) if names else ():
        if source.replaced_by and sentences_naming(names, source.text):
            _delete_original(brain, source)
            brain.memory.update(
                Source, source.id, lambda old: _without(old, sentences_naming(names, old.text))
            )


def _erase(brain: Brain, repair: Repair) -> None:
    memory = brain.memory
    for other in _holding_the_same(brain, repair):
        _erase(brain, other)
    for fact in memory.hidden_by(repair.id, Fact):
        _delete_fact(brain, fact)
    sources = memory.hidden_by(repair.id, Source)
    unsigned = _erase_authors(brain, sources, memory.hidden_by(repair.id, Page))
    for source in sources:
        _erase_spans(brain, source, repair.id)
    run_steps(brain, unsigned, ["words", "meaning"])  # the index has an author's name too
    pages = [page for page in memory.hidden_by(repair.id, Page) if not _passed_on(brain, page, repair)]
    _delete_pages(brain, {id for page in pages for id in page.ids})
    memory.update(Repair, repair.id, lambda old: old.but(state="erased", before=(), aliases={}))


def _passed_on(brain: Brain, page: Page, repair: Repair) -> bool:
    """Hands a hidden page to another repair that hides words on it, and says whether it did.

    A note's page stays, hidden, while other words of it can still be brought back.
    """
    marks = (mark for source in brain.memory.sources_of(page.id) for mark in source.hidden)
    if page.id == repair.page or not (
        other := next((one.repair for one in marks if one.repair != repair.id), "")
    ):
        return False
    brain.memory.update(Page, page.id, lambda old: old.but(hidden_by=other))
    return True


def _holding_the_same(brain: Brain, repair: Repair) -> list[Repair]:
    """Finds the earlier repairs that must be erased along with this one.

    They may hold a sentence as it was before its correction, or more on the same person.
    """
    memory, sources = brain.memory, {source for source, _ in repair.spans}

    def is_about_the_page(other: Repair) -> bool:
        return bool(repair.page) and any(repair.page in one.about for one in memory.hidden_by(other.id, Fact))

    earlier = (other for other in memory.erasable() if other.at < repair.at)
    return [other for other in earlier if other.added in sources or is_about_the_page(other)]


def _erase_authors(brain: Brain, sources: list[Source], gone: list[Page]) -> list[str]:
    """Takes these pages' names off the sources, and gives the ids of those that bore one.

    A mail's source outlasts its words, and a chat's holds other people's too.
    """
    names = {name for page in gone for name in page.handles}
    signed = [one.id for one in sources if handle(one.author) in names]
    update_all(
        brain.memory,
        Source,
        signed,
        lambda old: old.but(author=SOMEBODY),
        lambda change, old: queue_steps(brain, change, old.id, ("words", "meaning")),
    )
    return signed


def _erase_spans(brain: Brain, source: Source, repair: str) -> None:
    def without_them(old: Source) -> Source:
        left = _without(old, [one.span for one in old.hidden if one.repair == repair])
        return left.but(hidden=tuple(one for one in old.hidden if one.repair != repair))

    if source.kind in ("web", "file"):
        brain.memory.update(Page, source.page, lambda page: page.but(summary=""))
    _delete_original(brain, source)  # a sentence can't be cut out of a PDF or a recording
    left = brain.memory.update(Source, source.id, without_them)
    # An emptied file's source stays, so that importing the file again is known for a repeat.
    if left and not left.text[left.start :].strip() and left.kind != "file":
        _delete_source(brain, left)


def _without(source: Source, spans: list[Span]) -> Source:
    text, patch = blank(source.text, spans), source.patch
    return source.but(
        text=text,
        original="",
        patch=None if patch and any(span.overlaps(patch.span) for span in spans) else patch,
        meant={name: id for name, id in source.meant.items() if name == id or name.split()[0] in fold(text)},
    )


def _delete_pages(brain: Brain, ids: set[str]) -> None:
    memory = brain.memory
    for repair in memory.every(Repair) if ids else ():  # a merge or a renaming remembers the names
        if any(page.id in ids for page in repair.before):
            memory.update(Repair, repair.id, lambda old: old.but(state="erased", before=(), aliases={}))
    for id in ids:
        for source in memory.sources_of(id):
            _delete_source(brain, source)
        for kind in (Lookup, Dossier, Summary, Page):
            memory.delete(kind, id)


def _delete_source(brain: Brain, source: Source) -> None:
    unindex(brain, [source.id])
    _delete_original(brain, source)
    for fact in brain.memory.facts_of(source.id):
        _delete_fact(brain, fact)
    brain.memory.delete(Task, source.id)
    brain.memory.delete(Source, source.id)


def _delete_fact(brain: Brain, fact: Fact) -> None:
    """Deletes a fact, and takes it out of the summaries that list it.

    A summary holds no words, but the day of an occasion is what a birthday's sentence said.
    """

    def without_it(old: Summary) -> Summary:
        occasions = {day: id for day, id in old.occasions.items() if id != fact.id}
        return old.but(facts=tuple(id for id in old.facts if id != fact.id), occasions=occasions)

    memory = brain.memory
    for page in {*fact.about, *(page.id for page in memory.pages(fact.about).values())}:
        memory.update(Summary, page, without_it)
    memory.delete(Fact, fact.id)


def _delete_original(brain: Brain, source: Source) -> None:
    if source.original:
        brain.memory.delete_file(source.original)
