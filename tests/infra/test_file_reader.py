import random
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import TooLarge, Unreadable
from core.ports.documents import Document
from infra.readers.router import MEGABYTE, FileReader
from tests.support.site import article

NOTE = """---
title: Lunch with Zoë
type: Meeting
date: 2026-03-04
authors:
  - "[[Nora Quist]]"
  - Teo Marchetti
aliases: [Café chat, "Quist, Nora"]
tags: pricing, q3
url: https://example.com/lunch
---

# Another heading

She’ll pay €18,400.
"""


def read(content, name="note.md"):
    return FileReader().read(name, content.encode() if isinstance(content, str) else content)


def with_header(header):
    return read(f"---\n{header}\n---\nThe body.")


def test_front_matter_is_read():
    assert read(NOTE) == Document(
        text="# Another heading\n\nShe’ll pay €18,400.",
        title="Lunch with Zoë",
        type="meeting",
        authors=("Nora Quist", "Teo Marchetti"),
        written=date(2026, 3, 4),
        url="https://example.com/lunch",
        form="markdown",
        aliases=("Café chat", "Quist, Nora"),
        tags=("pricing", "q3"),
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_every_form_of_unicode_reads_the_same(encoding, line_end):
    assert read(unicodedata.normalize("NFD", NOTE).replace("\n", line_end).encode(encoding)) == read(NOTE)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Zoë’s café costs €4", "cp1252"),
        ("Größe und Grüße, 20°C", "cp1252"),
        ("A informação não chegou", "cp1252"),
        ("Réunion à Genève avec Zoë", "mac_roman"),
        ("Begoña pays £40 mañana", "cp1252"),
        (
            "Michał mówił, że są gotowi. Spotkanie odbędzie się w środę, a umowę podpiszą później.\n"
            "Małgorzata przyśle nową ofertę do piątku. Trzeba też zapłacić za wynajem sali w Łodzi.",
            "cp1250",
        ),
        ("林晓雯下周去上海。", "gbk"),
        ("Met 周启明 today", "gb18030"),
        ("林曉雯下週去台北開會。", "big5"),
        ("田中さんは来週、東京へ行きます。", "shift_jis"),
        ("김민수는 다음 주에 서울로 갑니다.", "euc_kr"),
        ("Олег переезжает в Лиссабон на следующей неделе.", "cp1251"),
    ],
)
def test_a_legacy_encoding_is_recognised_and_reported(text, encoding):
    note = read(text.encode(encoding))
    assert note.text == text
    assert "Not UTF-8" in note.repairs[0]


def test_one_foreign_line_in_a_long_file_decides_its_encoding():
    plain = "The cranes were replaced last week.\n" * 500
    text = f"{plain}林晓雯下周去上海。\n{plain}".strip()
    assert read(text.encode("gbk")).text == text


@pytest.mark.parametrize("text", ["It’s 20°C.", "Zoë’s fee is €400."])
def test_short_utf8_is_not_taken_for_another_encoding(text):
    note = read(text)
    assert (note.text, note.repairs) == (text, ())


def test_pasted_colours_and_hard_spaces_are_not_words():
    assert read("\x1b[32mNora\xa0Quist\x1b[0m \x1b[1mpaid\x1b[0m").text == "Nora Quist paid"


def test_a_stray_byte_does_not_garble_utf8():
    assert read("林晓雯 at the caf".encode() + b"\xe9").text == "林晓雯 at the café"


@pytest.mark.parametrize(
    ("content", "title", "text", "repair"),
    [
        ("---\ntitle: Fwd: lunch\n---\nSoup.", "Fwd: lunch", "Soup.", "not valid YAML"),
        ('---\ntitle: "Half quoted\n---\nSoup.', "Half quoted", "Soup.", "not valid YAML"),
        ("---\ntitle: [Draft] Plan\n---\nSoup.", "[Draft] Plan", "Soup.", "not valid YAML"),
        ("---\ntitle: Open\nOwner: Nora", "Open", "Owner: Nora", "never closed"),
        (
            "---\ntitle: Open\n\n# Menu\nSoup.\n\n---\nTea.",
            "Open",
            "# Menu\nSoup.\n\n---\nTea.",
            "never closed",
        ),
        ("---\ntitle: Odd\nSoup.\n---\nTea.", "Odd", "Soup.\n\nTea.", "Line 3"),
        ("# Nul\nSo\x00up.", "Nul", "# Nul\nSoup.", "NUL"),
    ],
)
def test_a_broken_note_is_repaired_and_says_so(content, title, text, repair):
    note = read(content)
    assert (note.title, note.text, len(note.repairs)) == (title, text, 1)
    assert repair in note.repairs[0]


@pytest.mark.parametrize("title", ["2026-02-03", "no", "1.10", "Issue #5"])
def test_a_title_stays_as_written(title):
    assert with_header(f"title: {title}").title == title


@pytest.mark.parametrize(
    "tags", ["[a, b]", "#a #b", "\n- a\n- b", "\n  - #a\n  - #b", "[a, b", "\n\t- a\n\t- b"]
)
def test_tags_in_their_several_forms(tags):
    assert with_header(f"Tags: {tags}").tags == ("a", "b")


@pytest.mark.parametrize(
    "spelling",
    ["2026/3/14", "14.03.2026", "3/14/26", "14/03/2026", "March 14th, 2026", "Sat, 14 Mar 2026", "14-Mar-26",
     "2026年3月14日", "20260314", '"[[2026-03-14]]"'],
)  # fmt: skip
def test_dates_in_their_several_spellings(spelling):
    assert with_header(f"date: {spelling}").written == date(2026, 3, 14)


def test_a_time_keeps_its_zone_or_its_lack_of_one():
    assert with_header("date: 2026-03-14T23:30:00-05:00").written == datetime(2026, 3, 15, 4, 30, tzinfo=UTC)
    assert with_header("created: March 14, 2026 9:05 PM").written.isoformat() == "2026-03-14T21:05:00"


@pytest.mark.parametrize(
    ("value", "why"), [("03/04/2026", "either way round"), ("2026-02-30", "not a full date")]
)
def test_a_doubtful_date_is_not_guessed(value, why):
    note = with_header(f"date: {value}")
    assert note.written is None
    assert why in note.repairs[0]


@pytest.mark.parametrize(
    ("content", "title"),
    [
        ("## Plan for C# ##\nText", "Plan for C#"),
        ("Plan\n====\nText", "Plan"),
        ("```\n# a comment\n```\n# [[Plan]]", "Plan"),
        ("Text\n\n## Notes", ""),
        ("---\nA rule, then prose.\n---\nMore.", ""),
        ("<div>Markdown may open with a tag.</div>", ""),
    ],
)
def test_without_front_matter_the_title_is_the_first_heading(content, title):
    assert read(content) == Document(content, title, form="markdown")


def test_a_note_that_is_all_header_keeps_its_words():
    assert read("---\ncompany: Tarn Labs\n---\n").text == "company: Tarn Labs"


def test_html_is_known_by_its_content():
    page = article("港口", "港口的起重机今天全部换成了电动的。" * 20, author="林晓雯")
    saved = read(page.replace("<head>", '<head><meta charset="gb2312">').encode("gbk"), "page.txt")
    assert (saved.title, saved.authors, saved.type) == ("港口", ("林晓雯",), "article")
    assert "<" not in saved.text


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"%PDF-1.7\n1 0 obj", "a PDF"), (random.Random(1).randbytes(4000), "binary"), (b" \n", "empty")],
    ids=["pdf", "noise", "blank"],
)
def test_what_cannot_be_read_is_named(data, cause):
    with pytest.raises(Unreadable, match=cause):
        read(data)


def test_size_is_limited():
    with pytest.raises(TooLarge, match="25 MB"):
        read(b"x" * (25 * MEGABYTE + 1))


PIECES = [
    "---\n",
    "title: ",
    "date: ",
    "tags:",
    "author: ",
    "\n",
    "- ",
    "  ",
    "1",
    "2026",
    *"[]{}\"'#&*!|:/,\\é林",
]


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_no_header_costs_the_note_its_body(pieces):
    assert read(f"---\n{''.join(pieces)}\n\nThe gate word is marzipan.").text.endswith("marzipan.")


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(st.binary(max_size=60))
def test_any_bytes_are_read_cleanly_or_refused(data):
    with suppress(Unreadable):
        assert not {0, 13} & set(read(data).text.encode())
