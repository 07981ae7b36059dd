"""Answers to "how many?", "how long?" and "which came first?", from the dated mentions that they follow from.

Nothing is counted, since one visit may be told twice and another never.

Where no note gives the figure, it shows the sentences that mention the thing, for the reader to judge from.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import product, takewhile

from core.answer.answer import Answer
from core.answer.citations import Citations
from core.answer.inquiry import Inquiry, rephrased
from core.answer.relevance.chances import SURE
from core.answer.relevance.eligibility import day_told, event_meant, events_of
from core.answer.relevance.scores import Scored, weighed_notes
from core.answer.writers.attribution import excerpt, lines_of
from core.language.questions.figures import Kind, reckoning_for, states_the_figure
from core.language.statements.events import Event
from core.language.words.lexicon import says
from core.language.words.terms import terms
from core.language.words.units import Word
from core.replies import Gap
from core.values import When

A_FORTNIGHT = 14

SHOWN, LINE = 6, 240  # mentions, and the characters of each

ON_TOPIC = 0.25  # the cosine that a line of a conversation needs


def reckoned(inquiry: Inquiry, direct: Answer | None) -> Answer | None:
    """Answers a question of count, length or order from dated mentions.

    Gives None for another kind of question, if the direct answer has the figure, or if nothing does.
    """
    if not (reckoning := reckoning_for(inquiry.question)):
        return None
    if direct and any(states_the_figure(inquiry.question, reckoning.kind, one.quote) for one in direct.facts):
        return None
    found = []
    for text in reckoning.questions:
        if not (mentions := _occasions(_plainer(inquiry, text))):
            return None
        found.append(mentions)
    return _worked_out(inquiry, reckoning.kind, found)


@dataclass(frozen=True, slots=True)
class Mention:
    """A sentence that mentions what was asked about, with the event and the date that it tells of."""

    inquiry: Inquiry  # the question that it answers
    scored: Scored
    when: When | None
    event: Event | None

    @property
    def day(self) -> date:
        return self.when.day if self.when else date.max

    @property
    def shared_words(self) -> int:
        return len(set(terms(self.inquiry.question.text)) & set(terms(self.scored.key.wording)))

    @property
    def took_place(self) -> bool:
        """Whether what was asked about happened, and was not denied or only planned.

        "Booked Crete for September" tells of a booking, and of no trip.
        """
        is_what_was_asked = bool(self.inquiry.question.topic()) and self.scored.cover == 1
        event = self.event
        return not (event and (event.is_denied or (event.looks_ahead and not is_what_was_asked)))


def _worked_out(inquiry: Inquiry, kind: Kind, found: Sequence[Sequence[Mention]]) -> Answer | None:
    """Builds the answer for one kind of reckoning. `found` has the mentions for each plainer question."""
    match kind:
        case "things" if not (found[0][1:] or _names_what_is_counted(found[0][0])):
            return None
        case "things" | "times":
            return _as_evidence(inquiry, found[0], inquiry.voice("no_total"))
        case "frequency":
            return _dates(inquiry, found[0])
        case "length":
            return _length(inquiry, found[0][0]) or _dates(inquiry, found[0])
        case "since":
            return _since(inquiry, found[0])
        case "so_far":
            return _since(inquiry, [one for one in found[0] if says(one.scored.key.wording, "begins")])
        case "first" | "last":
            ends = _at_the_end(found[0], is_last=kind == "last")
            return _as_evidence(inquiry, ends) if ends and found[0][1:] else None
        case "order":
            return _dates(inquiry, [mentions[0] for mentions in found], "in_order")
        case "between":
            return _between(inquiry, *found)


def _plainer(inquiry: Inquiry, text: str) -> Inquiry:
    """Makes the inquiry for one part of a question. If that names nobody, it keeps the whole's people.

    In "between Ana's fall and the operation", the operation is Ana's too.
    """
    plainer = rephrased(inquiry, text)
    if plainer.named or inquiry.question.is_about_asker:
        return plainer
    people = inquiry.people
    named = {name: pages for name, pages in inquiry.named.items() if any(one in people for one in pages)}
    return replace(plainer, named=named)


def _occasions(inquiry: Inquiry) -> list[Mention]:
    topic = inquiry.question.topic()
    return [one for one in _mentions_for(inquiry, topic) if one.took_place] if topic or inquiry.named else []


def _names_what_is_counted(only: Mention) -> bool:
    """Whether the only mention has a word for the things that are to be counted.

    One note on Ana's book club is no list of the people in it.
    """
    counted = takewhile(
        lambda word: word.tag in ("noun", "name") or word.has("of"), only.inquiry.question.words[1:]
    )
    return not set(terms(only.scored.key.wording)).isdisjoint(terms(" ".join(word.text for word in counted)))


def _at_the_end(mentions: Sequence[Mention], is_last: bool) -> list[Mention]:
    """Picks the first or last past mention that fits as well as the best, and a sure one beyond it.

    That second one, if there is any, may be the same thing in other words, or another thing.
    """
    past = [one for one in mentions if one.day <= one.inquiry.today]
    inwards = sorted(past, key=lambda one: one.day, reverse=is_last)
    at = next((n for n, one in enumerate(inwards) if one.shared_words >= past[0].shared_words), 0)
    return [*inwards[at : at + 1], *(one for one in inwards[:at] if one.scored.chance >= SURE)][:2]


def _dates(inquiry: Inquiry, mentions: Sequence[Mention], gap: str = "only_dates") -> Answer | None:
    days = {one.when for one in mentions if one.when}
    return _as_evidence(inquiry, mentions, inquiry.voice(gap)) if len(days) > 1 else None


def _length(inquiry: Inquiry, best: Mention) -> Answer | None:
    """Answers "how long?" with a mention that gives both ends, such as "I was there 3-5 June"."""
    return _as_evidence(inquiry, [best]) if best.event and best.event.last else None


def _since(inquiry: Inquiry, mentions: Sequence[Mention]) -> Answer | None:
    """Answers how long ago something was. Of something that recurs, the last time is meant."""
    ends = _at_the_end(mentions, is_last=True)
    if not (ends and (when := ends[0].when)):
        return None
    span = _span(inquiry, when.day, inquiry.today, ends[:1])
    return _as_evidence(
        inquiry, ends, inquiry.voice("that_long_ago", span=span, date=inquiry.voice.period(when))
    )


def _between(inquiry: Inquiry, firsts: Sequence[Mention], seconds: Sequence[Mention]) -> Answer | None:
    """Answers how far apart two events were, from mentions dated in the order that the question has.

    If the dates are in the other order, one of the mentions is of something else.
    """
    for one, other in product(_likeliest(firsts), _likeliest(seconds)):
        if one.when and other.when and one.when.last < other.day:
            span = _span(inquiry, one.day, other.day, [one, other])
            return _as_evidence(inquiry, [one, other], inquiry.voice("that_far_apart", span=span))
    return None


def _likeliest(mentions: Sequence[Mention]) -> Sequence[Mention]:
    is_the_first = mentions[0].inquiry.question.says("first_time")
    return _at_the_end(mentions, is_last=False)[:1] if is_the_first else mentions[:2]


def _span(inquiry: Inquiry, first: date, last: date, mentions: Sequence[Mention]) -> str:
    """Words the time between two dates: to the day if the notes are that exact, and otherwise roughly."""
    voice, days = inquiry.voice, (last - first).days
    if any(one.when and one.when.precision != "day" for one in mentions):
        return voice.roughly(days)
    exactly = voice("day") if days == 1 else voice("days", count=days)
    return exactly if days < A_FORTNIGHT else f"{exactly} ({voice.roughly(days)})"


def _mentions_for(inquiry: Inquiry, topic: Sequence[Word]) -> list[Mention]:
    """Finds the sentences that surely mention the topic, best first.

    A conversation goes on about a thing, so only its best remark counts.
    """
    _, scored = weighed_notes(inquiry, topic)
    own = [one for one in scored if not _is_by_another(inquiry, one)]
    if not own or own[0].chance < SURE:
        return []
    found: dict[str, Scored] = {}
    for one in [*filter(_is_on_topic, own[:1]), *filter(_is_sure, own[1:])]:
        found.setdefault(one.key.source.id if one.key.turn else one.key.fact.quote, one)
    return [_mention(inquiry, one) for one in found.values()]


def _as_evidence(inquiry: Inquiry, mentions: Sequence[Mention], gap: str = "") -> Answer:
    """Answers by quoting the mentions in the order in which they took place, with `gap` as a warning."""
    citations, lines = Citations(inquiry.brain.memory, inquiry.voice), list[str]()
    for one in sorted(mentions[:SHOWN], key=lambda one: one.day):
        lines += lines_of(
            one.inquiry, citations, excerpt(one.scored.note, one.scored.own, LINE // 2), one.scored.key, LINE
        )
    gaps = [Gap(kind="missing", text=gap)] if gap else []
    return citations.answer("ask", lines, about=inquiry.pages, gaps=gaps)


def _mention(inquiry: Inquiry, one: Scored) -> Mention:
    event = event_meant(inquiry, events_of(inquiry, one.key.fact))
    return Mention(inquiry, one, day_told(inquiry, one.key), event)


def _is_by_another(inquiry: Inquiry, one: Scored) -> bool:
    """Whether the asker asks about themselves, and somebody else wrote the sentence.

    In a shared room, "went climbing" is its writer's outing.
    """
    return inquiry.question.is_about_asker and inquiry.is_another(one.key.speaker)


def _is_on_topic(one: Scored) -> bool:
    return not one.key.turn or one.signals.get("meaning", 1) > ON_TOPIC


def _is_sure(one: Scored) -> bool:
    if one.key.turn:  # the chance fades slowly from line to line, and a list would fill with chatter
        return _is_on_topic(one) and one.chance >= SURE
    # Only the best few are checked, and the rest are given no better a chance than the worst of those.
    return (one.chance >= SURE and one.cover > 0) or (
        one.cover == 1 and not (one.misfit or one.signals["no_value"])
    )
