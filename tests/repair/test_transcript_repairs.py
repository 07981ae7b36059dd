"""Forgetting and correcting inside a conversation, where a label says whose the words are."""

import pytest

from core.memory.records import Page
from tests.support.files import bring

MEETING = """# Planning, 2 March 2026

**Sam Carter:** Ilse, how did the interviews go?
**Ilse Brandt:** I liked Jonas Keller.
**Omar Haddad:** I preferred Amara Diallo.
**Lucy Chen:** Jonas is asking for $185,000. Amara can start on April 16.
**Sam Carter:** Next, the offsite. What is the door code at the lodge?
**Omar Haddad:** 7391
**Ilse Brandt:** One more thing. My flight to Lisbon leaves on Friday at 9am.
**Lucy Chen:** We also spoke to Northwind. They quoted us $18 per seat.
"""


@pytest.fixture(autouse=True)
def meeting(bot):
    bring(bot, {"2026-03-02-planning.md": MEETING})


def text_of(bot):
    (page,) = (page for page in bot.brain.memory.every(Page) if page.slug == "2026-03-02-planning")
    return bot.brain.memory.sources_of(page.id)[0].readable


def test_the_rest_of_a_turn_stays_its_speakers(bot):
    bot.say("Forget how much Jonas is asking for.")
    assert "185,000" not in text_of(bot)
    assert "Diallo.\n**Lucy Chen:** Amara can start on April 16.\n" in text_of(bot)
    assert bot.say("When can Amara start?").text.startswith("Lucy Chen")


def test_a_label_stays_when_the_file_is_imported_again(bot):
    bot.say("Forget how much Jonas is asking for.")
    bring(bot, {"2026-03-02-planning.md": f"{MEETING}**Sam Carter:** Thanks, all.\n"})
    assert "185,000" not in bot.say("How much is Jonas asking for?").text
    assert bot.say("When can Amara start?").text.startswith("Lucy Chen")


def test_forgetting_a_speaker_leaves_none_of_their_words_to_another(bot):
    bot.say("Forget everything about Lucy Chen.")
    assert not any(word in text_of(bot) for word in ("Lucy", "April 16", "per seat"))
    assert "Amara Diallo.\n**Sam Carter:**" in text_of(bot)


def test_a_reply_is_forgotten_with_the_question_that_names_it(bot):
    assert "7391" in bot.say("Forget the door code.").text
    assert "7391" not in text_of(bot)
    bot.say("undo")
    assert "7391" in bot.say("What is the door code at the lodge?").text


@pytest.mark.parametrize("text", ["the offsite is in Monterey", "Northwind has 240 seats"])
def test_a_word_in_common_does_not_make_a_sentence_the_mistake(bot, text):
    assert "saved this as a new one" in bot.say(f"Correction: {text}.").text
    assert text_of(bot) == MEETING.strip()


def test_a_corrected_sentence_is_shown_and_stays_its_speakers(bot):
    reply = bot.say("Correction: the flight to Lisbon leaves at 11am, not 9am.")
    assert "That replaces “My flight to Lisbon leaves on Friday at 9am.”" in reply.text
    answer = bot.say("When does Ilse's flight leave?").text
    assert "11am" in answer
    assert "9am" not in answer
