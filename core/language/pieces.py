"""The parts of a sentence that can be forgotten or corrected without the rest."""

from core.language.clauses import Clause
from core.language.parse import Sentence
from core.language.quotations import is_quoted
from core.language.words import extent
from core.memory.records import Span


def pieces(sentence: Sentence) -> list[Span]:
    """ "Tom has diabetes" and "and loves sailing". Together they cover the sentence."""
    starts = [sentence.span.start]
    for clause in sentence.clauses:
        start = _opening(sentence, clause)
        earlier = [word for word in sentence.words if starts[-1] <= word.span.start < start]
        if (
            _stands_alone(clause)
            and not _opens_a_quotation(sentence, clause)
            and len(earlier) > 1
            and (clause is not sentence.clauses[0] or earlier[-1].tag == "mark" or clause.subject)
        ):
            starts.append(start)
    return [Span(start, end) for start, end in zip(starts, [*starts[1:], sentence.span.end], strict=True)]


def _stands_alone(clause: Clause) -> bool:
    leans_back = any(word.has("leans_back") for word in clause.subject[-1:])
    return clause.link in ("", "shared") and not leans_back


def _opens_a_quotation(sentence: Sentence, clause: Clause) -> bool:
    """In 'my passphrase is "I love turtles"', the quotation is the passphrase."""
    start = extent(clause.words).start
    before = [word for word in sentence.words if word.span.end <= start and word.tag != "mark"]
    was_quoted = bool(before) and is_quoted(sentence.source, before[-1].span.start)
    return is_quoted(sentence.source, clause.verb.span.start) and not was_quoted


def _opening(sentence: Sentence, clause: Clause) -> int:
    """Where the clause begins, with the comma or conjunction that leads into it."""
    start = extent(word for word in clause.words if not word.date or word in clause.rest).start
    for word in reversed([word for word in sentence.words if word.span.end <= start]):
        if word.has("subordinator"):  # a reason belongs with what it explains
            return sentence.span.start
        if not (word.norm in ",;-" or word.has("conjunction")):
            break
        start = word.span.start
    return start
