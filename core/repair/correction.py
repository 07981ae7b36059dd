"""Working out which earlier words a correction puts right, and how.

A value is patched into a copy of the earlier note, which is then read afresh. A whole sentence replaces the
clause that it contradicts, unless that would lose a detail. What is only likely is offered, and not done.
"""

from collections.abc import Sequence

from core.answer.evidence import Candidate, candidates_from, gather, last_shown
from core.answer.inquiry import Inquiry
from core.facts.claims import sentence_fact
from core.facts.setting import sentence_at
from core.language.requests.contrasts import Contrast, content, read_contrast
from core.language.words.terms import terms
from core.memory.records import Source
from core.repair.comparison import Comparison, Correction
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
