"""Runs every rule over one text, and gathers what they find: relations, promises, meetings and nicknames.

A nickname is a second name that a sentence states: "Robert goes by Bob", "王丽 (Lily Wang)".
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from core.language.grammar.clauses import heads
from core.language.grammar.parser import Sentence, Setting
from core.language.names.name_types import fill, type_the_rest
from core.language.statements.events import MET, contacts
from core.language.statements.jottings import deliveries, requests, urging, with_jottings
from core.language.statements.minutes import Minutes, is_struck, read_minutes, take_rosters
from core.language.statements.promises import promises
from core.language.statements.relations import relations
from core.language.words.dictionary import is_ordinary
from core.language.words.units import Claim, Name, Word, phrases, word_at
from core.language.words.vocabulary import Vocabulary

JOTTED = 800  # characters; a longer note is prose, which the grammar reads


@dataclass(frozen=True, slots=True)
class Statements:
    sentences: list[Sentence]
    minutes: Minutes


def read(sentences: list[Sentence], setting: Setting) -> Statements:
    """Gives each sentence its claims, and each name its type."""
    minutes = read_minutes(sentences, setting.owner)
    take_rosters(sentences)
    for sentence in sentences:  # relations come first, because they give the surest types
        _take_nicknames(sentence)
        sentence.claims = relations(sentence, setting.vocabulary)
    for before, sentence in pairwise(sentences):
        sentence.claims += _echoes(sentence, before, setting.vocabulary)
    for sentence in sentences:
        present = [name for name in minutes.attendees.get(sentence, ()) if name is not sentence.speaker]
        # In minutes, "Agreed to extend the pilot" is what the room decided.
        subjects = [word for clause in sentence.clauses for word in clause.subject]
        is_decision = bool(minutes.attendees) and all(word.has("speakers") for word in subjects)
        is_settled = is_decision or is_struck(sentence)
        sentence.claims += minutes.actions.get(sentence) or ([] if is_settled else _to_dos(sentence, setting))
        sentence.claims += contacts(sentence) + [
            Claim(MET, sentence.speaker, one, sentence.span) for one in present
        ]
    type_the_rest(sentences)
    return Statements(sentences, minutes)


def _to_dos(sentence: Sentence, setting: Setting) -> list[Claim]:
    found, owner = promises(sentence, setting.owner), setting.owner
    if setting.is_a_mail:
        return _in_a_mail(sentence, found, owner)
    if not setting.is_a_message or sentence.audience:
        return found
    if sentence.speaker is not owner:
        asked = requests(sentence, owner)
        return [*_unless_urged(sentence, found), *asked] if urging(sentence) else asked or found
    return (
        with_jottings(sentence, found, owner)
        if len(sentence.source) <= JOTTED and not setting.also_asks
        else found
    )


def _unless_urged(sentence: Sentence, found: list[Claim]) -> list[Claim]:
    """Drops a "remember to" that was read as its writer's to-do. In a message it is said to the reader."""
    cue = urging(sentence)
    return [one for one in found if not (cue and one.span.end > sentence.words[cue.start].span.start)]


def _in_a_mail(sentence: Sentence, found: list[Claim], owner: Name) -> list[Claim]:
    """What its sender asks of its reader, or promises them. Being copied on a request opens no loop."""
    speaker, [reader, *_] = sentence.speaker, sentence.audience or [owner]
    if owner in (speaker, reader) and reader is not speaker and (asked := requests(sentence, reader)):
        return asked
    found = _unless_urged(sentence, found) or deliveries(sentence)
    own = (replace(one, object=reader) if one.subject is speaker is not reader else one for one in found)
    return [one for one in own if one.subject is speaker or one.when]


def _echoes(sentence: Sentence, before: Sentence, vocabulary: Vocabulary) -> list[Claim]:
    """Repeats the previous sentence's relations for somebody else, after "So did Tom" or "Tom too".

    The role and the date are left out, since they were the first person's.
    """
    doers = [name for clause in before.clauses[-1:] for name in clause.doers]
    return [
        replace(claim, subject=name, span=sentence.span, value="", when=None)
        for name in _others(sentence)
        for claim in before.claims
        if claim.subject in doers and claim.object and claim.object is not name
        if not (predicate := vocabulary.predicates[claim.predicate]).mutual
        if fill(predicate, name, claim.object)
    ]


def _others(sentence: Sentence) -> list[Name]:
    words = sentence.words
    if sentence.is_question or sentence.says("hedge", "condition", "negation"):
        return []
    opening = next(phrases(sentence.language, words, "so_did"), None)
    if opening and not opening.start:
        return heads(words[opening.stop :])
    closing = next(phrases(sentence.language, words, "did_too"), None)
    is_all_it_says = closing and closing.start == 1 and word_at(words, closing.stop).tag == "mark"
    return heads(words[:1]) if is_all_it_says and words[0].name else []


def _take_nicknames(sentence: Sentence) -> None:
    """Makes each second name in the sentence an alias of the first, and points its mentions there."""
    for main, alias in [*_stated(sentence), *_in_another_script(sentence.words)]:
        second = alias.name
        if alias.name and alias.name.pages and not main.pages:  # it is the nickname that has a page
            main.pages, main.kind = alias.name.pages, alias.name.kind
            main.aliases.append(main.text)
        main.aliases.append(alias.name.text if alias.name else alias.text.title())
        main.kind = main.kind or main.guess or "person"
        sentence.affiliations = [one for one in sentence.affiliations if one.company is not alias.name]
        for word in sentence.words:
            word.refers = [main if name is second else name for name in word.refers]
        alias.tag, alias.refers = "name", [main]


def _stated(sentence: Sentence) -> Iterator[tuple[Name, Word]]:
    words = sentence.words
    for cue in phrases(sentence.language, words, "nickname"):
        at = cue.stop + bool(word_at(words, cue.stop).has("pronoun"))
        if (
            words[cue[-1]].lemma == "call"
            and word_at(words, at).name
            and _is_spelled_name(_unquoted(words, at + 1))
        ):
            at += 1  # "everyone calls Katarzyna Kasia"
        alias = _unquoted(words, at)
        named = [
            word
            for word in words[:at]
            if word.refers and word.refers[0] not in (sentence.speaker, alias.name)
        ]
        if named and _is_spelled_name(alias) and (words[cue[-1]].lemma != "call" or at > cue.stop):
            is_short_for = alias.name and any(word.norm == "short" for word in words[cue.start : cue.stop])
            yield (alias.refers[0], named[0]) if is_short_for else (named[0].refers[0], alias)


def _unquoted(words: Sequence[Word], i: int) -> Word:
    return word_at(words, i + (word_at(words, i).norm in ('"', "'")))


def _is_spelled_name(word: Word) -> bool:
    return word.tag == "name" or (word.tag == "noun" and not is_ordinary(word.norm))


def _in_another_script(words: Sequence[Word]) -> Iterator[tuple[Name, Word]]:
    for i, word in enumerate(words):
        inner = word_at(words, i + 2)
        bracketed = word_at(words, i + 1).norm == "(" and word_at(words, i + 3).norm == ")"
        if (
            word.name
            and bracketed
            and word.norm.isascii() != inner.norm.isascii()
            and _is_spelled_name(inner)
        ):
            same_kind = not inner.name or inner.name.seems("company") == word.name.seems("company")
            yield from [(word.name, inner)] if same_kind else []
