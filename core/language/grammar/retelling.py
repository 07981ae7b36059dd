"""Retelling somebody's words to a reader: their "get back to me" becomes "get back to you"."""

import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Literal, NamedTuple, get_args

from core.language.speakers.quotations import quotation_at, quotations
from core.language.words.dictionary import given_names, is_ordinary, lemmas
from core.language.words.lexicon import DATA, Language, entries, joined, key_of, language_of
from core.language.words.tokens import Token
from core.values import Span

Standing = Literal["reader", "debtor", "other"]
Table = Literal["fixed", "speaker", "listener", "listener_as_subject"]

LONGEST = 2  # tokens
_COLUMNS: tuple[Standing, ...] = ("reader", "debtor", "other")


class Person(NamedTuple):
    """Whom an "I" or a "you" means."""

    name: str
    standing: Standing


class Pronoun(NamedTuple):
    span: Span
    table: Table
    key: str
    tail: str  # the rest of a contraction that has no apostrophe to cut it at: " have" of "ive"


def pronouns_in(wording: str, sentence: str) -> list[Pronoun]:
    """Finds the first and second persons that the wording has from the sentence, outside any quotation.

    One that the sentence lacks was put there by a language model, for the reader.
    """
    language = language_of(sentence)
    if not (language.has_grammar and (found := list(_found(wording, language)))):
        return []
    said, quoted = {one.key for one in _found(sentence, language, every=True)}, quotations(wording)
    return [one for one in found if one.key in said and not quotation_at(quoted, one.span.start)]


def retold(wording: str, pronouns: Sequence[Pronoun], speaker: Person | None, listener: Person | None) -> str:
    """Gives the wording with those pronouns as the bot would say them. An unknown person's are left."""
    for (start, end), table, key, tail in reversed(pronouns):
        person = speaker if table == "speaker" else listener
        if person and (form := _tables()[table][key][_COLUMNS.index(person.standing)]):
            wording = wording[:start] + form.format(name=person.name) + tail + wording[end:]
    return wording


def _found(text: str, language: Language, every: bool = False) -> Iterator[Pronoun]:
    """Yields the text's pronouns, and with `every` those that may be part of a name too."""
    tokens, tables, i = language.tokens(text), _tables(), 0
    while i < len(tokens):
        table, length = next(_matches(tokens, i), ("fixed", 1))
        key, last, following = (
            joined(tokens[i : i + length]),
            tokens[i + length - 1],
            tokens[i + length :][:1],
        )
        ends_a_word = i > 0 and tokens[i - 1].span == tokens[i].span  # the "us" of "let's"
        if table != "fixed" and not ends_a_word and (every or not _is_in_a_name(tokens, i, language)):
            if (
                table == "listener"
                and key in tables["listener_as_subject"]
                and _is_subject(tokens, i, language)
            ):
                table = "listener_as_subject"
            tail = "".join(f" {one.norm}" for one in following if one.span == last.span)
            yield Pronoun(Span(tokens[i].span.start, last.span.end), table, key, tail)
        i += length


def _matches(tokens: Sequence[Token], i: int) -> Iterator[tuple[Table, int]]:
    """Yields the table and the length of each entry that starts here, the longest first."""
    tables: tuple[Table, ...] = ("fixed", "speaker", "listener")
    for length in range(min(LONGEST, len(tokens) - i), 0, -1):
        key = joined(tokens[i : i + length])
        yield from ((table, length) for table in tables if key in _tables()[table])


def _is_in_a_name(tokens: Sequence[Token], i: int, language: Language) -> bool:
    """Whether its capital shows that it is no pronoun: "the US visa", "for My Fair Lady", "Phase I"."""
    if tokens[i].norm != "i":
        is_shouted = not any(letter.islower() for one in tokens for letter in one.text)
        return i > 0 and tokens[i].text[0].isupper() and not is_shouted
    if i == 0 or language.at(tokens, i + 1, "be", "have", "do", "modal"):
        return False
    before, after = tokens[i - 1], [one for one in tokens[i + 1 : i + 3] if one.norm.isalnum()]
    # As a pronoun it would need a verb, unless it is joined to somebody: "watch I, Robot", "Ana and I".
    has_no_verb = not after or (tokens[i + 1].norm == "," and after[0].text.istitle())
    if tokens[i].text == "I" and has_no_verb and not language.at(tokens, i - 1, "conjunction", "as", "be"):
        return True
    is_somebody = before.norm in given_names() or language.at(tokens, i - 1, "kinship")
    return before.text.istitle() and is_ordinary(before.norm) and not is_somebody


def _is_subject(tokens: Sequence[Token], i: int, language: Language) -> bool:
    """Whether a verb follows that is its own: "when you land", but not "send you notes" or "let you know"."""
    if i + 1 == len(tokens) or i == 1 or language.at(tokens, i - 1, "deliver", "tell", "recipient"):
        return False
    is_helped = language.at(tokens, i + 1, "be", "have", "do", "modal")
    return bool(is_helped) or "VERB" in lemmas(tokens[i + 1].norm)


@cache
def _tables() -> dict[Table, dict[str, list[str]]]:
    data = tomllib.loads((DATA / "pronouns.toml").read_text("utf-8"))
    data["fixed"] = {entry: [] for entry in entries(data["fixed"])}
    return {table: {key_of(key): forms for key, forms in data[table].items()} for table in get_args(Table)}
