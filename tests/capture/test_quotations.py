"""A quoted "I" is whoever is said to have spoken."""

import pytest

from core.language.speakers.quotations import is_quoted
from tests.support.files import bring


def residents(bot):
    homes = [fact for fact in bot.facts() if fact.predicate == "lives_in" and "Leeds" in fact.quote]
    return [bot.brain.memory.page(fact.subject).title for fact in homes]


@pytest.mark.parametrize(
    "note",
    [
        "Ana Ruiz said: 'I am moving to Leeds'.",
        "Ana Ruiz said ‘I’m at my parents’ house. I live in Leeds.’",
        'Met Ana Ruiz. She told me, "It is done. I live in Leeds."',
        "Met Ana Ruiz, who said “I live in Leeds”.",
        'Ana Ruiz called and said "I live in Leeds".',
        'Ana Ruiz from Halvern wrote to Tom Berg, "I live in Leeds".',
        '"I live in Leeds," said Ana Ruiz.',
        '"Good news. I live in Leeds!" Ana Ruiz told me.',
        "Message from Ana Ruiz:\n\n> Hello.\n> I live in Leeds.",
        "Ana Ruiz wrote:\n> I live in Leeds.",
        'Ana Ruiz: "I live in Leeds"',
    ],
)
def test_it_is_the_one_who_is_said_to_have_spoken(plain_bot, note):
    plain_bot.say("I live in Berlin.")
    plain_bot.say(f"Remember this: {note}")
    assert residents(plain_bot) == ["Ana Ruiz"]
    assert "Berlin" in plain_bot.say("Where do I live?").text


@pytest.mark.parametrize(
    "note",
    [
        'A man on the train said "I live in Leeds".',
        'Ana Ruiz\'s brother said, "I live in Leeds".',
        'Ana Ruiz was told, "I live in Leeds".',
        "Saw Ana Ruiz.\n\n> I live in Leeds.",
        'The card read "moved to Leeds, I love it".',
    ],
)
def test_otherwise_it_is_nobody_known(plain_bot, note):
    plain_bot.say(f"Remember this: {note}")
    assert not residents(plain_bot)


@pytest.mark.parametrize(
    "note",
    [
        'I told Ana Ruiz, "I live in Leeds".',
        'Ana Ruiz said "I quit". I live in Leeds.',
        '"I live in Leeds"',
        'Texted Ana Ruiz: "I live in Leeds"',
    ],
)
def test_the_owners_words_stay_theirs(plain_bot, note):
    plain_bot.say(f"Remember this: {note}")
    assert residents(plain_bot) == ["Sam Carter"]


@pytest.mark.parametrize(("hearer", "creditor"), [("me", "people/me"), ("Tom Berg", "people/tom-berg")])
@pytest.mark.parametrize("opening", ["", "I'm late. "])
def test_a_quoted_promise_is_owed_to_its_hearer(plain_bot, hearer, creditor, opening):
    plain_bot.say(f'Ana Ruiz told {hearer}, "{opening}I\'ll send you my CV by Monday."')
    promises = plain_bot.say("What did Ana promise?").commitments
    assert [(one.debtor, one.creditor) for one in promises] == [("people/ana-ruiz", creditor)]
    assert not plain_bot.say("What do I owe?").commitments


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        ('She said "I quit. ^My desk is free."', True),
        ('She said "^I quit', True),
        ("Colin:\n> ^I have a boat", True),
        ("王芳说：“^我住在上海。”", True),
        ('She said "I quit". ^I stayed.', False),
        ('Watched "^I Am Legend" again', False),
        ("Read '^I, Robot' on the train", False),
        ('The 27" screen is ^mine, and the 24" is not', False),
        ("Got 'em all, and ^I tidied the kids' room", False),
        ("Ana's sure that ^I'm at James' place", False),
        ('The wifi is called "^blue heron"', False),
        ("> [!note]\n> ^I live in Leeds.", False),
        ("", False),
    ],
)
def test_speech_is_told_from_titles_and_apostrophes(text, quoted):
    assert is_quoted(text.replace("^", ""), text.find("^")) is quoted


def test_a_quoted_i_answers_no_question_about_the_asker(bot):
    note = """Ana said: 'I am moving to Leeds'. Then she told me, "I'm allergic to cats."

Message from Colin Webb:

> I have a boat in Falmouth.

I take my coffee black.
"""
    bring(bot, {"coffee.md": note})
    for question in ("What am I allergic to?", "Where is my boat?", "Am I moving to Leeds?"):
        assert not bot.say(question).found, question
    assert "black" in bot.say("How do I take my coffee?").text


def test_a_quotation_that_is_the_owners_own_can_be_asked_for_and_forgotten(bot):
    bot.say('My wifi passphrase is "I love green turtles".')
    bot.say('"My passport number is X1234567."')
    assert "X1234567" in bot.say("What is my passport number?").text
    assert "green turtles" in bot.say("What is my wifi passphrase?").text
    bot.say("forget my wifi passphrase")
    assert not [fact for fact in bot.facts() if "turtles" in fact.quote]
