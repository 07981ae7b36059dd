"""Answering with the person's own sentences, or finding that none answers."""

from collections.abc import Sequence
from dataclasses import replace

from core.capture.links import pages_linked, title_read
from core.language.lexicon import language_of
from core.language.terms import terms
from core.language.turns import BOT, OWNER
from core.language.voice import clipped
from core.language.words import Word
from core.memory.records import Fact, Page
from core.recall.citing import SOURCE_LINE, Answer, Citations, distinct
from core.recall.commitments import as_they_stand
from core.recall.evidence import Candidate
from core.recall.gaps import ambiguity
from core.recall.inquiry import Inquiry
from core.recall.relevance import Named, Scored
from core.recall.statements import Statement, statement
from core.recall.truth import outdated
from core.replies import Gap

SURE = 0.5  # the chance above which a sentence is given as the answer
ALSO = 0.85  # a further sentence must come this near the best one's chance
COMPARED, SHOWN = 6, 3
ROOM, TITLE = 480, 100  # characters


def quoted_answer(
    inquiry: Inquiry, scored: Sequence[Scored], named: Named, topic: Sequence[Word]
) -> Answer | None:
    memory = inquiry.brain.memory
    current = _current(inquiry, [one for one in scored if one.chance >= SURE / 2])
    if not current or current[0].chance < SURE:
        return None
    chosen, gaps = _reconciled(
        inquiry, current, frozenset(term for word in topic for term in terms(word.text))
    )
    facts = distinct(
        [chosen[0].fact, *_completing(inquiry, chosen[0].fact), *(one.fact for one in chosen[1:])]
    )
    citations, lines, room = Citations(memory, inquiry.voice), list[str](), ROOM
    for fact in facts:
        room -= len(fact.quote) + SOURCE_LINE
        if room >= 0 or not lines:
            lines.append(_line(inquiry, citations, fact, current))
    shown = [one.candidate for one in current if one.candidate.fact in citations.facts]
    for options in named.values():
        if len({page.id for page in options for one in shown if page.id in one.about}) > 1:
            gaps.append(ambiguity(memory, inquiry.voice, options))
    promises = as_they_stand(memory, [fact for one in shown for fact in one.facts])
    if (
        inquiry.question.is_past
        and inquiry.question.is_yes_or_no
        and promises
        and promises[0].status == "open"
    ):
        lines.append(inquiry.voice("still_open"))  # "did I send it?"
    others = _others(inquiry, shown, named)
    answer = citations.answer(
        "ask",
        lines,
        about=[*inquiry.pages, *others],
        entities=_of_the_wanted_type(inquiry, others),
        commitments=[one.commitment for one in promises],
        gaps=gaps,
    )
    return replace(answer, negated=chosen[0].negated)


def _current(inquiry: Inquiry, scored: list[Scored]) -> list[Scored]:
    """Without sentences that have been overtaken, unless the question is about the past."""
    question = inquiry.question
    if question.is_past or question.says("earlier", "ever"):
        return scored
    stale = outdated(inquiry.brain, [fact for one in scored for fact in one.candidate.facts], inquiry.today)
    return [one for one in scored if not all(fact.id in stale for fact in one.candidate.facts)] or scored


def _reconciled(
    inquiry: Inquiry, scored: list[Scored], asked: frozenset[str]
) -> tuple[list[Statement], list[Gap]]:
    """The best sentences. One that announces a change replaces its older rival; others stand beside it."""
    first, *others = (
        statement(inquiry, fact) for fact in distinct(one.candidate.fact for one in scored[:COMPARED])
    )
    floor = max(SURE, ALSO * scored[0].chance)
    strong = {
        one.candidate.fact.quote for one in scored if one.chance >= floor and one.cover >= scored[0].cover
    }
    rivals = [one for one in others if first.clashes_with(one, asked)]
    chosen = [first, *rivals, *(one for one in others if one.fact.quote in strong and one not in rivals)]
    newest, gaps = max([first, *rivals], key=lambda one: one.fact.said), []
    if rivals and not newest.announces_change:
        gaps.append(Gap(kind="contradiction", text=inquiry.voice("disagree")))
    elif rivals and not inquiry.question.says("earlier", "ever"):
        chosen = [newest]
    if chosen[0].unsure:
        gaps.append(Gap(kind="unsourced", text=inquiry.voice("hearsay")))
    return chosen[:SHOWN], gaps


def _completing(inquiry: Inquiry, fact: Fact) -> list[Fact]:
    """What a sentence needs beside it: the latest word on a promise, or the reason that follows it."""
    memory = inquiry.brain.memory
    if fact.updated:
        return memory.updates_of(fact.id)[:1]
    language = language_of(fact.quote)
    if inquiry.question.wants != "reason" or language.find(language.tokens(fact.quote), "because"):
        return []
    return [one for one in memory.facts_of(fact.source) if one.span > fact.span and not one.hidden_by][:1]


def _line(inquiry: Inquiry, citations: Citations, fact: Fact, scored: Sequence[Scored]) -> str:
    """The sentence, led by who said it or is meant, and by its date where the question asks when."""
    candidate = next((one.candidate for one in scored if one.candidate.fact is fact), None)
    voice, turn = inquiry.voice, candidate.turn if candidate else None
    if turn and turn.speaker:
        is_unlabelled = turn.span.start < fact.span.start and turn.speaker not in (OWNER, BOT)
        lead = [turn.speaker.title()] if is_unlabelled else []
    else:
        lead = [voice.listed(unsaid)] if (unsaid := _behind_pronouns(inquiry, fact)) else []
    lead += _titles(inquiry, candidate)
    if inquiry.question.wants == "time" and fact.when:
        lead.append(voice.period(fact.when))
    elif (
        inquiry.question.wants == "time" and inquiry.question.is_past and candidate and candidate.source.dated
    ):
        lead.append(voice.date(fact.day))
    return ": ".join(filter(None, [", ".join(lead), citations.quoted(fact, ROOM)]))


def _titles(inquiry: Inquiry, comment: Candidate | None) -> list[str]:
    """Those of the articles that a message's sentence links to or comments on."""
    if not comment or comment.source.kind not in ("note", "forward"):
        return []
    pages = [comment.page] if comment.page.url else pages_linked(inquiry.brain, comment.fact.quote)
    titles = filter(None, map(title_read, pages[:SHOWN]))
    return [inquiry.voice("titled", title=clipped(title, TITLE)) for title in titles]


def _behind_pronouns(inquiry: Inquiry, fact: Fact) -> list[str]:
    said, pages = set(terms(fact.quote)), inquiry.brain.memory.pages(fact.about[:3]).values()
    people = [page for page in pages if page.type == "person" and inquiry.asker not in fact.about]
    return [page.title for page in people if said.isdisjoint(terms(" ".join([page.title, *page.aliases])))]


def _others(inquiry: Inquiry, shown: Sequence[Candidate], named: Named) -> list[Page]:
    """The pages that the sentences bring in, beyond those that the question named."""
    asked = {page.id for options in named.values() for page in options} | {inquiry.asker}
    about = inquiry.brain.memory.pages(id for one in shown for id in one.fact.about).values()
    return list({page.id: page for page in about if page.id not in asked}.values())


def _of_the_wanted_type(inquiry: Inquiry, pages: Sequence[Page]) -> list[Page]:
    wants = inquiry.question.wants
    second_best = "company" if wants in ("person", "place") else ""  # "who insures us?"
    return [page for page in pages if page.type == wants] or [
        page for page in pages if page.type == second_best
    ]
