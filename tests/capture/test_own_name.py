"""Telling the bot your own name, and asking about yourself."""

import pytest

from core.chat.dialogue import router
from core.memory.records import new_id
from core.signals import Address, Message, Speaker
from tests.support.bot import Bot, run, run_json


@pytest.fixture
def newcomer():
    return Bot(owner_name="", embedding_model="off", rerank_model="off")


def names(bot):
    return bot.say("what's my name?").text.partition("\n")[0]


@pytest.mark.parametrize(
    ("message", "name"),
    [
        ("My name is Sam Ortiz", "Sam Ortiz"),
        ("my name's sam ortiz", "Sam Ortiz"),
        ("call me Sam", "Sam"),
        ("You can call me Zorvan from now on.", "Zorvan"),
        ("Hi, I'm Ana de Souza and I like tea.", "Ana de Souza"),
        ("我叫王芳", "王芳"),
        ("叫我小王就好", "小王"),
    ],
)
def test_the_own_page_takes_the_name_and_no_stranger_gets_one(newcomer, message, name):
    assert name in newcomer.say(message).text
    assert [(page.slug, page.title) for page in newcomer.pages("person")] == [("people/me", name)]
    assert names(newcomer) == f"You are {name}."


def test_words_that_only_look_like_an_introduction_name_nobody(newcomer):
    for message in (
        "Call me Monday",
        "call me ASAP",
        "call me crazy, but the plan works",
        "I'm Polish",
        "I'm Ana's manager",
        "My name is on the list",
        "He said: my name is Tom Reid",
        "Hello,\nMy name is Tom Reid and I am a recruiter.",
        "我叫了外卖",
        "我叫王芳来",
    ):
        newcomer.say(message)
    newcomer.say("My name is Ines Duarte", forwarded_from="")

    assert names(newcomer).startswith("I don't know your name")


def test_a_file_names_nobody(tmp_path):
    (letter := tmp_path / "letter.txt").write_text("My name is Ines Duarte")
    run("import", letter)

    assert "Ines" not in run_json("say", "who am I?")["text"]


def test_notes_that_use_either_name_are_about_the_speaker(newcomer):
    for message in (
        "My name is Sam Ortiz. Call me Sammy.",
        "Sammy works at Acme.",
        "I'm allergic to peanuts.",
    ):
        newcomer.say(message)
    newcomer.say("I'm moving to Oslo.", forwarded_from="Ines Duarte")
    newcomer.say("I'll send Ines the deck by Friday.")

    about = newcomer.say("what do you know about me?")

    assert about.text.startswith("You are Sam Ortiz, and go by Sammy.")
    assert [word in about.text for word in ("Acme", "peanuts", "Oslo", "deck")] == [True, True, False, False]
    assert [page.title for page in newcomer.say("where does Sam Ortiz work?").entities] == ["Acme"]


def test_a_name_goes_and_comes_back_with_its_note(newcomer):
    newcomer.say("My name is Sam Ortiz")
    newcomer.say("My name is Tom Reid")
    assert names(newcomer) == "You are Tom Reid."
    newcomer.say("undo")
    assert names(newcomer) == "You are Sam Ortiz."
    newcomer.say("forget my name")
    assert newcomer.titles("person") == ["Me"]
    newcomer.say("undo")
    assert names(newcomer) == "You are Sam Ortiz."
    newcomer.say("permanently delete my name")
    newcomer.say("yes")
    assert newcomer.titles("person") == ["Me"]


def test_the_name_in_the_settings_stays_the_title():
    bot = Bot(owner_name="Samuel Ortiz", embedding_model="off", rerank_model="off")
    assert names(bot) == "You are Samuel Ortiz."

    bot.say("call me Sam")

    assert names(bot) == "You are Samuel Ortiz, and go by Sam."


def test_in_a_room_it_is_the_speakers_page_that_takes_the_name(newcomer):
    def say(text):
        speaker, room = Speaker(id="U1", name="Katarzyna Nowak"), Address(channel="slack", room="C1")
        message = Message(id=new_id(), text=text, at=newcomer.now, speaker=speaker, origin=room, shared=True)
        return router.say(newcomer.brain, message)

    say("Call me Kasia")

    assert say("who am I?").text == "You are Katarzyna Nowak, and go by Kasia."
    assert newcomer.titles("person") == ["Katarzyna Nowak"]
