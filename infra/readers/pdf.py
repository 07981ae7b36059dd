"""A PDF's text, with its chapters as headings and the place where each page begins.

Arabic and Hebrew lines are put in reading order by where their letters stand on the page. PDFium's own order
depends on the program that drew them: letters, words or ligatures come out backwards.
"""

import re
import sys
import threading
import unicodedata
from bisect import bisect
from collections import defaultdict
from contextlib import closing, suppress
from datetime import date
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from core.errors import TooLarge, Unreadable
from core.ports.documents import Document
from infra.readers import pictures
from infra.readers.bylines import people_in
from infra.readers.upload import Upload, clean, marked, nothing_in

MAX_PAGES = 5000
BOOK_PAGES = 80  # with chapters and this many pages, it was written for the world
FEW_CHARACTERS = 20  # a scanner may stamp this many on a page that is otherwise a picture

_PDFIUM_IN_USE = threading.Lock()  # it can't be used from two threads
_WRONG_PASSWORD = 4
_IMAGE = 3
_FILE_NAME = re.compile(r"untitled.*|microsoft \w+ - .*|.*\.\w{3,4}", re.IGNORECASE)
_LIGATURES = re.compile("[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fdf]")

Chapter = tuple[int, str]  # its depth and title

LETTER = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
WORD_GAP = 0.12  # of the line's height

# Over a line's kinds of glyph: R and L for letters, N for digits, S for what may join digits.
_LEFTWARD = re.compile("R(?:[^L]*R)?")
_RIGHTWARD = re.compile("L(?:[^R]*[LN])?|N(?:S?N)*")
_KINDS = {"R": "R", "AL": "R", "L": "L", "EN": "N", "AN": "N", "ET": "N", "CS": "S", "ES": "S"}
_ALEF_LAM = re.compile("^([\u0622\u0623\u0625\u0627])(\u0644)$")  # only lam and then alef make one glyph
_MIRRORED = re.compile(r"(?<!\S)[)\]](?=\w)|(?<=\S)[(\[](?!\w)")
_MIRRORS = dict(zip("()[]", ")(][", strict=True))


def recognises(upload: Upload) -> bool:
    return re.match(rb"(?:\xef\xbb\xbf)?\s*%PDF-\d", upload.data) is not None


def read(upload: Upload) -> Document:
    with _PDFIUM_IN_USE, closing(_opened(upload.data)) as pdf:
        if len(pdf) > MAX_PAGES:
            raise TooLarge(f"it has {len(pdf):,} pages, and the limit is {MAX_PAGES:,}. Split it.")
        texts = [_page_text(pdf, number) for number in range(len(pdf))]
        repairs = _read_scans(upload, pdf, texts)
        chapters, about = _chapters(pdf), pdf.get_metadata_dict()
    text, marks = marked(
        (f"p. {number + 1}", f"\n\n{page}")
        for number, words in enumerate(texts)
        if (page := _laid_out(words, chapters.get(number, [])))
    )
    if not text:
        raise nothing_in("the PDF has no words in it.")
    title = clean(about.get("Title", ""))
    is_paper = re.search(r"arXiv:\d{4}\.\d{4,5}v\d+ +\[", texts[0]) is not None
    return Document(
        text,
        title="" if _FILE_NAME.fullmatch(title) else title,
        type="paper" if is_paper else "",
        authors=people_in(clean(about.get("Author", "")), "", ""),
        written=_created(about.get("CreationDate", "")),
        repairs=repairs,
        marks=marks,
        published=is_paper or (bool(chapters) and len(texts) >= BOOK_PAGES),
    )


def _opened(data: bytes) -> Any:
    import pypdfium2  # type: ignore[import-untyped, unused-ignore]

    try:
        pdf = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code == _WRONG_PASSWORD:
            raise Unreadable("it is protected by a password. Save a copy without one.") from None
        raise Unreadable("it looks like a PDF, but is damaged. Save or download it again.") from None
    pdf.init_forms()
    return pdf


def _page_text(pdf: Any, number: int) -> str:
    if pdf.formenv:  # what was typed into a form is no part of the page until it is flattened
        with closing(pdf[number]) as page:
            page.flatten()
    with closing(pdf[number]) as page, closing(page.get_textpage()) as text:
        words = text.get_text_range()
        if LETTER.search(words):
            words = "\n".join(map(_in_reading_order, _placed_lines(text)))
        return clean(_LIGATURES.sub(lambda one: unicodedata.normalize("NFKC", one[0]), words))


class Glyph(NamedTuple):
    text: str
    left: float
    bottom: float
    right: float
    top: float

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


def _placed_lines(text: Any) -> list[list[Glyph]]:
    from pypdfium2.raw import FPDFText_GetUnicode  # type: ignore[import-untyped, unused-ignore]

    lines: list[list[Glyph]] = [[]]
    for number in range(text.count_chars()):
        character = chr(min(FPDFText_GetUnicode(text, number), sys.maxunicode))
        if character == "\n":
            lines.append([])
        elif character != "\r":
            lines[-1].append(Glyph(character, *text.get_charbox(number, loose=True)))
    return lines


def _read_scans(upload: Upload, pdf: Any, texts: list[str]) -> tuple[str, ...]:
    """Fills in the pages that are pictures. Where that can't be done, the others are still kept."""
    scans = [n for n, text in enumerate(texts) if len(text) < FEW_CHARACTERS and _has_picture(pdf, n)]
    try:
        if len(scans) > pictures.MAX_SCANNED_PAGES:
            raise TooLarge(f"it has more than {pictures.MAX_SCANNED_PAGES} scanned pages. Split it.")
        for number in scans:
            with closing(pdf[number]) as page:
                read = partial(pictures.words_on, page, upload)
                texts[number] = (
                    upload.slowly(number, read, pictures=1 if upload.vision else 0) or texts[number]
                )
    except (TooLarge, Unreadable) as error:
        if len(scans) == len(texts):
            raise
        return (f"Left out the pages that are pictures ({len(scans)}): {error}",)
    return ()


def _has_picture(pdf: Any, number: int) -> bool:
    with closing(pdf[number]) as page:
        return any(True for _ in page.get_objects(filter=[_IMAGE]))


def _chapters(pdf: Any) -> dict[int, list[Chapter]]:
    chapters = defaultdict(list)
    for entry in pdf.get_toc(max_depth=3):
        if (place := entry.get_dest()) and (title := " ".join(clean(entry.get_title()).split())):
            chapters[place.get_index()].append((entry.level, title))
    return chapters


def _laid_out(text: str, chapters: list[Chapter]) -> str:
    """Marks the headings, and joins the lines that only the width of the page had broken."""
    lines, unplaced = [line.strip() for line in text.split("\n")], []
    for depth, title in chapters:
        printed = re.compile(rf"(?:[\dIVX.]+ +)?{re.escape(title)}", re.IGNORECASE)
        at = next((n for n, line in enumerate(lines) if printed.fullmatch(line)), None)
        if at is None:
            unplaced.append(f"{'#' * (depth + 1)} {title}\n")
        else:
            lines[at] = f"\n{'#' * (depth + 1)} {lines[at]}\n"
    full = max(40, 0.75 * sorted(map(len, lines))[len(lines) * 4 // 5])
    ends = [
        " " if len(line) >= full and line[-1] not in ".:!?。\n" and after[:1].isalnum() else "\n"
        for line, after in zip(lines, [*lines[1:], ""], strict=True)
    ]
    return "\n".join([*unplaced, "".join(map(str.__add__, lines, ends))]).strip()


def _created(stamp: str) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(stamp.removeprefix("D:")[:8])
    return None


def _in_reading_order(characters: list[Glyph]) -> str:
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
