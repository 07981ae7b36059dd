"""Signs that a message may correct an earlier one, though it has no word such as "sorry"."""

import re

from core.language.requests.segments import Phrasing
from core.language.words.tokens import CURRENCIES
from core.values import Span

_STARRED = re.compile(r"\s*(?:\*([^\s*]+(?: [^\s*]+){0,2})|([^\s*]+)\*)\s*")
LONGEST = 3  # words of a mistake


def starred(text: str) -> Span | None:
    """The value in "*£19" or "friday*", which is how people put a chat's last message right."""
    found = _STARRED.fullmatch(text)
    return Span(*found.span(1 if found[1] else 2)) if found else None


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
