"""Cutting a text into sentences, into passages (which are embedded and quoted) and into sections (which
the index suggests).

It also finds in a text the words that a language model says it has copied from there.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from core.folding import fold
from core.language.words.lexicon import language
from core.values import Span

LONGEST = 1200  # characters; dictation has no full stops, so a longer run is cut at a space
_LINE = re.compile(r"[^\n]+")
_BULLET = re.compile(r"\s*(?:(?:[-*•–>]|#{1,6}|\d{1,2}[.)])\s+|[•]\s*)*")
_END = re.compile(r"""(?<![.!?…])[.!?…]+["”’')\]]*(?=\s|$)|[。！？]+[”」）]*""")
# Lines as long as a mail program makes them, and one more. None is an item, a row or a "Name: words".
_UNMARKED = r"(?![-*•–>#|\s]|\d{1,2}[.)] |[^\n:.]{1,30}: )"
_WRAPPED = re.compile(rf"^(?:{_UNMARKED}[^\n]{{50,80}}\n)+{_UNMARKED}[^\n]{{1,80}}$", re.MULTILINE)
_LAST_WORD = re.compile(r"[\w.]*$")

SECTION = 24_000  # characters; bounds the work that one long source adds to a search
PASSAGE = 500

# Where to cut, best first: paragraphs, lines, sentences, words.
_BREAKS = [re.compile(pattern) for pattern in (r"\n\s*\n", r"\n", r"[.!?]\s|[。！？]", r"\s")]
_CONTENT = re.compile(r"\S")

LONGEST_EXCERPT = 2000  # characters
_ALIKE = dict.fromkeys("'‘’", "['‘’]") | dict.fromkeys('"“”', '["“”]')


def sentences(text: str) -> list[Span]:
    """Finds the text's sentences, without their bullets and the space around them.

    A line break ends a sentence, unless it only wraps one.
    """
    return [span for line in _lines(text) for piece in _pieces(text, line) for span in _bounded(text, piece)]


def trimmed(text: str, span: Span, extra: str = "") -> Span:
    """Narrows the span to leave out white space, and any of the `extra` characters, at both ends."""
    start, end = span
    while start < end and (text[start].isspace() or text[start] in extra):
        start += 1
    while start < end and (text[end - 1].isspace() or text[end - 1] in extra):
        end -= 1
    return Span(start, end)


def unwrapped(text: str) -> str:
    """The text with a space in place of each line break that only wraps a paragraph."""
    return _WRAPPED.sub(lambda found: found[0].replace("\n", " ") if _is_prose(found[0]) else found[0], text)


def _is_prose(lines: str) -> bool:
    """Whether full lines are one paragraph: each broke where its next word had no room, and it ends."""
    each = lines.split("\n")
    width = max(map(len, each))
    is_full = all(len(one) + 1 + len(below.split()[0]) > width for one, below in pairwise(each))
    runs_on = any(one.rstrip()[-1] not in ".!?" for one in each[:-1])
    return is_full and runs_on and each[-1].rstrip(' "”’)')[-1:] in (".", "!", "?", ":")


def _lines(text: str) -> list[Span]:
    lines: list[Span] = []
    for line in _LINE.finditer(unwrapped(text)):
        bullet = _BULLET.match(line[0])
        start = line.start() + (bullet.end() if bullet else 0)
        last = lines[-1] if lines else None
        wraps = (
            last and last.end + 1 == start and last.end - last.start > 60 and text[last.end - 1] not in ".!?:"
        )
        if last and wraps and line[0][0].islower():
            lines[-1] = Span(last.start, line.end())
        else:
            lines.append(Span(start, line.end()))
    return lines


def _pieces(text: str, line: Span) -> Iterator[Span]:
    start = line.start
    for end in _END.finditer(text, *line):
        if end[0] != "." or not _abbreviates(text, start, end.start()):
            yield Span(start, end.end())
            start = end.end()
    yield Span(start, line.end)


def _abbreviates(text: str, start: int, stop: int) -> bool:
    found = _LAST_WORD.search(text[max(start, stop - 20) : stop])
    word, following = found[0] if found else "", text[stop + 1 : stop + 3].strip()
    classes = language().classes(fold(word))
    if "abbreviation" in classes or (
        len(word) == 1 and word.isupper() and text[max(0, stop - 8) : stop - 2].lower() != "series"
    ):
        return True
    short = "." in word or "legal_form" in classes or ("month" in classes and len(word) == 3)
    return short and not following[:1].isupper() and not word[:1].isdigit()


def _bounded(text: str, span: Span) -> Iterator[Span]:
    start, end = trimmed(text, span)
    while end - start > LONGEST:
        cut = text.rfind(" ", start + LONGEST // 2, start + LONGEST)
        cut = cut if cut > 0 else start + LONGEST
        yield trimmed(text, Span(start, cut))
        start = trimmed(text, Span(cut, end)).start
    if any(character.isalnum() for character in text[start:end]):
        yield Span(start, end)


def sections(text: str) -> list[Span]:
    """Cuts the text into spans of at most SECTION characters, at the best breaks that it has."""
    return list(_cut(text, Span(0, len(text)), SECTION))


def passages(text: str, section: Span) -> list[Span]:
    """Cuts a section into spans of at most PASSAGE characters, at the best breaks that it has."""
    return list(_cut(text, section, PASSAGE))


def _cut(text: str, within: Span, size: int) -> Iterator[Span]:
    position = within.start
    while content := _CONTENT.search(text, position, within.end):
        start = content.start()
        position = (
            within.end if within.end - start <= size else _last_break(text, start + size // 3, start + size)
        )
        yield Span(start, start + len(text[start:position].rstrip()))


def _last_break(text: str, earliest: int, latest: int) -> int:
    for pattern in _BREAKS:
        if ends := [found.end() for found in pattern.finditer(text, earliest, latest)]:
            return ends[-1]
    return latest


def find_words(words: str, text: str) -> Span | None:
    """Where the words are. Only spacing, case, the shape of quotation marks and a last stop may differ.

    A figure must match whole, so that "40" is not found in "400".
    """
    characters = "".join(words.split()).rstrip(".。")
    if not any(map(str.isalnum, characters)) or len(characters) > LONGEST_EXCERPT:
        return None
    pattern = r"\s*".join(_ALIKE.get(one) or re.escape(one) for one in characters)
    before = r"(?<!\d)(?<!\d[.,])" if characters[0].isdigit() else ""
    after = r"(?![.,]?\d)" if characters[-1].isdigit() else ""
    found = re.search(before + pattern + after, text, re.IGNORECASE)
    return Span(*found.span()) if found else None
