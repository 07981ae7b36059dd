"""What kind of value a word is, and whether two sentences' words mean the same."""

import re
from collections.abc import Sequence

from core.language.words.terms import terms
from core.language.words.units import Word

Run = list[Word]

_DATE_WORD = re.compile(r"\d+|\b[a-z]{3}|[\u3400-\u9fff]")  # "Tue" is "Tuesday"
_ORDINAL = re.compile(r"\d{1,2}(?:st|nd|rd|th)")


def kind_of(word: Word) -> str:
    """Classes a word as "name", "clock", "number", "date" or a plain "word"."""
    has_digit = any(map(str.isdigit, word.norm))
    if word.name and not word.name.weak and not has_digit:
        return "name"
    if _ORDINAL.fullmatch(word.norm):
        return "date"
    if (has_digit and not word.date) or (word.has("number") and word.tag == "noun"):
        return "clock" if word.norm.endswith(("am", "pm")) or ":" in word.norm else "number"
    return "date" if word.date or (word.has("time_word") and word.norm.endswith("days")) else "word"


def counts_from_today(word: Word) -> bool:
    """Whether it is a relative date such as "tomorrow", which in an older note would be another day."""
    return word.date is not None and len(word.date.options) == 1 and not any(map(str.isdigit, word.norm))


def is_among(word: Word, others: Sequence[Word]) -> bool:
    return any(are_same(word, other) for other in others)


def spells(word: Word, others: Sequence[Word]) -> bool:
    """Whether it has one of the others written in it, as "Tom Hart" has "Hart"."""
    return any(set(word.norm.split()) >= set(other.norm.split()) for other in others)


def are_same(one: Word, other: Word) -> bool:
    """Whether they are one name, date or word, though either may be shortened or inflected."""
    if one.name and other.name:
        first, second = (set(name.handle.split()) for name in (one.name, other.name))
        return first <= second or second <= first or any(page in other.name.pages for page in one.name.pages)
    if all(word.date or _ORDINAL.fullmatch(word.norm) for word in (one, other)):
        # "Tuesday" is in "Tuesday the 7th", and "the 4th" in "May 4".
        first, second = (set(_DATE_WORD.findall(word.norm)) - {"the"} for word in (one, other))
        return one.norm == other.norm or (bool(first and second) and (first <= second or second <= first))
    return one.norm == other.norm or terms(one.text) == terms(other.text) != []


def runs(words: Sequence[Word], among: Sequence[Word]) -> list[Run]:
    """The words in groups that stand next to each other and are of one kind."""
    found: list[Run] = []
    for word in words:
        last = found[-1][-1] if found else None
        adjacent = last and among.index(word) - among.index(last) == 1 and kind_of(word) == kind_of(last)
        found.append([*found.pop(), word] if adjacent else [word])
    return found
