"""Making an English question of its own out of part of another."""

from collections.abc import Sequence
from itertools import zip_longest

from core.language.questions import Question
from core.language.words import Word, word_at


def when_question(question: Question, event: Sequence[Word]) -> str:
    """ "Ordering the sofa", "I ordered the sofa" and "have I ordered the sofa" all ask alike."""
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
    """A pronoun is spelled out, where its name is in the other half of the question."""
    parts, names = [], [word.name for word in words]
    for word, following in zip_longest(words, words[1:]):
        said = word.span.of(question.text)
        if word.has("male", "female") and word.refers and word.refers[0] not in names:
            owns = word.has("possessive") and following and following.nominal
            said = word.refers[0].text + ("'s" if owns else "")
        parts.append(said + (" " if following and following.span.start != word.span.end else ""))
    return "".join(parts)


def _follows_i(words: Sequence[Word], at: int) -> bool:
    """In "I last went", the tagger takes "went" for a noun."""
    return word_at(words, at - 1).has("nominative") and words[at].tag == "noun"


def _subject(question: Question, event: Sequence[Word]) -> str:
    """Of a verb that has none of its own: who met Ana, in "how long after meeting Ana did Ben leave?"."""
    people = (name for name in question.names if not (name.seems("place") or name.seems("company")))
    others = (name.text for name in people if all(word.name is not name for word in event))
    return "I" if question.is_about_asker else next(others, "I")
