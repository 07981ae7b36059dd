"""Each limit on what a chat, a link or a feed brings, at its edge and just past it."""

from unittest.mock import patch

import pytest

from core.capture.imports.polls import poll_feeds
from core.chat.dialogue import forget_requests
from core.errors import Unavailable
from core.memory.records import Source
from core.repair import forgetting
from infra.feeds import subscription as calendar_feed
from infra.readers import recordings
from tests.support import slack
from tests.support.bot import Bot
from tests.support.files import bring, calendar
from tests.support.site import Site, article


def on_telegram(world, size):
    return world.on_telegram(world.telegram.push_file("document", b"A note.", size=size, file_name="a.txt"))


def on_slack(world, size):
    payload = world.slack.share("a.txt", b"A note.")
    payload["event"]["files"][0]["size"] = size
    return world.on_slack(payload)


@pytest.mark.parametrize(
    ("send", "limit", "says"), [(on_telegram, 20 * 2**20, "20 MB"), (on_slack, 25_000_000, "25 MB")]
)
def test_a_file_that_is_said_to_be_too_large_is_refused(world, send, limit, says):
    assert "Saved" in send(world, limit)
    assert f"{says} here. Split it" in send(world, limit + 1)


@pytest.mark.parametrize("count", [10, 12])
def test_files_past_the_tenth_are_said_to_be_left_out(world, count):
    shared = [world.slack.share(f"{n}.txt", f"Crate {n} holds oars.".encode()) for n in range(count)]
    shared[0]["event"]["files"] = [one["event"]["files"][0] for one in shared]
    replies = world.on_slack(shared[0])
    assert (replies.count("Saved"), "left out the last 2" in replies) == (10, count > 10)


def test_a_file_that_is_larger_than_it_was_said_to_be_is_refused(world):
    payload = world.slack.share("a.txt", b"a" * 25_000_001)
    payload["event"]["files"][0]["size"] = 1
    assert "25 MB here" in world.on_slack(payload)


@pytest.mark.parametrize(
    ("count", "length", "is_whole"),
    [(1000, 2, True), (1001, 2, False), (2, 99_987, True), (2, 99_988, False)],
)
def test_a_thread_that_is_saved_in_part_says_so(world, monkeypatch, count, length, is_whole):
    """The request to save it is one of the thread's messages. A line opens with "Sam Carter: "."""
    monkeypatch.setattr(slack, "PAGE", 200)
    thread = world.slack.say("a" * length, room=slack.GENERAL)["event"]["ts"]
    for _ in range(max(1, count - 2)):
        world.slack.say("b" * length, room=slack.GENERAL, thread=thread)
    receipt = world.on_slack(world.slack.mention("remember this", thread=thread))
    assert ("Saved the thread" in receipt, "only how it begins" in receipt) == (is_whole, not is_whole)


def test_a_forgetting_that_leaves_some_says_so_and_can_be_finished(plain_bot, monkeypatch):
    for module in (forgetting, forget_requests):
        monkeypatch.setattr(module, "MAX_SPANS", 3)
    for number in range(5):
        plain_bot.say(f"Ana Ruiz works at Acme and counted crate {number}.")
    assert "Some are left" in plain_bot.say("forget everything about Ana Ruiz").text
    assert "all that I had" in plain_bot.say("forget everything about Ana Ruiz").text
    assert plain_bot.search("crate") == []


def test_undo_goes_back_twenty_steps(plain_bot):
    for number in range(21):
        plain_bot.say(f"Locker {number} holds an umbrella.")
    *_, last, past = (plain_bot.say("undo").text for _ in range(21))
    assert ("Locker 1 " in last, past) == (True, "There is nothing to undo.")


def test_links_past_the_tenth_stay_in_the_note_unread(world):
    links = [world.site.serve(f"/{n}", f"Page {n}.", content_type="text/plain") for n in range(11)]
    world.tell(" ".join(links))
    assert sorted(request.path for request in world.site.requests) == [f"/{n}" for n in range(10)]
    assert any(links[10] in source.text for source in world.sources())


def test_a_link_is_followed_through_eight_redirects(world):
    chain = [world.site.serve("/0", article("Tides", "The harbour drains twice a day. " * 20))]
    for number in range(1, 10):
        chain.append(world.site.redirect(f"/{number}", chain[-1]))
    assert "more than 8 times" in world.tell(chain[9])
    assert "Tides" in world.tell(chain[8])


def test_a_link_to_too_large_a_file_is_kept_unread(world):
    link = world.site.serve("/large", b"a" * (50 * 2**20 + 1), content_type="text/plain")
    assert "50 MB" in world.tell(link)
    assert any(link in source.text for source in world.sources())


def test_too_large_a_picture_or_recording_reaches_no_hosted_model(world):
    world.start(llm_url=world.site.url, llm_model="any", llm_vision_model="any")
    for opening, limit, says in ((b"\x89PNG", 14_000_000, "14 MB"), (b"OggS\0", 25_000_000, "25 MB")):
        with patch.object(recordings, "find_spec", lambda name: None):
            [skipped] = bring(world.bot, {"file": opening.ljust(limit + 1, b"\1")}).skipped
        assert says in skipped.reason
    assert world.site.requests == world.speech.requests == []


def test_too_large_a_calendar_is_refused_by_its_number(world):
    world.start(calendar_urls=world.site.serve("/a.ics", calendar().ljust(50 * 2**20 + 1)))
    with pytest.raises(Unavailable, match="calendar 1: it is larger than 50 MB"):
        poll_feeds(world.bot.brain, world.farley.feeds, world.farley.reader, world.bot.now)


def test_an_event_that_is_crowded_out_of_a_feed_is_not_cancelled(monkeypatch):
    monkeypatch.setattr(calendar_feed, "MAX_EVENTS", 2)
    events = [f"UID:{day}\nSUMMARY:Day {day}\nDTSTART:2026040{day}T090000Z" for day in (4, 3, 2)]
    with Site() as site:
        settings = {"calendar_urls": site.serve("/a.ics", ""), "fetch_private_addresses": True}
        bot = Bot(embedding_model="off", rerank_model="off", **settings)
        for count in (2, 3):
            site.serve("/a.ics", calendar(*events[:count]))
            poll_feeds(bot.brain, bot.farley.feeds, bot.farley.reader, bot.now)
    assert [source.cancelled for source in bot.brain.memory.every(Source)] == [False] * 3
