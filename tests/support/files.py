"""Small files in the formats that people send, and importing them."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from PIL import Image

from core.capture.imports.importer import File, import_files


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def bring(bot, files):
    """Imports {name: content}."""
    given = [File(name, name, name, lambda data=data: as_bytes(data)) for name, data in files.items()]
    return import_files(bot.brain, bot.farley.reader, given, bot.now)


def slugs(report):
    return [slug for one in report.imported for slug in one.slugs]


def zipped(members):
    packed = BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def pdf(*pages, chapters=()):
    """A line of text on each page. `chapters` are pairs of a title and the index of its page."""
    first_page, first_chapter = 5, 5 + 2 * len(pages)
    last_chapter = first_chapter + len(chapters) - 1
    kids = " ".join(f"{first_page + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R/Outlines 4 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        f"<</First {first_chapter} 0 R/Last {last_chapter} 0 R>>" if chapters else "<<>>",
    ]
    for n, text in enumerate(pages):
        stream = f"BT /F 18 Tf 40 700 Td ({text}) Tj ET"
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {first_page + 2 * n + 1} 0 R>>",
            f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        ]
    for n, (title, page) in enumerate(chapters, first_chapter):
        following = f"/Next {n + 1} 0 R" if n < last_chapter else ""
        objects.append(f"<</Title({title})/Parent 4 0 R/Dest[{first_page + 2 * page} 0 R/Fit]{following}>>")
    body = "".join(f"{n} 0 obj\n{one}\nendobj\n" for n, one in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def docx(body, **parts):
    def xml(root, inner):
        return f'<w:{root} xmlns:w="urn:word">{inner}</w:{root}>'

    others = {f"word/{name}.xml": xml(name, inner) for name, inner in parts.items()}
    return zipped({"word/document.xml": xml("document", f"<w:body>{body}</w:body>"), **others})


def paragraph(text, style=""):
    lines = "<w:br/>".join(f"<w:t>{line}</w:t>" for line in text.split("\n"))
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r>{lines}</w:r></w:p>'


def calendar(*events, header=""):
    body = "".join(f"BEGIN:VEVENT\n{event.strip()}\nEND:VEVENT\n" for event in events)
    return f"BEGIN:VCALENDAR\nVERSION:2.0\n{header}{body}END:VCALENDAR\n"


def card(*lines):
    return "\n".join(["BEGIN:VCARD", "VERSION:3.0", *lines, "END:VCARD", ""])


def mail(body, sender="Mia Torres <mia@helix.test>", subject="Pricing", headers=""):
    return (
        f"From: {sender}\nTo: Sam Carter <sam@home.test>\nSubject: {subject}\n"
        f"Date: Wed, 04 Mar 2026 23:30:00 -0800\n{headers}\n{body}\n"
    )


def captions(*cues):
    """A WebVTT file with a cue a minute."""
    timed = (f"00:{n:02}:05.000 --> 00:{n:02}:09.000\n{cue}" for n, cue in enumerate(cues))
    return "\n\n".join(["WEBVTT", *timed]) + "\n"


def picture(kind, pages=1):
    first, *others = (Image.new("RGB", (120, 160), (shade, 0, 0)) for shade in range(250, 250 - pages, -1))
    first.save(buffer := BytesIO(), kind, **({"save_all": True, "append_images": others} if others else {}))
    return buffer.getvalue()
