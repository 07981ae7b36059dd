"""Requests to forget or to undo, told apart from chores that use the same verbs.

Only a request that can be about nothing but the bot's memory is sure. "Remove the staging server" is not.
"""

from dataclasses import dataclass

from core.language.requests.segments import Phrasing, Segment, segments
from core.language.text.sentences import trimmed
from core.language.words.lexicon import WordClasses
from core.language.words.tokens import is_han
from core.values import Span

_POINTING: WordClasses = (
    "latest",
    "for_good",
    "filler",
    "describing",
    "thanks",
    "all_forgotten",
    "whole_brain",
)
_PAUSES = ",;:-.!?，。！？"


@dataclass(frozen=True, slots=True)
class Removal:
    """A request to forget something. It is `sure` if it can't be a chore."""

    what: Span  # the words that say what is to go
    request: Span  # those, with the verb
    sure: bool
    tells: bool  # other words of the message are news
    for_good: bool


def removal_in(said: Phrasing) -> Removal | None:
    """Finds a request to forget in the message.

    It may follow other words: "She withdrew, so forget her".
    """
    parts = [part for one in segments(said.text, said.language) for part in _clauses(one)]
    for number, part in enumerate(parts):
        start = part.skip(0, "filler", "second_thought", "for_good")
        follows_a_pause = number and parts[number - 1].sentence == part.sentence
        is_led_to = part.at(0, "leads_to_command") or not any(one.tells for one in parts[:number])
        if (found := _verb(part, start)) and (is_led_to or not follows_a_pause):
            return _removal(said, parts, number, *found)
    return None


def _clauses(part: Segment) -> list[Segment]:
    """Cuts a segment where "and I" or "but we" begins another clause with no pause."""
    at = part.shapes
    joins = (
        i
        for i in range(2, len(part.tokens))
        if at.has(i, "conjunction") and at.has(i + 1, "speaker", "speakers")
    )
    return part.cut(next((i for i in joins if at.has(i + 1, "nominative")), 0))


def _verb(part: Segment, start: int) -> tuple[range, range] | None:
    """Finds the tokens of a verb of forgetting, and of its object. In 把…删掉 the object comes first."""
    if part.at(start, "fronted_object") and (verb := part.language.find(part.tokens, "forget")):
        return verb, range(start + 1, verb.start)
    verb_at = start + part.at(start, "latest")
    if verb_at > start + 2 and (length := part.at(verb_at, "forget")) and is_han(part.tokens[start].norm):
        return range(verb_at, verb_at + length), range(start, verb_at)  # 刚才那条删了
    if not (length := part.at(start, "forget")):
        return None
    return range(start, start + length), range(start + length, len(part.tokens))


def _removal(said: Phrasing, parts: list[Segment], number: int, verb: range, object: range) -> Removal | None:
    part, later = parts[number], parts[number + 1 :]
    is_a_clause = _is_a_clause(part, object.start) or (part.at(object.start, "opens_a_clause") and later)
    news = next((one for one in later if _is_news(one, part, bool(is_a_clause))), None)
    tells = news is not None or any(one.tells for one in parts[:number])
    own = [one for one in parts[number:] if not news or one.span < news.span]
    own = [
        one for one in own if one is part or (one.sentence == part.sentence and _goes_on(one, is_a_clause))
    ]
    last = own[-1].span.end if object.start > verb.start else part.tokens[verb.start].span.start
    first = part.tokens[object.start].span.start if object else part.span.end
    what = trimmed(said.text, Span(first, max(first, last)), _PAUSES)
    if not what.of(said.text) and part.at(verb.start, "chore_verb"):
        return None
    request = Span(part.span.start, news.span.start if news else said.whole.end)
    # In "that thing about Kofi, get rid of it", the "it" is not the last note.
    leads = any(one.at(0, "article", "opens_a_clause") and one.substance[1:] for one in parts[:number])
    sure = _is_sure(Phrasing(what.of(said.text)), part, verb, bool(is_a_clause), tells or leads)
    for_good = part.says("for_good") or (part.says("erase") and part.tokens[-1].norm == "now")
    return Removal(
        what, trimmed(said.text, request), sure, tells, for_good or any(map(_says_for_good, later))
    )


def _is_sure(what: Phrasing, part: Segment, verb: range, is_a_clause: bool, tells: bool) -> bool:
    of_the_mind = part.at(verb.start, "sure_forget") > 0
    if what.only_left(0, *_POINTING) or what.at(what.skip(0, "describing"), "my_name"):
        return not tells
    if what.says("from_memory"):
        return True
    is_placed_or_timed = what.says("elsewhere", "some_time")
    if is_a_clause or what.at(0, "a_memory") or (is_han(what.text) and what.says("a_memory")):
        return of_the_mind or not is_placed_or_timed
    return of_the_mind and not (tells or what.says("some_time") or what.at(0, "infinitive"))


def _is_a_clause(part: Segment, i: int) -> bool:
    """Whether "that" opens a clause, as in "that Tom has diabetes".

    It doesn't in "that old branch" or "that shelf Tom made".
    """
    at = part.shapes
    has_a_subject = (
        at.has(i + 1, "pronoun", "determiner", "possessive") or at.capital(i + 1) or at.given(i + 1)
    )
    verbs = (j for j in range(i + 2, len(part.tokens)) if at.finite(j) or at.has(j, "modal", "same_in_past"))
    is_stated = has_a_subject or at.unusual(i + 1) or at.has(i + 2, "be", "have")
    return bool(part.at(i, "opens_a_clause")) and is_stated and next(verbs, None) is not None


def _is_news(later: Segment, request: Segment, is_a_clause: bool) -> bool:
    """Whether a later segment tells something new, and doesn't just go on with the request.

    In "that Tom, my neighbour, has diabetes" the commas end nothing.
    """
    if later.sentence == request.sentence and _goes_on(later, is_a_clause):
        return False
    return later.tells


def _goes_on(part: Segment, is_a_clause: object) -> bool:
    if part.at(part.skip(0, "conjunction"), "nominative", "neuter", "leans_back", "there") or part.says(
        "aside", "small_talk"
    ):
        return False
    return bool(is_a_clause) or not part.tells


def _says_for_good(part: Segment) -> bool:
    return part.says("for_good") and part.skip(0, "for_good", "filler") == len(part.tokens)
