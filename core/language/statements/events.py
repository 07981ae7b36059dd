"""What a sentence says took place and when, and whether the speaker was in touch with somebody."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import takewhile

from core.language.dates.clock import clock_times
from core.language.dates.phrases import Leaning
from core.language.dates.stretches import stretch_in
from core.language.grammar.clauses import Clause, date_told, heads
from core.language.grammar.parser import Sentence
from core.language.words.terms import terms
from core.language.words.units import Claim, Name, Word, extent, word_at
from core.values import Span, When

LATELY = 31  # days

MET = "met"

Contact = tuple[list[Name], When | None, Span]


@dataclass(frozen=True, slots=True)
class Event:
    """Something that a sentence tells of: its search terms, its date, and whether it took place."""

    terms: frozenset[str]
    when: When | None  # its first day, or its period
    last: date | None  # its last day, if it was given as a range: "3-5 June"
    is_past: bool  # or it has no verb to say otherwise
    is_denied: bool  # "didn't go", "was going to"
    looks_ahead: bool  # it names a day that is still to come: "booked Crete for September"
    has_a_place: bool


def events_in(sentence: Sentence) -> Iterator[Event]:
    """Yields an event for each clause or dated part of one, or one for a sentence with no verb."""
    for clause in sentence.clauses:
        as_read = replace(clause, tense="past") if _may_be_past(clause) else clause
        for words in _by_date(clause.words):
            yield _event(sentence, words, date_told([as_read], words), as_read)
    if not sentence.clauses:  # "Migraine all day Sunday"
        nearest = ((word.date.read("nearest"), word.date.today) for word in sentence.words if word.date)
        past = (when for when, today in nearest if 0 <= (today - when.day).days <= LATELY)
        yield _event(sentence, sentence.words, date_told([], sentence.words) or next(past, None))


def _by_date(words: list[Word]) -> Iterator[list[Word]]:
    """Splits the words at each comma that has a date on both sides.

    "Went to San Diego Apr 8-12, Legoland on the 9th" is two events.
    """
    start = 0
    for i, word in enumerate(words):
        if word.norm == "," and all(any(one.date for one in part) for part in (words[start:i], words[i:])):
            yield words[start:i]
            start = i + 1
    yield words[start:]


def _may_be_past(clause: Clause) -> bool:
    """Whether a clause that shows no tense may be about the past.

    "I quit on the 1st" shows none, and nor does the "learning" of "started learning a week ago".
    """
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
    """Whether the word gives a place, as in "in Porto", "to the market" or "there"."""
    word = words[at]
    if word.name and any(page.type == "person" for page in word.name.pages):
        return False
    is_governed = word_at(words, at - 1).has("before_a_place") and bool(word.name or word.has("article"))
    return (
        word.has("there")
        or bool(word.name and word.name.seems("place"))
        or (is_governed and not word_at(words, at + 1).date)
    )


def contacts(sentence: Sentence) -> list[Claim]:
    """Gives a "met" claim for each person whom the sentence says its speaker was in touch with."""
    found: dict[Name, Claim] = {}
    for people, when, span in () if sentence.is_question else (*_by_noun(sentence), *_by_verb(sentence)):
        for name in people:
            if name is not sentence.speaker and name.may_be("person") and _could_be_somebody(name):
                name.kind = "person"
                found.setdefault(name, Claim(MET, sentence.speaker, name, span, when=when))
    return list(found.values())


def _could_be_somebody(name: Name) -> bool:
    return name.seems("person") or not (name.guess or name.is_plain_words or name.text.isupper())


def _by_noun(sentence: Sentence) -> Iterator[Contact]:
    """Finds contact that a noun tells of: "Lunch with Ana", "had a call with Ana yesterday".

    "Lunch with Ana tomorrow" hasn't happened, so it is skipped.
    """
    words = sentence.core
    for i, noun in enumerate(words):
        if not (noun.has("contact_noun") and noun.tag == "noun") or any(w.has("upcoming") for w in words[:i]):
            continue
        phrase = list(takewhile(_within_phrase, words[i + 1 :]))
        link = next((j for j, word in enumerate(phrase[:4]) if word.has("company")), None)
        clause = next((clause for clause in sentence.clauses if noun in clause.words), None)
        if link is None or (clause and not _took_place(clause, noun, sentence.speaker)):
            continue
        date = next((word.date for word in [*words[:i], *phrase] if word.date), None)
        when = date.read("past" if clause else leaning_of_jotting(sentence)) if date else None
        if not (date and when and when.day > date.today):
            yield heads(phrase[link + 1 :]), when, extent([noun, phrase[link]])


def leaning_of_jotting(sentence: Sentence) -> Leaning:
    """Decides whether the date in a jotting such as "lunch with Ana on Monday" looks back or ahead.

    A plan has a time of day, and a report goes on to say more.
    """
    if any(clause.tense == "past" for clause in sentence.clauses):
        return "past"
    if any(clock_times(sentence.words, sentence.language)):
        return "future"
    is_all = not sentence.clauses and not sentence.source[sentence.span.end :].strip()
    return "nearest" if is_all else "past"


def _within_phrase(word: Word) -> bool:
    return not (word.tag == "verb" or word.has("be", "have", "modal", "nominative"))


def _took_place(clause: Clause, noun: Word, speaker: Name) -> bool:
    if noun in clause.subject:  # "Lunch with Ana went well"
        return clause.tense == "past" and not clause.verb.has("postpone", "cancel")
    return speaker in clause.doers and _happened(clause) and not clause.verb.has("arrange")


def _by_verb(sentence: Sentence) -> Iterator[Contact]:
    """Finds contact that a verb tells of: "Met Ana", "Ana and I spoke", "Ana called", "Ana told me"."""
    speaker = sentence.speaker
    for clause in filter(_happened, sentence.clauses):
        verb, others = clause.verb, _met_in(sentence, clause)
        when = next((word.date.read("past") for word in clause.words if word.date), None)
        if speaker in clause.doers:
            together = verb.has("contact_verb") or _is_contact(sentence, verb, "with")
            yield others + (clause.doers if together else []), when, clause.span
        elif speaker in others or _addresses(verb, clause.objects(), speaker):
            yield clause.doers, when, clause.span


def _met_in(sentence: Sentence, clause: Clause) -> list[Name]:
    verb = clause.verb
    found = clause.objects() if verb.has("contact_verb") else []
    for preposition, words in clause.phrases():
        in_chinese = clause.is_chinese and verb.has("contact_verb") and preposition.has("company")
        if in_chinese or _is_contact(sentence, verb, preposition.norm):
            found += heads(words)
    return found


def _is_contact(sentence: Sentence, verb: Word, preposition: str) -> bool:
    return "contact_verb" in sentence.language.classes(f"{verb.lemma} {preposition}")


def _addresses(verb: Word, objects: Sequence[Name], speaker: Name) -> bool:
    return (verb.has("tell") and speaker in objects) or (verb.has("reach_out") and not objects)


def _happened(clause: Clause) -> bool:
    ahead = any(word.date and word.date.read("past").day > word.date.today for word in clause.words)
    past = clause.tense == "past" or (clause.is_chinese and clause.tense == "present")
    is_doubtful = clause.unsure or clause.negated or clause.was_only_planned
    return past and not (is_doubtful or ahead or clause.link == "infinitive")
