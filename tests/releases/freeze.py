"""Keeps what this version stores and offers, for every later one: python -m tests.releases.freeze NAME"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from core.agents.access_tokens import Grant
from core.agents.tools import TOOLS, call
from tests.releases.surface import surface
from tests.support.bot import Bot, run
from tests.support.files import bring, calendar, card, pdf

SETTINGS = {"FARLEY_TIMEZONE": "Europe/Lisbon", "FARLEY_OWNER_NAME": "Sam Carter"}
SETTINGS |= {"FARLEY_EMBEDDING_MODEL": "off", "FARLEY_RERANK_MODEL": "off"}
NOW = "2026-04-12T10:00"
MESSAGES = {
    "2026-04-01T10:00": [
        "Met Alice Wang, the CTO of Acme Robotics. I'll send her a quote by April 20.",
        "Omar Haddad works at Kestrel Systems. His birthday is May 4.",
        "Omar promised me the deck by April 9.",
        "Yuki Mori is interviewing at Solace.",
        "permanently forget that Yuki is interviewing",
        "yes",
        "keep this private: Felix Adler is on a performance plan",
        "王丽在星河科技工作。",
        "The gate code is 4471.",
        "Sorry, I meant 4417.",
    ],
    "2026-04-10T10:00": [
        "Omar sent me the deck.",
        "Omar Haddad joined Tarn Labs.",
        "Acme Robotics has 40 employees.",
        "Acme Robotics has 55 employees.",
        "Jon Meyer works at Tarn Labs.",
        "John Meyer plays the oboe.",
        "Jon Meyer and John Meyer are the same person",
        "Remind me every Monday at 8am to water the ferns.",
        "keep this private: The attic leaks.",
        "make that public",
        "The spare key is under the blue pot.",
        "forget the spare key",
        "send the digest at 7:30",
    ],
}
FILES = {
    "plan.pdf": pdf("The cranes arrive in May."),
    "people.vcf": card("FN:Ana Ruiz", "EMAIL:ana@tarn.test"),
    "work.ics": calendar("UID:1\nSUMMARY:Pricing review\nDTSTART:20260414T140000Z\nDTEND:20260414T150000Z"),
    "long.md": "0123456789 " * 10_000 + "\n\nThe gate word is marzipan.",
}
# What format 1 had no way to store.
LATER_FILES = {
    "club.ics": calendar(
        "UID:2\nSUMMARY:Book club\nDTSTAMP:20260401T080000Z\nDTSTART;TZID=Europe/Lisbon:20260107T190000\n"
        "DURATION:PT1H\nRRULE:FREQ=WEEKLY;BYDAY=WE\nEXDATE;TZID=Europe/Lisbon:20270106T190000\n"
        "ATTENDEE;CN=Nuno Pires:mailto:nuno@club.test\nATTENDEE;CN=Sophie Lane:mailto:sophie@club.test"
    )
}
LATER_MESSAGES = [
    "permanently forget everything about Sophie Lane",
    "yes",
    "I promised Nuno Pires the reading list.",
    "What do I owe Nuno?",
    "done 1",
]


def freeze(folder):
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch, "home")
        os.environ.update(SETTINGS, FARLEY_HOME=str(home))
        bot = Bot()
        for at, messages in MESSAGES.items():
            for message in messages:
                bot.say(message, at=at)
        bring(bot, FILES | LATER_FILES)
        for message in LATER_MESSAGES:
            bot.say(message)
        fact = {"fact": "Builds run at noon.", "provenance": "the release sample"}
        call(TOOLS["remember"], fact, Grant("agent", bot.brain.id, writes=True), bot.farley.brain, bot.now)
        bot.dream("2026-04-11T04:30")
        folder.mkdir()
        run("export", folder / "export.zip")
        bot.farley.store.scrub()
        bot.farley.index.scrub()
        shutil.make_archive(str(folder / "home"), "zip", home)
        pages = [page.model_dump() for page in bot.pages()]
        (folder / "pages.json").write_text(json.dumps(pages, indent=1, ensure_ascii=False) + "\n", "utf-8")
        (folder / "surface.txt").write_text("\n".join([*sorted(surface(bot.farley, Path(scratch))), ""]))


if __name__ == "__main__":
    freeze(Path(__file__).with_name(sys.argv[1]))
