"""Phone numbers and email addresses in a sentence, each of which can be forgotten without the others."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from core.language.lexicon import Language
from core.language.parse import Sentence
from core.language.words import Name, Word, extent, phrases, word_at
from core.memory.records import Span

KINDS = ("phone_number", "email_address")  # each is also the class of the words that label it

_VALUE = re.compile(
    r"(?P<email_address>[\w.+-]{1,64}@[a-z0-9-]+(?:\.[a-z0-9-]+)+)"
    r"|(?<![\w$.,/-])(?P<phone_number>\+?(?:\(\d+\)|\d)(?:[ .-]?(?:\(\d+\)|\d)){5,16})(?![\w@])",
    re.ASCII | re.IGNORECASE,
)
_LABELS = (*KINDS, "contact_label")
_LINKS = ("be", "preposition", "possessive", "genitive", "determiner", "and", "also")
_DIALLED = 10  # digits; a shorter number is a phone's only where something says so


@dataclass(frozen=True, slots=True)
class Detail:
    kind: str
    span: Span  # with the words that lead up to it: "and her email is mia@acme.com"
    owner: Name | None  # whoever was named last before it


def kinds_named(language: Language, words: Sequence[Word]) -> set[str]:
    return {kind for kind in KINDS if any(phrases(language, words, kind))}


def kinds_written(text: str) -> set[str]:
    """Those that the text holds beyond doubt, labelled or not."""
    values = ((str(value.lastgroup), sum(map(str.isdigit, value[0]))) for value in _VALUE.finditer(text))
    return {kind for kind, digits in values if kind == "email_address" or digits >= _DIALLED}


def details_in(sentence: Sentence) -> list[Detail]:
    return list(_details(sentence)) if _VALUE.search(sentence.span.of(sentence.source)) else []


def is_needed(sentence: Sentence, part: Span, without: Sequence[Detail]) -> bool:
    """Whether that part tells anything besides those details, or alone says whose the others are."""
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
    """Not a passport's number, nor a salary."""
    of_a_thing = (
        word_at(before, len(before) - 1).tag == "noun" and bool(lead) and lead[0].has("be", "any_number")
    )
    is_labelled = "phone_number" in kinds_named(language, lead)
    is_long = sum(map(str.isdigit, number)) >= _DIALLED
    return number[0] == "+" or ((is_labelled or is_long) and not of_a_thing)
