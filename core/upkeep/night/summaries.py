"""For each page that changed: how much it matters, what to remember of it, and when to bring it up."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from itertools import pairwise
from math import log2
from statistics import median

from core.answer.citations import by_sentence
from core.answer.inquiry import Inquiry, inquire
from core.answer.kinds.history import last_contact
from core.answer.statements import Statement, statement
from core.facts.name_context import name_of, setting_for
from core.facts.truth import outdated
from core.language.dates.phrases import find_dates
from core.language.grammar.parser import parse
from core.language.requests.segments import Phrasing
from core.language.statements.events import MET
from core.language.statements.minutes import ATTENDED
from core.language.words.lexicon import says
from core.language.words.terms import terms
from core.language.words.units import phrases
from core.memory.records import PROMISE, Fact, Page, Source, Summary
from core.upkeep.night.batch import Changes

READ = 200  # a page's newest facts
KEPT, CURRENT = 5, 20  # sentences on a person, and on a project
IMPORTANT = 4.0  # the salience of somebody who has been met three times
QUIET = timedelta(days=30)


def refresh_summaries(changes: Changes) -> int:
    """Updates the summary of each person, company and project that changed. Returns how many."""
    memory, inquiry, count = changes.brain.memory, inquire(changes.brain, "", changes.now), 0
    for page in (page for page in changes.pages if page.type in ("person", "company", "project")):
        old = memory.get(Summary, page.id)
        new = _summary(replace(inquiry, named={name_of(page): [page]}), page, old)
        if not old:
            memory.add_missing(Summary, [new])
        elif new.but(at=old.at, version=old.version) != old:
            memory.update(Summary, page.id, partial(lambda new, _: new, new))
        count += 1
    return count


def _summary(inquiry: Inquiry, page: Page, old: Summary | None) -> Summary:
    memory = inquiry.brain.memory
    # What was worth keeping stays in the running, however much has been said since.
    earlier = memory.get_many(Fact, [*old.facts, *old.occasions.values()] if old else []).values()
    found = [
        *memory.timeline_until(page, inquiry.today, READ),
        *(one for one in earlier if set(one.about) & set(page.ids)),
    ]
    facts = list({one.id: one for one in found if one.origin == "said" and not one.hidden_by}.values())
    over = outdated(inquiry.brain, facts, inquiry.today)
    sentences = [
        group
        for group in by_sentence(sorted(facts, key=lambda one: (one.said, -one.span.start), reverse=True))
        if not all(one.id in over or one.settled or one.predicate == ATTENDED for one in group)
    ]
    summary = Summary(id=page.id, salience=_salience(facts), at=inquiry.now)
    if page.type == "project":
        current = _current(inquiry, [group[0] for group in sentences])
        return summary.but(
            facts=tuple(one.id for one in current), archived=_archived(inquiry, facts, current)
        )
    lasting = sorted((group for group in sentences if _weight(group)), key=_weight, reverse=True)
    occasions = _birthday(page, facts) | _quiet_day(inquiry, page, facts, summary.salience)
    occasions = {} if occasions and _has_died(inquiry, page, facts) else occasions
    return summary.but(facts=tuple(group[0].id for group in lasting[:KEPT]), occasions=occasions)


def _meetings(facts: Sequence[Fact]) -> list[date]:
    return sorted({fact.day for fact in facts if fact.predicate in (MET, ATTENDED)})


def _salience(facts: Sequence[Fact]) -> float:
    """Scores how much a page matters, by its separate mentions, meetings and promises.

    Each counts for less as there are more.
    """
    counts = (
        len({fact.source for fact in facts}),
        len(_meetings(facts)),
        sum(fact.predicate == PROMISE for fact in facts),
    )
    return round(sum(log2(1 + count) for count in counts), 2)


def _weight(sentence: Sequence[Fact]) -> int:
    """Scores how much a sentence deserves a place in a summary.

    What stays true for years outweighs what happened once, and what is repeated counts for more.
    """
    if any(fact.predicate in (MET, PROMISE) or fact.target for fact in sentence):
        return 0
    said = Phrasing(sentence[0].quote)
    personal = said.says("person_noun", "taste") or any(fact.predicate == "family" for fact in sentence)
    return 2 * personal + said.says("decision") + len({fact.source for fact in sentence}) - 1


def _current(inquiry: Inquiry, newest_first: Sequence[Fact]) -> list[Fact]:
    """Returns the newest facts that no later one supersedes."""
    current: list[Statement] = []
    for one in (statement(inquiry, fact) for fact in newest_first[: 3 * CURRENT]):
        if not any(later.supersedes(one) for later in current):
            current.append(one)
    return [one.fact for one in current[:CURRENT]]


def _archived(inquiry: Inquiry, facts: Sequence[Fact], current: Sequence[Fact]) -> tuple[str, ...]:
    in_use = {fact.source for fact in current}
    sources = inquiry.brain.memory.get_many(Source, [fact.source for fact in facts]).values()
    return tuple(sorted({one.page for one in sources} - {one.page for one in sources if one.id in in_use}))


def _has_died(inquiry: Inquiry, page: Page, facts: Sequence[Fact]) -> bool:
    """Whether a sentence tells of their own death or funeral, and not of their father's or their laptop's."""
    for fact in (one for one in facts if says(one.quote, "died")):
        for sentence in parse(fact.quote, setting_for(inquiry.brain, fact.said.date(), context=[page.id])):
            words = [word for word in sentence.words if not word.has("genitive", "be")]
            for cue in phrases(sentence.language, words, "died"):
                before = [word for word in words[: cue.start] if not word.has("adverb", "have")]
                near = before[-1:] or words[cue.stop : cue.stop + 2]
                doers = [
                    one
                    for clause in sentence.clauses
                    if clause.verb is words[cue.start]
                    for one in clause.doers
                ]
                if any(
                    page in name.pages for name in [*doers, *(one for word in near for one in word.refers)]
                ):
                    return not sentence.says("negation", "hedge", "condition", "in_part")
    return False


def _birthday(page: Page, facts: Sequence[Fact]) -> dict[str, str]:
    """Returns {"MM-DD": fact id} from the newest sentence that dates this person's own birthday."""
    for fact in sorted(facts, key=lambda fact: fact.said, reverse=True) if page.type == "person" else ():
        said = Phrasing(fact.quote)
        if not (cue := said.language.find(said.tokens, "birthday")):
            continue
        before = said.tokens[max(0, cue.start - 3) : cue.start]
        is_a_relatives = said.language.find(before, "kin") is not None
        owner = set(terms(" ".join(token.text for token in before))) & set(terms(page.title))
        is_theirs = not is_a_relatives and (owner or not set(fact.about) - set(page.ids))
        days = [one.read("nearest") for one in find_dates(fact.quote, fact.said.date())]
        if is_theirs and len(days) == 1 and days[0].precision == "day":
            return {f"{days[0].day:%m-%d}": fact.id}
    return {}


def _quiet_day(inquiry: Inquiry, page: Page, facts: Sequence[Fact], salience: float) -> dict[str, str]:
    """Returns {day: fact id} for when to point out that an important person has gone quiet.

    That is once they have been silent for a month, and for twice their usual gap.
    """
    days = _meetings(facts)
    if page.type != "person" or salience < IMPORTANT or len(days) < 2:
        return {}
    usual = timedelta(days=median((later - earlier).days for earlier, later in pairwise(days)))
    last = last_contact(inquiry, page)
    return {(last.day + max(QUIET, 2 * usual)).isoformat(): last.id} if last else {}
