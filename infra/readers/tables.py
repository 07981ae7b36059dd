"""CSV files and spreadsheets. A list of people gives their cards, and any other table stays a table."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, time
from io import BytesIO, StringIO

from core.errors import TooLarge, Unreadable
from core.ports.documents import Document
from infra.readers.address_books import cards_in, names_people
from infra.readers.upload import Upload, clean, together

MAX_CELLS = 5_000_000
ROWS = 200  # on one page
HEADER_SEARCH = 20  # rows
_SEPARATORS = ",;\t|"
_WORKBOOKS = ("xl/workbook.xml", "xl/workbook.bin")

Row = list[str]


def is_a_workbook(upload: Upload) -> bool:
    is_open = "mimetype" in upload.members and b"opendocument.spreadsheet" in upload.member("mimetype")
    return is_open or any(one in upload.members for one in _WORKBOOKS) or upload.has_stream("Workbook")


def is_csv(upload: Upload) -> bool:
    """By its name; or, with none that says it is a note, by having a header and rows of one width."""
    if not upload.head or upload.name.lower().endswith((".md", ".markdown")):
        return False
    if upload.name.lower().endswith((".csv", ".tsv")):
        return True
    rows = [row for row in _rows(upload.head.rpartition("\n")[0] or upload.head, ",;\t") if any(row)]
    is_even = len(rows) > 2 and len(rows[0]) > 2 and all(len(row) == len(rows[0]) for row in rows)
    is_terse = (
        all(0 < len(cell.split()) < 5 and not cell.endswith(".") for cell in rows[0]) if is_even else False
    )
    return (is_terse and not re.search("[,;] ", upload.head.partition("\n")[0])) or any(
        map(names_people, rows[:5])
    )


def read_csv(upload: Upload) -> Document:
    found = _documents(upload, "", _rows(upload.decoded.text, _SEPARATORS))
    return together(found, upload.decoded.repairs, empty="the table has no rows.")


def read_workbook(upload: Upload) -> Document:
    from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum

    upload.check(sum(member.file_size for member in upload.members.values()), len(upload.data))
    try:
        workbook = CalamineWorkbook.from_filelike(BytesIO(upload.data))
    except PasswordError:
        raise Unreadable("it is protected by a password. Save a copy without one.") from None
    names = [one.name for one in workbook.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet]
    found: list[Document] = []
    for name in names:
        sheet = workbook.get_sheet_by_name(name)
        if sheet.height * sheet.width > MAX_CELLS:
            raise TooLarge(f"a sheet has over {MAX_CELLS:,} cells. Split it.")
        rows = [list(map(_as_shown, row)) for row in sheet.to_python()]
        found += _documents(upload, clean(name) if names[1:] else "", rows)
    return together(found, empty="the spreadsheet has no rows.")


def _as_shown(value: object) -> str:
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d}" if value.time() == time() else f"{value:%Y-%m-%d %H:%M}"
    return f"{value:.15g}" if isinstance(value, float) else clean(str(value))


def _rows(text: str, separators: str) -> list[Row]:
    """Splits at the separator that gives the most rows of one width. Excel may name it in a first line."""
    if named := re.match(r'"?sep=(.)"?.*\n', text):
        text, separators = text[named.end() :], named[1]

    def split(part: str, separator: str) -> list[Row]:
        rows = csv.reader(StringIO(part), delimiter=separator, skipinitialspace=True)
        return [[cell.strip() for cell in row] for row in rows]

    def evenness(separator: str) -> tuple[int, int]:
        widths = Counter(len(row) for row in split(text[:20_000], separator) if row[1:])
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    return split(text, max(separators, key=evenness))


def _documents(upload: Upload, sheet: str, rows: Sequence[Row]) -> list[Document]:
    if not (rows := [row for row in rows if any(row)]):
        return []
    at = _header_at(rows)
    above, header, below = rows[:at], rows[at], [row for row in rows[at + 1 :] if row != rows[at]]
    if wide := next((row for row in below if any(row[len(header) :])), None):
        raise Unreadable(
            f"the row that begins “{wide[0][:40]}” has more cells than the header. "
            "Put quotation marks around each value that holds the separator."
        )
    cards, below, repairs = cards_in(header, below) if names_people(header) else ([], below, [])
    pages = _pages(upload, sheet, [] if cards else above, header, below) if below or not cards else []
    return [replace(one, repairs=tuple(repairs)) for one in [*cards, *pages]]


def _header_at(rows: Sequence[Row]) -> int:
    """The first row that is about as full as any. Those above it are a title or remarks."""
    filled = [sum(map(bool, row)) for row in rows[:HEADER_SEARCH]]
    known = (n for n, row in enumerate(rows[:HEADER_SEARCH]) if names_people(row))
    width = Counter(map(len, rows[: 5 * HEADER_SEARCH])).most_common(1)[0][0]
    full = (n for n, count in enumerate(filled) if count * 3 >= max(filled) * 2 and len(rows[n]) >= width)
    return next(known, next(full, 0))


def _pages(
    upload: Upload, sheet: str, above: Sequence[Row], header: Row, rows: Sequence[Row]
) -> Iterator[Document]:
    """The table in Markdown. A long one is several pages, each with the header."""
    used = [
        n for n in range(len(header)) if header[n] or any(row[n : n + 1] != [""] and row[n:] for row in rows)
    ]

    def line(row: Row) -> str:
        cells = (" ".join("".join(row[n : n + 1]).split()).replace("|", "\\|") for n in used)
        return f"| {' | '.join(cells)} |"

    remarks = [" ".join(filter(None, row)) for row in above]
    for first in range(0, len(rows) or 1, ROWS):
        part = rows[first : first + ROWS]
        which = ", ".join(filter(None, [sheet, f"rows from {first + 1}" if first else ""]))
        table = "\n".join([line(header), "|" + " --- |" * len(used), *map(line, part)])
        yield Document(
            "\n\n".join([*remarks, table]),
            title=f"{upload.stem}, {which}" if which else upload.stem,
            form="table",
            path=f"{upload.name} ({which})" if which else "",
        )
