"""Questions that describe somebody, beyond what the stories can show: in search, in rooms and for agents."""

import pytest

from core.answer.answer import as_reply
from core.answer.inquiry import inquire
from core.answer.routes import ask
from core.chat.dialogue import router
from core.facts.visibility import public
from core.memory.records import new_id
from core.signals import Address, Message, Speaker
from tests.support.files import bring, card


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("who is my lawyer?", "Priya Nair"),
        ("who is my lawyer's husband?", "Casper Wrenn"),
        ("where does my lawyer live?", "Leeds"),
    ],
)
def test_search_puts_the_one_described_first(plain_bot, query, first):
    plain_bot.say("Priya Nair is my lawyer.")
    plain_bot.say("Priya is married to Casper Wrenn.")
    plain_bot.say("Priya lives in Leeds.")

    assert plain_bot.search(query)[0].title == first


def test_a_misspelt_name_outranks_names_that_are_only_as_foreign(bot):
    bot.say("Marcus Lindqvist left Stripe after a long and difficult year in payments.")
    for name in ["Jonas Kruger", "Lars Eriksen", "Hannah Weiss"]:
        bot.say(f"{name} called.")

    assert "Marcus" in bot.search("something on Markus")[0].title


def test_the_new_holder_of_a_role_is_the_one_meant(bot):
    bot.say("My dentist is Ilse Brandvold. Her number is 07700 900111", "2025-01-05T10:00")
    bot.say("My new dentist is Casper Wrenn. His number is 07700 900222", "2026-02-05T10:00")

    reply = bot.say("what's my dentist's number?")

    assert "900222" in reply.text
    assert "900111" not in reply.text


def test_a_forgotten_role_leads_nowhere(bot):
    bot.say("Osric's number is 07700 900456")
    bot.say("My landlord is Osric Vane.")
    bot.say("forget that")

    assert not bot.say("what's my landlord's number?").found


def test_each_step_is_cited_to_its_own_note(plain_bot):
    notes = ["Tom's number is 07700 900456", "Ana is married to Tom Baker.", "Ana Ruiz is my sister."]
    for note in reversed(notes):
        plain_bot.say(note)

    reply = plain_bot.say("what's my sister's husband's number?")

    assert [(one.number, one.quote) for one in reply.sources] == list(enumerate(notes, 1))


def test_a_shop_is_forgotten_in_notes_that_were_filed_under_its_namesake(plain_bot):
    plain_bot.say("Joe Marsh is my neighbour.")
    plain_bot.say("Raj Patel works at Joe's Pizza.")
    bring(plain_bot, {"companies/Joe's Pizza.md": "Open until eleven."})

    assert "Raj Patel works at" in plain_bot.say("forget everything about Joe's Pizza").text


def test_a_private_role_leads_an_agent_nowhere(bot):
    bot.say("Osric Vane's number is 07700 900456")
    bot.say("keep this private: my therapist is Osric Vane")

    theirs = as_reply(ask(inquire(public(bot.brain), "what's my therapist's number?", bot.now)))

    assert "Osric" not in theirs.model_dump_json()
    assert "900456" in bot.say("what's my therapist's number?").text


def test_in_a_room_each_has_their_own_landlord(bot):
    def say(name, text):
        speaker, room = Speaker(id=name, name=name), Address(channel="slack", room="general")
        message = Message(id=new_id(), text=text, at=bot.now, speaker=speaker, origin=room, shared=True)
        return router.say(bot.brain, message)

    say("Ilse Brandvold", "My landlord is Osric Vane.")
    say("Ilse Brandvold", "Osric's number is 07700 900456")
    say("Casper Wrenn", "The offsite is on Friday.")

    assert "900456" in say("Ilse Brandvold", "what's my landlord's number?").text
    assert not say("Casper Wrenn", "what's my landlord's number?").found


def test_a_card_gives_a_number_and_a_role(plain_bot):
    bring(plain_bot, {"helen.vcf": card("FN:Helen Marsh", "TITLE:Staff nurse", "TEL:+44 7700 900123")})
    assert "+44 7700 900123" in plain_bot.say("What's Helen's number?").text
    assert "what they do" not in plain_bot.say("Brief me on Helen").text
