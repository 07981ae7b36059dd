"""Whom a sentence is about, and when what it tells of took place."""

from collections.abc import Sequence

from core.answer.evidence import Candidate
from core.answer.inquiry import Inquiry, Named
from core.facts.name_context import setting_for
from core.language.dates.phrases import find_dates
from core.language.dates.stretches import Stretch
from core.language.grammar.parser import parse
from core.language.statements.events import Event, events_in
from core.language.words.lexicon import language_of
from core.language.words.terms import telling_terms, terms
from core.memory.records import Fact
from core.values import When

GRACE = 3  # days; people write things down a little after they happen
LONGEST_RANGE = 31  # days


def is_about(inquiry: Inquiry, candidate: Candidate, named: Named) -> bool:
    """Whether a sentence is about everything named, so that no answer gives somebody else's detail."""
    fact, about = candidate.fact, candidate.about
    if all(any(about.intersection(page.ids) for page in pages) for pages in named.values()):
        return True
    sentence = set(telling_terms(fact.quote))
    headed = set(telling_terms(" ".join(candidate.headings)))
    after = "" if _points_back(fact.quote) else candidate.after
    nearby = [*candidate.headings, candidate.before, after, candidate.page.title]
    around = set(telling_terms(" ".join([*nearby, candidate.source.author])))
    for name, pages in named.items():
        ids, spelled = {id for page in pages for id in page.ids}, set(telling_terms(name))
        if ids & about or (len(pages) > 1 and ids & set(fact.candidates)):
            continue
        if any(page.type == "person" for page in pages) and fact.id and fact.origin == "said":
            # The name may have been written before it had a page, but then it isn't a namesake's.
            others = inquiry.brain.memory.pages(about).values() if spelled & (sentence | headed) else ()
            unclaimed = not fact.candidates and not any(
                spelled & set(telling_terms(page.title)) for page in others
            )
            in_sentence = set(telling_terms(name.split()[0])) <= sentence | headed and unclaimed
            if not in_sentence and not (len(named) > 1 and about and spelled <= around):
                return False
        elif not spelled <= sentence | around and not ids & _employers(inquiry, about, named):
            return False
    return True


def _points_back(sentence: str) -> bool:
    """Whether a sentence opens with a pronoun: "It has raised $40m" isn't about whoever is named next."""
    language = language_of(sentence)
    return bool(language.at(language.tokens(sentence[:40]), 0, "neuter", "male", "female", "plural"))


def is_in_time(inquiry: Inquiry, candidate: Candidate) -> bool:
    """Whether a note can tell of the past days asked about: one from January can't tell of yesterday."""
    question = inquiry.question
    if not (question.days and question.is_past):
        return True
    if candidate.source.kind not in ("note", "forward"):  # talk looks back on any day, but not far ahead
        is_long_before = (question.days.first - candidate.fact.day).days > LONGEST_RANGE
        if not (candidate.turn and candidate.source.dated and is_long_before):
            return True
    return tells_of(inquiry, question.days, candidate.fact)


def left_to_judge(inquiry: Inquiry, candidate: Candidate) -> str:
    """The question as a model gets it: without its date, if the sentence is known to be of that date."""
    question = inquiry.question
    is_dated = question.is_past and candidate.tells_of_its_day
    is_settled = is_dated and question.days and tells_of(inquiry, question.days, candidate.fact)
    return question.undated_for(candidate.wording) if is_settled else question.text


def tells_of(inquiry: Inquiry, days: Stretch, fact: Fact) -> bool:
    """Whether a sentence was said in those days, or names one of them."""
    grace = 0 if days.is_open else GRACE
    if days.first <= fact.day and (fact.day - days.last).days <= grace:
        return True
    told = [one.when for one in find_dates(fact.quote, fact.said.date(), day_first=inquiry.brain.day_first)]
    if not any(days.meets(when.day, when.last, LONGEST_RANGE) for when in told):
        return False
    # In "last night, for the second time this spring", the day counts.
    exact = [when for when in told if when.precision == "day"] or told
    if any(days.meets(when.day, when.last) for when in exact):
        return True
    return any(
        days.meets(one.when.day, one.last) for one in events_of(inquiry, fact) if one.when and one.last
    )


def _employers(inquiry: Inquiry, about: set[str], named: Named) -> set[str]:
    """Gives the pages that the sentence's people have relations to, of those people who are asked about.

    So a question about "Tom at Acme" is answered by a sentence that only says "Tom".
    """
    people = [
        page for pages in named.values() for page in pages if page.type == "person" and page.id in about
    ]
    return {fact.object for page in people for fact in inquiry.brain.memory.outgoing(page, limit=20)}


def events_of(inquiry: Inquiry, fact: Fact) -> list[Event]:
    """Parses a fact's sentence afresh for the events that it tells of.

    A fact keeps one date at most, and most of a long chat's sentences have no fact.
    """
    sentences = parse(fact.quote, setting_for(inquiry.brain, fact.said.date()))
    return [event for sentence in sentences for event in events_in(sentence)]


def event_meant(inquiry: Inquiry, events: Sequence[Event]) -> Event | None:
    """Picks the event that shares most terms with the question."""
    asked = set(terms(inquiry.question.text))
    return max(events, key=lambda one: len(one.terms & asked), default=None)


def day_told(inquiry: Inquiry, sentence: Candidate) -> When | None:
    """Gives when a sentence's event took place: by its own words, or else the day on which it was said."""
    fact = sentence.fact
    if not sentence.tells_of_its_day:
        return fact.when
    dated = [one for one in events_of(inquiry, fact) if one.when]
    if (meant := event_meant(inquiry, dated)) and (dated[1:] or not fact.when):
        return meant.when
    return fact.when or When(fact.said.date())
