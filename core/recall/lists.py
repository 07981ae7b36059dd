"""Quoting a list whole, and a row with the names of its columns."""

from collections.abc import Collection, Sequence
from itertools import groupby

from core.language.outline import outline, plain
from core.language.terms import terms
from core.language.voice import clipped
from core.memory.records import Span
from core.recall.citing import LINE, Citations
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
    return [plain(heading.of(best.text)), *told, *more]


def quoted_row(row: Candidate, citations: Citations) -> str:
    return f"{clipped(row.wording, LINE)} {citations.mark(row.fact)}"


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
    if first.line.kind == "row":
        return f"• {quoted_row(first, citations)}"
    number = first.text[first.line.span.start : first.fact.span.start].strip()
    return f"{number if number[:1].isdigit() else '•'} {citations.passage([one.fact for one in sentences])}"
