"""Putting a few words of a note right: a copy has the new words, and the old note is hidden."""

from collections.abc import Sequence

from core.brain import Brain
from core.facts.claims import SHORT
from core.folding import fold
from core.language.requests.contrasts import Edit, edited
from core.memory.records import OWNER, Patch, Repair, Source, derived_id
from core.repair.forgetting import Place, other_speaker, whole
from core.repair.merges import rename
from core.values import Span


def patched(
    brain: Brain, old: Source, sentence: Span, edits: Sequence[Edit], new: Source
) -> tuple[Source, Place]:
    """Gives an edited copy of the old note, or of a document's one sentence, and the place it replaces.

    `new` gives the copy its id, its channel and the time at which it was learned.
    """
    is_whole = old.kind != "file" and len(old.text) <= SHORT
    copied = whole(old)[1] if is_whole else sentence
    speaker, said = ("", copied) if is_whole else other_speaker(brain, old, copied)
    start = said.end - len(said.of(old.visible).lstrip())
    text = edited(old.visible[: said.end], edits)[start:]
    grown = len(text) - (said.end - start)
    first, last = min(edits).span.start - start, max(edits).span.end - start + grown

    def moved(span: Span) -> Span:
        by = (grown if span.start > min(edits).span.start else 0) - start
        return Span(span.start + by, span.end + by)

    changed = Span(min(first, old.patch.span.start), len(text)) if old.patch else Span(first, last)
    copy = new.but(
        kind="forward" if speaker or old.kind == "forward" else "note",
        text=text,
        start=0,
        patch=Patch(changed, " ".join(edit.words for edit in edits[:1])),
        requests=tuple(map(moved, old.requests)) if is_whole else (),
        said=old.said,
        author=speaker or old.author,
        context=old.context,
        meant=old.meant,
        filed=old.filed,
        private=old.private or new.private,
    )
    return copy, (old.id, copied)


def renaming_of(correction: Repair) -> str:
    """Gives the id of the repair that renames a page as part of this correction."""
    return derived_id(correction.id, "rename")


def respell(brain: Brain, correction: Repair, old: Source, edit: Edit) -> None:
    """Puts a misspelt name right on its page too, so that all the notes stay on one page."""
    memory, wrong = brain.memory, fold(edit.span.of(old.text))
    right = edit.words.title() if edit.words.islower() else edit.words
    facts = (fact for fact in memory.facts_of(old.id) if fact.span.overlaps(edit.span))
    for page in memory.pages(id for fact in facts for id in fact.about).values():
        title = (
            right
            if fold(page.title) == wrong
            else " ".join(right if fold(one) == wrong else one for one in page.title.split())
        )
        if title != page.title and page.id != OWNER:
            renaming = Repair(id=renaming_of(correction), kind="rename", at=correction.at)
            rename(brain, renaming, page, title, page.title)
