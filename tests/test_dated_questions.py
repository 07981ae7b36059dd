"""Questions that name a day, put to notes and chats that only say "yesterday"."""

import pytest

from tests.support.files import bring

DIARY = {
    2: "Bought a kettle.",
    11: "Bought a monstera for the hall.",
    14: "Bought a doormat at the market.",
    21: "Flew to Lisbon today for the offsite.",
    28: "Had dinner at Brat with Tom Okafor last night.",
}
CHATS = {
    "2024-03-17": """Noor: What's new, Piet?
Piet: The boiler is still making that noise. Oh, and yesterday I went bowling and got two strikes.
Noor: Show-off. I planted the tomatoes on Monday.
Piet: Far too early, they will freeze.
""",
    "2024-04-24": """Noor: You are limping in that video.
Piet: I twisted my ankle playing squash two weeks ago today.
Noor: Ouch. I am reading a book about octopuses.
Piet: Yesterday I repainted the kitchen, on one leg.
""",
}


def in_march(day):
    return f"2026-03-{day:02}T18:00"


@pytest.fixture
def diary(bot):
    for day, note in DIARY.items():
        bot.say(note, in_march(day))
    return lambda question: bot.say(question, in_march(31))


@pytest.fixture
def chats(bot):
    bring(bot, {f"{day}.md": f"---\ndate: {day}\n---\n{text}" for day, text in CHATS.items()})
    return bot.say


@pytest.mark.parametrize(
    ("days", "bought"),
    [
        ("between March 8 and March 15", {"monstera", "doormat"}),
        ("between 8 and 15 March 2026", {"monstera", "doormat"}),
        ("from March 1 to 5", {"kettle"}),
        ("on March 13-15", {"doormat"}),
        ("before March 5", {"kettle"}),
        ("since March 12", {"doormat"}),
        ("in the first week of March", {"kettle"}),
    ],
)
@pytest.mark.parametrize("opening", ["What did I buy", "What happened"])
def test_a_stretch_of_days_is_taken_whole(diary, opening, days, bought):
    text = diary(f"{opening} {days}?").text
    assert {thing for thing in ("kettle", "monstera", "doormat") if thing in text} == bought


def test_an_empty_stretch_is_named_by_both_of_its_ends(diary):
    reply = diary("What happened between February 20 and February 26?")
    assert (reply.found, reply.text) == (False, "I have nothing for 20 Feb 2026 to 26 Feb 2026.")


def test_a_note_answers_for_the_day_that_it_tells_of_and_no_other(diary, checker):
    assert "Tom Okafor" in diary("Who did I have dinner with on March 27?").text
    assert not diary("Who did I have dinner with on March 3?").found
    assert "Lisbon" in diary("Where was I on March 21?").text


def test_a_remark_answers_for_the_day_that_it_tells_of(chats):
    assert "bowling" in chats("What did Piet do on March 16, 2024?").text
    assert "tomatoes" in chats("What was Noor doing on 11 March 2024?").text
    assert "twisted my ankle" in chats("What happened to Piet on 10 April 2024?").text
    assert not chats("What did Piet do on 5 August 2024?").found


def test_a_remark_from_long_before_the_day_comes_with_a_warning(chats):
    reply = chats("Which room did Piet repaint in April 2025?")
    assert "kitchen" in reply.text
    assert [gap.kind for gap in reply.gaps] == ["stale"]
    assert "24 Apr 2024" in reply.gaps[0].text
    assert "stale" not in [gap.kind for gap in chats("Which room did Piet repaint in April 2024?").gaps]
