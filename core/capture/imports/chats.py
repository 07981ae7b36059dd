"""Laying out a chat's history as one page a day, in lines of "Name: words" marked with their times."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import groupby, pairwise
from zoneinfo import ZoneInfo

from core.language.speakers.turns import LONGEST_SENDER, SHORT_SENDER, senders
from core.language.text.sentences import sentences
from core.ports.documents import Document, Party, Utterance
from core.values import Mark

PAUSE = timedelta(hours=1)  # after a longer one, the page shows the time again
_LIKE_A_TURN = re.compile(rf"\n(?=[^\n:：]{{1,{LONGEST_SENDER}}}(?:: |：))")


def days_of(chat: Document, zone: ZoneInfo) -> Iterator[Document]:
    """Splits a chat into one document for each day in the owner's time zone.

    Within a day, messages keep their order, since many share a minute.
    """
    local = [replace(one, at=_local(one.at, zone)) for one in chat.messages]
    for day, group in groupby(sorted(local, key=lambda one: one.at.date()), lambda one: one.at.date()):
        messages = tuple(group)
        yield replace(
            chat,
            title=f"{chat.title} {day}",
            key=f"{chat.key} {day}",
            written=messages[0].at,
            revision=int(max(one.at for one in messages).timestamp()),
            messages=messages,
            people=tuple(dict.fromkeys(one.author for one in messages)),
        )


def laid_out(messages: tuple[Utterance, ...], name: Callable[[Party], str]) -> tuple[str, tuple[Mark, ...]]:
    """Writes messages as lines of "Name: words". Returns the text, and a mark with each one's time."""
    lines, marks, length, previous = [], [], 0, None
    nobody_repeats = len({name(one.author) for one in messages}) == len(messages) > 1
    for message in messages:
        time, turn = f"{message.at:%H:%M}", _turn(name(message.author), message.text.strip(), nobody_repeats)
        if previous is None or message.at - previous > PAUSE:
            turn = f"\n### {time}\n{turn}" if previous else f"### {time}\n{turn}"
        marks.append(Mark(length, time))
        lines.append(turn)
        length, previous = length + len(turn) + 1, message.at
    return "\n".join(lines), tuple(marks)


def _turn(author: str, words: str, by_sentence: bool) -> str:
    """Formats one message, repeating its author's name wherever the words could pass for another's.

    A speaker is recognised by a name that recurs, so in a short exchange each sentence bears the
    name.
    """
    author = _as_label(author)
    starts = {found.end() for found in _LIKE_A_TURN.finditer(words)}
    starts |= {span.start for span in sentences(words)[1:]} if by_sentence else set()
    pieces = (words[start:end].strip() for start, end in pairwise([0, *sorted(starts), len(words)]))
    return "\n".join(f"{author}: {piece}" for piece in pieces)


def _as_label(name: str) -> str:
    """Tidies and shortens a name so that "Name: " is recognised as a sender when it is read back."""
    label = " ".join(re.sub("[:：]", " ", name).lstrip("# ").split())[:LONGEST_SENDER].rstrip() or "Somebody"
    return label if senders(f"{label}: ") else label[:SHORT_SENDER].rstrip()


def _local(moment: datetime, zone: ZoneInfo) -> datetime:
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
