"""Seeded properties of the parsers: what was written is read back, and no damage gives a crash."""

import html
import json
import quopri
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from itertools import groupby

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import BadInput
from core.upkeep.vault import page_files
from infra.readers.router import FileReader
from tests.support.files import as_bytes, calendar, captions, card, docx, mail, paragraph, pdf, zipped

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=40)

names = st.sampled_from(["Ana Silva", "Zoë O'Neill", "林晓雯", "Олег Петров"])
words = st.lists(st.text("abcé林&;,=%🚀", min_size=1, max_size=8), min_size=1, max_size=6).map(
    lambda some: " ".join(["x", *some, "y"])
)
turns = st.lists(st.tuples(names, words), min_size=1, max_size=6)
moments = st.datetimes(datetime(2010, 1, 1), datetime(2040, 1, 1)).map(  # noqa: DTZ001
    lambda moment: moment.replace(microsecond=0, fold=0)
)
savings = st.tuples(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), st.sampled_from(["\n", "\r\n"]))

POSTED = {"id": 1, "createdAt": "2026-03-04T10:00:00Z"}


def read(content, saving=None):
    data = content.replace("\n", saving[1]).encode(saving[0]) if saving else as_bytes(content)
    return FileReader().read("file", data)


def said(chat):
    return [(one.author.name, one.text) for one in chat.messages]


@seeded
@given(turns, savings, st.sampled_from(["<v {}>{}", "{}: {}"]))
def test_captions(turns, saving, style):
    lines = [f"{who}: {' '.join(one for _, one in run)}" for who, run in groupby(turns, lambda turn: turn[0])]
    file = captions(*(style.format(who, html.escape(text)) for who, text in turns))
    assert read(file, saving).text == "\n".join(lines)


@seeded
@given(
    turns,
    moments,
    savings,
    st.sampled_from(["%m/%d/%y, %I:%M %p -", "[%d/%m/%Y, %H:%M:%S]", "%d.%m.%y, %H:%M -"]),
)
def test_whatsapp(turns, moment, saving, style):
    moment = moment.replace(day=max(13, moment.day), second=0)
    chat = read("".join(f"{moment:{style}} {who}: {text}\nmore\n" for who, text in turns), saving)
    assert said(chat) == [(who, f"{text}\nmore") for who, text in turns]
    assert {one.at for one in chat.messages} == {moment}


@seeded
@given(turns, savings)
def test_telegram(turns, saving):
    sent = {"type": "message", "date_unixtime": "1772665200"}
    messages = [sent | {"from": who, "text": [text[:2], {"text": text[2:]}]} for who, text in turns]
    assert said(read(json.dumps({"type": "private_group", "messages": messages}, indent=1), saving)) == turns


@seeded
@given(turns)
def test_slack(turns):
    users = [{"id": who, "real_name": who} for who, _ in turns]
    day = [{"user": who, "ts": str(n), "text": html.escape(text)} for n, (who, text) in enumerate(turns)]
    assert (
        said(read(zipped({"users.json": json.dumps(users), "a/2026-03-04.json": json.dumps(day)}))) == turns
    )


@seeded
@given(turns, savings)
def test_note_takers(turns, saving):
    lines = [f"{who}: {' '.join(one for _, one in run)}" for who, run in groupby(turns, lambda turn: turn[0])]
    segments = [{"speaker": who, "text": text, "timestamp": n} for n, (who, text) in enumerate(turns)]
    meeting = read(json.dumps(POSTED | {"transcript": segments}, indent=1, ensure_ascii=False), saving)
    assert meeting.text == "\n".join(["## Transcript\n", *lines])
    assert {one.name for one in meeting.people} == {who for who, _ in turns}


@seeded
@given(st.lists(words, min_size=1), savings)
def test_agent_logs(texts, saving):
    entry = {"parentUuid": None, "sessionId": "s", "timestamp": "2026-03-04T10:00:00Z", "type": "user"}
    log = "\n".join(json.dumps(entry | {"message": {"content": text}}) for text in texts)
    assert read(log, saving).text.split("\n\n") == [f"User: {text}" for text in texts]


@seeded
@given(names, words, st.integers(1, 30), st.booleans(), savings)
def test_vcards(name, note, width, printable, saving):
    escaped = note.replace(",", "\\,").replace(";", "\\;")
    folded = "NOTE:" + "\n ".join(escaped[n : n + width] for n in range(0, len(escaped), width))
    encoded = "NOTE;ENCODING=QUOTED-PRINTABLE:" + quopri.encodestring(note.encode()).decode()
    person = read(card(f"FN:{name}", encoded if printable else folded), saving)
    assert (person.title, person.text) == (name, note)


@seeded
@given(moments, st.integers(1, 20), st.integers(1, 9), savings)
def test_recurrence(start, count, interval, saving):
    rule = f"RRULE:FREQ=DAILY;COUNT={count};INTERVAL={interval}"
    series = read(calendar(f"DTSTART:{start:%Y%m%dT%H%M%S}Z\n{rule}\nATTENDEE:mailto:a@b.test"), saving)
    expected = [start.replace(tzinfo=UTC) + timedelta(days=n * interval) for n in range(count)]
    assert [one.written for one in series.parts] == expected


@seeded
@given(st.lists(st.tuples(words, words), min_size=1, max_size=4), st.booleans(), savings)
def test_mailboxes(mails, as_html, saving):
    def body(own, quoted):
        if as_html:
            return f"<div>{html.escape(own)}</div><blockquote><p>{html.escape(quoted)}</p></blockquote>"
        return f"{own}\n\nOn 2 March 2026, Sam wrote:\n> {quoted}"

    kind = "Content-Type: text/html\n" * as_html
    box = read(
        "".join(f"From a Wed Mar 4 23:30:00 2026\n{mail(body(*one), headers=kind)}\n" for one in mails),
        saving,
    )
    assert [one.text.partition("\n\n")[2] for one in (box, *box.parts)] == [own for own, _ in mails]


@seeded
@given(st.lists(words, min_size=1, max_size=5), savings)
def test_bookmarks(titles, saving):
    links = "".join(
        f'<DT><H3>f{n}</H3>\n<DL><p><DT><A HREF="https://a.test/{n}">{html.escape(title)}</A>\n</DL>'
        for n, title in enumerate(titles)
    )
    first = read(f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL>{links}</DL>", saving)
    assert [(one.title, one.tags) for one in (first, *first.parts)] == [
        (t, (f"f{n}",)) for n, t in enumerate(titles)
    ]


@seeded
@given(st.lists(words, min_size=1, max_size=5))
def test_word_documents_and_books(texts):
    book = {
        "META-INF/container.xml": '<c><rootfile full-path="p"/></c>',
        "p": '<p><item id="a" href="a"/><itemref idref="a"/></p>',
        "a": "".join(f"<p>{html.escape(text)}</p>" for text in texts),
    }
    document = docx("".join(paragraph(html.escape(text)) for text in texts))
    assert read(document).text == read(zipped(book)).text == "\n\n".join(texts)


@seeded
@given(
    st.dates(date(1990, 1, 1), date(2090, 1, 1)), st.sampled_from(["%Y-%m-%d", "Sync %Y%m%d", "%Y_%m_%d x"])
)
def test_dates_in_names(day, style):
    assert FileReader().read(f"{day:{style}}.md", b"Rain.").written == day


@seeded
@given(st.text(max_size=30), words, words)
def test_a_vault_file_splits_as_it_was_joined_and_stays_in_its_folder(slug, own, generated):
    parts = page_files.Parts(f"{own}\n".encode(), generated)
    assert page_files.split(page_files.join(parts)) == parts
    assert all(name and not name.startswith(".") for name in page_files.path_for(f"../{slug}").split("/"))


SAMPLES = {
    "pdf": pdf("One.", chapters=[("One", 0)]),
    "docx": docx(paragraph("One.")),
    "zip": zipped({"a.md": "One.", "b.md": "Two."}),
    "captions": captions("Ana: One.", "Bo: Two."),
    "calendar": calendar("SUMMARY:One\nDTSTART;TZID=Europe/Oslo:20260304T090000\nRRULE:FREQ=DAILY;COUNT=3"),
    "vcard": card("N:Silva;Ana", "TEL:5550102030"),
    "mail": mail("One.", headers="Content-Type: text/plain; charset=utf-8\n"),
    "whatsapp": "14/03/2026, 09:00 - Ana: One.\n15/03/2026, 09:00 - Bo: Two.",
    "telegram": json.dumps(
        {"type": "personal_chat", "messages": [{"type": "message", "date": "2026-03-04", "text": "a"}]}
    ),
    "note-taker": json.dumps(POSTED | {"notes": "One.", "attendees": [{"name": "Ana"}]}),
    "bookmarks": '<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><DT><A HREF="http://a.test" ADD_DATE="1">One</A>',
}


@pytest.mark.parametrize("format", SAMPLES)
@seeded
@given(st.floats(0, 1), st.integers(0, 40), st.binary(max_size=4))
def test_damage_is_read_around_or_refused_by_name(format, place, length, noise):
    data = as_bytes(SAMPLES[format])
    at = int(place * len(data))
    with suppress(BadInput):
        document = read(data[:at] + noise + data[at + length :])
        assert document.text.encode() or document.messages or document.title or document.url
        assert "\x00" not in document.text
