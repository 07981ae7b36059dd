"""Working out which earlier words a correction puts right, and making a copy with the new words.

A value is patched into a copy of the earlier note, which is then read afresh. A whole sentence replaces the
clause that it contradicts, unless that would lose a detail. What is only likely is offered, and not done.
"""

from collections.abc import Sequence

from core.answer.evidence import Candidate, candidates_from, gather, last_shown
from core.answer.inquiry import Inquiry
from core.brain import Brain
from core.facts.claims import SHORT, sentence_fact
from core.facts.name_context import sentence_at
from core.facts.pages import pages_called
from core.folding import fold, words
from core.language.names.handles import sounds_the_same
from core.language.requests.contrasts import Contrast, Edit, content, edited, read_contrast
from core.language.words.lexicon import says
from core.language.words.terms import terms
from core.memory.records import OWNER, Page, Patch, Repair, Source, derived_id
from core.repair.comparison import Comparison, Correction
from core.repair.forgetting import Place, other_speaker, whole
from core.repair.merges import rename
from core.values import Span

COMPARED = 30  # sentences, besides those of the last note


def find_corrections(inquiry: Inquiry, last_note: Source | None, sure: bool) -> list[Correction]:
    """Finds the earlier sentence that a message corrects, or several that fit equally well.

    `sure` is whether the message plainly says that it corrects something.
    """
    new, found = read_contrast(inquiry.question), dict[tuple[str, Span], tuple[float, Correction]]()
    if not sure and not new.wrong and inquiry.question.says("change"):  # it was true, and now it has changed
        return []
    if of_the_answer := _of_the_last_answer(inquiry, new, sure):
        return [of_the_answer]
    for candidate in _candidates(inquiry, last_note) if content(new.right) else ():
        if old := sentence_at(inquiry.brain, candidate.source, candidate.fact.span):
            comparison, recent = (
                Comparison(candidate, old, new),
                last_note is not None and last_note.id == candidate.source.id,
            )
            if (fit := comparison.fit(sure, recent)) and (correction := comparison.correction(sure, recent)):
                found.setdefault(
                    (candidate.source.id, old.span), (fit + 10 * correction.is_plain, correction)
                )
    best = [one for fit, one in found.values() if fit == max(fit for fit, _ in found.values())]
    return best[:1] if last_note and all(one.source.id == last_note.id for one in best) else _distinct(best)


def correction_at(inquiry: Inquiry, source: Source, sentence: Span) -> Correction | None:
    """Plans the correction of a sentence that the person has picked."""
    facts = [fact for fact in inquiry.brain.memory.facts_of(source.id) if fact.span.overlaps(sentence)]
    for candidate in candidates_from(
        inquiry, facts or [sentence_fact(source, sentence)], {source.id: source}
    ):
        if old := sentence_at(inquiry.brain, source, candidate.fact.span):
            return Comparison(candidate, old, read_contrast(inquiry.question)).correction(True, True)
    return None


def _distinct(corrections: Sequence[Correction]) -> list[Correction]:
    """Keeps one correction for each wording. Of a sentence that was said twice, it keeps the newest."""
    in_order = sorted(corrections, key=lambda one: one.source.said)
    return list({tuple(terms(one.sentence.of(one.source.text))): one for one in in_order}.values())


def _of_the_last_answer(inquiry: Inquiry, new: Contrast, sure: bool) -> Correction | None:
    """Applies a bare value to the one sentence of the last answer that has a value of its kind.

    "No, it's 22 November" corrects the only date shown. "I meant Ben" only asks again.
    """
    if not (new.is_fragment and content(new.right) and inquiry.question.says("gives_the_value")):
        return None
    shown = ((one, sentence_at(inquiry.brain, one.source, one.fact.span)) for one in last_shown(inquiry))
    compared = (Comparison(one, old, new) for one, old in shown if old and one.source.kind != "web")
    fitting = [one for one in compared if one.gives_only_a_like_value and one.fit(sure, recent=True)]
    return fitting[0].correction(sure, recent=True) if len(fitting) == 1 else None


def _candidates(inquiry: Inquiry, last_note: Source | None) -> list[Candidate]:
    facts = inquiry.brain.memory.facts_of(last_note.id)[-COMPARED:] if last_note else []
    recent = candidates_from(inquiry, facts, {last_note.id: last_note}) if last_note else []
    others = [one for one in gather(inquiry, inquiry.pages).candidates if one.source.kind != "web"]
    return [*reversed(recent), *sorted(others, key=lambda one: one.rank)[:COMPARED]]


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


def only_respells(correction: Correction) -> bool:
    """Whether each word that it changes still sounds the same, as "Jon" does as "John"."""
    pairs = [(words(one.span.of(correction.source.text)), words(one.words)) for one in correction.edits]
    return bool(pairs) and all(
        len(was) == len(now) and all(map(sounds_the_same, was, now)) for was, now in pairs
    )


def renaming_of(correction: Repair) -> str:
    """Gives the id of the repair that renames a page as part of this correction."""
    return derived_id(correction.id, "rename")


def respell(brain: Brain, correction: Repair, old: Source, edit: Edit, said: Source) -> None:
    """Puts a misspelt name right on its page too, so that all the notes stay on one page.

    Unless `said`, the correcting message, is about spelling, the note may just have named the wrong person.
    """
    memory, wrong = brain.memory, fold(edit.span.of(old.text))
    right = edit.words.title() if edit.words.islower() else edit.words
    is_about_spelling = says(said.text, "first_name", "last_name", "spelling", "with_letters")
    facts = (fact for fact in memory.facts_of(old.id) if fact.span.overlaps(edit.span))
    for page in memory.pages(id for fact in facts for id in fact.about).values():
        title = (
            right
            if fold(page.title) == wrong
            else " ".join(right if fold(one) == wrong else one for one in page.title.split())
        )
        if title == page.title or page.id == OWNER:
            continue
        namesakes = pages_called(brain, title)
        if any(one.id != page.id for one in namesakes):  # the note meant them, and the two stay apart
            continue
        is_in_part = title != right and not namesakes
        if is_about_spelling or (is_in_part and _alone_gave(brain, old, page, wrong, said)):
            renaming = Repair(id=renaming_of(correction), kind="rename", at=correction.at)
            rename(brain, renaming, page, title, page.title)


def _alone_gave(brain: Brain, note: Source, page: Page, name: str, said: Source) -> bool:
    """Whether the page has this part of its name from the note, and other notes that do without it."""
    facts = brain.memory.timeline(page, COMPARED)
    others = brain.memory.get_many(Source, {fact.source for fact in facts} - {note.id, said.id}).values()
    is_all_in_view = page.created == note.learned and len(facts) < COMPARED
    silent = (one.kind == "note" and name not in fold(f"{one.author} {one.text}") for one in others)
    return is_all_in_view and bool(others) and all(silent)
