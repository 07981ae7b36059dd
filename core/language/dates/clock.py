"""Times of day as people write them: "at 3", "7:30pm", "下午三点半", "in 20 minutes"."""

import re
from collections.abc import Iterator, Sequence
from datetime import time, timedelta
from typing import NamedTuple

from core.language.words.lexicon import Language, Normed, language_of
from core.language.words.tokens import is_han

FIRST_WORKING_HOUR = 7  # a bare "at 3" is in the afternoon, and "at 8" in the morning
_BARE = re.compile(r"(?:[1-9]|1[0-2])(?:[:.][0-5][0-9]|点.*|o'?clock)?")
_CLOCK = re.compile(r"([0-9]{1,2})(?:[:.]([0-5][0-9]))?(am|pm)?")


class Clock(NamedTuple):
    """A time of day as it was written."""

    at: time
    is_bare: bool = False  # nothing says whether it is before noon or after
    zone: str = ""


def clock_in(text: str) -> Clock | None:
    """Gives the first time that the text states, or else the usual hour of a part of the day in it."""
    language = language_of(text)
    tokens = language.tokens(text)
    named = (language.value(tokens, i, "named_time")[1] for i in range(len(tokens)))
    part_of_day = next(filter(None, named), None)
    for at, where in clock_times(tokens, language):
        written = "".join(token.norm for token in tokens[where.start : where.stop])
        is_bare = _BARE.fullmatch(written) is not None and not part_of_day
        zones = (
            language.value(tokens, i, "zone_name")[1] for i in (where.stop, where.stop + 1, where.start - 4)
        )
        return Clock(at, is_bare, next(filter(None, zones), ""))
    if language.find(tokens, "midnight"):
        return Clock(time())
    return Clock(time(part_of_day)) if part_of_day else None


def time_in(text: str) -> time | None:
    return clock.at if (clock := clock_in(text)) else None


def delay_in(text: str) -> timedelta | None:
    """Gives the first delay that the text states, such as "in 20 minutes", or None."""
    language = language_of(text)
    return next((delay for delay, _ in _delays(language.tokens(text), language)), None)


def time_phrases(tokens: Sequence[Normed], language: Language) -> Iterator[range]:
    """Yields the tokens of each time or delay, with the word that leads to it. Ranges may be empty."""
    for _, found in (*clock_times(tokens, language), *_delays(tokens, language)):
        lead, zone = (
            language.at(tokens, found.start - 1, "before_clock"),
            language.at(tokens, found.stop, "zone_name"),
        )
        yield range(found.start - lead, found.stop + zone)
    for i in range(len(tokens)):
        length = language.at(tokens, i, "named_time", "midnight")
        yield range(i - language.at(tokens, i - 1, "before_clock") * bool(length), i + length)


def _delays(tokens: Sequence[Normed], language: Language) -> Iterator[tuple[timedelta, range]]:
    """Yields each delay, such as "in 20 minutes" or "半小时后", with its tokens."""
    for i in range(len(tokens)):
        length, count = _number(tokens, i, language)
        unit, minutes = language.value(tokens, i + length, "clock_unit") if length else (0, 0)
        if half := language.at(tokens, i, "half_hour"):
            length, unit, count, minutes = half, 0, 1, 30
        end = i + length + unit
        before, after = language.at(tokens, i - 1, "hence_before"), language.at(tokens, end, "hence_after")
        if minutes and (before or after) and count < 1000:
            yield timedelta(minutes=count * minutes), range(i - before, end + after)


def clock_times(
    tokens: Sequence[Normed], language: Language, bare: bool = False, morning: bool = False
) -> Iterator[tuple[time, range]]:
    """Yields each time of day, with its tokens.

    With `bare`, any number may be an hour; otherwise something must mark it as one. An hour from 1 to
    6 is in the afternoon, unless its wording or `morning` says otherwise.
    """
    for i in range(len(tokens)):
        hour, minute, half, end = _reading(tokens, i, language)
        if end == i:
            continue
        if mark := language.at(tokens, end, "clock_mark"):
            past = language.at(tokens, end + mark, "half_past")
            length, count = _number(tokens, end + mark, language)
            minute, end = 30 if past else count or minute, end + mark + (past or length)
        after, later = language.value(tokens, end, "half_day")
        before, earlier = _half_before(tokens, i, language) if mark else (0, None)
        half = next((one for one in (half, later, earlier) if one is not None), None)
        # "at 12 Elm Street" and "by 5 points" go on to say what they count.
        stands_alone = (
            end == len(tokens) or not tokens[end].norm.isalnum() or _is_grammar(tokens[end], language)
        )
        stands_alone = stands_alone and not _is_a_day(tokens, i, language)
        led = language.at(tokens, i - 1, "before_clock") and (stands_alone or ":" in tokens[i].norm)
        is_of_a_weekday = is_han(tokens[i].norm) and not mark  # the 一 of 周一早上
        if is_of_a_weekday or not (bare or mark or led or half is not None) or hour > 23 or minute > 59:
            continue
        if half is not None:
            hour = hour % 12 + half
        elif 0 < hour < FIRST_WORKING_HOUR and not morning and tokens[i].norm[0] != "0":
            hour += 12
        yield time(hour, minute), range(i - before, end + after)


def _half_before(tokens: Sequence[Normed], i: int, language: Language) -> tuple[int, int | None]:
    """Reads the 下午 of 下午三点, whether it is one word or two characters."""
    found = ((back, *language.value(tokens, i - back, "half_day")) for back in (2, 1))
    return next(((back, half) for back, length, half in found if length == back), (0, None))


def _is_a_day(tokens: Sequence[Normed], i: int, language: Language) -> bool:
    """Whether the number is the day of a date, as in "by 15 may" but not "at 9 may 15"."""
    has_its_own = any(re.fullmatch(r"\d\d?(st|nd|rd|th)?", one.norm) for one in tokens[i + 2 : i + 3])
    return bool(language.value(tokens, i + 1, "month")[0]) and not has_its_own


def _is_grammar(token: Normed, language: Language) -> bool:
    return bool(
        language.classes(token.norm) & {"grammar_words", "named_day", "weekday", "shift", "zone_name"}
    )


def _reading(tokens: Sequence[Normed], i: int, language: Language) -> tuple[int, int, int | None, int]:
    """Reads a possible time: its hour, its minute, 0 for "am" or 12 for "pm", and where it ends."""
    if found := _CLOCK.fullmatch(tokens[i].norm):
        return int(found[1]), int(found[2] or 0), {"am": 0, "pm": 12}.get(found[3]), i + 1
    length, hour = (0, 0) if language.at(tokens, i, "determiner") else _number(tokens, i, language)
    return hour, 0, None, i + length


def _number(tokens: Sequence[Normed], i: int, language: Language) -> tuple[int, int]:
    if i < len(tokens) and tokens[i].norm.isdecimal() and len(tokens[i].norm) < 5:
        return 1, int(tokens[i].norm)
    length, number = language.value(tokens, i, "number")
    return length, number or 0
