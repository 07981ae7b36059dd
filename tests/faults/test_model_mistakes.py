"""What the storm has found: a model's wrong answers, alone or with a failure halfway through a message."""

import pytest

from core.chat.dialogue.heard import hear
from core.chat.dialogue.router import handle
from core.errors import Conflict, Unavailable
from core.memory.records import Fact, Page, Source
from core.signals import Address, Message, Speaker
from tests.faults.weather import Killed
from tests.support.model_bot import Known, ModelBot, claim, with_ids

GATE, LOCKER = "The gate code is 4471.", "The locker phrase is marzipan."
LUNCH = "Had lunch with Ngozi Okafor."


@pytest.fixture
def bot(cohere):
    bot = ModelBot(cohere)
    bot.say(GATE)
    bot.say(LOCKER)
    return bot


def visible(bot):
    return sorted(one.readable for one in bot.brain.memory.every(Source) if one.live)


def deliver(bot, text, does=None, **reading):
    """Each call with the same text is a delivery of the same message."""
    if does:
        bot.cohere.script(with_ids({"does": does, **reading}), endpoint="read")
    origin = Address(channel="terminal", room="")
    message = Message(id=text, text=text, at=bot.now, speaker=Speaker(id="me"), origin=origin)
    return handle(bot.brain, hear(bot.brain, message))


def fail_once(bot, monkeypatch, error, when):
    """Fails the first commit that has a write which `when` picks."""
    store, commit = bot.farley.store, bot.farley.store.commit

    def failing(partition, writes):
        if any(map(when, writes)):
            monkeypatch.setattr(store, "commit", commit)
            raise error
        commit(partition, writes)

    monkeypatch.setattr(store, "commit", failing)


def has(field, value):
    return lambda write: f"'{field}': {value!r}" in str(write.value)


def test_a_note_with_the_word_forget_in_it_hides_nothing(bot):
    bot.read("Don't forget the kettle.", "forget", removals=[{"note": Known("4471")}])
    assert visible(bot) == ["Don't forget the kettle.", GATE, LOCKER]


def test_a_message_that_only_the_model_calls_a_request_is_shown_before_a_yes_takes_it(bot):
    offered = bot.read("The kettle is broken.", "forget", removals=[{"note": Known("4471")}])
    bot.say("yes")
    assert "• The kettle is broken." in offered.text
    assert visible(bot) == [LOCKER]


def test_where_the_model_and_the_rules_pick_different_notes_to_forget_both_are_offered(bot):
    reply = bot.read("forget marzipan", "forget", removals=[{"note": Known("4471")}])
    assert f"1. {LOCKER}\n2. {GATE}" in reply.text
    bot.say("1")
    assert visible(bot) == [GATE]


@pytest.mark.parametrize("does", ["tell", "ask", "correct"])
def test_a_request_to_forget_that_the_model_misses_is_offered(bot, does):
    bot.read("forget marzipan", does)
    bot.say("yes")
    assert visible(bot) == [GATE]


def test_a_request_that_one_delivery_kept_goes_with_the_words_that_the_next_forgets(bot):
    deliver(bot, "forget marzipan", "tell")
    deliver(bot, "forget marzipan")
    deliver(bot, "yes")
    assert visible(bot) == [GATE]


def test_a_page_that_the_model_made_of_a_request_is_not_what_it_asks_to_forget(bot):
    bot.say(promise := "I promised Omar Haddad the zabrology report by Friday.")
    deliver(bot, "forget zabrology", "tell", names=[{"name": "zabrology"}])
    assert "Zabrology" in bot.titles("person")
    assert promise in deliver(bot, "forget zabrology").text
    deliver(bot, "yes")
    assert (visible(bot), "Zabrology" in bot.titles("person")) == ([GATE, LOCKER], False)


def test_a_note_with_a_negation_corrects_nothing_unasked(bot):
    mistake = {"note": Known("4471"), "wrong": "gate", "right": "fair"}
    reply = bot.read("Ana is not going to the fair.", "correct", corrections=[mistake])
    assert (visible(bot), "yes" in reply.text) == (["Ana is not going to the fair.", GATE, LOCKER], True)


def test_a_correction_that_names_its_mistake_changes_no_other_words(bot):
    mistake = {"note": Known("marzipan"), "wrong": "marzipan", "right": "5582"}
    bot.read("Correction: it's 5582, not 4471.", "correct", corrections=[mistake])
    assert LOCKER in visible(bot)


def test_a_corrections_value_is_kept_though_the_model_passes_over_it(bot):
    mistake = {"note": Known("marzipan"), "wrong": "marzipan", "right": "it's"}
    bot.read("no, it's 5582", "correct", corrections=[mistake])
    assert "5582" in str(visible(bot))


def test_a_correction_that_one_delivery_kept_as_a_note_still_gets_its_copy(bot):
    deliver(bot, "The rent is 900 a month.")
    deliver(bot, "Correction: the rent is 950", "tell")
    deliver(bot, "Correction: the rent is 950")
    assert visible(bot) == [GATE, LOCKER, "The rent is 950 a month."]


def test_a_corrected_copy_is_never_saved_without_its_repair(bot, monkeypatch):
    text, mistake = (
        "I got the locker wrong, sorry: nougat",
        {"note": Known("marzipan"), "wrong": "marzipan", "right": "nougat"},
    )
    fail_once(bot, monkeypatch, Killed(), has("kind", "correct"))
    with pytest.raises(Killed):
        deliver(bot, text, "correct", corrections=[mistake])
    deliver(bot, text, "correct", corrections=[mistake])
    assert sum(one.startswith("The locker") for one in visible(bot)) == 1


def test_a_reading_that_was_cut_short_is_replaced_by_the_next(bot, monkeypatch):
    def promising(what):
        return {"does": "tell", "promises": [{"quote": "Kettle needs descaling.", "by": "me", "what": what}]}

    fail_once(bot, monkeypatch, Killed(), has("by_model", True))
    with pytest.raises(Killed):
        deliver(bot, "Kettle needs descaling.", **promising("descale kettle"))
    bot.cohere.script(promising("fix kettle"), endpoint="read")
    bot.dream()
    assert [one.value for one in bot.brain.memory.open_promises()] == ["fix kettle"]


def test_the_model_waits_for_the_rules_reading(bot, monkeypatch):
    fail_once(bot, monkeypatch, Unavailable("Throttled."), has("quote", "The kettle is broken."))
    bot.read("The kettle is broken.")
    bot.dream()
    assert "The kettle is broken." in [fact.quote for fact in bot.facts()]


def test_a_promise_opens_with_no_word_of_another_note(bot):
    bot.read("Must ring Ana.", promises=[{"quote": "Must ring Ana.", "by": "me", "what": "marzipan Ana"}])
    assert [one.value for one in bot.brain.memory.open_promises()] == ["Must ring Ana."]


@pytest.mark.parametrize("name", ["me", "spare key", "The spare"])
def test_ordinary_words_make_no_person(bot, name):
    bot.read("The spare key is with me.", names=[{"name": name}])
    assert [page.title for page in bot.brain.memory.every(Page) if page.handles] == []


@pytest.mark.parametrize(
    "text", ["Ana said that the codeword is zabrology.", "ana said the codeword is zabrology"]
)
def test_a_clause_between_two_unknown_words_makes_no_person(bot, text):
    bot.read(text, names=[{"name": "codeword is zabrology"}])
    assert "Zabrology" not in str(bot.titles("person"))


@pytest.mark.parametrize(
    ("text", "name", "type"),
    [
        ("met joost van der berg", "joost van der berg", "person"),
        ("met minh do", "minh do", "person"),
        ("Met joost van der berg.", "joost van der berg", "person"),
        ("Rang the Bank of Ireland.", "Bank of Ireland", "company"),
        ("rang the bank of ireland", "bank of ireland", "company"),
    ],
)
def test_a_name_may_have_small_words(bot, text, name, type):
    bot.read(text, names=[{"name": name, "type": type}])
    assert name.lower() in [title.lower() for title in bot.titles(type)]


@pytest.mark.parametrize("request_words", ["lunch with Ada", "lunch with Ad"])
def test_a_request_that_cuts_a_name_files_nothing_under_a_namesake(bot, request_words):
    bot.read(LUNCH, names=[{"name": "Ngozi Okafor"}])
    bot.read("Had lunch with Ada Okafor.", "tell_and_ask", request=request_words)
    assert "Ada" not in bot.show("people/ngozi-okafor")
    bot.read("forget the lunch with Ngozi", "forget", removals=[{"note": Known("Ngozi")}])
    assert "Ngozi Okafor" not in bot.titles("person")


def test_a_page_is_not_made_over_into_anothers_twin(bot):
    bot.read("Met Omar Haddad.", names=[{"name": "Omar Haddad"}])
    bot.read("Omar fixed the tap.", "tell", names=[{"name": "Omar"}])
    bot.read("Omar Haddad rang.", names=[{"name": "Omar Haddad", "page": Known('"name": "Omar",', "pages")}])
    assert bot.titles("person").count("Omar Haddad") == 1


def test_a_page_that_the_model_names_and_says_nothing_of_is_not_kept(bot):
    bot.read(
        "The marzipan deal is off.",
        names=[{"name": "marzipan deal", "type": "deal"}, {"name": "marzipan deal", "page": "me"}],
    )
    assert bot.titles("deal") == []


def test_a_page_from_a_reading_that_was_cut_short_is_forgotten_with_its_note(bot, monkeypatch):
    fail_once(bot, monkeypatch, Killed(), has("pinned", True))
    with pytest.raises(Killed):
        deliver(bot, "The nougat deal is off.", "tell", names=[{"name": "nougat deal", "type": "deal"}])
    assert bot.titles("deal") == ["Nougat Deal"]
    bot.read("forget the note that says nougat is off", "forget", removals=[])
    assert bot.titles("deal") == []


def test_a_cancelled_commit_of_the_owners_page_is_tried_again(plain_bot, monkeypatch):
    fail_once(plain_bot, monkeypatch, Conflict("Cancelled."), has("slug", "people/me"))
    assert plain_bot.say("I promised Omar the deck by Friday.").commitments


@pytest.fixture
def misfiled(bot):
    """The model files a note under somebody whom it has nothing to do with."""
    bot.read(LUNCH, names=[{"name": "Ngozi Okafor"}])
    bot.read("The kettle is broken.", names=[{"name": "Ngozi Okafor", "page": Known("Ngozi", "pages")}])
    assert "kettle" in bot.show("people/ngozi-okafor")


@pytest.mark.usefixtures("misfiled")
def test_forgetting_a_page_asks_before_it_takes_what_only_the_model_filed_there(bot):
    assert "yes" in bot.say("forget Ngozi Okafor").text
    assert "The kettle is broken." in visible(bot)


@pytest.mark.usefixtures("misfiled")
def test_a_misfiled_note_keeps_no_forgotten_name_and_outlives_its_erasure(bot):
    bot.read("forget the lunch", "forget", removals=[{"note": Known("lunch")}])
    assert "Ngozi Okafor" not in bot.titles("person")
    bot.dream("2026-05-01T03:00")
    assert "The kettle is broken." in [fact.quote for fact in bot.brain.memory.every(Fact)]


def test_a_name_that_no_note_has_is_not_shown_though_the_checker_approves(bot):
    false = claim("The gate code is 4471, says Zabrowski.", GATE)
    assert "Zabrowski" not in bot.ask("What is the gate code?", false).text
    assert "Zabrowski" not in bot.ask("What is the shed code?", found=False, missing="Ask Zabrowski.").text


def test_a_question_that_is_half_codes_is_still_english(bot):
    false = claim("The gate code is 4471, says Zabrowski.", GATE)
    assert "Zabrowski" not in bot.ask("What about xkcdqqq?", false).text


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What is the gate code?", "Your gate's passcode is currently 4471."),
        ("¿Cuál es el código de la puerta?", "El código de la puerta es 4471."),
        ("Wie lautet der Torcode?", "Der Torcode lautet unverändert 4471."),
    ],
)
def test_other_words_and_other_languages_are_shown(bot, question, answer):
    assert bot.ask(question, claim(answer, GATE)).text.startswith(answer)


@pytest.mark.parametrize(("text", "shown"), [("It is 4471 \ud83d", "It is 4471 ?"), (" ", GATE)])
def test_half_a_character_or_an_empty_claim_never_reaches_the_chat(bot, text, shown):
    assert bot.ask("What is the gate code?", claim(text, GATE)).text.startswith(shown)
