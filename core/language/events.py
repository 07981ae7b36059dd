"""What each clause of a sentence says took place, and when. One sentence may tell of two days."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from core.language.clauses import Clause
from core.language.parse import Sentence
from core.language.stretches import stretch_in
from core.language.tense import date_told
from core.language.terms import terms
from core.language.words import Word, word_at
from core.memory.records import When

LATELY = 31  # days


@dataclass(frozen=True, slots=True)
class Event:
    terms: frozenset[str]
    when: When | None  # its first day, or its period
    last: date | None  # its last day, if it was given as a range: "3-5 June"
    is_past: bool  # or it has no verb to say otherwise
    is_denied: bool  # "didn't go", "was going to"
    looks_ahead: bool  # it names a day that is still to come: "booked Crete for September"
    has_a_place: bool


def events_in(sentence: Sentence) -> Iterator[Event]:
    for clause in sentence.clauses:
        as_read = replace(clause, tense="past") if _may_be_past(clause) else clause
        for words in _by_date(clause.words):
            yield _event(sentence, words, date_told([as_read], words), as_read)
    if not sentence.clauses:  # "Migraine all day Sunday"
        nearest = ((word.date.read("nearest"), word.date.today) for word in sentence.words if word.date)
        past = (when for when, today in nearest if 0 <= (today - when.day).days <= LATELY)
        yield _event(sentence, sentence.words, date_told([], sentence.words) or next(past, None))


def _by_date(words: list[Word]) -> Iterator[list[Word]]:
    """ "Went to San Diego Apr 8-12, Legoland on the 9th" is two."""
    start = 0
    for i, word in enumerate(words):
        if word.norm == "," and all(any(one.date for one in part) for part in (words[start:i], words[i:])):
            yield words[start:i]
            start = i + 1
    yield words[start:]


def _may_be_past(clause: Clause) -> bool:
    """ "I quit on the 1st" shows no tense, and nor does the learning in "started learning a week ago"."""
    if clause.link == "infinitive" and clause.parent:
        return clause.parent.tense == "past" and all(
            len(word.date.options) == 1 for word in clause.rest if word.date
        )
    return clause.tense == "present" and not clause.helpers and clause.verb.has("same_in_the_past")


def _event(
    sentence: Sentence, words: Sequence[Word], when: When | None, clause: Clause | None = None
) -> Event:
    days, last = stretch_in(sentence.language, words), None
    is_moved = any(word.has("reschedule") for word in words)  # "from Friday to Monday"
    if (
        when
        and when.precision == "day"
        and days
        and not (days.is_open or is_moved)
        and days.first < days.last
    ):
        when, last = (When(days.first), days.last) if days.meets(when.day, when.day) else (when, None)
    dates = [word.date for word in words if word.date]
    return Event(
        frozenset(terms(" ".join(word.text for word in words))),
        when,
        last,
        is_past=not clause or clause.tense == "past",
        is_denied=bool(clause and (clause.negated or clause.was_only_planned)),
        looks_ahead=not when and any(one.read("nearest").day > one.today for one in dates),
        has_a_place=any(_is_a_place(words, i) for i in range(len(words))),
    )


def _is_a_place(words: Sequence[Word], at: int) -> bool:
    """In Porto; to the market; there."""
    word = words[at]
    if word.name and any(page.type == "person" for page in word.name.pages):
        return False
    is_governed = word_at(words, at - 1).has("before_a_place") and bool(word.name or word.has("article"))
    return (
        word.has("there")
        or bool(word.name and word.name.seems("place"))
        or (is_governed and not word_at(words, at + 1).date)
    )
