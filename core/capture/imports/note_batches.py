"""Saving many plain notes to a commit, which is what makes importing a folder quick."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from core.brain import Brain
from core.capture.imports.document_pages import Keeper
from core.capture.provenance import NOTE_FORMS
from core.capture.saving import steps_for
from core.errors import Conflict, TooLarge, Unavailable
from core.memory.records import Page, Receipt, Source, Task
from core.ports.documents import Document
from core.ports.storage import MAX_WRITES

LONGEST = 50_000  # characters
WRITES = 9  # for a note without tags: its four records and their pointers

Draft = tuple[Keeper, Page, Source]


def is_plain_note(document: Document) -> bool:
    """Whether a document is a simple note that is short enough to be saved in a batch."""
    holds_more = document.parts or document.messages or document.original or document.key
    return document.form in NOTE_FORMS and not holds_more and len(document.text) <= LONGEST


def keep_new_notes(brain: Brain, keepers: Sequence[Keeper]) -> dict[Keeper, tuple[Page, Source]]:
    """Saves new notes, several to a commit, and returns those that it saved.

    One that is known already, or whose commit fails, is left for the caller to save singly.
    """
    kept: dict[Keeper, tuple[Page, Source]] = {}
    with suppress(Unavailable):
        for drafts in _in_commits(_drafts(brain, keepers)):
            change = brain.memory.change()
            for keeper, page, source in drafts:
                change.add(page, source, Receipt(id=keeper.id), Task(id=source.id, steps=steps_for(brain)))
            with suppress(Conflict, TooLarge):
                change.commit()
                kept |= {keeper: (page, source) for keeper, page, source in drafts}
    return kept


def _drafts(brain: Brain, keepers: Sequence[Keeper]) -> Iterator[Draft]:
    slugs, origins = set(brain.memory.slugged(one.slug for one in keepers)), set[str]()
    for one in keepers:
        is_new = one.slug not in slugs and one.origin not in origins
        slugs.add(one.slug)
        origins.add(one.origin)
        if is_new and one.is_only_a_note and not brain.memory.read_from(one.origin):
            page = one.new_page(one.slug)
            yield one, page, one.source(page, earlier=0)


def _in_commits(drafts: Iterator[Draft]) -> Iterator[list[Draft]]:
    group, writes = list[Draft](), 1  # the brain's clock
    for draft in drafts:
        needed = WRITES + len(draft[1].tags)
        if writes + needed > MAX_WRITES:
            yield group
            group, writes = [], 1
        group.append(draft)
        writes += needed
    yield group
