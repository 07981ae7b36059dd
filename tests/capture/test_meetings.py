"""A meeting as a note-taker posts it, and as its minutes are pasted."""

import hmac
import json

import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient

from core.errors import Unavailable
from core.memory.records import Source
from handlers.web import meetings
from tests.support.bot import Bot
from tests.support.files import bring, calendar
from tests.support.meeting import EVENT, RECORDS, TEAM, people, relations, where

SECRET = "loopback-only-secret"
MINUTES = "Pricing review\nAttendees: Mia Torres, Noah Berg\nAction items\n- Noah Berg to send the quote"
MEETING = {
    "id": 71,
    "name": "Pricing review",
    "createdAt": "2026-03-04T15:01:12.000Z",
    "duration": 1800.5,
    "recordingUrl": None,
    "tags": ["sales"],
    "attendees": [
        {"name": "Mia Torres", "email": "mia@helix.test"},
        {"name": "Noah Berg", "email": "noah@helix.test"},
        {"name": None, "email": "olga.petrov@helix.test"},
        {"name": "Sam Carter", "email": "sam@home.test"},
    ],
    "notes": "#### Decisions\n* The price stays at 40 euros a seat.",
    "actionItems": [
        {"title": "Send the quote by Friday", "assignee": {"name": "Noah", "email": "noah@helix.test"}},
        {"title": "Draft the contract", "description": "In German.", "assignee": {"name": "Sam Carter"}},
        {"title": "Book a room", "assignee": None, "status": "PENDING"},
        {"title": "Share the deck", "assignee": {"name": "Mia Torres"}, "status": "DONE"},
    ],
    "transcript": [
        {"speaker": "Mia Torres", "text": "The quota is fine.", "timestamp": 4.2},
        {"speaker": "Noah Berg", "text": "The word is marzipan. I advise Kestrel.", "timestamp": 754.9},
    ],
    "insights": {},
}


@pytest.fixture
def bot():
    return Bot(embedding_model="off", rerank_model="off", meetings_secret=SECRET)


def post(bot, meeting, key=SECRET):
    body = meeting if isinstance(meeting, bytes) else json.dumps(meeting).encode()
    headers = {"x-signature": hmac.digest(key.encode(), body, "sha256").hex()}
    return TestClient(Starlette(routes=meetings.routes(bot.farley))).post(
        "/meetings", content=body, headers=headers
    )


def work(bot):
    jobs = bot.farley.jobs
    while delivery := jobs.receive():
        for _ in range(2):  # delivery is at least once
            assert bot.farley.consumer.consume(jobs, delivery) == "done"
        jobs.done(delivery)


def stored_files(bot):
    return [path for path in (bot.farley.settings.home / "blobs").rglob("*") if path.is_file()]


def test_a_posted_meeting_updates_three_people_and_their_company_once(bot):
    assert [post(bot, MEETING).status_code for _ in range(3)] == [200] * 3
    assert not bot.brain.memory.has_any(Source)
    work(bot)
    assert [page.slug for page in bot.pages("meeting")] == ["meetings/2026-03-04-pricing-review"]
    assert people(bot) == [who for who, _ in relations(bot, "attended")] == TEAM
    assert relations(bot, "works_at") == [(name, "Helix") for name in TEAM]
    assert bot.show("companies/helix").count("- 2026-03-04") == 1
    assert (where(bot, "marzipan"), relations(bot, "advises")) == ("12:34", [("Noah Berg", "Kestrel")])
    assert "40 euros" in bot.say("What did we decide in the pricing review?").text
    assert not stored_files(bot)


def test_only_open_action_items_with_an_owner_are_promises(bot):
    bring(bot, {"meeting.json": json.dumps(MEETING)})
    promises = [fact for fact in bot.facts() if fact.predicate == "promised"]
    owed = {bot.brain.memory.page(one.subject).title: one.when and str(one.when.day) for one in promises}
    assert (len(promises), owed) == (2, {"Noah Berg": "2026-03-06", "Sam Carter": None})
    assert bot.search("book a room")


@pytest.mark.parametrize("posted_first", [True, False])
def test_a_posted_meeting_joins_its_event_and_takes_later_edits(bot, posted_first):
    for files in [{}, RECORDS] if posted_first else [RECORDS, {}]:
        bring(bot, files)
        post(bot, MEETING)
        work(bot)
    post(bot, MEETING | {"notes": "The price is 45 euros."})
    work(bot)
    [meeting] = bot.pages("meeting")
    assert ["45 euros" in bot.show(meeting.slug), "40 euros" in bot.show(meeting.slug)] == [True, False]
    assert [who for who, _ in relations(bot, "attended")] == TEAM


@pytest.mark.parametrize("left_out", ["name", "attendees", "notes", "actionItems", "transcript"])
def test_any_part_may_be_left_out(bot, left_out):
    bring(bot, {"meeting.json": json.dumps(MEETING | {left_out: None})})
    assert len(bot.pages("meeting")) == 1
    assert {"Mia Torres", "Noah Berg"} <= {who for who, _ in relations(bot, "attended")}


@pytest.mark.parametrize(
    ("body", "key", "status"),
    [
        (MEETING, "another", 401),
        (b"[1, 2]", SECRET, 400),
        (MEETING | {"createdAt": "soon"}, SECRET, 400),
        (MEETING | {"notes": "x" * meetings.MAX_BYTES}, SECRET, 413),
    ],
    ids=["unsigned", "no object", "no time", "too large"],
)
def test_a_bad_request_stores_nothing(bot, body, key, status):
    assert post(bot, body, key).status_code == status
    assert not bot.farley.jobs.receive()
    assert not stored_files(bot)


def test_without_a_secret_the_webhook_takes_nothing(plain_bot):
    assert post(plain_bot, MEETING, key="").status_code == 401


def test_a_meeting_that_cant_be_queued_is_asked_for_again(bot, monkeypatch):
    def fail(*_, **__):
        raise Unavailable("The queue is down.")

    monkeypatch.setattr(bot.farley.jobs, "send", fail)
    assert (post(bot, MEETING).status_code, stored_files(bot)) == (503, [])


def test_pasted_minutes_join_their_event_and_say_who_came(bot):
    bring(bot, {"invite.ics": calendar(EVENT)})
    assert "Pricing review" in bot.say(MINUTES, at="2026-03-04T18:00").text
    bot.say(MINUTES, at="2026-03-04T18:05")
    [meeting] = bot.pages("meeting")
    assert bot.show(meeting.slug).count("Action items") == 1
    assert relations(bot, "attended") == [("Mia Torres", "Pricing review"), ("Noah Berg", "Pricing review")]
    assert bot.search("quote")[0].slug == meeting.slug


def test_undoing_pasted_minutes_leaves_the_event(bot):
    bring(bot, {"invite.ics": calendar(EVENT)})
    bot.say(MINUTES, at="2026-03-04T18:00")
    bot.say("undo")
    bot.dream("2026-03-20T03:00")
    [meeting] = bot.pages("meeting")
    assert ["16:00" in bot.show(meeting.slug), "quote" in bot.show(meeting.slug)] == [True, False]


def test_minutes_of_other_people_get_their_own_page(bot):
    bring(bot, {"invite.ics": calendar(EVENT)})
    bot.say("Pricing review\nAttendees: Ana Silva, Teo Marchetti", at="2026-03-04T18:00")
    assert len(bot.pages("meeting")) == 2
