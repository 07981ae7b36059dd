"""WhatsApp's exported chats, whose dates are written in the manner of the phone that made them."""

import re
from collections import defaultdict
from contextlib import suppress
from datetime import date, datetime, time
from itertools import pairwise

from core.memory.records import derived_id
from core.ports.documents import Document, Utterance
from infra.readers.bylines import chat_party
from infra.readers.upload import Upload, nothing_in

_HALF = r"[ap]\.? ?m\.?|上午|下午|中午|晚上|凌晨|清晨|傍晚|午前|午後"
_STAMP = re.compile(
    rf"^\u200e?(?P<bracket>\[)?(?P<a>\d{{1,4}})(?P<mark>[-./]) ?(?P<b>\d\d?)[-./] ?(?P<c>\d{{1,4}})\.?,? +"
    rf"(?:(?P<before>{_HALF}) ?)?(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d))?"
    rf"(?:[ _\u202f]?(?P<after>{_HALF}))?(?(bracket)\]| [-–]) ",
    re.IGNORECASE | re.MULTILINE,
)
_AFTERNOON = ("p", "下", "中", "晚", "傍", "午後")
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
# An iPhone opens its own notices with a direction mark, as it does polls and places. Android brackets them.
_NOTICE = re.compile(
    r"\u200e(?!.*(?:\n|https?:|<))[^\n]*|<[^<>:\n]+>|null|(?:This message was|You) deleted.{0,14}"
)

Stamp = re.Match[str]


def recognises(upload: Upload) -> bool:
    """A diary may stamp its lines in the same way, but doesn't follow the stamps with names."""
    stamps = list(_STAMP.finditer(upload.head))
    named = sum(re.match(r"[^:\n]{1,50}: ", upload.head[one.end() :]) is not None for one in stamps)
    return bool(stamps) and stamps[0].start() == 0 and named * 4 >= len(stamps)


def read(upload: Upload) -> Document:
    text = upload.decoded.text.strip()
    stamps = list(_STAMP.finditer(text))
    moments, repairs = _moments(stamps)
    if not (at := next(filter(None, moments.values()), None)):
        raise ValueError("None of its dates is possible.")
    messages = []
    for stamp, end in zip(stamps, [*(one.start() for one in stamps[1:]), len(text)], strict=True):
        at = moments[stamp] or at
        line = re.fullmatch(r"([^:\n\"“]{1,60}): (.*)", text[stamp.end() : end].strip(), re.DOTALL)
        if line and not _NOTICE.fullmatch(line[2]):
            author, words = (_DIRECTION_MARKS.sub("", one).strip() for one in line.groups())
            messages.append(
                Utterance(chat_party(author), at, re.sub(r" ?<This message was edited>$", "", words))
            )
    if not messages:
        raise nothing_in("the chat holds no messages.")
    names = list(dict.fromkeys(one.author.name for one in messages if one.author.name))[:3]
    title = (
        upload.stem
        if "whatsapp" in upload.stem.lower()
        else f"WhatsApp chat with {', '.join(names) or 'a number'}"
    )
    return Document(
        "",
        title=title,
        form="chat",
        key=f"whatsapp {derived_id(messages[0])}",  # a later export begins in the same way
        messages=tuple(messages),
        repairs=(*upload.decoded.repairs, *repairs),
    )


def _moments(stamps: list[Stamp]) -> tuple[dict[Stamp, datetime | None], list[str]]:
    """All the dates of one style are read the same way round: the way that makes them valid and in order."""
    styles = defaultdict(list)
    for stamp in stamps:
        styles[stamp["bracket"], stamp["mark"], len(stamp["a"]) == 4, len(stamp["c"]) == 4].append(stamp)
    moments: dict[Stamp, datetime | None] = {}
    repairs = []
    for group in styles.values():
        day_first, month_first = ([_moment(one, order) for one in group] for order in (True, False))
        chosen = min(day_first, month_first, key=_disorder)
        if (
            day_first != month_first
            and _disorder(day_first) == _disorder(month_first)
            and group[0]["mark"] != "."
        ):
            american = bool(group[0]["after"]) or not (group[0]["a"] + group[0]["b"]).count("0")
            chosen = month_first if american and len(group[0]["c"]) == 2 else day_first
            repairs.append(
                "Its dates could have day and month either way round, and were read with the "
                f"{'month' if chosen is month_first else 'day'} first. An export that reaches past the 12th "
                "of a month leaves no doubt."
            )
        moments |= zip(group, chosen, strict=True)
    if None in moments.values():
        repairs.append("Some messages have impossible dates, and were given that of the one before.")
    return moments, repairs


def _disorder(moments: list[datetime | None]) -> tuple[int, int]:
    days = [moment.date() for moment in moments if moment]
    return len(moments) - len(days), sum(later < earlier for earlier, later in pairwise(days))


def _moment(stamp: Stamp, day_first: bool) -> datetime | None:
    a, b, c = (int(stamp[part]) for part in "abc")
    year, month, day = (a, b, c) if len(stamp["a"]) == 4 else (c, b, a) if day_first else (c, a, b)
    hour, half = int(stamp["hour"]), (stamp["before"] or stamp["after"] or "").lower()
    if half:
        hour = hour % 12 + 12 * half.startswith(_AFTERNOON)
    with suppress(ValueError):
        clock = time(hour, int(stamp["minute"]), int(stamp["second"] or 0))
        return datetime.combine(date(year + 2000 * (year < 100), month, day), clock)
    return None
