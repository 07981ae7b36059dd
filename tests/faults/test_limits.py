"""Each limit on a file or a message, just past its edge, under caps on memory and processor time."""

import gzip
import json
import os
import resource
import struct
import subprocess
import sys
import wave
import zipfile
import zlib
from io import BytesIO

from tests.faults.samples import TEXTS
from tests.support.agents import NO_MODELS
from tests.support.bot import run
from tests.support.files import calendar, card, docx, mail, pdf, zipped

MEGABYTE = 2**20
MEMORY, SECONDS = 2048 * MEGABYTE, 120


def capped(*arguments, input=None):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))

    command, env = [sys.executable, "-m", "handlers.cli", *arguments], os.environ | NO_MODELS
    return subprocess.run(command, input=input, env=env, preexec_fn=cap, capture_output=True, text=True)


def png(width, height):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", header)
        + chunk(b"IDAT", zlib.compress(b""))
        + chunk(b"IEND", b"")
    )


def scans(count):
    from PIL import Image

    page, packed = Image.new("L", (8, 8)), BytesIO()
    page.save(packed, "PDF", save_all=True, append_images=[page] * (count - 1))
    return packed.getvalue()


def said_to_hold(size, members):
    """A ZIP file whose directory gives this size for its last member."""
    with zipfile.ZipFile(packed := BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
        archive.infolist()[-1].file_size = size
    return packed.getvalue()


def test_a_file_just_past_any_limit_is_refused_by_name_and_the_rest_go_on(tmp_path):
    folder, expected = tmp_path / "files", {}
    folder.mkdir()

    def put(name, content, says, megabytes=0):
        """The rest of a large one is a hole, which takes no room on disk."""
        with (folder / name).open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            if megabytes:
                file.write(b"\n" * 100_000)
                file.truncate(megabytes * MEGABYTE + 1)
        expected[name] = says

    for name, (opening, megabytes) in {
        "note.md": ("A note.", 25),
        "page.html": ("<!doctype html><html><body><p>A page.</p>", 25),
        "talk.vtt": ("WEBVTT\n\n00:00:01.000 --> 00:00:02.000\nHello.\n", 25),
        "photo.png": (png(10, 10), 50),
        "work.ics": (calendar("UID:1"), 100),
        "bookmarks.html": ("<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL>", 100),
        "people.vcf": (card("FN:Ana Ruiz"), 200),
        "chat.txt": ("[01/02/2026, 10:00:00] Ana: Hello\n" * 9, 200),
        "log.jsonl": (TEXTS["log.jsonl"], 200),
        "meeting.json": (TEXTS["meeting.json"], 25),
        "book.pdf": (pdf("A page."), 500),
    }.items():
        put(name, opening, f"{megabytes} MB", megabytes)
    put("mail.mbox", f"From ana Mon Feb  2 10:00:00 2026\n{mail('Hello.')}", "2048 MB", 2048)
    put("long.pdf", pdf(*["A page."] * 5001), "5,000")
    put("wide.png", png(12_000, 10_001), "120")
    put("wider.png", png(16_320, 12_240), "120")
    put("scans.pdf", scans(301), "300 scanned")
    put("large.zip", said_to_hold(2048 * MEGABYTE + 1, {"a.txt": b"a" * 11 * MEGABYTE}), "2048 MB")
    put("bomb.gz", gzip.compress(b"a" * 300 * MEGABYTE, 1), "unpack")
    put("bomb.docx", docx(" " * (100 * MEGABYTE + 1)), "100 MB")
    nested = b"A note."
    for depth in range(5):
        nested = zipped({"inner.zip" if depth else "note.txt": nested})
    put("nested.zip", nested, "deep")
    with zipfile.ZipFile(folder / "many.zip", "w") as archive:
        for number in range(200_001):
            archive.writestr(f"{number}.txt", b"")
    with wave.open(str(folder / "long.wav"), "wb") as audio:
        audio.setparams((1, 1, 100, 0, "NONE", ""))
        audio.writeframes(b"\x80" * 100 * (6 * 3600 + 1))
    expected |= {"many.zip": "200,000", "long.wav": "6 hours"}
    (folder / "small.md").write_text("The gate word is marzipan.")

    report = json.loads((done := capped("import", str(folder), "--json")).stdout or repr(done.stderr))
    reasons = {one["path"].rpartition("/")[2]: one["reason"] for one in report["skipped"]}
    reasons |= {one["path"].rpartition("/")[2]: " ".join(one["repairs"]) for one in report["imported"]}
    assert {name: reasons[name] for name, says in expected.items() if says not in reasons[name]} == {}
    assert "marzipan" in capped("search", "gate word").stdout


def test_an_export_past_its_limit_is_refused_before_it_is_unpacked(tmp_path):
    run("export", file := tmp_path / "brain.zip")
    with zipfile.ZipFile(file) as export:
        members = {name: export.read(name) for name in export.namelist()}
    file.write_bytes(said_to_hold(4096 * MEGABYTE + 1, members | {"more.jsonl": b""}))
    assert "limit of 4 GB" in run("restore", file).stderr


def test_a_message_at_its_limit_is_saved_and_one_past_it_is_refused():
    shapes = ("Ana Ruiz met Omar Haddad and ", "a", "王丽说", "((((", "http://", "1/2/", "Ana: hi\n")
    lines = [json.dumps({"text": (shape * size)[:size]}) for shape in shapes for size in (200_000, 200_001)]
    replies = [
        json.loads(line) for line in capped("chat", "--json", input="\n".join(lines)).stdout.splitlines()
    ]
    assert ["up to 200,000" in reply["text"] for reply in replies] == [False, True] * len(shapes)
    assert {reply["intent"] for reply in replies[::2]} <= {"remember", "chat"}
