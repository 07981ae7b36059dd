"""Questions that ask for a count or a span of time, and whether a sentence gives that figure outright.

"How many times have I seen the dentist?" follows from "when did I see the dentist?". English only.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from core.language.dates.phrases import dates_in
from core.language.questions.ellipsis import as_worded, when_question
from core.language.questions.question import Question
from core.language.words.lexicon import DEFAULT, WordClass, WordClasses, language_of
from core.language.words.terms import terms
from core.language.words.units import Word, phrases, word_at

Kind = Literal[
    "things", "times", "frequency", "length", "between", "since", "so_far", "first", "last", "order"
]
Pair = tuple[list[Word], list[Word]]

_CLOCK = re.compile("[0-9]+(?::[0-9]{2}|h|hr|min|am|pm|m[0-9]|s$)")  # 2h40, 9am, 1:52
_AMOUNTS: WordClasses = ("number", "ordinal", "roughly_counts")
_UNITS: WordClasses = ("unit", "clock_unit", "other_time_unit")


@dataclass(frozen=True, slots=True)
class Reckoning:
    """A figure to work out, and the simpler questions whose answers it follows from."""

    kind: Kind
    questions: Sequence[str]  # two for "order"; two for "between", the earlier event's first; otherwise one


def reckoning_for(question: Question) -> Reckoning | None:
    """Turns a question that asks for a count, a span of time or an order into simpler ones.

    None for any other question, and for one that is not in English.
    """
    if question.language.code != DEFAULT:
        return None
    if rest := _words_after(question, "counts_times"):
        return Reckoning("times", [when_question(question, [*rest, *_dates_before(question, rest)])])
    if rest := _words_after(question, "wants_frequency"):
        return Reckoning("frequency", [when_question(question, rest)])
    if rest := _words_after(question, "measures_time"):
        return _of_time(question, rest)
    if (rest := _words_after(question, "wants_count")) and not rest[0].has("clock_unit", "other_time_unit"):
        told = as_worded(question, [*rest, *_dates_before(question, rest)])
        return Reckoning("things", [f"{'Which' if rest[0].has('of') else 'What'} {told}?"])
    if question.is_past and (events := _alternatives(question)):
        return Reckoning("order", [when_question(question, one) for one in events])
    return _first_or_last(question)


def _of_time(question: Question, rest: list[Word]) -> Reckoning | None:
    if rest[0].has("ago"):
        return Reckoning("since", [when_question(question, rest[1:])]) if rest[1:] else None
    if events := next((pair for pair in _two_events(rest) if all(pair)), None):
        return Reckoning("between", [when_question(question, one) for one in events])
    if since := next((rest[i + 1 :] for i, word in enumerate(rest) if word.has("since")), None):
        return Reckoning("since", [when_question(question, since)])
    if rest[0].has("have") and not rest[0].has("past"):
        return _so_far(question, rest[1:])
    if not question.is_past:
        return None
    # "Did it take Ana to finish" asks when Ana finished.
    taking = next(phrases(question.language, rest, "takes_time"), None)
    event = [word for word in rest[taking.stop :] if not word.has("infinitive")] if taking else rest
    event = [word for word in event if not word.has("apart")]
    return Reckoning("length", [when_question(question, event)]) if event else None


def _so_far(question: Question, clause: list[Word]) -> Reckoning | None:
    """Turns "how long have I been at Acme?" into a question that asks when I started at Acme."""
    at = next((i for i, word in enumerate(clause) if word.tag == "verb" or word.has("be")), 0)
    if not (at and (rest := clause[at + clause[at].has("be") :])):
        return None
    subject = as_worded(question, clause[:at])
    return Reckoning("so_far", [f"When did {subject} start {as_worded(question, rest)}?"])


def _first_or_last(question: Question) -> Reckoning | None:
    """Reads a question that asks for a first or a last time, but not "when was my last day?".

    For example: "when did I first swim?", "when was the last time I swam?".
    """
    if not (question.is_past and (rest := _words_after(question, "asks_when"))):
        return None
    for i, word in enumerate(rest):
        kind: Kind = "first" if word.has("first_time") else "last"
        if word.has("first_time", "last_time") and word_at(rest, i + 1).has("occasions") and rest[i + 2 :]:
            return Reckoning(kind, [when_question(question, rest[i + 2 :])])
        if word.has("first_time", "last_time") and rest[0].has("do") and word_at(rest, i - 1).refers:
            return Reckoning(kind, [when_question(question, [*rest[:i], *rest[i + 1 :]])])
    return None


def _alternatives(question: Question) -> Pair | None:
    """Finds the two events whose order the question asks for.

    For example: "which did I buy first, the sofa or the bed?", "did I go before or after Ana left?".
    """
    words = [word for word in question.words if word.norm != "?"]
    if either := next(phrases(question.language, words, "either_order"), None):
        pair = words[: either.start], words[either.stop :]
        return pair if all(pair) and question.is_yes_or_no else None
    cue = next(phrases(question.language, words, "sooner_or_later"), None)
    if not (cue and word_at(words, 0).has("wh") and word_at(words, cue.stop).tag == "mark"):
        return None
    options = words[cue.stop + 1 :]
    at = next((i for i, word in enumerate(options) if word.has("or")), 0)
    deed = next((words[i : cue.start] for i in range(cue.start) if words[i].has("do")), [])
    one, other = [word for word in options[:at] if word.norm != ","], options[at + 1 :]
    return ([*deed, *one], [*deed, *other]) if one and other else None


def _two_events(words: list[Word]) -> Iterator[Pair]:
    """Yields each way to split the words into an earlier and a later event, the likeliest first."""
    for i, word in enumerate(words):
        before, after = words[:i], words[i + 1 :]
        if word.has("opens_a_pair"):  # between one and the other
            joints = [n for n in range(len(after)) if _joins_events(word, after, n)]
            joints.sort(key=lambda n: (after[n].has("infinitive"), abs(2 * n - len(after))))
            yield from ((after[:n], after[n + 1 :]) for n in joints)
        elif word.has("precedes", "follows") and not before:  # after I joined did I leave
            verbs = (n for n in range(len(after)) if _opens_main_clause(after, n))
            yield from (_in_order(after[n:], word, after[:n]) for n in verbs)
        elif word.has("precedes", "follows"):  # did I stay before I left
            yield _in_order(before, word, after)


def _in_order(one: list[Word], joint: Word, other: list[Word]) -> Pair:
    return (other, one) if joint.has("follows") else (one, other)


def _joins_events(opening: Word, words: Sequence[Word], at: int) -> bool:
    """Whether this word parts the two events after "between" or "from". Not so in "Ana and Ben"."""
    if opening.has("from"):
        return words[at].has("ends_a_range")
    is_a_couple = word_at(words, at - 1).name and word_at(words, at + 1).name and at == 1
    return words[at].has("and") and not is_a_couple


def _opens_main_clause(words: Sequence[Word], at: int) -> bool:
    following = word_at(words, at + 1)
    is_inverted = words[at].has("be", "have") and (following.nominal or following.has("pronoun"))
    return words[at].has("do") or is_inverted


def _words_after(question: Question, kind: WordClass) -> list[Word]:
    found = next(phrases(question.language, question.words, kind), None)
    rest = question.words[found.stop :] if found else []
    return rest[:-1] if rest and rest[-1].tag == "mark" else rest


def _dates_before(question: Question, rest: Sequence[Word]) -> list[Word]:
    """Gives the words of a date that opens the question, as in "In March, how many …"."""
    days = question.days
    is_fronted = days and days.span.end <= rest[0].span.start
    return [word for word in question.words if days and is_fronted and days.span.overlaps(word.span)]


def states_the_figure(question: Question, kind: Kind, text: str) -> bool:
    """Whether the text gives outright the count or the length of time that is asked for.

    Dates don't count, as "three days ago" was so only when it was said. Nor does the "first" of "my
    first 6b", which counts no visits.
    """
    if kind in ("things", "first", "last", "order", "between"):
        return kind == "things"  # whatever answers "how many?" has a number
    language = language_of(text)
    tokens = language.tokens(text)
    dated = {i for mention in dates_in(tokens, language, question.today) for i in mention.tokens}
    undated = [i for i in range(len(tokens)) if i not in dated]
    numbers = [i for i in undated if tokens[i].norm[0].isdigit() or language.at(tokens, i, *_AMOUNTS)]
    counted = [tokens[i] for i in undated if i - 1 in numbers or i - 2 in numbers]
    if kind in ("times", "frequency"):
        asked = set(terms(" ".join(word.text for word in question.topic())))
        several = (one for one in counted if one.norm.endswith("s") and asked.intersection(terms(one.text)))
        return bool(any(several) or language.find(counted, "occasions") or language.find(tokens, "how_often"))
    has_a_length = language.find(counted, *_UNITS) or any(_CLOCK.match(tokens[i].norm) for i in numbers)
    return bool(has_a_length or language.find(tokens, "since"))
