"""Giving names their types: from the relations that they stand in, and from what they do and have."""

from collections.abc import Sequence

from core.language.grammar.clauses import Clause
from core.language.grammar.parser import Sentence
from core.language.words.dictionary import is_ordinary, places
from core.language.words.units import Name, Word, word_at
from core.memory.schema import Predicate


def fill(predicate: Predicate, subject: Name, target: Name) -> bool:
    """Gives both names the types that the predicate needs, if both can have them, and says if it did."""
    slots = ((subject, predicate.subject), (target, predicate.object))
    if not all(kinds and _can_fill(name, kinds) for name, kinds in slots):
        return False
    for name, kinds in slots:
        known = next((page.type for page in name.pages if page.type in kinds), "")
        # One unfamiliar word that invests in something is more often a firm than a person.
        unsure = "company" if "company" in kinds else kinds[0]
        name.kind = name.kind or known or (name.guess if name.guess in kinds else unsure)
    return True


def _can_fill(name: Name, kinds: Sequence[str]) -> bool:
    if name.kind or name.pages:
        return name.may_be(*kinds)
    if "meeting" in kinds or (name.is_plain_words and kinds == ("person",)):  # only minutes make meetings
        return False
    if name.weak and "concept" in kinds:
        return False
    if name.guess == "place" and name.handle not in places():  # Trundle Bay only sounds like one
        return bool({"place", "company"}.intersection(kinds))
    # Two unfamiliar words look like a person, but may well be a company or a town.
    return name.guess in ("", *kinds) or (name.guess == "person" and not name.gender and " " in name.handle)


def type_the_rest(sentences: Sequence[Sentence]) -> None:
    """Gives each name that still has no type one, from its context or else from its shape.

    A name that stays without a type gets no page.
    """
    for sentence in sentences:
        for i, word in enumerate(sentence.words):
            if word.name and not word.name.kind:
                word.name.kind = _from_context(sentence, i, word.name)
    for name in {name for sentence in sentences for name in sentence.names if not name.kind}:
        if name.guess != "place" and (not name.weak or name.guess == "company"):
            name.kind = name.guess


def _calls_a_firm(clause: Clause, word: Word) -> bool:
    """Whether the clause says that this name is a firm: "Our law firm is Hexley Crane"."""
    is_equated = clause.verb.has("be") and clause.rest[:1] == [word] and word_at(clause.rest, 1).tag != "noun"
    return is_equated and word_at(clause.subject, len(clause.subject) - 1).has("firm")


def _from_context(sentence: Sentence, i: int, name: Name) -> str:
    words = sentence.words
    if name.guess in ("company", "place", "project") or (name.weak and name.is_plain_words):
        return ""
    if (
        not name.gender
        and name.may_be("company")
        and any(_calls_a_firm(one, words[i]) for one in sentence.clauses)
    ):
        return "company"
    owned = words[i + 2 : i + 4] if word_at(words, i + 1).has("genitive") else []
    before, following = word_at(words, i - 1), word_at(words, i + 1)
    describes_a_thing = before.has("article") and following.tag == "noun"  # the Monte Carlo method
    if (before.has("place_before") and not owned) or (describes_a_thing and name.guess == "person"):
        name.guess = "place" if before.has("place_before") else ""
        return ""
    clauses = [clause for clause in sentence.clauses if name in clause.doers]
    if name.guess == "person":
        return "person" if owned or any(clause.subject[-1:] == [words[i]] for clause in clauses) else ""
    last = name.handle.partition(" ")[2]
    is_two_words = bool(last) and " " not in last and not is_ordinary(last) and not name.weak
    if is_two_words and any(clause.tense == "past" and clause.verb.tag == "verb" for clause in clauses):
        name.guess = "person"  # Temperance Oduya checked
    nouns = [
        *owned,
        *(word for clause in clauses if clause.verb.has("be", "have") for word in clause.rest[:4]),
    ]
    for kind in ("company",) if name.is_plain_words or name.text.isupper() else ("company", "person"):
        does = any(
            clause.verb.has("company_verb" if kind == "company" else "person_verb") for clause in clauses
        )
        is_called = any(word.has("company_noun" if kind == "company" else "person_noun") for word in nouns)
        if name.may_be(kind) and (does or is_called):
            return kind
    return ""
