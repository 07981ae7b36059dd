"""Working out which phone number or email address is to be forgotten, and how much goes with it."""

from collections.abc import Sequence

from core.capture.context import sentence_at
from core.language.contact_details import KINDS, Detail, details_in, is_needed, kinds_named
from core.language.parse import Sentence
from core.language.pieces import pieces
from core.language.terms import terms
from core.memory.records import OWNER, Span
from core.recall.evidence import Candidate
from core.recall.inquiry import Inquiry


def details_asked_for(
    inquiry: Inquiry, candidates: Sequence[Candidate], framing: Sequence[str]
) -> list[tuple[str, Span]]:
    """For "her phone number" or "Tom's email": each of theirs, known by its shape however it was put."""
    question, whose = inquiry.question, _only_person(inquiry)
    kinds = kinds_named(question.language, question.words)
    if not (kinds and whose) or question.topic(*framing, *KINDS):
        return []
    found: list[tuple[str, Span]] = []
    for one in candidates:
        is_theirs = not whose.isdisjoint(one.about) or OWNER in whose
        if is_theirs and (sentence := sentence_at(inquiry.brain, one.source, one.fact.span)):
            details = (detail for detail in details_in(sentence) if detail.kind in kinds)
            meant = [detail for detail in details if whose & _owners(detail, one)]
            found += [(one.source.id, span) for span in _narrowed(sentence, meant)]
    return found


def _only_person(inquiry: Inquiry) -> set[str]:
    """The ids of the one page that is named, or the asker's for "my"."""
    if not inquiry.named:
        return {inquiry.asker} if inquiry.question.says("speaker") else set()
    return set(inquiry.pages[0].ids) if len(inquiry.named) == len(inquiry.pages) == 1 else set()


def _owners(detail: Detail, candidate: Candidate) -> set[str]:
    """With nobody named before it, it belongs to whomever its sentence is filed under."""
    if not (name := detail.owner):
        return candidate.about
    return {OWNER} if name.is_owner else {id for page in name.pages for id in page.ids}


def details_worded(sentence: Sentence, wanted: set[str]) -> list[Span]:
    """Those that hold every wanted word that the sentence has: "work phone", or the number itself."""
    present = wanted.intersection(terms(sentence.span.of(sentence.source)))
    details = details_in(sentence) if present else []
    return _narrowed(
        sentence, [one for one in details if present <= set(terms(one.span.of(sentence.source)))]
    )


def _narrowed(sentence: Sentence, details: Sequence[Detail]) -> list[Span]:
    """Each detail alone, or with its clause where that says nothing else."""
    spans: list[Span] = []
    for part in pieces(sentence) if details else ():
        if inside := [one for one in details if part.start < one.span.end <= part.end]:
            spans += [one.span for one in inside] if is_needed(sentence, part, details) else [part]
    return spans
