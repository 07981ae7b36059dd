"""Whatever tells something is kept, and the bot's own words never are."""

import pytest

from core.language.voice import voice
from core.memory.records import Source
from tests.support.bot import run
from tests.support.files import bring

NORAS = [
    "Met Nora Lindqvist, a designer at Fjord.",
    "Met Nora Haddad, a lawyer at Baker Law.",
    "Nora is vegan.",
]


def texts(bot):
    return [one.text for one in bot.brain.memory.every(Source)]


@pytest.mark.parametrize(
    "note",
    [
        "Met Oscar Diaz, a designer at Ikea.",
        "Lunch at Fjord",
        "first aid kit in car",
        "Met Nora Haddad",
        "need a lawyer",
        "2 more boxes",
    ],
)
def test_a_note_is_no_answer_to_which(plain_bot, note):
    for message in (*NORAS, note):
        plain_bot.say(message)

    assert note in texts(plain_bot)
    assert "Nora is vegan." in [fact.quote for fact in plain_bot.brain.memory.unclear()]


@pytest.mark.parametrize(
    "choice",
    [
        "Haddad",
        "nora haddad",
        "the lawyer",
        "2",
        "the second one",
        "I meant the one at Baker Law",
        "it's Haddad",
    ],
)
def test_nothing_but_a_choice_is_one(plain_bot, choice):
    for message in (*NORAS, choice):
        plain_bot.say(message)

    assert "vegan" in plain_bot.show("people/nora-haddad")
    assert choice not in texts(plain_bot)


@pytest.mark.parametrize(
    ("message", "news"),
    [
        ("Met Nina Rossi from Stripe, maybe a good hire?", "Nina Rossi from Stripe"),
        ("Tom quit. Who replaces him?", "Tom quit"),
        ("Summary of the call: they want SSO by June", "SSO by June"),
        ("Closed the Globex deal for 50k, should we celebrate?", "50k"),
        ("the boiler broke again should we replace it", "boiler broke"),
        ("did you know Petra used to row for Slovenia?", "Slovenia"),
        ("who covers nights now that Priya is on leave?", "on leave"),
        ("ask the vet - can the tablets go in his food?", "tablets"),
        ("who is taking the paint? two tins gone this morning", "two tins"),
        ("passport in safe", "in safe"),
        ("老李调去成都了，谁来接他？", "成都"),
    ],
)
def test_a_message_that_tells_and_asks_is_kept_and_says_so(plain_bot, message, news):
    plain_bot.say("My passport expires in May.")

    reply = plain_bot.say(message)

    assert any(news in fact.quote for fact in plain_bot.facts())
    assert reply.text.startswith(("Saved", "已保存"))


def test_the_question_in_a_note_is_answered_and_is_in_no_brief(plain_bot):
    plain_bot.say("Tom Baker works at Acme.")

    assert "Acme" in plain_bot.say("Tom quit smoking. Where does Tom work?").text

    brief = plain_bot.say("brief me on Tom").text
    assert ("quit smoking" in brief, "Where does" in brief) == (True, False)


@pytest.mark.parametrize(
    "question",
    [
        "Does Bea know the meeting moved to Thursday?",
        "Why did Joe Fry quit Acme yesterday?",
        "Should I take the 50k offer?",
        "tell me about your worst day - use this in interviews",
    ],
)
def test_an_unanswered_question_that_takes_news_for_granted_is_kept(plain_bot, question):
    assert "kept your message" in plain_bot.say(question).text
    assert texts(plain_bot) == [question]


def test_what_proves_to_be_only_a_request_is_kept_out_of_answers(plain_bot):
    plain_bot.say("Ana Ruiz is the CFO of Acme.")

    reply = plain_bot.say("seeing Ana at 3, what should I know?")

    assert (reply.intent, "kept your message" in reply.text) == ("brief", True)
    assert "seeing" not in plain_bot.say("brief me on Ana").text
    assert any("seeing Ana" in one.snippet for one in plain_bot.search("seeing Ana at 3"))


@pytest.mark.parametrize(
    "question",
    [
        "Where does Ana work?",
        "quick question, who is the CFO of Acme?",
        "Ana works where?",
        "Acme CFO",
        "Ana Ruiz's sister's name?",
        "Is it Acme, or Beta?",
    ],
)
def test_a_pure_question_is_not_kept(plain_bot, question):
    plain_bot.say("Ana Ruiz is the CFO of Acme.")
    plain_bot.say(question)
    assert len(texts(plain_bot)) == 1


@pytest.mark.parametrize(
    "request_",
    ["When is Fiona's birthday?", "brief me on Fiona", "forget the moon landing", "What is open?", "help"],
)
def test_the_bots_own_words_are_no_source(plain_bot, request_):
    plain_bot.say("Met Fiona Bell, buyer at Thistle.")
    reply = plain_bot.say(request_).text

    plain_bot.say(reply)
    plain_bot.say(reply.replace("\n", " "))
    plain_bot.say(f"{reply}\nFiona Bell keeps bees.")

    assert sorted(texts(plain_bot)) == ["Fiona Bell keeps bees.", "Met Fiona Bell, buyer at Thistle."]


def test_words_of_ones_own_that_the_bot_has_repeated_can_be_said_again(plain_bot):
    for message in ("The gate code is 4411.", "forget the gate code", "The gate code is 4411."):
        plain_bot.say(message)
    assert plain_bot.say("what is the gate code?").found


def test_text_past_the_limit_for_facts_is_reported(plain_bot, tmp_path):
    text = "The quarterly figures were read out at length.\n" * 7000
    (file := tmp_path / "long.md").write_text(text)

    assert "only its beginning" in plain_bot.say(text[:100_000]).text
    assert "only the beginning" in run("import", file).stdout
    assert not bring(plain_bot, {"short.md": text[:5000]}).imported[0].read_in_part


@pytest.mark.parametrize("secret", ["Zx**9[a](b)q", "**x**y[1]", "[[a|b]]_`c`"])
def test_quoted_words_are_shown_exactly(plain_bot, secret):
    plain_bot.say(f"Ana Ruiz's wifi password is {secret}")

    for shown in (
        plain_bot.say("What is Ana's wifi password?").text,
        plain_bot.say("brief me on Ana").text,
        plain_bot.search("wifi password")[0].snippet,
        plain_bot.show("people/ana-ruiz"),
        plain_bot.say("forget Ana's wifi password").text,
    ):
        assert secret in shown


def test_a_typed_number_in_brackets_is_no_citation(plain_bot):
    plain_bot.say("The proof is in Lemma [1] of the thesis.")
    reply = plain_bot.say("Where is the proof?")
    assert [reply.text[mark.start - 8 : mark.end] for mark in reply.marks] == [
        "thesis. [1]",
        "Sources\n[1] Your note, 1 Apr 2026",
    ]


def test_a_reply_that_is_pasted_back_is_answered_in_its_own_language(plain_bot):
    plain_bot.say("王丽在阿里巴巴工作。")

    assert plain_bot.say(plain_bot.say("王丽在哪里工作？").text).text == voice("zh")("echo")
