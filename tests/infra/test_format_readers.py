"""Each format as its programs write it, under a name that gives nothing away."""

import gzip
import json
import sys
import tarfile
import wave
from datetime import UTC, date, datetime, timedelta
from io import BytesIO

import pypdfium2
import pytest

from core.errors import TooLarge, Unreadable
from infra.readers import pictures
from infra.readers.router import FileReader
from tests.support.files import as_bytes, calendar, captions, card, docx, mail, paragraph, pdf, zipped


def read(content, name="file"):
    return FileReader().read(name, as_bytes(content))


def pages(document):
    return [document, *document.parts]


def test_a_pdfs_chapters_are_headings():
    book = read(pdf("1 Tides", "They rise.", "They lift.", chapters=[("Tides", 0), ("Cranes", 2)]))
    assert book.text == "# 1 Tides\n\nThey rise.\n\n# Cranes\n\nThey lift."


def scan():
    page = pypdfium2.PdfDocument(pdf("Marzipan"))[0]
    return page.render(scale=2, crop=(0, 630, 435, 52)).to_pil()


def saved(picture, format):
    picture.save(file := BytesIO(), format)
    return file.getvalue()


@pytest.mark.parametrize("format", ["JPEG", "PDF"])
def test_photos_and_scans_are_read(format):
    assert "Marzipan" in read(saved(scan(), format)).text


def test_without_its_extra_a_scan_says_what_to_install(monkeypatch):
    data = saved(scan(), "PDF")
    pictures._engine.cache_clear()
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    with pytest.raises(Unreadable, match=r"pip install .*\[ocr\]"):
        read(data)


def test_a_word_document_keeps_its_structure_and_comments():
    row = "".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in ("Seats", "500"))
    document = read(
        docx(
            paragraph("Offer", "berschrift1") + f"<w:tbl><w:tr>{row}</w:tr></w:tbl>",
            styles='<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>',
            comments=f'<w:comment w:author="Ana Silva">{paragraph("Too many?")}</w:comment>',
        )
    )
    assert document.text == "# Offer\n\nSeats | 500\n\n## Comments\n\n- Too many? (Ana Silva)"


def test_a_book_is_read_in_its_own_order():
    package = """<package><metadata><title>Tides</title><creator>Quist, Nora</creator></metadata>
    <item id="a" href="a%20a.html"/><item id="b" href="b.html"/>
    <itemref idref="b"/><itemref idref="a"/></package>"""
    files = {
        "META-INF/container.xml": '<container><rootfile full-path="x/book.opf"/></container>',
        "x/book.opf": package,
        "x/a a.html": "<h1>Ebb</h1><p>Out.</p>",
        "x/b.html": "<head><title/></head><body><h1>Flow</h1><p>In.</p>",
    }
    book = read(zipped(files))
    assert (book.text, book.authors) == ("# Flow\n\nIn.\n\n# Ebb\n\nOut.", ("Nora Quist",))
    assert [mark.label for mark in book.marks] == ["Flow", "Ebb"]


TURNS = [("Ana Silva", "Hello: all."), ("Noah Berg", "Hi."), ("Ana Silva", "Bye.")]
TRANSCRIPTS = {
    "teams vtt": captions(*(f"<v {who}>{words}</v>" for who, words in TURNS)),
    "zoom vtt": captions(*(f"{who}: {words}" for who, words in TURNS)),
    "srt": "".join(f"1\n00:00:01,000 --> 00:00:02,000\n{who}: {words}\n\n" for who, words in TURNS),
    "zoom captions": "".join(f"[{who}] 14:05:01\n{words}\n\n" for who, words in TURNS),
    "otter": "".join(f"{who}  0:03\n{words}\n\n" for who, words in TURNS),
    "old teams": docx("".join(paragraph(f"0:0:1.0 --> 0:0:2.5\n{who}\n{words}") for who, words in TURNS)),
    "new teams": docx("".join(paragraph(f"\n{who}   0:03\n{words}") for who, words in TURNS)),
}


@pytest.mark.parametrize("program", TRANSCRIPTS)
def test_transcripts_come_out_alike(program):
    meeting = read(TRANSCRIPTS[program], "GMT20260304-150000_Recording.transcript.vtt")
    assert meeting.text == "\n".join(f"{who}: {words}" for who, words in TURNS)
    assert (meeting.type, meeting.written) == ("meeting", datetime(2026, 3, 4, 15, tzinfo=UTC))


def test_a_series_keeps_its_hour_across_a_clock_change_with_its_exceptions():
    common = "UID:s\nSUMMARY:Sync\nATTENDEE;CN=Ana Silva:mailto:ana@tarn.test\n"
    series = read(
        calendar(
            common + "DTSTART;TZID=W. Europe Standard Time:20260316T090000\n"
            "RRULE:FREQ=WEEKLY;UNTIL=20260406T070000Z\nEXDATE:20260323T080000Z",
            common + "RECURRENCE-ID:20260406T070000Z\nDTSTART;TZID=Europe/Berlin:20260407T100000",
        )
    )
    assert [(one.written.isoformat()[5:], one.cancelled) for one in series.parts] == [
        ("03-16T09:00:00+01:00", False),
        ("03-23T09:00:00+01:00", True),
        ("03-30T09:00:00+02:00", False),
        ("04-07T10:00:00+02:00", False),
    ]
    assert "moved from Monday 6 April" in series.text


@pytest.mark.parametrize(
    ("zone", "hours"), [("(UTC+01:00) Amsterdam, Berlin", 2), ("(UTC-05:00) Eastern Time", -4), ("GMT+9", 9)]
)
def test_a_zone_that_is_only_described_is_worked_out(zone, hours):
    event = read(calendar(f'SUMMARY:Call\nDTSTART;TZID="{zone}":20260701T090000'))
    assert event.written.utcoffset() == timedelta(hours=hours)


def test_spaces_at_the_ends_of_a_calendars_lines_change_nothing():
    clean = calendar("UID:a\nSUMMARY:Call\nDTSTART:20260701T090000Z")
    assert read(clean.replace("\n", "  \n")) == read(clean)


def test_an_unknown_zone_and_a_broken_event_are_reported():
    events = read(calendar("SUMMARY:Call\nDTSTART;TZID=Moon:20260701T090000", "SUMMARY:Bad\nDTSTART:soon"))
    assert [word in " ".join(events.repairs) for word in ("Moon", "Bad")] == [True, True]


@pytest.mark.parametrize(
    "tail",
    [
        "On Mon, 2 Mar 2026 at 09:00, Sam Carter\n<sam@home.test> wrote:\n\n> Old words",
        "Am 02.03.2026 um 09:00 schrieb Sam <sam@home.test>:\n> Old words",
        "-----Original Message-----\nFrom: Sam\n\nOld words",
        "________________________________\nVon: Sam\nGesendet: Montag\n\nOld words",
        "Sent from my phone",
    ],
)
def test_quotes_and_footers_are_removed(tail):
    assert read(mail(f"New words.\n\n{tail}")).text.endswith(">\n\nNew words.")


@pytest.mark.parametrize("body", ["> Seats?\nFifty.\n> When?\nMay.", "Fifty.\nThanks!\nWe can start in May."])
def test_answers_are_not_taken_for_quotes_or_signatures(body):
    assert all(word in read(mail(body)).text for word in ("Fifty", "May"))


def test_a_rule_between_sections_is_no_signature():
    assert read(mail("One.\n--\n" + "More.\n" * 20 + "The end.")).text.endswith("The end.")


def test_a_mailbox_gives_each_mail_and_its_attachments():
    parts = "--b\nContent-Type: text/html\n\n<p>See this.</p><blockquote>Old</blockquote>\n"
    parts += "--b\nContent-Disposition: attachment; filename=../offer.txt\n\nFifty seats.\n--b--"
    mails = [
        mail(parts, subject="=?utf-8?q?Zo=C3=AB?=", headers="Content-Type: multipart/mixed; boundary=b\n"),
        mail("Hi.\n\nFrom here on, all is well.", subject="Two"),
    ]
    box = pages(read("".join(f"From mia Wed Mar  4 23:30:00 2026\n{one}\n" for one in mails)))
    assert [one.title or one.path for one in box] == ["Zoë", "attachments/offer.txt", "Two"]
    assert [one.text.split("\n")[-1] for one in box] == [
        "See this.",
        "Fifty seats.",
        "From here on, all is well.",
    ]


def test_a_note_that_opens_like_a_mail_stays_a_note():
    assert read("From: Mia\nSubject: lunch\n\nNoon.").form == ""


def test_an_old_vcard_is_decoded():
    person = read(card("N;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:=E6=9E=97;=E6=99=\n=93", "BDAY:--0203"))
    assert (person.title, person.text) == ("林晓", "林晓's birthday is 3 February.")


@pytest.mark.parametrize(
    ("stamps", "first", "unsure"),
    [
        (["3/4/26, 9:05\u202fPM -", "3/14/26, 9:05 AM -"], "2026-03-04T21:05", False),
        (["[03/04/2026, 21:05:00]", "[14/04/2026, 09:05:00]"], "2026-04-03T21:05", False),
        (["[2026/3/4 下午9:05:00]"], "2026-03-04T21:05", False),
        (["03/04/2026, 21:05 -"], "2026-04-03T21:05", True),
    ],
)
def test_a_chats_dates_are_read_the_right_way_round_or_doubted(stamps, first, unsure):
    chat = read("".join(f"{stamp} Ana Silva: Hi\n" for stamp in stamps))
    assert (chat.messages[0].at.isoformat()[:16], bool(chat.repairs)) == (first, unsure)


def test_telegram_keeps_hidden_links_and_who_first_wrote_a_forward():
    sent = {"type": "message", "date_unixtime": "1772665200", "from": "Ana Silva"}
    messages = [
        sent | {"text": ["See ", {"type": "text_link", "text": "this", "href": "https://a.test"}]},
        sent | {"text": "I quit.", "forwarded_from": "Osei Boateng"},
        sent | {"type": "service", "text": "pinned"},
    ]
    chat = read(json.dumps({"name": "Ana", "type": "personal_chat", "id": 1, "messages": messages}))
    assert [(one.author.name, one.text) for one in chat.messages] == [
        ("Ana Silva", "See this (https://a.test)"),
        ("Osei Boateng", "I quit."),
    ]


def test_an_agents_log_keeps_only_what_was_said():
    entry = {"parentUuid": None, "sessionId": "s", "timestamp": "2026-03-04T10:00:00Z"}
    said = {"user": "Why?", "assistant": [{"type": "tool_use"}, {"type": "text", "text": "Tides."}]}
    log = "".join(
        json.dumps(entry | {"type": who, "message": {"content": one}}) + "\n" for who, one in said.items()
    )
    assert read(log + '{"half').text == "User: Why?\n\nAssistant: Tides."


def test_a_daily_note_is_dated_by_its_name():
    assert read("Rain.", "Daily/2026-03-04.md").written == date(2026, 3, 4)


def test_an_archives_members_stay_inside_it_and_a_bad_one_is_named():
    archive = read(
        zipped({"../../up.md": "Up.", "/etc/root.md": "Root.", "bad.pdf": "%PDF-1.4", ".git/x": "x"})
    )
    assert sorted(one.path for one in pages(archive)) == ["etc/root.md", "up.md"]
    assert "bad.pdf" in archive.repairs[0]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Größe.md", "cp850"), ("Año nuevo.md", "cp850"), ("会议记录.md", "gbk"), ("Büro.md", "utf-8")],
)
def test_a_members_name_is_read_though_its_encoding_is_not_stated(name, encoding):
    saved = name.encode(encoding)
    blank = "x" * len(saved)
    assert read(zipped({blank: "Rain."}).replace(blank.encode(), saved)).path == name


def test_a_packed_tar_is_read():
    with tarfile.open(fileobj=(packed := BytesIO()), mode="w:gz") as archive:
        member = tarfile.TarInfo("notes/a.md")
        member.size = 5
        archive.addfile(member, BytesIO(b"Rain."))
    assert read(packed.getvalue()).path == "notes/a.md"


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped({"a.txt": data})], ids=["gzip", "zip"])
def test_what_unpacks_beyond_reason_is_refused(pack):
    with pytest.raises(TooLarge, match="times its size"):
        read(pack(b"a" * 20_000_000))


def test_nesting_is_limited():
    data = "Deep."
    for _ in range(6):
        data = zipped({"inner": data})
    with pytest.raises(Unreadable, match="nested"):
        read(data)


class Listener:
    def __init__(self, *answers):
        self.answers, self.sizes = list(answers), []

    def transcribe(self, name, audio, hints):
        self.sizes.append(len(audio))
        return self.answers.pop(0)


def recording(seconds, pause):
    """A hum so quiet that its samples would pass for UTF-16, with one silent second."""
    with wave.open(packed := BytesIO(), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(b"".join((b"\0\0" if n == pause else b"A\0") * 8000 for n in range(seconds)))
    return packed.getvalue()


def test_a_recording_is_cut_at_a_pause_and_timed():
    listener = Listener("One.", "Two.")
    heard = FileReader(lambda: listener).read("file", recording(40, pause=25))
    assert (heard.text, [mark.label for mark in heard.marks]) == ("One. Two.", ["0:00", "0:25"])
    assert max(listener.sizes) < 1_000_000
    with pytest.raises(Unreadable, match="heard nothing"):
        FileReader(lambda: Listener("")).read("file", recording(1, pause=0))
