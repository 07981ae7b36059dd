"""Query expansion helps where it can, and search does without it."""

import pytest

from infra import services
from tests.support.agents import in_process
from tests.support.bot import Bot
from tests.support.cohere import KEY

CAR = "The Volvo needs new tyres before winter."


@pytest.fixture
def bot(cohere):
    bot = Bot(cohere_key=KEY, cohere_url=cohere.url)
    for note in (CAR, "The boiler service is booked."):
        bot.say(note)
    return bot


def test_the_models_words_find_a_note_that_has_none_of_the_querys(bot, cohere):
    assert bot.search("car") == []
    cohere.script({"words": ["automobile", "Volvo", 7, "x" * 5000]}, endpoint="reword")
    assert [(one.snippet, one.why) for one in bot.search("car")] == [(CAR, ["rewording"])]


def test_what_the_query_itself_finds_stays_first(bot, cohere):
    cohere.script({"words": ["Volvo", "tyres", "winter"]}, endpoint="reword")
    assert [one.snippet for one in bot.search("boiler upkeep")] == ["The boiler service is booked.", CAR]


def test_a_query_whose_words_are_all_in_the_notes_makes_no_call(bot, cohere):
    assert bot.search("winter tyres")
    assert cohere.calls("reword") == []


@pytest.mark.parametrize("how", ["timeout", "disconnect", "rate_limit", "not_json"])
def test_a_model_that_is_down_is_given_up_on_and_then_left_alone(bot, cohere, monkeypatch, how):
    monkeypatch.setattr(services, "PATIENCE", 0.3)
    cohere.fail("reword", how, times=5)
    for _ in range(3):
        assert bot.search("spare tyres")[0].snippet == CAR
    assert len(cohere.calls("reword")) <= 1


@pytest.mark.parametrize(("tool", "argument"), [("search", "query"), ("recall", "query"), ("entity", "name")])
def test_an_agents_cheap_tools_ask_no_language_model(bot, cohere, tool, argument):
    with in_process(bot.farley) as agent:
        getattr(agent, tool)(**{argument: "car"})
    assert cohere.calls("reword") == []
