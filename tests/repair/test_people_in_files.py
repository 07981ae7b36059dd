"""Forgetting somebody who came in a calendar, a mail or a chat takes all of them, and nobody else."""

import sqlite3
from contextlib import closing

import pytest

from core.memory.records import Source
from tests.support.bot import run
from tests.support.files import bring, calendar

SOPHIE, PRIYA = "CN=Sophie Lane:mailto:sl@fern.test", "CN=Priya Shah:mailto:ps@kite.test"


def event(uid, title, day, *invited, more=""):
    lines = [f"UID:{uid}", f"SUMMARY:{title}", f"DTSTART:2026{day}T100000Z", more]
    return "\n".join(filter(None, [*lines, *(f"ATTENDEE;{one}" for one in invited)]))


def book_club(saved):
    return calendar(
        event("b", "Book club", "0113", SOPHIE, more=f"DTSTAMP:2026{saved}T090000Z\nRRULE:FREQ=MONTHLY")
    )


def mail(sender, id, body, more=""):
    heading = f"From: {sender}\nTo: desk@kite.test\nSubject: Lease\nMessage-ID: <{id}@kite.test>\n{more}"
    return f"{heading}Date: Mon, 23 Feb 2026 10:0{id}:00 +0000\n\n{body}\n"


TWO_MEETINGS = calendar(
    event("a", "Steering", "0225", SOPHIE, PRIYA), event("c", "Launch plan", "0410", SOPHIE, PRIYA)
)
SHARED = {
    "meetings": {"work.ics": TWO_MEETINGS},
    "minutes": {
        "m.md": "# Kickoff\n\nDate: 2026-02-23\n\nAttendees: Priya Shah (Kite, CFO), Sophie Lane\n\nAgreed."
    },
    "chat": {
        "WhatsApp Chat with Club.txt": "23/02/2026, 10:00 - Sophie Lane: I have the keys\n"
        "23/02/2026, 10:01 - Priya Shah: great, see you there\n23/02/2026, 10:02 - Sophie Lane: bring cake\n"
    },
    "thread": {
        "a.eml": mail("Priya Shah <ps@kite.test>", 1, "The lease is ready."),
        "b.eml": mail("Sophie Lane <sl@fern.test>", 2, "It looks fine.", "References: <1@kite.test>\n"),
    },
}


def people(bot):
    return {one["title"] for one in bot.brain.memory.listing("person") if one["slug"] != "people/me"}


def erase_sophie(bot):
    for message in ("forget everything about Sophie Lane", "erase it now", "yes"):
        bot.say(message)


def traces(bot):
    with closing(sqlite3.connect(bot.farley.settings.home / "store.sqlite")) as store:
        return store.execute("SELECT value FROM items WHERE sk || value LIKE '%sophie%'").fetchall()


@pytest.mark.parametrize("kind", SHARED)
def test_the_name_goes_from_the_store_and_the_others_stay(plain_bot, kind):
    bring(plain_bot, SHARED[kind])
    assert people(plain_bot) == {"Sophie Lane", "Priya Shah"}

    erase_sophie(plain_bot)
    plain_bot.dream()

    assert (people(plain_bot), traces(plain_bot)) == ({"Priya Shah"}, [])


def test_erasing_reaches_a_sentence_that_only_an_earlier_revision_has(plain_bot):
    bring(plain_bot, {"n.md": "# Plan\n\nSophie Lane is unwell. The roof leaks."})
    bring(plain_bot, {"n.md": "# Plan\n\nThe roof is mended."})
    plain_bot.say("Sophie Lane works at Fernlea.")

    erase_sophie(plain_bot)

    assert traces(plain_bot) == []
    assert any("The roof leaks." in one.text for one in plain_bot.brain.memory.every(Source))


def test_an_earlier_revision_shows_no_sentence_on_her_from_the_forgetting_until_its_undoing(plain_bot):
    bring(plain_bot, {"n.md": "# Plan\n\nSophie Lane is unwell. The roof leaks."})
    bring(plain_bot, {"n.md": "# Plan\n\nThe roof is mended."})
    plain_bot.say("Sophie Lane works at Fernlea.")

    plain_bot.say("forget everything about Sophie")
    shown = run("show", "n", "--revision", "1").output
    assert ("Sophie" in shown, "The roof leaks." in shown) == (False, True)

    plain_bot.say("undo")
    assert "Sophie Lane is unwell." in run("show", "n", "--revision", "1").output


def test_the_others_keep_their_meetings(plain_bot):
    bring(plain_bot, SHARED["meetings"])
    plain_bot.say("forget everything about Sophie")
    assert "10 Apr 2026: 10:00 Launch plan" in plain_bot.say("when do I next see Priya?").text


def test_a_newer_export_of_a_series_does_not_bring_her_back(plain_bot):
    bring(plain_bot, {"club.ics": book_club("0301")})
    erase_sophie(plain_bot)
    plain_bot.at = "2026-06-01T10:00"

    bring(plain_bot, {"club.ics": book_club("0531")})

    assert (people(plain_bot), traces(plain_bot)) == (set(), [])
    assert "13 Jun 2026" in plain_bot.say("when is book club?").text


def test_after_an_undo_she_is_invited_again(plain_bot):
    bring(plain_bot, {"club.ics": book_club("0301")})
    plain_bot.say("forget everything about Sophie")
    plain_bot.say("undo")

    bring(plain_bot, {"new.ics": calendar(event("n", "Hanging day", "0402", SOPHIE))})

    assert "Hanging day" in plain_bot.say("when do I next see Sophie?").text


def test_forgetting_one_event_leaves_the_same_lines_in_another(plain_bot):
    bring(plain_bot, {"a.ics": calendar(event("a", "Steering", "0402", PRIYA, more="LOCATION:Room 4"))})
    assert "Forgotten" not in plain_bot.say("forget the steering meeting").text
    assert "Forgotten" in plain_bot.say("yes").text

    bring(plain_bot, {"b.ics": calendar(event("b", "Budget", "0403", PRIYA, more="LOCATION:Room 4"))})

    assert "Room 4" in plain_bot.say("where is Budget?").text
    assert "Budget" in plain_bot.say("when do I next see Priya?").text


def test_a_place_that_is_named_like_a_person_gets_no_page(plain_bot):
    bring(plain_bot, {"n.md": "# Walk\n\nWe met at Victoria Park. Nina Hall works at Fernlea."})
    assert people(plain_bot) == {"Nina Hall"}
