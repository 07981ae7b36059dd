"""Answers to "how many?" and "how long?" where no note has the figure, but notes have what it follows from.

Nothing is counted, since one visit may be told twice and another never.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

from core.language.lexicon import says
from core.language.reckoning import Reckoning, reckoning_for, states_the_figure
from core.language.words import Word
from core.memory.records import When
from core.recall.attribution import day_told, lines_of
from core.recall.chances import SURE
from core.recall.citing import Answer, Citations
from core.recall.gaps import DOUBTFUL
from core.recall.inquiry import Inquiry, rephrased
from core.recall.judging import weighed_sentences
from core.recall.relevance import Scored
from core.recall.talk.lines import ON_TOPIC
from core.replies import Gap

SHOWN, LINE = 6, 240  # mentions, and the characters of each


@dataclass(frozen=True, slots=True)
class Mention:
    asked: Inquiry  # the plainer question that it answers
    scored: Scored
    when: When | None


def reckoned(inquiry: Inquiry, direct: Answer | None) -> Answer | None:
    """None where the question is of another kind, the direct answer has the figure, or nothing gives it."""
    reckoning = reckoning_for(inquiry.question)
    if not reckoning or (direct and _is_enough(reckoning, direct)):
        return None
    found = []
    for text in reckoning.questions:
        plainer = _plainer(inquiry, text)
        if not (mentions := mentions_for(plainer, plainer.question.topic())):
            return None
        found.append(mentions)
    match reckoning.kind:
        case "things" | "times":
            return as_evidence(inquiry, found[0], inquiry.voice("no_total"))
        case "frequency" | "length":
            days = {one.when for one in found[0] if one.when}
            return as_evidence(inquiry, found[0], inquiry.voice("only_dates")) if len(days) > 1 else None
        case "since":
            return _since(inquiry, found[0])
        case "so_far":
            return _since(inquiry, [one for one in found[0] if says(one.scored.candidate.wording, "begins")])
        case "between":
            return _between(inquiry, *found)


def _plainer(inquiry: Inquiry, text: str) -> Inquiry:
    """In "between Ana's fall and the operation", the operation is Ana's too."""
    plainer = rephrased(inquiry, text)
    if plainer.named or inquiry.question.is_about_asker:
        return plainer
    people = {
        name: pages for name, pages in inquiry.named.items() if any(one in inquiry.people for one in pages)
    }
    return replace(plainer, named=people)


def _is_enough(reckoning: Reckoning, direct: Answer) -> bool:
    quoted = " ".join(fact.quote for fact in direct.facts)
    return reckoning.kind == "things" or states_the_figure(reckoning.kind, quoted)


def mentions_for(asked: Inquiry, topic: Sequence[Word]) -> list[Mention]:
    """Best first. A conversation goes on about a thing, so only its best remark counts."""
    _, scored = weighed_sentences(asked, asked.by_text, topic)
    if not scored or scored[0].chance < SURE:
        return []
    found: dict[str, Mention] = {}
    for one in (one for one in scored if _is_a_mention(one, is_best=one is scored[0])):
        sentence = one.candidate
        key = sentence.source.id if one.remark else sentence.fact.quote
        found.setdefault(key, Mention(asked, one, day_told(one)))
    return list(found.values())[:SHOWN]


def _is_a_mention(one: Scored, is_best: bool) -> bool:
    if one.remark:  # the chance fades slowly from line to line, and a list would fill with chatter
        return one.signals["meaning"] > ON_TOPIC and (is_best or one.chance >= DOUBTFUL)
    # Only the best few are checked, and the rest are given no better a chance than the worst of those.
    return one.chance >= SURE or (one.cover == 1 and not one.signals["misfit"])


def _since(inquiry: Inquiry, mentions: Sequence[Mention]) -> Answer | None:
    """Of something that recurs, the last time is meant."""
    past = [(one.when, one) for one in mentions if one.when and one.when.day <= inquiry.today]
    if not past:
        return None
    alike = (pair for pair in past if pair[1].scored.cover >= past[0][1].scored.cover)
    when, meant = max(alike, key=lambda pair: pair[0])
    later = [one for its_day, one in past if its_day > when][:1]  # in other words, or of something else
    span = _span(inquiry, when, When(inquiry.today))
    gap = inquiry.voice("that_long_ago", span=span, date=inquiry.voice.period(when))
    return as_evidence(inquiry, [meant, *later], gap)


def _between(inquiry: Inquiry, firsts: Sequence[Mention], seconds: Sequence[Mention]) -> Answer | None:
    """If the dates aren't in the order that the question has, one of the mentions is of something else."""
    for one, other in product(_likeliest(firsts), _likeliest(seconds)):
        if one.when and other.when and one.when.last < other.when.day:
            span = _span(inquiry, one.when, other.when)
            return as_evidence(inquiry, [one, other], inquiry.voice("that_far_apart", span=span))
    return None


def _likeliest(mentions: Sequence[Mention]) -> Sequence[Mention]:
    if mentions[0].asked.question.says("first_time"):
        alike = (one for one in mentions if one.when and one.scored.cover >= mentions[0].scored.cover)
        return sorted(alike, key=lambda one: one.when or ())[:1]
    return mentions[:2]


def _span(inquiry: Inquiry, one: When, other: When) -> str:
    return inquiry.voice.duration(abs(other.day - one.day).days)


def as_evidence(inquiry: Inquiry, mentions: Sequence[Mention], gap: str) -> Answer:
    citations, lines = Citations(inquiry.brain.memory, inquiry.voice), list[str]()
    for one in sorted(mentions, key=lambda one: one.when or When(inquiry.today)):
        lines += lines_of(one.asked, citations, one.scored.candidate.fact, one.scored, LINE)
    return citations.answer("ask", lines, about=inquiry.pages, gaps=[Gap(kind="missing", text=gap)])
