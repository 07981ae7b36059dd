"""The parts of a sentence that can be forgotten or corrected without the rest."""

from collections.abc import Sequence
from itertools import groupby, pairwise

from core.language.clauses import Clause
from core.language.parse import Sentence
from core.language.quotations import is_quoted
from core.language.words import Word, extent
from core.memory.records import Span

LONGEST_ITEM = 3  # words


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


def entries_in(sentence: Sentence, piece: Span) -> list[Span]:
    """The entries of a jotted list, such as "front gate 1234, back gate 9876". Otherwise the piece whole."""
    words = [word for word in sentence.words if piece.overlaps(word.span)]
    starts = [0, *(i for i, word in enumerate(words) if i and (word.norm in ",;" or word.has("and")))]
    entries = [words[start:end] for start, end in pairwise([*starts, len(words)])]
    if not entries[1:] or not all(map(_is_an_entry, entries)):
        return [piece]
    cuts = [piece.start, *(entry[0].span.start for entry in entries[1:]), piece.end]
    return [Span(start, end) for start, end in pairwise(cuts)]


def items_in(sentence: Sentence, piece: Span) -> list[Span]:
    """The items of a closing list, as in "Tom is vegan, diabetic and tall". Each has a joiner beside it."""
    words = [word for word in sentence.words if piece.overlaps(word.span) and word.norm not in ".!"]
    opening = max(
        (
            i
            for i, word in enumerate(words)
            if word.tag == "verb" or word.has("be", "have") or word.norm == ":"
        ),
        default=None,
    )
    listed = words[opening + 1 :] if opening is not None else []
    runs = [list(run) for _, run in groupby(listed, lambda word: word.norm in (",", "or") or word.has("and"))]
    has_an_and = any(word.has("and") or word.norm == "or" for word in listed) or len(runs) > 3
    if len(runs) < 3 or len(runs) % 2 == 0 or not has_an_and or any(len(run) > LONGEST_ITEM for run in runs):
        return []
    later = [extent([*joiner, *item]) for joiner, item in zip(runs[1::2], runs[2::2], strict=True)]
    # What follows a gap is read alone, and "beef" must not be left of "eats no pork or beef".
    is_denied = any(word.has("negation") or word.norm == "no" for word in words)
    return later[-1:] if is_denied else [extent([*runs[0], *runs[1]]), *later]


def _is_an_entry(words: Sequence[Word]) -> bool:
    """It names a thing, and then gives a figure or a date for it."""
    said = [word for word in words if word.tag not in ("mark", "function")]
    has_a_value = any(word.date or any(map(str.isdigit, word.norm)) for word in said[1:])
    return (
        has_a_value
        and said[0].tag not in ("number", "date")
        and not any(word.has("be", "have") for word in words)
    )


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
