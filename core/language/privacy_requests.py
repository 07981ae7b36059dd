"""Requests to make other notes private or public, told apart from notes that are marked as private."""

from collections.abc import Sequence
from typing import Literal

from core.language.phrasing import Phrasing
from core.language.segments import segments
from core.memory.records import Span, blank

# points: "keep that private". describes: "keep the note about Kay private".
# may_describe: "her pay is confidential", which may be a note itself.
Request = Literal["points", "describes", "may_describe"]

_POLITE = ("filler", "second_thought", "thanks")
_POINTING = ("latest", "secret_talk", "makes_secret", "aside", *_POLITE)
_OF_NOTES = (
    "secret",
    "secret_talk",
    "note_talk",
    "comes_next",
    "makes_secret",
    "number",
    "wh",
    "grammar_words",
)


def request_to_hide(said: Phrasing, marks: Sequence[Span]) -> Request | None:
    if _only_speaks_of_notes(said):
        return "points"
    if not marks:
        return None
    rest = Phrasing(blank(said.text, list(marks)).replace("(", " ").replace("[", " "))
    if rest.only_left(0, *_POINTING):
        return "points"
    verb = rest.skip(0, "filler", "second_thought")
    first = rest.skip(verb, "makes_secret", "fronted_object")
    ends_marked = marks[0].start > rest.after(first).start
    is_an_order = first > verb and ends_marked
    names_a_note = rest.at(first, "a_memory", "everything") or (is_an_order and rest.says("a_note"))
    if is_an_order and names_a_note and sum(one.tells for one in segments(rest.text, rest.language)) < 2:
        return "describes"
    points_back = names_a_note and ends_marked and rest.says("describing")  # what I said of Bo, tell nobody
    may_ask = (is_an_order or points_back or said.says("is_secret")) and not said.says("some_time")
    return "may_describe" if may_ask else None


def request_to_show(said: Phrasing) -> Request | None:
    if said.says("not_private") and said.only_left(0, "not_private", *_POLITE):
        return "points"
    is_an_order = said.at(said.start, "makes_secret") and said.at(said.start + 1, "a_memory")
    return "describes" if is_an_order and said.at(said.last_word, "public") else None


def _only_speaks_of_notes(said: Phrasing) -> bool:
    """ "That should have been private", "make the last two private", "the next one is private"."""
    is_asked = (said.ends_asking and not said.at(said.start, "makes_secret")) or said.at(said.start, "wh")
    if is_asked or said.says("negation"):
        return False
    return said.says("secret") and said.only_left(0, *_OF_NOTES, *_POLITE)
