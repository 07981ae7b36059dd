"""The parts of a sentence that can be forgotten or corrected without the rest: clauses, list items, phone
numbers and email addresses.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from core.language.grammar.clauses import Clause
from core.language.grammar.parser import Sentence
from core.language.speakers.quotations import is_quoted
from core.language.words.lexicon import Language, WordClass, WordClasses
from core.language.words.units import Name, Word, extent, phrases, word_at
from core.values import Span

LONGEST_ITEM = 3  # words

KINDS: WordClasses = ("phone_number", "email_address")  # each is also the class of the words that label it

_VALUE = re.compile(
    r"(?P<email_address>[\w.+-]{1,64}@[a-z0-9-]+(?:\.[a-z0-9-]+)+)"
    r"|(?<![\w$.,/-])(?P<phone_number>\+?(?:\(\d+\)|\d)(?:[ .-]?(?:\(\d+\)|\d)){5,16})(?![\w@])",
    re.ASCII | re.IGNORECASE,
)
_LABELS: WordClasses = (*KINDS, "contact_label")
_LINKS: WordClasses = ("be", "preposition", "possessive", "genitive", "determiner", "and", "also")
_DIALLED = 10  # digits; a shorter number is a phone's only where something says so


def pieces(sentence: Sentence) -> list[Span]:
    """Cuts a sentence at each clause that can stand alone. Together the pieces cover the sentence.

    "Tom has diabetes and loves sailing" gives "Tom has diabetes" and "and loves sailing".
    """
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
    """Cuts a jotted list, such as "front gate 1234, back gate 9876", into its entries.

    Any other piece is returned whole.
    """
    words = [word for word in sentence.words if piece.overlaps(word.span)]
    starts = [0, *(i for i, word in enumerate(words) if i and (word.norm in ",;" or word.has("and")))]
    entries = [words[start:end] for start, end in pairwise([*starts, len(words)])]
    if not entries[1:] or not all(map(_is_an_entry, entries)):
        return [piece]
    cuts = [piece.start, *(entry[0].span.start for entry in entries[1:]), piece.end]
    return [Span(start, end) for start, end in pairwise(cuts)]


def items_in(sentence: Sentence, piece: Span) -> list[Span]:
    """Finds the items of a list that ends the piece, as in "Tom is vegan, diabetic and tall".

    Each span includes a comma or conjunction beside it. A denied list gives only its last item.
    """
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
    """Whether the words name a thing and then give a figure or a date for it."""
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
    """Whether the clause is the start of a quotation, and so belongs with the words before it.

    In 'my passphrase is "I love turtles"', the quotation is the passphrase.
    """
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


@dataclass(frozen=True, slots=True)
class Detail:
    """A phone number or an email address in a sentence, and whose it is."""

    kind: str
    span: Span  # with the words that lead up to it: "and her email is mia@acme.com"
    owner: Name | None  # whoever was named last before it


def kinds_named(language: Language, words: Sequence[Word]) -> set[WordClass]:
    """Gives the kinds of contact detail that the words mention, as "her email" does."""
    return {kind for kind in KINDS if any(phrases(language, words, kind))}


def kinds_written(text: str) -> set[WordClass]:
    """Gives the kinds of contact detail that the text holds beyond doubt, labelled or not."""
    values = ((str(value.lastgroup), sum(map(str.isdigit, value[0]))) for value in _VALUE.finditer(text))
    found = {kind for kind, digits in values if kind == "email_address" or digits >= _DIALLED}
    return {kind for kind in KINDS if kind in found}


def details_in(sentence: Sentence) -> list[Detail]:
    """Finds the phone numbers and email addresses in a sentence."""
    return list(_details(sentence)) if _VALUE.search(sentence.span.of(sentence.source)) else []


def is_needed(sentence: Sentence, part: Span, without: Sequence[Detail]) -> bool:
    """Whether this part of the sentence must stay when the details in `without` are removed.

    It must if it tells anything else, or if it alone says whose the other details are.
    """
    kept = (one.span for one in details_in(sentence) if one not in without)
    if not all(any(word.refers for word in sentence.words if span.overlaps(word.span)) for span in kept):
        return True
    gone = [detail.span for detail in without]
    words = [
        one for one in sentence.words if part.overlaps(one.span) and not any(map(one.span.overlaps, gone))
    ]
    labels = _labels(sentence.language, words)
    told = (word for word in words if word.tag not in ("function", "mark", "name") and word not in labels)
    return any(told) or len({word.name for word in words if word.name}) > 1


def _details(sentence: Sentence) -> Iterator[Detail]:
    language, words = sentence.language, sentence.words
    labels, floor = _labels(language, words), 0
    for value in _VALUE.finditer(sentence.source, *sentence.span):
        inside = [i for i, word in enumerate(words) if word.span.overlaps(Span(*value.span()))]
        if not inside or any(words[i].date for i in inside):
            continue
        first, last, kind = inside[0], inside[-1] + 1, str(value.lastgroup)
        while first > floor and (words[first - 1] in labels or _only_links(words[first - 1])):
            first -= 1
        if kind == "phone_number" and not _is_a_phones(
            language, value[0], words[first : inside[0]], words[:first]
        ):
            continue
        opened = any(word.norm == "(" for word in words[first : inside[0]])
        floor = last = last + (opened and word_at(words, last).norm == ")")
        named = (
            word.refers[0]
            for word in reversed(words[:last])
            if word.refers and not word.has("object_pronoun")
        )
        yield Detail(
            kind, extent(words[first:last]), next((one for one in named if one.seems("person")), None)
        )


def _labels(language: Language, words: Sequence[Word]) -> set[Word]:
    return {words[i] for found in phrases(language, words, *_LABELS) for i in found}


def _only_links(word: Word) -> bool:
    return word.has(*_LINKS) or word.norm in ("or", ",", ";", ":", "-", "/", "|", "(", "<")


def _is_a_phones(language: Language, number: str, lead: Sequence[Word], before: Sequence[Word]) -> bool:
    """Whether the number is a phone number, and not a passport number or a salary, say."""
    of_a_thing = (
        word_at(before, len(before) - 1).tag == "noun" and bool(lead) and lead[0].has("be", "any_number")
    )
    is_labelled = "phone_number" in kinds_named(language, lead)
    is_long = sum(map(str.isdigit, number)) >= _DIALLED
    return number[0] == "+" or ((is_labelled or is_long) and not of_a_thing)
