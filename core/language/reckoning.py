"""Questions for a figure that nobody may have written down, and the plainer ones that it follows from.

"How many times have I seen the dentist?" follows from "when did I see the dentist?". English only.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Literal

from core.language.lexicon import DEFAULT, language_of
from core.language.questions import Question
from core.language.words import Word, phrases, word_at

Kind = Literal["things", "times", "frequency", "length", "between", "since", "so_far"]


@dataclass(frozen=True, slots=True)
class Reckoning:
    kind: Kind
    questions: Sequence[str]  # one; or for "between" two, the earlier event's first


def reckoning_for(question: Question) -> Reckoning | None:
    if question.language.code != DEFAULT:
        return None
    if rest := _after(question, "counts_times"):
        return Reckoning("times", [_when(question, [*rest, *_dates_before(question, rest)])])
    if rest := _after(question, "wants_frequency"):
        return Reckoning("frequency", [_when(question, rest)])
    if rest := _after(question, "measures_time"):
        return _of_time(question, rest)
    if (rest := _after(question, "wants_count")) and not rest[0].has("clock_unit", "other_time_unit"):
        told = _text(question, [*rest, *_dates_before(question, rest)])
        return Reckoning("things", [f"{'Which' if rest[0].has('of') else 'What'} {told}?"])
    return None


def states_the_figure(kind: Kind, text: str) -> bool:
    """The "first" of "my first 6b" counts no visits, and "for the sofa" is no length of time."""
    language = language_of(text)
    tokens = language.tokens(text)
    recurs = kind in ("times", "frequency")
    units = ("occasions",) if recurs else ("unit", "clock_unit", "other_time_unit")
    counts = (
        i
        for i, token in enumerate(tokens)
        if token.norm[0].isdigit() or language.at(tokens, i, "number", "ordinal", "roughly_counts")
    )
    is_counted = any(language.at(tokens, i + step, *units) for i in counts for step in (1, 2))
    return is_counted or bool(language.find(tokens, "how_often" if recurs else "since"))


def _of_time(question: Question, rest: list[Word]) -> Reckoning | None:
    if rest[0].has("ago"):
        return Reckoning("since", [_when(question, rest[1:])]) if rest[1:] else None
    if events := next((pair for pair in _two_events(rest) if all(pair)), None):
        return Reckoning("between", [_when(question, one) for one in events])
    if since := next((rest[i + 1 :] for i, word in enumerate(rest) if word.has("since")), None):
        return Reckoning("since", [_when(question, since)])
    if rest[0].has("have") and rest[0].norm != "had":
        return _so_far(question, rest[1:])
    if not question.is_past:
        return None
    rest = rest[1:] if rest[0].has("apart") and rest[1:] else rest
    # "Did it take Ana to finish" asks when Ana finished.
    taking = next(phrases(question.language, rest, "takes_time"), None)
    event = [word for word in rest[taking.stop :] if not word.has("infinitive")] if taking else rest
    return Reckoning("length", [_when(question, event)]) if event else None


def _so_far(question: Question, clause: list[Word]) -> Reckoning | None:
    """ "How long have I been at Acme?" asks when I started at Acme."""
    at = next((i for i, word in enumerate(clause) if word.tag == "verb" or word.has("be")), 0)
    subject, rest = clause[:at], clause[at + clause[at].has("be") :] if at else []
    if not rest:
        return None
    return Reckoning("so_far", [f"When did {_text(question, subject)} start {_text(question, rest)}?"])


def _two_events(words: list[Word]) -> Iterator[tuple[list[Word], list[Word]]]:
    """The ways to read them, the likeliest first."""
    for i, word in enumerate(words):
        before, after = words[:i], words[i + 1 :]
        if word.has("opens_a_pair"):  # between one and the other
            joints = [n for n, one in enumerate(after) if _joins_events(word, after, n)]
            joints.sort(key=lambda n: (after[n].norm == "to", abs(2 * n - len(after))))
            yield from ((after[:n], after[n + 1 :]) for n in joints)
        elif word.has("orders_events") and not before:  # after I joined did I leave
            verbs = (
                n for n, one in enumerate(after) if one.has("do", "be", "have") and _is_inverted(after, n)
            )
            yield from (_in_order(after[n:], word, after[:n]) for n in verbs)
        elif word.has("orders_events"):  # did I stay before I left
            yield _in_order(before, word, after)


def _in_order(one: list[Word], joint: Word, other: list[Word]) -> tuple[list[Word], list[Word]]:
    return (other, one) if joint.has("onwards") else (one, other)


def _joins_events(opening: Word, words: Sequence[Word], at: int) -> bool:
    """Not the "and" of "Ana and Ben"."""
    if opening.has("from"):
        return words[at].has("infinitive", "orders_events")
    is_a_couple = word_at(words, at - 1).name and word_at(words, at + 1).name and at == 1
    return words[at].has("and") and not is_a_couple


def _is_inverted(words: Sequence[Word], at: int) -> bool:
    return words[at].has("do") or word_at(words, at + 1).nominal or word_at(words, at + 1).has("pronoun")


def _when(question: Question, event: Sequence[Word]) -> str:
    """ "Ordering the sofa", "I ordered the sofa" and "have I ordered the sofa" all ask alike."""
    while event[1:] and event[0].has("subordinator"):
        event = event[1:]
    while event[1:] and event[-1].has("preposition") and event[-1].norm == "for":
        event = event[:-1]
    if event[0].has("do", "be"):
        past = "did" if event[0].has("do") else "were" if event[0].norm in ("are", "were") else "was"
        return f"When {past} {_text(question, event[1:])}?"
    at = next((i for i, word in enumerate(event) if word.tag == "verb" or word.has("be")), None)
    if at is None:
        return f"When {'had' if event[0].has('have') else 'was'} {_text(question, _bare(event))}?"
    subject = _text(question, _bare(event[:at])) or _subject(question, event)
    rest = _text(question, event[at + 1 :])
    if event[at].has("be"):
        return f"When had {subject} been {rest}?"
    return f"When did {subject} {event[at].lemma or event[at].text} {rest}".strip() + "?"


def _bare(words: Sequence[Word]) -> list[Word]:
    return [word for word in words if not word.has("have")]


def _subject(question: Question, event: Sequence[Word]) -> str:
    """Of a verb that has none of its own: who met Ana, in "how long after meeting Ana did Ben leave?"."""
    others = (name.text for name in question.names if all(word.name is not name for word in event))
    return "I" if question.is_about_asker else next(others, "I")


def _after(question: Question, kind: str) -> list[Word]:
    found = next(phrases(question.language, question.words, kind), None)
    rest = question.words[found.stop :] if found else []
    return rest[:-1] if rest and rest[-1].tag == "mark" else rest


def _dates_before(question: Question, rest: Sequence[Word]) -> list[Word]:
    """ "In March, how many …"."""
    opening = question.words[: question.words.index(rest[0])]
    return next((opening[max(0, i - 1) : i + 1] for i, word in enumerate(opening) if word.date), [])


def _text(question: Question, words: Sequence[Word]) -> str:
    """A pronoun is spelled out, where its name is in the other half of the question."""
    parts = []
    for word, following in zip_longest(words, words[1:]):
        said = word.span.of(question.text)
        if (
            word.has("male", "female")
            and word.refers
            and all(one.name is not word.refers[0] for one in words)
        ):
            said = word.refers[0].text + "'s" * bool(
                word.has("possessive") and following and following.nominal
            )
        parts.append(said + " " * bool(following and following.span.start != word.span.end))
    return "".join(parts)
