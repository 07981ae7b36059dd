"""Making a whole question out of part of one: "and the renters one?" after a question on the car
insurance.
"""

from collections.abc import Sequence
from itertools import groupby, zip_longest

from core.language.questions.question import Question
from core.language.words.terms import terms
from core.language.words.units import Word, extent, word_at


def with_another_thing(previous: Question, fragment: Question, words: Sequence[Word]) -> str:
    """Rewrites the previous question to ask about the thing that the fragment names.

    Empty if the fragment's words have no place in it.
    """
    thing = [word for word in words if _names_a_thing(word)]
    if not thing or not all(word.nominal or word.norm in ("one", "ones") for word in words):
        return ""
    topic = previous.topic()
    runs = [list(run) for is_one, run in groupby(previous.words, _names_a_thing) if is_one]
    phrases = [run for run in runs if any(word in topic for word in run)]
    phrases = runs[-1:] if previous.says("expertise") else phrases
    if not phrases or not (old := _rival(previous, phrases, thing, words[-1].norm in ("one", "ones"))):
        return ""
    start, end = extent(old)
    return previous.text[:start] + extent(thing).of(fragment.text) + previous.text[end:]


def of_any_sort(previous: Question) -> str:
    """Rewrites the previous question without the word that says which one: "car" in "car insurance"."""
    runs = (list(run) for is_one, run in groupby(previous.words, _names_a_thing) if is_one)
    if not (phrase := next((run for run in runs if len(run) > 1), None)):
        return previous.text
    return previous.text[: phrase[0].span.start] + previous.text[phrase[1].span.start :]


def _rival(previous: Question, phrases: list[list[Word]], thing: list[Word], says_one: bool) -> list[Word]:
    for phrase in phrases:  # "renters insurance" for the "car insurance" of "car insurance policy"
        for at, word in enumerate(phrase):
            if terms(word.text) == terms(thing[-1].text):
                return phrase[: at + 1]
    is_of_them = previous.names and not previous.says("expertise")
    if is_of_them and not says_one:  # "and the budget?" asks something new
        return []
    last = phrases[-1]
    if len(last) > 1 and says_one:
        return last[:1]
    return last[:-1] if previous.is_focus(last[-1]) and len(last) > 1 else last


def _names_a_thing(word: Word) -> bool:
    return word.tag in ("noun", "name", "number") and word.norm not in ("one", "ones", "other")


def when_question(question: Question, event: Sequence[Word]) -> str:
    """Words a question that asks when the event happened.

    "Ordering the sofa", "I ordered the sofa" and "have I ordered the sofa" all give the same one.
    """
    event = [
        one for i, one in enumerate(event) if not (one.has("last_time") and word_at(event, i - 1).refers)
    ]
    while event[1:] and event[0].has("subordinator"):
        event = event[1:]
    while event[1:] and event[-1].has("before_a_length") and event[-1].has("preposition"):
        event = event[:-1]  # "how long did I stay for?"
    if event[0].has("do", "be"):
        return f"When {'did' if event[0].has('do') else 'was'} {as_worded(question, event[1:])}?"
    verbs = (
        i for i, word in enumerate(event) if word.tag == "verb" or word.has("be") or _follows_i(event, i)
    )
    at = next(verbs, len(event))
    opening = as_worded(question, [word for word in event[:at] if not word.has("have")])
    if at == len(event):
        return f"When {'had' if event[0].has('have') else 'was'} {opening}?"
    subject, rest = opening or _subject(question, event), as_worded(question, event[at + 1 :])
    if event[at].has("be"):
        return f"When had {subject} been {rest}?"
    return f"When did {subject} {event[at].lemma or event[at].text} {rest}".strip() + "?"


def as_worded(question: Question, words: Sequence[Word]) -> str:
    """Gives these words as the question has them, but with "he" or "she" replaced by the name.

    A pronoun stays if its name is among the words, and not in the other half of the question.
    """
    parts, names = [], [word.name for word in words]
    for word, following in zip_longest(words, words[1:]):
        said = word.span.of(question.text)
        if word.has("male", "female") and word.refers and word.refers[0] not in names:
            owns = word.has("possessive") and following and following.nominal
            said = word.refers[0].text + ("'s" if owns else "")
        parts.append(said + (" " if following and following.span.start != word.span.end else ""))
    return "".join(parts)


def _follows_i(words: Sequence[Word], at: int) -> bool:
    """Whether the word is tagged a noun but follows a subject such as "I", and so must be a verb.

    In "I last went", the tagger takes "went" for a noun.
    """
    return word_at(words, at - 1).has("nominative") and words[at].tag == "noun"


def _subject(question: Question, event: Sequence[Word]) -> str:
    """Picks a subject for an event that has none: "I", or somebody named elsewhere in the question.

    In "how long after meeting Ana did Ben leave?", it is Ben who met Ana.
    """
    people = (name for name in question.names if not (name.seems("place") or name.seems("company")))
    others = (name.text for name in people if all(word.name is not name for word in event))
    return "I" if question.is_about_asker else next(others, "I")
