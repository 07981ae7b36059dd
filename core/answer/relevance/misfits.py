"""Why a note on the right subject still isn't the answer: it lacks the kind of thing that was asked for."""

import re
from collections.abc import Sequence
from itertools import islice

from core.answer.evidence import Candidate, read_as
from core.answer.relevance.expected_values import (
    lacks_a_phone_number,
    lacks_a_time_of_day,
    lacks_an_email_address,
    names_the_attribute,
    offers,
    only_describes,
    rival_modifiers,
)
from core.answer.relevance.structure import may_be_synonyms
from core.answer.relevance.subjects import Subject
from core.folding import words
from core.language.dates.phrases import find_dates
from core.language.words.lexicon import says
from core.language.words.terms import keys_of, read_deed, terms
from core.memory.records import PROMISE

LISTED = 3  # pages that a sentence is about
COMPARED = 24  # words of a note, each embedded alone
MOST = 0.8  # of a question's words
ANOTHER_SORT = "is about another sort of the thing"  # the office door, where the garage door was asked
NO_ATTRIBUTE = "doesn't name the attribute"
ONLY_A_DEADLINE = "only says by when something is to be done about it"


def misfit(subject: Subject, sentences: Sequence[Candidate], context: float) -> str:
    """The reason that `--explain` gives, or "". `context` is the topic's share in and around the note."""
    question, first, text = subject.inquiry.question, sentences[0], read_as(sentences)
    led = f"{first.before[-80:]} {text}" if first.line or first.turn else text
    if not (first.line or first.turn or any(map(str.isalpha, text))):
        return "is only a figure"
    if not names_the_attribute(question, led):
        return NO_ATTRIBUTE
    if lacks_a_phone_number(question, text):
        return "has no phone number"
    if lacks_an_email_address(question, text):
        return "has no email address"
    if lacks_a_time_of_day(question, text):
        return "has no time of day"
    if all(_is_only_a_deadline(subject, one) for one in sentences):
        return ONLY_A_DEADLINE
    if all(_is_only_a_chore(subject, one) for one in sentences):
        return "only says that something is to be done with it"
    if first.source.form == "event" and subject.topic and context < MOST:
        return "is an invitation to something else"  # each has a time and a place to offer
    if not (context or subject.named) and any(one.has("male", "female") for one in question.words):
        return "has none of the question's words, and it isn't known whom its pronoun means"
    if not context and _opens_something_else(subject, led):
        return "is the code of something else"
    said = set(terms(f"{first.page.title} {first.before} {text} {first.after}"))
    rivals = rival_modifiers(question, text, said).items()
    if any(not may_be_synonyms(subject.inquiry, [asked], others) for asked, others in rivals):
        return ANOTHER_SORT
    return ""


def _is_only_a_deadline(subject: Subject, sentence: Candidate) -> bool:
    """Whether its date is a to-do's, where the question is when the thing itself is.

    "Book the flight by Monday" doesn't say when the flight is.
    """
    question = subject.inquiry.question
    if question.wants != "time" or question.says(
        "deadline_word", "by_date", "obligation", "future", "promises"
    ):
        return False
    asked = set(keys_of(question.text))
    to_dos = (one for one in sentence.facts if one.predicate == PROMISE and one.when)
    is_another_deed = any(read_deed(one.value).verb not in {"", *asked} for one in to_dos)
    return (
        is_another_deed
        and says(sentence.wording, "by_date")
        and len(find_dates(sentence.wording, sentence.fact.said.date())) == 1
    )


def _is_only_a_chore(subject: Subject, sentence: Candidate) -> bool:
    """Whether it is a to-do that ends with the attribute asked for: "need to change the wifi password"."""
    asked = {term for word in subject.topic if word.has("attribute") for term in terms(word.text)}
    to_dos = (one for one in sentence.facts if one.predicate == PROMISE and not one.when)
    has_a_figure = any(map(str.isdigit, sentence.wording))
    return not has_a_figure and any(asked.intersection(terms(one.value)[-1:]) for one in to_dos)


def has_wanted_kind(subject: Subject, sentences: Sequence[Candidate], cover: float) -> bool:
    """Whether any of the sentences holds a time, a sum or whatever else is wanted."""
    inquiry, question, first = subject.inquiry, subject.inquiry.question, sentences[0]
    if question.wants == "time" and first.page.type == "meeting" and not subject.topic:
        return any(not one.before for one in sentences)  # its title
    is_dated = question.wants == "time" and question.is_past and first.tells_of_its_day
    is_dated = is_dated and not says(first.wording, "hedge")  # "thinking of getting a dog"
    if is_dated and (cover == 1 or (cover > 0.6 and not only_describes(first.fact.quote))):
        return True  # the note's own date says when
    asked_about = {inquiry.asker, *(id for page in subject.pages for id in page.ids)}
    if question.wants == "person" and any(one.about - asked_about for one in sentences):
        return True
    asked = set(terms(" ".join([question.text, *subject.words])))
    return any(offers(question.wants, _own_part(subject, one), asked, inquiry.today) for one in sentences)


def _own_part(subject: Subject, sentence: Candidate) -> str:
    """The sentence; or, where it lists people with a figure each, the items on the person asked about."""
    text, memory = sentence.fact.quote, subject.inquiry.brain.memory
    if subject.inquiry.question.wants not in ("money", "number") or len(sentence.about) < LISTED:
        return text
    titles = " ".join(page.title for page in memory.pages(sentence.about).values())
    others, own, is_theirs = set(words(titles)) - subject.words, [], False
    for item in re.split(r"[,;，；、] ?(?!\d)", text):
        said = set(words(item))
        is_theirs = bool(said & subject.words) or (is_theirs and not said & others)
        own += [item] * is_theirs
    return ", ".join(own) or text


def _opens_something_else(subject: Subject, text: str) -> bool:
    """Whether the text has no word like the thing whose attribute, such as a code, is asked for.

    The gym's code is not the garage's, though a bike's is a bicycle's.
    """
    nouns = [word for word in subject.topic if word.tag == "noun"]
    things = [word.text for word in nouns if not word.has("attribute")]
    said = islice((word for word in words(text) if terms(word)), COMPARED)
    return len(things) not in (0, len(nouns)) and not may_be_synonyms(subject.inquiry, things, list(said))
