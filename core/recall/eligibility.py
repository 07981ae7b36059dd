"""The hard tests on a sentence: whom it is about, and when it was said."""

from collections.abc import Iterable, Sequence

from core.language.dates import find_dates
from core.language.lexicon import language_of
from core.language.stretches import Stretch
from core.language.words import Word
from core.memory.records import Fact
from core.recall.event_days import events_of
from core.recall.evidence import Candidate
from core.recall.inquiry import Inquiry, Named
from core.recall.role_holders import is_of_another_role, is_of_their_relative, roles_asked_about
from core.recall.topics import telling_terms

GRACE = 3  # days; people write things down a little after they happen
LONGEST_RANGE = 31  # days


def may_be_meant(
    inquiry: Inquiry, candidates: Iterable[Candidate], named: Named, topic: Sequence[Word]
) -> list[Candidate]:
    roles = list(roles_asked_about(inquiry, topic))
    return [
        one
        for one in candidates
        if is_about(inquiry, one, named)
        and _is_in_time(inquiry, one)
        and not is_of_another_role(inquiry, one, roles)
        and not is_of_their_relative(inquiry, one)
    ]


def is_about(inquiry: Inquiry, candidate: Candidate, named: Named) -> bool:
    """It never answers with somebody else's detail."""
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
    """ "It has raised $40m" is not about whoever is named next."""
    language = language_of(sentence)
    return bool(language.at(language.tokens(sentence[:40]), 0, "neuter", "male", "female", "plural"))


def _is_in_time(inquiry: Inquiry, candidate: Candidate) -> bool:
    """A note from January doesn't say what happened yesterday."""
    question = inquiry.question
    if not (question.days and question.is_past) or candidate.source.kind not in ("note", "forward"):
        return True
    return _tells_of(inquiry, question.days, candidate.fact)


def left_to_judge(inquiry: Inquiry, candidate: Candidate) -> str:
    """The question as a model gets it: without its date, if the sentence is known to be of that date."""
    question = inquiry.question
    is_dated = question.is_past and candidate.tells_of_its_day
    is_settled = is_dated and question.days and _tells_of(inquiry, question.days, candidate.fact)
    return question.undated_for(candidate.wording) if is_settled else question.text


def _tells_of(inquiry: Inquiry, days: Stretch, fact: Fact) -> bool:
    grace = 0 if days.is_open else GRACE
    if days.first <= fact.day and (fact.day - days.last).days <= grace:
        return True
    told = [one.when for one in find_dates(fact.quote, fact.said.date())]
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
    """A question about "Tom at Acme" is answered by a sentence that only says "Tom"."""
    people = [
        page for pages in named.values() for page in pages if page.type == "person" and page.id in about
    ]
    return {fact.object for page in people for fact in inquiry.brain.memory.outgoing(page, limit=20)}
