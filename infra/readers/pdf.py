"""A PDF's text, with its chapters as headings and the place where each page begins."""

import re
import sys
import threading
import unicodedata
from collections import defaultdict
from contextlib import closing, suppress
from datetime import date
from functools import partial
from typing import Any

from core.errors import TooLarge, Unreadable
from core.ports.documents import Document
from infra.readers import pictures, right_to_left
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
        if right_to_left.LETTER.search(words):
            words = "\n".join(map(right_to_left.in_reading_order, _placed_lines(text)))
        return clean(_LIGATURES.sub(lambda one: unicodedata.normalize("NFKC", one[0]), words))


def _placed_lines(text: Any) -> list[list[right_to_left.Glyph]]:
    from pypdfium2.raw import FPDFText_GetUnicode  # type: ignore[import-untyped, unused-ignore]

    lines: list[list[right_to_left.Glyph]] = [[]]
    for number in range(text.count_chars()):
        character = chr(min(FPDFText_GetUnicode(text, number), sys.maxunicode))
        if character == "\n":
            lines.append([])
        elif character != "\r":
            lines[-1].append(right_to_left.Glyph(character, *text.get_charbox(number, loose=True)))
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
