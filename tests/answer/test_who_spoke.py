"""Who took part in a transcript, and who said what was just answered."""

import pytest

from tests.support.files import bring

CALL = """---
title: Lisbon planning
date: 2026-03-02
---
Nina Patel: Morning all. The budget is 40,000 euros.
Tom Reyes: I moved to Leeds last month, by the way.
Nina Patel: Good. Can you still travel?
Olga Berg: I will book the flights.
Tom Reyes: Yes, I can.
"""


@pytest.mark.parametrize(
    "question",
    ["Who attended the Lisbon call?", "Who was at Lisbon planning?", "who spoke in the planning meeting"],
)
def test_a_transcripts_speakers_are_those_who_attended(bot, question):
    bring(bot, {"call.md": CALL})
    reply = bot.say(question)
    assert "Nina Patel [1], Tom Reyes [1] and Olga Berg [1]" in reply.text
    assert "Olga Berg: I will book the flights." in [source.quote for source in reply.sources]


@pytest.mark.parametrize("question", ["Who was in Lisbon?", "Who attended the Porto call?"])
def test_a_word_of_its_title_or_another_meeting_does_not_mean_that_transcript(bot, question):
    bring(bot, {"call.md": CALL})
    assert "Olga Berg [1]" not in bot.say(question).text


@pytest.mark.parametrize("follow_up", ["Who told me that?", "says who?", "Where did you get that from?"])
def test_it_says_who_said_its_last_answer(bot, follow_up):
    bring(bot, {"call.md": CALL})
    bot.say("Where did Tom move to?")
    assert bot.say(follow_up).text.startswith("Tom Reyes said it.\nTom Reyes: I moved to Leeds")


def test_after_no_answer_there_is_nobody_who_said_it(bot):
    bot.say("Sam told me that the office closes on Friday.")
    bot.say("What is the wifi password?")
    assert not bot.say("Who told me that?").found
    assert "Sam" in bot.say("Who told me that the office closes?").text
