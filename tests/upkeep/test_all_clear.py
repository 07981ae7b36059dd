"""Nothing is called fine, or absent, only because it was out of reach."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from core.agents.access_tokens import Grant
from core.agents.tools import TOOLS, call
from core.errors import Unavailable
from core.memory import keys
from core.ports.storage import Write
from tests.support.bot import Bot


@pytest.fixture
def busy(plain_bot):
    """Two old promises, behind 220 newer ones."""
    plain_bot.say("I need to renew the kayak permit by 5 January.", at="2026-01-02T10:00")
    plain_bot.say("I need to return the ladder by 25 March.")
    plain_bot.at = "2026-03-01T10:00"
    for first in range(0, 220, 55):
        plain_bot.say("\n".join(f"I need to pay invoice {n}." for n in range(1000 + first, 1055 + first)))
    plain_bot.at = "2026-04-01T10:00"
    return plain_bot


def open_ones(bot, question="What do I owe?"):
    return [one.text for one in bot.say(question).commitments]


def test_lists_the_digest_and_ticking_off_reach_every_open_promise(busy):
    assert len(open_ones(busy)) == 222
    assert open_ones(busy, "What's overdue?") == ["renew the kayak permit", "return the ladder"]
    digest = busy.say("digest").text
    assert ("ladder" in digest, "1 more overdue" in digest) == (True, True)

    busy.say("Renewed the kayak permit.")
    busy.say("Paid invoice 1003.")

    left = open_ones(busy)
    assert (len(left), "pay invoice 1003" in left, "renew the kayak permit" in left) == (220, False, False)


def test_promises_stored_in_format_1_gain_their_pointers(busy):
    store, brain = busy.farley.store, busy.brain.id
    for prefix in (keys.DEADLINES, "open-worded/"):
        for item in store.scan(brain, prefix):
            store.commit(brain, [Write(item.key, None)])
    store.commit(brain, [Write(keys.FORMAT, {"format": 1})])

    assert len(open_ones(busy, "What's overdue?")) == 2
    assert "Done" in busy.say("tick off the kayak permit").text


def test_a_broken_model_shows_at_once(tmp_path):
    (tmp_path / "empty").mkdir()
    bot = Bot(embedding_model=str(tmp_path / "empty"), rerank_model="off")

    before = bot.say("/status").text
    bot.say("The gate code is 4411.")

    for report in (before, bot.say("/status").text):
        assert report.startswith("Search by meaning isn't working")
        assert "run `farley doctor`" in report


def test_the_status_says_how_to_start_an_upkeep_that_has_no_schedule(plain_bot):
    assert "need `farley serve`" in plain_bot.say("status").text
    plain_bot.dream()
    assert "Run `farley dream`" in plain_bot.say("status", at="2026-04-09T10:00").text


def test_a_queue_that_does_not_answer_is_a_trouble(plain_bot, monkeypatch):
    def fail():
        raise Unavailable("The queue is down.")

    monkeypatch.setattr(plain_bot.farley.jobs, "depth", fail)
    report = plain_bot.say("status").text
    assert ("Nothing is wrong" in report, "run `farley doctor`" in report) == (False, True)


def test_simultaneous_writes_to_a_new_slug_all_succeed(plain_bot):
    grant = Grant("test", plain_bot.brain.id, writes=True)

    def put(number):
        page = {"slug": "notes/plan", "content": f"Version {number} of the plan."}
        return call(TOOLS["put_page"], page, grant, plain_bot.farley.brain, plain_bot.now).body

    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(put, range(8)))

    assert [one.get("slug") or one for one in results] == ["notes/plan"] * 8
