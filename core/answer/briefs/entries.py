"""The notes that a brief quotes: which sentences of each belong to its subject, and make the point."""

from collections.abc import Sequence
from dataclasses import dataclass

from core.answer.evidence import WHOLE, Candidate, candidates_from, in_whole_notes
from core.answer.filler import frames_a_mail, is_filler, lists_people
from core.answer.inquiry import Inquiry
from core.answer.kinds.event_changes import called_off
from core.answer.writers.attribution import length_of, undated_title
from core.facts.truth import outdated
from core.language.speakers.turns import turns
from core.language.statements.minutes import ATTENDED
from core.language.text.outline import key_of_field, outline
from core.language.words.lexicon import says
from core.memory.records import PROMISE, Fact, Page, Source

AT_THE_TABLE = 3  # others at a small meeting
ENTRY = 280  # characters
READ_WHOLE = 12  # the newest notes; of older ones, only the sentences on the page


@dataclass(frozen=True, eq=False)
class Entry:
    """One note, as a brief quotes it."""

    sentences: Sequence[Candidate]  # those to quote, in the order said
    key: Candidate
    left_out: Sequence[Candidate]

    @property
    def source(self) -> Source:
        return self.key.source


def entries_on(inquiry: Inquiry, pages: Sequence[Page], facts: Sequence[Fact]) -> list[Entry]:
    """An entry for each source of the facts, newest first. A recurring meeting has only its latest.

    Meetings to come have a section of their own.
    """
    memory = inquiry.brain.memory
    facts = in_whole_notes(memory, facts, most=READ_WHOLE)
    sources = memory.get_many(Source, {fact.source for fact in facts})
    over, off = (
        outdated(inquiry.brain, facts, inquiry.today),
        called_off(inquiry.brain, sources.values(), inquiry.now),
    )
    by_source: dict[str, list[Candidate]] = {}
    for one in sorted(candidates_from(inquiry, facts, sources), key=lambda one: one.fact.span):
        by_source.setdefault(one.source.id, []).append(one)
    found: dict[object, Entry] = {}
    for sentences in sorted(
        by_source.values(), key=lambda own: (own[0].source.dated, own[0].source.said), reverse=True
    ):
        source = sentences[0].source
        is_yet_to_be = source.series or (source.ends and source.said >= inquiry.now)
        if not (is_yet_to_be or source.id in off) and (own := _about(inquiry, pages, sentences, over)):
            entry = _entry(pages, own)
            wording = tuple(one.fact.quote.casefold().rstrip(".") for one in entry.sentences)
            found.setdefault(undated_title(entry.key.page) if entry.source.ends else wording, entry)
    return list(found.values())


def _about(
    inquiry: Inquiry, pages: Sequence[Page], sentences: Sequence[Candidate], over: set[str]
) -> list[Candidate]:
    """The sentences that still hold and belong to these pages. In a short note, so do those on nobody."""
    ids, first = {id for page in pages for id in page.ids}, sentences[0]
    if first.source.found_at:
        return []
    people = inquiry.brain.memory.pages({id for one in sentences for id in one.about} - ids - {inquiry.asker})
    others = {id for id, page in people.items() if page.type == "person"}
    is_short = len(first.text.strip()) <= WHOLE and not (first.turn or _is_laid_out(first))
    was_there = any(
        fact.predicate == ATTENDED and fact.subject in ids for one in sentences for fact in one.facts
    )
    if was_there and len(others) <= AT_THE_TABLE and not first.turn:  # so all of it concerns them
        return [one for one in sentences if not _is_framing(one)] or [first]
    own, is_theirs = [], is_short
    for one in sentences:
        if one.about & ids or (one.about & others and "\n" in one.text.strip()) or not is_short:
            is_theirs = bool(one.about & ids)
        own += [one] if is_theirs and not all(fact.id in over for fact in one.facts) else []
    told = [one for one in own if not _is_framing(one)]
    return told or own[:1] * (first.page.type == "meeting")


def _is_laid_out(sentence: Candidate) -> bool:
    """Whether its file has sections or a table, and so is about several things however short it is."""
    kinds = [line.kind for line in outline(sentence.text)] if sentence.source.form == "markdown" else []
    return kinds.count("heading") > 1 or "row" in kinds


def _is_framing(sentence: Candidate) -> bool:
    if sentence.turn:
        return is_filler(sentence.wording, {one.speaker for one in turns(sentence.text)})
    is_a_heading = sentence.line is not None and sentence.line.kind in ("heading", "columns")
    is_a_heading |= key_of_field(sentence.wording) == "date"
    lists_who_came = any(fact.predicate == ATTENDED or lists_people(fact) for fact in sentence.facts)
    return is_a_heading or lists_who_came or frames_a_mail(sentence.fact, sentence.source)


def _entry(pages: Sequence[Page], sentences: Sequence[Candidate]) -> Entry:
    weightiest = sorted(sentences, key=lambda one: -_weight(pages, one))
    chosen = weightiest[:1]
    is_a_letter = sentences[0].source.kind != "note"
    for one in (one for one in weightiest[1:] if one.speaker == chosen[0].speaker):
        if length_of([*chosen, one]) <= ENTRY and not (is_a_letter and _weight(pages, one) < 0):
            chosen.append(one)
    left_out = [one for one in weightiest if one not in chosen]
    return Entry(sorted(chosen, key=lambda one: one.fact.span), weightiest[0], left_out)


def _weight(pages: Sequence[Page], sentence: Candidate) -> float:
    """How much of the point a sentence is likely to be: figures, dates and promises are, thanks are not."""
    text = sentence.wording
    names_them = any(word in text for page in pages for word in page.title.split()[:1])
    is_promised = any(fact.predicate == PROMISE or fact.target for fact in sentence.facts)
    is_theirs = any(sentence.speaker == page.title.casefold() for page in pages)
    is_polite = says(text[:30], "thanks", "greeting") and not any(map(str.isdigit, text))
    return (
        any(map(str.isdigit, text))
        + names_them
        + 3 * is_theirs
        + is_promised / 2
        + says(text, "change", "decision")
        - 2 * is_polite
    )
