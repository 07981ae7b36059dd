"""Quoting a list whole, and a row with the names of its columns."""

from collections.abc import Collection, Sequence
from itertools import groupby

from core.language.outline import outline, plain
from core.language.terms import terms
from core.language.voice import clipped
from core.memory.records import Fact, Repair, Source, Span
from core.recall.citing import LINE, Citations, distinct
from core.recall.evidence import Candidate, sentences_in
from core.recall.inquiry import Inquiry

LISTED, ROOM = 15, 900  # lines of a list, and their characters
_ONE_VALUE = ("time", "number", "count", "money", "person")


def whole_list(inquiry: Inquiry, best: Candidate, topic: Collection[str], citations: Citations) -> list[str]:
    """All that stands under the heading asked about. Empty where one line is asked for."""
    if not (best.hit and (heading := _heading_asked_about(inquiry, best, topic))):
        return []
    lines = [line for line in outline(best.text) if heading in line.under and line.kind != "columns"]
    if sum(line.kind in ("item", "field", "row") for line in lines) < 2:
        return []
    sentences = sentences_in(inquiry, best.hit, Span(lines[0].span.start, lines[:LISTED][-1].span.end))
    told, room = list[str](), ROOM
    for line, group in groupby(sentences, lambda one: one.line):
        if line in lines and room > 0:
            told.append(_listed(list(group), citations))
            room -= len(told[-1])
    more = [inquiry.voice("more", count=len(lines) - len(told))] if len(told) < len(lines) else []
    corrected = [f"• {citations.quoted(fact)}" for fact in _corrections_under(inquiry, best, heading)]
    return [plain(heading.of(best.text)), *told, *corrected, *more]


def quoted_row(row: Candidate, citations: Citations) -> str:
    return f"{clipped(row.as_written, LINE)} {citations.mark(row.fact)}"


def is_in_a_row_quoted(sentence: Candidate, citations: Citations) -> bool:
    """A row is quoted whole, however many sentences it has."""
    line, quoted = sentence.line, (fact for fact in citations.facts if fact.source == sentence.source.id)
    return bool(line and line.columns and any(line.span.overlaps(fact.span) for fact in quoted))


def _corrections_under(inquiry: Inquiry, best: Candidate, heading: Span) -> list[Fact]:
    """A corrected item has left its document, and lives on as a note."""
    memory, beyond = inquiry.brain.memory, (line for line in outline(best.text) if line.span > heading)
    end = next((line.span.start for line in beyond if heading not in line.under), len(best.text))
    gone = {one.repair for one in best.source.hidden if one.span.overlaps(Span(heading.end, end))}
    added = [one.added for one in memory.get_many(Repair, gone).values() if one.kind == "correct"]
    notes = [id for id, note in memory.get_many(Source, added).items() if note.live]
    return distinct(fact for fact in memory.facts_of(*notes) if not fact.hidden_by)[:LISTED] if notes else []


def _heading_asked_about(inquiry: Inquiry, best: Candidate, topic: Collection[str]) -> Span | None:
    question, line = inquiry.question, best.line
    if not (line and best.headings) or question.is_yes_or_no:
        return None
    over = [set(terms(one.of(best.text))) for one in line.under]
    left = set(topic).difference(*over, terms(best.page.title))
    names = set(terms(" ".join(inquiry.by_text))).difference(*over, terms(best.page.title))
    if (left | names).intersection(terms(best.wording)):
        return None
    is_listed = line.kind == "item" and ":" not in best.wording
    if question.wants in _ONE_VALUE and not (is_listed and question.wants == "person"):
        return None
    asked = [one for one, own in zip(line.under, over, strict=True) if own.intersection(topic)]
    if asked and not left:
        return asked[-1]
    return line.under[-1] if line.under and is_listed else None


def _listed(sentences: Sequence[Candidate], citations: Citations) -> str:
    first = sentences[0]
    assert first.line
    if first.line.kind == "heading":
        return plain(first.line.span.of(first.text))
    if first.line.columns:
        return f"• {quoted_row(first, citations)}"
    number = first.text[first.line.span.start : first.fact.span.start].strip()
    return f"{number if number[:1].isdigit() else '•'} {citations.passage([one.fact for one in sentences])}"
