"""One daily cap covers every paid call that nobody is waiting for."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest

from core.capture import transcriptions
from core.capture.spending import Meter, OverBudget, spent
from core.memory.records import Task
from core.upkeep.enrichment.backlog import enrich
from handlers.cli.files import import_paths
from tests.support.bot import Bot
from tests.support.cohere import KEY, Cohere
from tests.support.files import bring, picture, slugs
from tests.support.lookups import Lookups
from tests.support.site import Site
from tests.support.speech import Transcription, hum, wav
from tests.support.world import Laptop

NO_MODELS = {"embedding_model": "off", "rerank_model": "off"}
NAMES = ["Abara", "Brandt", "Costa", "Dunne", "Ekberg", "Faro", "Gill", "Holm", "Ito", "Juarez"]


@pytest.fixture
def web():
    with Lookups() as services:
        yield services


@pytest.fixture
def cohere():
    with Cohere() as server:
        yield server


def searching(web, names, **settings):
    """A bot with people of tier 2, each of whom takes one search."""
    bot = Bot(**NO_MODELS | web.settings | {"lookup_services": "search", "search_price": 0.03} | settings)
    bot.say("turn on look-ups")
    for name in names:
        for note in (f"works at {name[::-1].title()} Labs", "likes sailing", "is learning Greek"):
            bot.say(f"Maria {name} {note}.")
    return bot


def test_a_cap_of_ten_cents_lets_three_of_ten_pages_through_each_day(web):
    bot = searching(web, NAMES, daily_budget=0.10)
    assert (enrich(bot.brain, bot.now), len(web.searches)) == ((3, 7), 3)
    assert spent(bot.brain, bot.now.date()) == pytest.approx(0.09)
    assert enrich(bot.brain, bot.now + timedelta(hours=13)) == (0, 7)

    days = [enrich(bot.brain, bot.now + timedelta(days=days)) for days in range(1, 5)]
    assert days == [(3, 4), (3, 1), (1, 0), (0, 0)]
    assert len(web.searches) == len(set(web.searches)) == 10


def test_a_refused_call_costs_nothing_and_one_that_broke_off_counts(web):
    bot = searching(web, NAMES[:1])
    web.fail("search", 401)
    assert "Check its key" in bot.say("look up Maria Abara").text
    assert spent(bot.brain, bot.now.date()) == 0

    web.fail("search", 200, body=b"<html>")
    before = len(web.searches)
    bot.say("look up Maria Abara")
    assert spent(bot.brain, bot.now.date()) == pytest.approx(0.03 * (len(web.searches) - before)) != 0


def test_an_imports_model_calls_share_the_cap_and_a_quiet_night_makes_none(cohere, tmp_path):
    for name in NAMES:
        (tmp_path / f"{name}.md").write_text(f"The {name} account renews in spring.")
    # Nothing is read for free, and the answer's tokens cost three cents at most and in fact.
    prices = {"llm_input_price": 0, "llm_output_price": 3.75, "daily_budget": 0.10}
    cohere.is_able = True
    cohere.script(*[{"does": "tell", "padding": "x" * 24_000}] * 10, endpoint="read")
    bot = Bot(cohere_key=KEY, cohere_url=cohere.url, **prices)
    today = datetime.now(UTC)

    report = import_paths(bot.farley, sorted(tmp_path.glob("*.md")), today)
    assert (len(cohere.calls("read")), report.pending) == (3, 7)
    assert "FARLEY_DAILY_BUDGET" in report.warning
    assert not any(task.failures for task in bot.brain.memory.every(Task))
    assert bot.search("Juarez")

    for days, calls in enumerate([6, 9, 10], 1):
        bot.dream((today + timedelta(days=days)).isoformat())
        assert len(cohere.calls("read")) == calls
    before = len(cohere.requests)
    bot.dream((today + timedelta(days=4)).isoformat())
    assert len(cohere.requests) == before


def test_embedding_in_the_background_is_capped_too(cohere, tmp_path):
    (tmp_path / "note.md").write_text("The Orrin account renews in spring.")
    bot = Bot(cohere_key=KEY, cohere_url=cohere.url, daily_budget=0)
    assert import_paths(bot.farley, [tmp_path / "note.md"], bot.now).pending == 1
    bot.dream()
    assert cohere.requests == []


def test_past_the_cap_a_chat_is_still_answered_and_its_job_is_no_failure(cohere):
    with Laptop() as world:
        world.start(cohere_key=KEY, cohere_url=cohere.url, daily_budget=0)
        world.tell("The Orrin renewal is $60k a year.")
        assert cohere.calls("chat") == []
        assert [(task.steps, task.failures) for task in world.bot.brain.memory.every(Task)] == [
            (("model",), 0)
        ]
        assert "$60k" in world.tell("How much is the Orrin renewal?")
        assert world.farley.jobs.dead_count() == 0


def test_racing_jobs_cannot_overspend():
    bot, calls = Bot(**NO_MODELS, daily_budget=0.10), []

    def call(meter):
        with suppress(OverBudget), meter.paying(0.03):
            calls.append(1)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(call, [Meter(bot.brain, bot.now)] * 16))
    assert len(calls) == 3


@pytest.fixture
def next_day(monkeypatch):
    """Files are charged by the clock, whatever time a message gives."""

    class Tomorrow(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + timedelta(days=1)

    return lambda: monkeypatch.setattr(transcriptions, "datetime", Tomorrow)


def seeing(cohere, monkeypatch, **settings):
    monkeypatch.setattr("infra.readers.pictures.find_spec", lambda _: None)
    cohere.script("The word is alder.", "The word is birch.")
    free = {"embed_price": 0, "llm_input_price": 0, "llm_output_price": 0}
    return {"cohere_key": KEY, "cohere_url": cohere.url, "daily_budget": 0.02} | free | settings


def pages_seen(cohere):
    return sum("vision" in call["model"] for call in cohere.calls("chat"))


def test_a_scan_stops_at_the_cap_and_no_page_is_paid_for_twice(cohere, monkeypatch, next_day):
    bot, scan = Bot(**seeing(cohere, monkeypatch)), {"scan.pdf": picture("PDF", pages=3)}
    for _ in range(2):
        assert "FARLEY_DAILY_BUDGET" in bring(bot, scan).skipped[0].reason
        assert pages_seen(cohere) == 2

    next_day()
    assert (slugs(bring(bot, scan)), pages_seen(cohere)) == (["scan.pdf"], 3)


def test_a_linked_scan_waits_for_the_budget_and_is_no_failure(cohere, monkeypatch, next_day):
    bot = Bot(**seeing(cohere, monkeypatch, fetch_private_addresses=True))
    with Site() as site:
        assert (
            "budget"
            in bot.say(site.serve("/scan.pdf", picture("PDF", pages=3), content_type="application/pdf")).text
        )
        for _ in range(6):
            bot.dream()
        assert pages_seen(cohere) == 2

        next_day()
        cohere.script("The word is cedar.")
        bot.dream()
    assert "cedar" in bot.show("articles/scan")


def test_a_picture_in_a_chat_past_the_cap_is_refused_plainly(cohere, monkeypatch):
    with Laptop() as world:
        world.start(**seeing(cohere, monkeypatch, daily_budget=0.01))
        sent = world.telegram.push_file("document", picture("PDF", pages=2), file_name="scan.pdf")
        assert "I couldn't read scan.pdf: the day's budget" in world.on_telegram(sent)
        assert (pages_seen(cohere), world.farley.jobs.dead_count()) == (1, 0)


@pytest.mark.parametrize(("key", "kept", "dollars"), [("secret", [], 0.006), (None, ["talk.wav"], 0)])
def test_a_recording_is_charged_by_the_minute_where_the_server_takes_a_key(monkeypatch, key, kept, dollars):
    monkeypatch.setattr("infra.readers.recordings.find_spec", lambda _: None)
    with Transcription() as speech:
        speech.script = ["One.", "Two.", "Three."]
        bot = Bot(**NO_MODELS, speech_url=speech.url, speech_key=key, daily_budget=0.007)
        assert slugs(bring(bot, {"talk.wav": wav(hum(90))})) == kept
    assert spent(bot.brain, datetime.now(bot.brain.zone).date()) == pytest.approx(dollars)
