"""The smallest change that puts a new value in place of an old one: "May 4" and "the 11th" give "May 11"."""

import re
from collections.abc import Sequence
from datetime import timedelta
from difflib import SequenceMatcher
from typing import NamedTuple

from core.language.lexicon import Language, language_of
from core.language.tokens import Token, is_han
from core.language.words import Word, extent
from core.memory.records import Span

MISSPELT = 0.5  # how alike two words are when one is a slip for the other

_DAY = re.compile(r"(\d{1,2})(st|nd|rd|th)?")
_WITH_UNIT = re.compile(r"([\d.,:]+)([a-z]{1,3})")


class Edit(NamedTuple):
    span: Span  # in the old text
    words: str


def edited(text: str, edits: Sequence[Edit]) -> str:
    for (start, end), words in sorted(edits, reverse=True):
        text = text[:start] + words + text[end:]
    return text


def edits_for(
    old: Sequence[Word], old_text: str, new: Sequence[Word], new_text: str, named: str
) -> list[Edit]:
    """`named` is the mistake, where the correction says what it was."""
    language, whole = language_of(old_text), Edit(extent(old), extent(new).of(new_text))
    was, now = language.tokens(old_text, whole.span), language.tokens(whole.words)
    if old[0].date and (parts := _of_a_date(language, old[0], was, now)):
        return parts
    if old[0].name and len(was) > len(now) == 1 and (part := _of_a_name(was, now[0], named, new_text)):
        return [Edit(part.span, whole.words)]
    unit = _WITH_UNIT.fullmatch(was[0].norm) if len(was) == len(now) == 1 else None
    if unit and re.fullmatch(r"[\d.,:]+", whole.words) and len(whole.words) <= len(unit[1]) + 3:
        is_a_whole_sum = unit[2] in ("k", "m") and len(whole.words) > len(unit[1]) + 1  # 50k, then 55000
        if not (is_a_whole_sum or _DAY.fullmatch(was[0].norm)):
            return [Edit(Span(whole.span.start, whole.span.start + len(unit[1])), whole.words)]
    return [whole]


def date_parts(language: Language, tokens: Sequence[Token]) -> dict[str, Token]:
    """Its weekday, month, day and year. Empty if it has other words, such as "next"."""
    parts: dict[str, Token] = {}
    for token, following in zip(tokens, [*(one.norm for one in tokens[1:]), ""], strict=False):
        classes = language.classes(token.norm)
        if token.norm.isdecimal() and (len(token.norm) == 4 or following == "月"):
            parts["month" if following == "月" else "year"] = token
        elif _DAY.fullmatch(token.norm):
            parts["day"] = token
        elif role := next((one for one in ("weekday", "month") if one in classes), None):
            parts[role] = token
        elif token.norm not in ("the", "of", "on", ",", ".", "年", "月", "日", "号"):
            return {}
    return parts


def _of_a_date(language: Language, old: Word, was: Sequence[Token], now: Sequence[Token]) -> list[Edit]:
    """Only the parts that are given change. A weekday and its day's number change together."""
    before, given = date_parts(language, was), date_parts(language, now)
    if not (old.date and given and given.keys() < before.keys()):
        return []
    words = {role: token.text for role, token in given.items()}
    day = _DAY.fullmatch(before["day"].norm) if "day" in before else None
    if day and "day" in given and not day[2]:
        words["day"] = words["day"].rstrip("stndrh")
    if day and given.keys() == {"weekday"}:
        shift = (
            language.value([given["weekday"]], 0, "weekday")[1]
            - language.value([before["weekday"]], 0, "weekday")[1]
        )
        moved = old.date.read("nearest").day + timedelta(days=shift)
        if moved.day != int(day[1]) + shift:  # in another month
            return []
        words["day"] = str(moved.day)
    edits = [Edit(before[role].span, text) for role, text in words.items()]
    if "weekday" in before and "weekday" not in given and not _is_a_week_apart(before, given):
        following = was[was.index(before["weekday"]) + 1 :]
        end = next((one.span.start for one in following if one.norm != ","), before["weekday"].span.end)
        edits.append(Edit(Span(before["weekday"].span.start, end), ""))
    return edits


def _is_a_week_apart(before: dict[str, Token], given: dict[str, Token]) -> bool:
    days = [_DAY.fullmatch(parts["day"].norm) for parts in (before, given) if "day" in parts]
    numbers = [int(day[1]) for day in days if day]
    return given.keys() == {"day"} and (numbers[0] - numbers[1]) % 7 == 0


def _of_a_name(was: Sequence[Token], now: Token, named: str, said: str) -> Token | None:
    """The part of a name that is called wrong, or is said to be meant, or is nearly the same."""
    if is_han(now.norm):
        return None
    language = language_of(said)
    wrong, words = {token.norm for token in language.tokens(named)}, language.tokens(said)
    if len(given := [token for token in was if token.norm in wrong]) == 1:
        is_another_person = given[0] is was[0] and _likeness(given[0], now) < MISSPELT
        if not is_another_person or language.find(words, "first_name"):
            return given[0]
    if language.find(words, "last_name", "first_name"):
        return was[-1 if language.find(words, "last_name") else 0]
    nearest = max(was, key=lambda token: _likeness(token, now))
    return nearest if _likeness(nearest, now) > MISSPELT and not wrong else None


def _likeness(one: Token, other: Token) -> float:
    return SequenceMatcher(None, one.norm, other.norm).ratio()
