"""Showing the exact words that a repair takes or gives back, and offering the repair in place of guessing.

The answer to an offer is read in consent.py.
"""

from collections.abc import Container, Sequence
from typing import Literal

from core.capture.meetings.meeting import SOME_DATES, is_of_a_series, own_title
from core.chat.dialogue.turn import Offer, Option, Turn, offer_id
from core.language.text.sentences import trimmed
from core.language.voice import clipped
from core.memory.records import Page, Repair, Source, blank
from core.repair.forgetting import Place, whole
from core.replies import Gap, Reply
from core.values import Span

OPTIONS = 5

Kind = Literal["forget", "erase", "correct", "restore"]

ROOM = 3000  # characters; past them, the rest is counted
READ = 200  # places


def offer(turn: Turn, kind: Kind, options: Sequence[Option], receipt: Reply | None = None) -> Reply:
    """Shows what a repair would change and asks for a yes or a choice, without changing any note.

    `receipt` is the reply to saving the message, if it was saved.
    """
    voice, note = turn.voice, turn.kept if receipt else ""
    shown = list(options[-OPTIONS:])
    turn.thread.offer = Offer(id=offer_id(turn.message), kind=kind, options=shown, note=note)
    turn.thread.asked_which, turn.thread.asked_same = "", []
    if len(shown) == 1:
        line = f"offer_{kind}" if receipt or kind != "erase" else "confirm_erase"
        question = voice(line, what=_described(turn, kind, shown[0]))
    else:
        lines = [f"{n}. {_on_one_line(turn, one)}" for n, one in enumerate(shown, 1)]
        lines += [voice("older_fit", count=len(options) - OPTIONS)] if options[OPTIONS:] else []
        question = voice(f"which_to_{kind}", what="\n".join(lines))
    gaps = [Gap(kind="ambiguous", text=question)] if shown[1:] else []
    if not receipt:
        return Reply(intent="forget", text=question, gaps=gaps)
    # One question at a time. The receipt's own stays under "questions".
    told = [
        line for line in receipt.text.split("\n") if line and all(line != gap.text for gap in receipt.gaps)
    ]
    return receipt.but(text="\n".join([*told, question]), gaps=gaps)


def places_of(turn: Turn, option: Option) -> list[Place]:
    """Returns the spans that an option covers, including those of its repairs."""
    repairs = turn.brain.memory.get_many(Repair, option.repairs).values()
    return [*option.spans, *(place for repair in repairs for place in repair.spans)]


def _described(turn: Turn, kind: Kind, option: Option) -> str:
    memory, voice, places = turn.brain.memory, turn.voice, places_of(turn, option)
    pages = [option.page, *(one.page for one in memory.get_many(Repair, option.repairs).values())]
    lines = [voice("whole_page", name=page.title) for page in memory.get_many(Page, pages).values()]
    lines.append(listed(turn, places, option.repairs, 4 * ROOM if kind == "erase" else ROOM))
    sources = memory.get_many(Source, {id for id, _ in places} if kind == "erase" else ()).values()
    files = memory.get_many(Page, [one.page for one in sources if one.original])
    lines += [voice("original_file", title=clipped(page.title, 80)) for page in files.values()]
    return "\n".join(filter(None, lines))


def _on_one_line(turn: Turn, option: Option) -> str:
    return clipped(" / ".join(passages(turn, places_of(turn, option), option.repairs)), ROOM // OPTIONS)


def passages(turn: Turn, places: Sequence[Place], hidden_by: Container[str] = ()) -> list[str]:
    """Returns the words at these places, each once, and without those that lie within another.

    Hidden words are left out, unless it is one of the repairs in `hidden_by` that hides them.
    """
    places = places[:READ]
    sources = turn.brain.memory.get_many(Source, [id for id, _ in places])
    texts = {
        id: blank(one.text, [mark.span for mark in one.hidden if mark.repair not in hidden_by])
        for id, one in sources.items()
    }
    titles, dates = _whole_events(
        turn, [sources[id] for id, span in places if id in sources and (id, span) == whole(sources[id])]
    )
    outer = [
        (titles.get(id, ""), texts[id], _less_its_dates(sources[id], span))
        for id, span in places
        if id in sources
        and id not in dates
        and not any(
            id == of and one != span and one.start <= span.start < span.end <= one.end for of, one in places
        )
    ]
    parts = (
        (title, trimmed(text, span, ",;:，").of(text).removeprefix("'s ")) for title, text, span in outer
    )
    titled = (part if title in part else f"{title}: {part}" for title, part in parts if part)
    return list(dict.fromkeys(" ".join(part.split()) for part in titled))


def _whole_events(turn: Turn, sources: Sequence[Source]) -> tuple[dict[str, str], set[str]]:
    """The title of each source that is an event, and those that are only dates of a series among them."""
    events = [one for one in sources if one.form == "event"]
    pages = turn.brain.memory.get_many(Page, (one.page for one in events))
    homes = {one.id: pages[one.page] for one in events if one.page in pages}
    titles = {id: own_title(page) for id, page in homes.items()}
    series = {titles.get(one.id) for one in events if one.series}
    return titles, {id for id, page in homes.items() if is_of_a_series(page) and titles[id] in series}


def _less_its_dates(source: Source, span: Span) -> Span:
    """A whole series is shown by its rule. The list of dates after that adds nothing."""
    end = source.text.find(SOME_DATES, *span) if source.series else -1
    return Span(span.start, end) if end > span.start else span


def listed(turn: Turn, places: Sequence[Place], hidden_by: Container[str] = (), room: int = ROOM) -> str:
    """Writes the words at these places as bullets, in about `room` characters, and counts the rest."""
    parts, lines = passages(turn, places, hidden_by), list[str]()
    for part in parts:
        if room > 0:
            lines.append(f"• {clipped(part, max(room, 200))}")
            room -= len(part)
    unlisted = len(parts) - len(lines) + len(places[READ:])
    return "\n".join([*lines, *([turn.voice("more", count=unlisted)] if unlisted else [])])
