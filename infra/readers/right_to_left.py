"""Arabic and Hebrew lines of a PDF, put in reading order by where their letters stand on the page.

PDFium's own order depends on the program that drew them: letters, words or ligatures come out backwards.
"""

import re
import unicodedata
from bisect import bisect
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

LETTER = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
WORD_GAP = 0.12  # of the line's height

# Over a line's kinds of glyph: R and L for letters, N for digits, S for what may join digits.
_LEFTWARD = re.compile("R(?:[^L]*R)?")
_RIGHTWARD = re.compile("L(?:[^R]*[LN])?|N(?:S?N)*")
_KINDS = {"R": "R", "AL": "R", "L": "L", "EN": "N", "AN": "N", "ET": "N", "CS": "S", "ES": "S"}
_ALEF_LAM = re.compile("^([\u0622\u0623\u0625\u0627])(\u0644)$")  # only lam and then alef make one glyph
_MIRRORED = re.compile(r"(?<!\S)[)\]](?=\w)|(?<=\S)[(\[](?!\w)")
_MIRRORS = dict(zip("()[]", ")(][", strict=True))


class Glyph(NamedTuple):
    text: str
    left: float
    bottom: float
    right: float
    top: float

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


def in_reading_order(characters: list[Glyph]) -> str:
    """Of one line. One that is turned on its side is left as it is."""
    drawn = _glyphs(characters)
    marks = [one for one in drawn if all(map(unicodedata.combining, one.text))]
    letters = sorted(set(drawn) - set(marks), key=lambda one: (one.middle, one.text))
    if not letters or max(one.bottom for one in letters) > min(one.top for one in letters):
        return "".join(one.text for one in characters)
    glyphs = _spaced(_with_marks(letters, marks))
    kinds = _kinds(glyphs)
    if "R" in kinds and kinds.count("R") >= kinds.count("L"):
        return _with_brackets_paired("".join(_leftward(glyphs)))
    for run in _LEFTWARD.finditer(kinds):
        glyphs[run.start() : run.end()] = _leftward(glyphs[run.start() : run.end()])
    return "".join(glyphs)


def _glyphs(characters: list[Glyph]) -> list[Glyph]:
    """Characters in one place are one glyph. If PDFium has turned the line round, it has turned them too."""
    lefts = [one.left for one in characters if LETTER.match(one.text)]
    is_turned = sum((after < before) - (after > before) for before, after in pairwise(lefts)) >= 0
    places: dict[tuple[float, ...], str] = defaultdict(str)
    for one in characters:
        places[one[1:]] += one.text
    texts = ((text[::-1] if is_turned and LETTER.search(text) else text, box) for box, text in places.items())
    return [Glyph(_ALEF_LAM.sub(r"\2\1", text), *box) for text, box in texts if text.strip()]


def _with_marks(glyphs: list[Glyph], marks: list[Glyph]) -> list[Glyph]:
    """A vowel sign follows the letter that it stands over."""
    middles = [one.middle for one in glyphs]
    for mark in marks:
        after = bisect(middles, mark.middle)
        at = min(
            {max(after - 1, 0), min(after, len(glyphs) - 1)},
            key=lambda n: max(glyphs[n].left - mark.middle, mark.middle - glyphs[n].right),
        )
        glyphs[at] = glyphs[at]._replace(text=glyphs[at].text + mark.text)
    return glyphs


def _spaced(glyphs: list[Glyph]) -> list[str]:
    """By the gaps, since the spaces that PDFium adds have no place of their own."""
    texts = [glyphs[0].text]
    for before, one in pairwise(glyphs):
        is_apart = one.left - before.right > WORD_GAP * (one.top - one.bottom)
        texts += [" ", one.text] if is_apart else [one.text]
    return texts


def _kinds(glyphs: list[str]) -> str:
    return "".join(_KINDS.get(unicodedata.bidirectional(one[0]), " ") for one in glyphs)


def _leftward(glyphs: list[str]) -> list[str]:
    """From right to left, but for numbers and Latin words."""
    turned = list(glyphs)
    for run in _RIGHTWARD.finditer(_kinds(glyphs)):
        turned[run.start() : run.end()] = reversed(glyphs[run.start() : run.end()])
    return turned[::-1]


def _with_brackets_paired(line: str) -> str:
    """Some programs record a bracket's shape, and some its meaning."""
    return _MIRRORED.sub(lambda bracket: _MIRRORS[bracket[0]], line)
