"""Where a text gives somebody's own words: between quotation marks, or as a block quote."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from core.language.speakers.turns import speaker_words, speakers_in, turn_at, turns
from core.language.words.lexicon import says
from core.language.words.terms import terms
from core.values import Span

NEAR = 40  # characters, within which a verb of saying belongs to a quotation
SHORTEST_SENTENCE = 3  # words

_WITHIN = r"(?:[^{0}\n]|\n(?![ \t]*\n)){{1,3000}}"  # one paragraph
# A mark after a letter or a digit is an apostrophe, or inches. One that is never closed holds for its line.
_DOUBLE = re.compile(
    rf"""(?:(?<![\w"])"(?=\S)|[“„])(?:{_WITHIN.format('"“”')}(?:(?<=\S)"|”|(?<=\S)“)|[^"“”\n]+)"""
    rf"|«{_WITHIN.format('«»')}»|「{_WITHIN.format('「」')}」"
)
_SINGLE_OPENS = re.compile(r"(?<![^\s:,(\[—])['‘](?=[^\W\d])")
_SINGLE_CLOSES = re.compile(r"(?<=\S)['’](?!\w)")
_BLOCK = re.compile(r"(?:^ *>.*(?:\n|\Z))+", re.MULTILINE)
_CALLOUT = re.compile(r" *> *\[!(?!quote|cite)", re.IGNORECASE)  # a box in the writer's own note


def is_quoted(text: str, position: int) -> bool:
    """Whether the word there is inside somebody's quoted speech. A quoted title or term is not speech."""
    return quotation_at(quotations(text), position) is not None


def quotation_at(found: Sequence[Span], position: int) -> Span | None:
    """Gives the quotation that holds the position, or None. `found` must be in order."""
    place = bisect_right(found, position, key=lambda one: one.start)
    return found[place - 1] if place and position < found[place - 1].end else None


@lru_cache(maxsize=32)
def quotations(text: str) -> Sequence[Span]:
    """Finds the spans of quoted speech, in order and with their marks. Of nested ones, the outer."""
    marked = (_in_its_turn(text, span) for span in [*_double(text), *_single(text)])
    found: list[Span] = []
    for span in sorted([*_blocks(text), *(span for span in marked if _is_speech(text, span))]):
        if not found or span.start >= found[-1].end:
            found.append(span)
    # In 'remember "my code is 4412"', whose opening is blanked, the marks only show what to keep.
    is_dictated = len(found) == 1 and text[0] == " " and found[0].of(text).strip() == text.strip().rstrip(".")
    return [] if is_dictated else found


def is_a_verb_of_saying(word: str) -> bool:
    return not _saying().isdisjoint(terms(word))


@cache
def _saying() -> frozenset[str]:
    return frozenset(terms(word)[-1] for word in speaker_words("says") if terms(word))


def _double(text: str) -> Iterator[Span]:
    return (Span(*found.span()) for found in _DOUBLE.finditer(text))


def _single(text: str) -> Iterator[Span]:
    """Finds the spans between single quotation marks, telling those from apostrophes.

    "'em" opens nothing, and the mark in "parents' house" closes only if nothing else does.
    """
    for opening in _SINGLE_OPENS.finditer(text):
        start = opening.start()
        line = text[start : start + 3000].partition("\n")[0]
        following = _SINGLE_OPENS.search(line, 1)
        ends = [
            one.end() for one in _SINGLE_CLOSES.finditer(line[: following.start() if following else None], 2)
        ]
        if ends and (line[1].isupper() or _is_brought_in(text, start)):
            yield Span(start, start + next((end for end in ends if line[end - 2] != "s"), ends[-1]))


def _blocks(text: str) -> Iterator[Span]:
    """Finds block quotes, but not callouts, nor a quoted transcript, whose labels say who speaks."""
    for found in _BLOCK.finditer(text):
        is_a_turn = any(one.span.start == found.start() for one in speakers_in(text).labels)
        if not (is_a_turn or _CALLOUT.match(found[0])):
            yield Span(*found.span())


def _in_its_turn(text: str, span: Span) -> Span:
    return Span(span.start, min(span.end, turn_at(turns(text), span.start).span.end))


def _is_speech(text: str, span: Span) -> bool:
    inner = span.of(text)[1:].rstrip("\"”“'’»」")
    words = inner.split()
    is_a_sentence = inner.endswith((".", "!", "?", "。", "！", "？"))
    if _is_brought_in(text, span.start):
        return True
    is_a_title = all(not word[0].islower() for word in words if len(word) > 3) and (
        sum(word[0].isupper() for word in words) * 2 > len(words)
    )
    if is_a_title and not is_a_verb_of_saying(text[span.end : span.end + NEAR].partition(".")[0]):
        return False
    return says(inner, "speaker", "speakers", "listener") or (
        is_a_sentence and len(words) >= SHORTEST_SENTENCE
    )


def _is_brought_in(text: str, start: int) -> bool:
    """Whether a verb of saying leads into the quotation.

    The verb stands straight before it, or before a hearer and a comma or a colon.
    """
    lead = re.split(r"[.!?\n]", text[max(0, start - NEAR) : start])[-1].rstrip()
    return is_a_verb_of_saying(lead if lead.endswith((",", ":", "：", "，")) else lead.rpartition(" ")[2])
