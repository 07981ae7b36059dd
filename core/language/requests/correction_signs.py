"""Signs that a message may correct an earlier one, though it has no word such as "sorry"."""

import re

from core.language.requests.segments import COMMAND, Phrasing
from core.language.words.dictionary import is_ordinary, lemmas
from core.language.words.lexicon import says
from core.language.words.tokens import CURRENCIES
from core.values import Span

_STARRED = re.compile(r"\s*(?:\*([^\s*]+(?: [^\s*]+){0,2})|([^\s*]+)\*)\s*")
LONGEST = 3  # words of a mistake


def starred(text: str) -> Span | None:
    """The value in "*£19" or "friday*", which is how people put a chat's last message right."""
    found = _STARRED.fullmatch(text)
    return Span(*found.span(1 if found[1] else 2)) if found else None


def spelled_out(text: str) -> Span | None:
    """The name in a message that only says how it is written: "it's Harte with an e", "it's spelt Harte"."""
    if len(text) > COMMAND:
        return None
    said = Phrasing(text)
    start = said.skip(0, "filler", "correct", "second_thought", "gives_the_value")
    first, letters = said.skip(start, "spelling"), said.language.find(said.tokens, "with_letters")
    if letters and said.only_left(letters.stop, "filler", "second_thought"):
        end = letters.start
    else:
        end = len(said.tokens) if first > start and said.at(start - 1, "be", "gives_the_value") else first
    name = [one for one in said.tokens[first:end] if one.norm[0].isalnum()]
    is_a_name = not said.ends_asking and all(
        one.text[0].isupper() or not is_ordinary(one.norm) for one in name[1:]
    )
    tells = any(said.at(i, "preposition") for i in range(first, end)) or says(
        lemmas(said.norm(first)).get("VERB", ""), "contact_verb"
    )
    is_a_name = is_a_name and not tells  # "met Jon with no h"
    return Span(name[0].span.start, name[-1].span.end) if is_a_name and 0 < len(name) <= LONGEST else None


def contrasts(said: Phrasing, first: int) -> bool:
    """Whether it sets one thing against another: "Porto, not Lisbon", "its tea not milk"."""
    return any(
        said.norm(i - 1) in (",", "-")
        or _are_alike(said, i - 1, said.skip(i + length, "article"))
        or _is_all_it_says(said, first, i)
        for i in range(1, len(said.tokens))
        if (length := said.at(i, "rather_than"))
    )


def gives_the_actual_value(said: Phrasing) -> bool:
    """Whether a figure or a day follows "is actually", or a part of a name goes before it."""
    end = len(said.tokens)
    cue = next((i for i in range(end) if said.at(i, "be") and said.norm(i + 1) == "actually"), end)
    is_of_a_name = cue < end and said.says("first_name", "last_name")
    return is_of_a_name or any(said.norm(i)[0].isdigit() or said.at(i, "weekday") for i in range(cue, end))


def _is_all_it_says(said: Phrasing, first: int, denial: int) -> bool:
    """Whether the whole message is "it is this not that"."""
    has_a_value = 0 < said.at(first, "gives_the_value") < denial - first - bool(said.at(denial - 1, "adverb"))
    return has_a_value and said.last_word - denial <= LONGEST


def _are_alike(said: Phrasing, right: int, wrong: int) -> bool:
    """Whether the words around a "not" are two figures, two days or two names: "it is 4417 not 4471"."""
    if (wrong := wrong + (said.norm(wrong) in CURRENCIES)) >= len(said.tokens):
        return False
    figures, pair = [one for one in said.tokens if one.norm[0].isdigit()], (right, wrong)
    are_names = right > 0 and all(said.tokens[i].text.istitle() and said.norm(i) != "i" for i in pair)
    are_days = all(said.at(i, "weekday", "month") for i in pair)
    return (said.tokens[wrong] in figures and len(figures) == 2) or are_names or are_days
