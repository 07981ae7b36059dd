"""The words that mark a note as private, and requests to make other notes private or public.

A false mark only hides a note from agents, and the receipt shows it. So doubt is settled for privacy.
"""

import re
from collections.abc import Sequence
from typing import Literal

from core.language.requests.segments import Phrasing, Segment, segments
from core.language.words.lexicon import WordClasses, language_of
from core.language.words.tokens import is_han
from core.memory.records import blank
from core.values import Span

EDGE = 300  # characters; a document is marked in a first or last line no longer than this

_WORD = "(?:private|confidential|私密|保密)"
_TAG = rf"(?<![\w/&])#(?:{_WORD}|secret)(?![\w-])"
_BRACKET = rf"(?<![\w\]])[(\[（【]{_WORD}[)\]）】](?![(\]])"
_LABEL = re.compile(f"{_TAG}|{_BRACKET}", re.IGNORECASE)
_SIGN = re.compile(rf"{_TAG}|{_BRACKET}|^/{_WORD}\b|(?<!\S)//? ?{_WORD}\s*$|🔒|🔐|🤫", re.IGNORECASE)

# points: "keep that private". describes: "keep the note about Kay private".
# may_describe: "her pay is confidential", which may be a note itself.
Request = Literal["points", "describes", "may_describe"]

_POLITE: WordClasses = ("filler", "second_thought", "thanks")
_POINTING: WordClasses = ("latest", "secret_talk", "makes_secret", "aside", *_POLITE)
_OF_NOTES: WordClasses = (
    "secret",
    "secret_talk",
    "note_talk",
    "comes_next",
    "makes_secret",
    "number",
    "wh",
    "grammar_words",
)


def privacy_marks(text: str) -> list[Span]:
    """Finds the spans in which the text says that it is private, in order."""
    worded = (_mark_in(segment) for segment in segments(text, language_of(text)))
    return sorted([*(Span(*sign.span()) for sign in _SIGN.finditer(text)), *filter(None, worded)])


def marks_document(text: str) -> bool:
    """Whether a document is marked private: by a tag or a bracket, or by words at its top or foot.

    Such words in between don't count, since they may be quoted talk.
    """
    if _LABEL.search(text):
        return True
    lines = [*text.strip().split("\n", 4)[:3], text.strip().rpartition("\n")[2]]
    return any(map(privacy_marks, {line[:EDGE] for line in lines}))


def _mark_in(part: Segment) -> Span | None:
    """Finds the words that mark a segment as private, or None.

    That is all of "(strictly private)", but only the words that say so in "Bo is ill keep it
    private".
    """
    tokens, first = part.tokens, part.skip(0, "filler")
    if not part.says("secret", "private", "discreet"):
        return None
    if part.says("secret") and part.skip(0, "secret", "secret_talk", "filler") == len(tokens):
        return part.span
    for i in range(len(tokens)):
        length = part.at(i, "private") or (part.at(i, "discreet") if i in (0, first) else 0)
        if length and not _describes_a_noun(part, i + length):
            return Span(tokens[i].span.start, tokens[i + length - 1].span.end)
    is_said_to_be = part.at(len(tokens) - 2, "be") and part.at(len(tokens) - 1, "secret")
    if is_said_to_be and (":" in part.pause or part.says("a_note", "a_memory")):
        return Span(tokens[-2].span.start, part.span.end)
    if part.at(0, "secret") and (tokens[0].text.isupper() or part.at(1, "nominative", "possessive")):
        return tokens[0].span
    return _order_in(part, first)


def _order_in(part: Segment, first: int) -> Span | None:
    """Finds a mark that ends the segment: "keep the note about Kay private", "her pay is confidential"."""
    tokens = part.tokens
    is_an_order = part.at(first, "makes_secret") or part.at(first, "fronted_object")
    for i in range(first + 1, len(tokens)):
        if part.skip(i, "secret", "filler") == len(tokens):
            if (is_an_order and part.at(i, "secret")) or part.at(i - 1, "secret_link"):
                return Span(tokens[i].span.start, part.span.end) if part.at(i, "secret") else None
        elif (length := part.at(i, "is_secret")) and part.skip(i + length, "filler") == len(tokens):
            return Span(tokens[i].span.start, part.span.end)
    return None


def _describes_a_noun(part: Segment, i: int) -> bool:
    """Whether a seeming mark only goes with the next noun: "this is private equity".

    So does "don't share this towel". A name or a new clause may follow a real mark.
    """
    at = part.shapes
    takes_a_noun = at.has(i - 1, "secret", "determiner") or at.norm(i - 1) == "share"
    follows = at.norm(i).isalpha() and not (at.has(i, "grammar_words", "filler") or is_han(at.norm(i)))
    is_a_subject = at.given(i) or at.unusual(i) or at.capital(i) or at.after_subject(i + 1)
    return takes_a_noun and follows and not is_a_subject


def request_to_hide(said: Phrasing, marks: Sequence[Span]) -> Request | None:
    """Reads a request to make other notes private, and gives how it picks them out, or None."""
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
    """Reads a request to make private notes public, and gives how it picks them out, or None."""
    if said.says("not_private") and said.only_left(0, "not_private", *_POLITE):
        return "points"
    is_an_order = said.at(said.start, "makes_secret") and said.at(said.start + 1, "a_memory")
    return "describes" if is_an_order and said.at(said.last_word, "public") else None


def _only_speaks_of_notes(said: Phrasing) -> bool:
    """Whether the message says only that other notes are private.

    For example: "that should have been private", "make the last two private", "the next one is
    private".
    """
    is_asked = (said.ends_asking and not said.at(said.start, "makes_secret")) or said.at(said.start, "wh")
    if is_asked or said.says("negation"):
        return False
    return said.says("secret") and said.only_left(0, *_OF_NOTES, *_POLITE)
