"""A small sound file in each format that a parser of ours reads, using as much of the format as fits."""

import json

from tests.support.files import calendar, captions, card, mail, paragraph, zipped

_SENT = {"type": "message", "date": "2026-03-04T10:00:00", "from": "Ana Silva", "from_id": "user1"}
_LOGGED = {"parentUuid": None, "sessionId": "s", "timestamp": "2026-03-04T10:00:00Z", "cwd": "/a/b"}
_MIME = (
    "--b\nContent-Type: text/plain; charset=utf-8; format=flowed\n\nOne and \ntwo.\n\nThanks,\nMia\n\n"
    "On 2 March 2026, Sam <sam@home.test> wrote:\n> Three.\n\n---------- Forwarded message ---------\n"
    "From: Bo Lind [mailto:bo@b.test]\nDate: 1 March 2026 9:00 am\n\nFour.\n"
    '--b\nContent-Type: text/html\n\n<p>Five <a href="x">six</a></p><!-- c --><blockquote>7</blockquote>\n'
    '--b\nContent-Disposition: attachment; filename="a.txt"\nContent-Transfer-Encoding: base64\n\n'
    "T25lLg==\n--b--"
)

TEXTS = {
    "note.md": '---\ntitle: "One [[a|b]]"\ndate: 4 March 2026 9:00 am +01:00\n'
    "tags: [a, b] \nauthor: Silva, Ana\n"
    "aliases:\n  - c\ntype: person\nemail: a@b.test\n---\n# Two #\n\nMet [Bo Lind](people/bo) on 3/4. #x\n",
    "chat.txt": "14/03/2026, 09:00 - Ana Silva: One.\nmore\n"
    "[15/03/26, 9:00:01 PM] +1 555 010 2030: \u200eTwo.\n"
    "16/03/2026, 09:00 - Bo: I'll send it on Friday. <This message was edited>\n",
    "call.vtt": captions("<v Ana Silva>One &amp; <b>two</b>.", "Bo: Three<00:01:06.000> four."),
    "film.srt": "1\n00:00:01,000 --> 00:00:02,000\nAna: {\\an8}One.\n\n"
    "2\n00:00:03,000 --> 00:00:04,000\nBo: Two.\n",
    "otter.txt": "Sync\n4 March 2026\n\nAna Silva  0:03\nOne.\n\nSpeaker 2  0:09\nTwo.\n\n"
    "Ana Silva  1:00\nThree.\n",
    "people.vcf": card(
        "N:Silva;Ana",
        'item1.TEL;TYPE="cell":tel:5550102030',
        "ORG:Acme;Sales",
        "TITLE:Head",
        "BDAY:1990-03-04",
        "NICKNAME:An,Ani",
        "NOTE;ENCODING=QUOTED-PRINTABLE;CHARSET=utf-8:One=\n=C3=A9\\n\n two",
    )
    + card("FN:Bo Lind", "EMAIL:bo@b.test", "CATEGORIES:a,b"),
    "work.ics": calendar(
        "UID:1\nSUMMARY:One\nDTSTAMP:20260301T090000Z\nDTSTART;TZID=Europe/Oslo:20260304T090000\nDURATION:PT1H\n"
        "RRULE:FREQ=WEEKLY;COUNT=3;BYDAY=WE\nEXDATE:20260311T080000Z\nATTENDEE;CN=Ana Silva:mailto:a@b.test",
        'UID:2\nSEQUENCE:1\nDTSTART;TZID="(UTC+01:00) Berlin":20260304T090000\nDTEND:20260305T090000Z\n'
        "DESCRIPTION:<b>Two</b>\\n" + "_" * 40 + " Microsoft Teams\nLOCATION:Here",
        "UID:3\nDTSTART;TZID=Own:20260304T090000",
        header="X-WR-TIMEZONE:Europe/Oslo\nBEGIN:VTIMEZONE\nTZID:Own\nBEGIN:STANDARD\nTZOFFSETFROM:+0200\n"
        "TZOFFSETTO:+0100\nDTSTART:19701025T030000\nRRULE:FREQ=YEARLY;BYMONTH=10;BYDAY=-1SU\n"
        "END:STANDARD\nEND:VTIMEZONE\n",
    ),
    "box.mbox": "From a Wed Mar 4 23:30:00 2026\n"
    + mail(
        _MIME,
        subject="Fwd: =?utf-8?q?Caf=C3=A9?=",
        headers='Cc: "Lind, Bo" <bo@b.test> (x)\nContent-Type: multipart/mixed; boundary="b"\n',
    )
    + f"\nFrom a Wed Mar 4 23:30:00 2026\n{mail('>From here.')}",
    "links.html": "<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><DT><H3>Work</H3><DL>"
    '<DT><A HREF="http://a.test/x?y=1" '
    'ADD_DATE="1772665200" TAGS="a,b">One &amp; two</A><DD>Three</DL>'
    '<DT><A HREF="place:1">Four</A><DD>Five</DL>',
    "log.jsonl": "\n".join(
        json.dumps(_LOGGED | {"type": "user", "message": {"content": content}})
        for content in ("One <system-reminder>two</system-reminder>.", "The token is sk-Ab1 at a://b:c@d.")
    ),
}
JSONS = {
    "result.json": {
        "personal_information": {"user_id": 1},
        "chats": {
            "list": [
                {
                    "type": "personal_chat",
                    "name": "Ana",
                    "id": 1,
                    "messages": [
                        _SENT
                        | {"text": ["One ", {"text": "two", "href": "a"}], "date_unixtime": "1772665200"},
                        _SENT | {"poll": {"question": "Three?", "answers": [{"text": "a"}]}, "photo": "p"},
                        _SENT | {"contact_information": {"first_name": "Bo"}, "forwarded_from": "Bo"},
                        _SENT | {"location_information": {"latitude": 1}, "file": "f", "media_type": "a"},
                    ],
                }
            ]
        },
    },
    "meeting.json": {
        "id": 1,
        "createdAt": "2026-03-04T10:00:00Z",
        "name": "Sync",
        "notes": "One.",
        "tags": ["a"],
        "attendees": [{"name": "Ana Silva", "email": "a@b.test"}],
        "actionItems": [
            {"title": "Send it by Friday", "assignee": {"name": "Ana Silva"}, "status": "PENDING"}
        ],
        "transcript": [{"speaker": "Ana Silva", "text": "Two.", "timestamp": 4.2}],
    },
}
SLACK = {
    "users.json": [{"id": "U1", "profile": {"real_name": "Ana Silva", "email": "a@b.test"}}],
    "channels.json": [{"id": "C1", "name": "a"}],
    "dms.json": [{"id": "D1", "members": ["U1"]}],
    "a/2026-03-04.json": [
        {"user": "U1", "ts": "1772665200.1", "text": "One <@U1> <http://a.test|b>", "files": [{"name": "f"}]},
        {"user": "U2", "ts": "1772665201.1", "text": "Two.", "user_profile": {"real_name": "Bo Lind"}},
    ],
    "D1/2026-03-04.json": [{"user": "U1", "ts": "1772665200.1", "text": "Three."}],
}
_TABLE = f"<w:tbl><w:tr><w:tc>{paragraph('Three')}</w:tc></w:tr></w:tbl>"
PACKAGES = {
    "paper.docx": {
        "word/document.xml": f'<w:document xmlns:w="w"><w:body>{paragraph("One", "Title")}{paragraph("Two.")}'
        f"{_TABLE}</w:body></w:document>",
        "word/comments.xml": f'<w:c xmlns:w="w"><w:comment w:author="Bo">{paragraph("Four")}'
        "</w:comment></w:c>",
        "docProps/core.xml": "<c><title>Five</title><modified>2026-03-04T10:00:00Z</modified></c>",
    },
    "book.epub": {
        "META-INF/container.xml": '<c><rootfile full-path="b/p"/></c>',
        "b/p": "<p><metadata><title>One</title><creator>Ana Silva</creator><date>2026-03-04</date></metadata>"
        '<item id="a" href="a"/><itemref idref="a"/></p>',
        "b/a": "<html><head><title>x</title></head><h1>Two</h1>"
        "<p>Three &amp; <i>four</i>.</p><pre>5\n6</pre>",
    },
    "slack.zip": {name: json.dumps(entries) for name, entries in SLACK.items()},
}
TEXTS |= {name: json.dumps(value) for name, value in JSONS.items()}


def texts():
    """Each text above, with its file's name and what packs a changed copy of it into that file."""
    for name, text in TEXTS.items():
        yield name, text, str.encode
    for name, members in PACKAGES.items():
        for member, text in members.items():
            yield name, text, lambda new, members=members, member=member: zipped(members | {member: new})
