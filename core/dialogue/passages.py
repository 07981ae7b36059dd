"""Listing the words that a repair takes or gives back, exactly as they were written."""

from collections.abc import Container, Sequence

from core.capture.forgetting import Place
from core.dialogue.turn import Turn
from core.language.sentences import trimmed
from core.language.voice import clipped
from core.memory.records import Source, blank

ROOM = 3000  # characters; past them, the rest is counted
READ = 200  # places


def passages(turn: Turn, places: Sequence[Place], hidden_by: Container[str] = ()) -> list[str]:
    """Each once, and without those that lie within another.

    Hidden words are left out, unless it is one of the given repairs that hides them.
    """
    places = places[:READ]
    sources = turn.brain.memory.get_many(Source, [id for id, _ in places])
    texts = {
        id: blank(one.text, [mark.span for mark in one.hidden if mark.repair not in hidden_by])
        for id, one in sources.items()
    }
    outer = [
        (texts[id], span)
        for id, span in places
        if id in sources
        and not any(
            id == of and one != span and one.start <= span.start < span.end <= one.end for of, one in places
        )
    ]
    parts = (trimmed(text, span, ",;:，").of(text).removeprefix("'s ") for text, span in outer)
    return list(dict.fromkeys(" ".join(part.split()) for part in parts if part))


def listed(turn: Turn, places: Sequence[Place], hidden_by: Container[str] = (), room: int = ROOM) -> str:
    parts, lines = passages(turn, places, hidden_by), list[str]()
    for part in parts:
        if room > 0:
            lines.append(f"• {clipped(part, max(room, 200))}")
            room -= len(part)
    unlisted = len(parts) - len(lines) + len(places[READ:])
    return "\n".join([*lines, *([turn.voice("more", count=unlisted)] if unlisted else [])])
