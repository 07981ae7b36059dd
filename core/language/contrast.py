"""A correction's own words: what it says is right, and what it says was wrong."""

from collections.abc import Sequence
from dataclasses import dataclass

from core.language.questions import Question
from core.language.terms import terms
from core.language.tokens import is_han
from core.language.words import Name, Word, extent, phrases, word_at
from core.memory.records import Span


@dataclass(frozen=True, slots=True)
class Contrast:
    right: list[Word]
    wrong: list[Word]  # empty unless it names the mistake: "Porto, not Lisbon"
    retracted: Span | None  # the words that repeat the mistake
    subject: list[Word]
    subjects: list[Name]  # whom that refers to
    is_fragment: bool  # "Thursday", "it's 4471": it makes no sentence of its own
    is_denial: bool  # "she doesn't work there"
    rest: list[Word]  # whatever else it says, after the mistake
    respells: bool  # it gives somebody's first name or surname
    text: str


def read_contrast(said: Question) -> Contrast:
    right, wrong, retracted = _split(said)
    rest = [
        word for word in said.words if retracted and word.span.start >= retracted.end and word not in right
    ]
    labels = [i for found in phrases(said.language, right, "first_name", "last_name") for i in found]
    right, respells = [word for i, word in enumerate(right) if i not in labels], bool(labels)
    clauses = [clause for sentence in said.sentences for clause in sentence.clauses if clause.verb in right]
    full = [
        clause
        for clause in clauses
        if content([word for word in clause.subject if word in right])
        or (clause.doers and not clause.verb.has("be", "correct_talk"))
    ]
    subjects = [name for clause in full[:1] for name in clause.doers if name is not said.speaker]
    is_denial = any(word.has("negation") for word in right)
    subject = [word for clause in full[:1] for word in clause.subject if word in right]
    return Contrast(
        right,
        content(wrong),
        retracted,
        subject,
        subjects,
        not full,
        is_denial,
        content(rest),
        respells,
        said.text,
    )


def content(words: Sequence[Word]) -> list[Word]:
    meaningful = [
        word for word in words if word.tag not in ("function", "mark") and (word.date or terms(word.text))
    ]
    return [word for word in meaningful if not word.has("correct_talk", "be")]


def _split(said: Question) -> tuple[list[Word], list[Word], Span | None]:
    """ "Porto, not Lisbon", and the other way round, "it's not Lisbon, it's Porto"."""
    words = said.words
    for i, word in enumerate(words):
        before = word_at(words, i - 1)
        length = said.language.at(words, i, "rather_than") or (word.has("negation") and before.has("be"))
        if not length or not (wrong := _until_pause(words[i + length :])):
            continue
        end = i + length + len(wrong)
        negates_verb = before.has("be", "do", "have", "modal") or (is_han(word.norm) and before.tag != "mark")
        if content(words[:i]) and not negates_verb:
            start = i - (before.tag == "mark")
            return words[:start], wrong, extent(words[start:end])
        if content(rest := words[end + (not word_at(words, end).has("neuter")) :]):
            return rest, wrong, extent(words[: len(words) - len(rest)])
    return words, [], None


def _until_pause(words: Sequence[Word]) -> list[Word]:
    pauses = (
        i
        for i, word in enumerate(words)
        if word.norm in ",.;-)" or word.has("but") or (i and word.has("neuter"))
    )
    return list(words[: next(pauses, len(words))])
