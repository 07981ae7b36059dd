"""Correcting, forgetting, undoing and erasing."""

import shutil

import pytest

from core.errors import Unavailable
from core.search.indexing import catch_up
from tests.support.bot import Bot, run

SECRET = "Yuki Tan is interviewing at Solace."


def everything_shown(bot):
    pages = [f"{page.slug} {page.title} {bot.show(page.slug)}" for page in bot.pages()]
    results = [one.model_dump_json() for one in bot.search("Yuki interviewing at Solace")]
    return " ".join([*pages, *results, bot.say("brief me on Yuki").model_dump_json()]).lower()


def stored_bytes(bot):
    return b"".join(
        path.read_bytes() for path in bot.farley.settings.home.rglob("*") if path.is_file()
    ).lower()


def test_the_forgotten_survives_no_night_import_or_reindexing(bot, tmp_path):
    note = tmp_path / "notes" / "team.md"
    note.parent.mkdir()
    note.write_text(f"Yuki Tan leads design at Harrow Labs. {SECRET}")
    run("import", note.parent)
    assert "solace" in everything_shown(bot)

    bot.say("forget that Yuki is interviewing at Solace")
    assert "solace" not in everything_shown(bot)

    bot.dream("2026-04-02T03:00")
    run("import", note.parent)
    assert "solace" not in everything_shown(bot)

    bot.dream("2026-04-09T03:00")
    note.write_text(f"A new first line.\n\n{note.read_text()}")
    run("import", note.parent)
    assert "solace" not in everything_shown(bot)

    bot.brain.index.set_mark(bot.brain.id, "")
    assert catch_up(bot.brain)
    assert "solace" not in everything_shown(bot)
    assert "harrow labs" in everything_shown(bot)
    assert b"solace" not in stored_bytes(bot)


@pytest.mark.parametrize(
    "messages",
    [
        ["forget that Yuki is interviewing at Solace", "erase it now", "yes"],
        ["permanently delete that Yuki is interviewing at Solace", "yes, erase it"],
        ["Permanently delete Yuki's interviewing at Solace", "yes"],
        ["forget everything about Yuki", "erase it", "yes"],
    ],
)
def test_erased_words_are_in_no_file(bot, messages):
    bot.say(f"{SECRET} She leads design at Harrow Labs. #solace")
    bot.say("is Yuki interviewing at Solace?")
    assert b"solace" in stored_bytes(bot)

    for message in messages:
        bot.say(message)

    assert b"interviewing" not in stored_bytes(bot)
    assert "erased" in bot.say("undo").text


def test_erasure_reaches_what_a_correction_and_a_renaming_had_kept(plain_bot):
    for message in [
        "Yuki Tan starts at Solace on Tuesday.",
        "sorry, I meant Thursday",
        "rename Yuki Tan to Yuki Sato",
        "permanently forget everything about Yuki",
        "yes",
    ]:
        plain_bot.say(message)

    assert b"yuki" not in stored_bytes(plain_bot)


def test_a_long_text_is_erased_from_its_blob(plain_bot):
    plain_bot.say(f"{SECRET}\n" + "The quarterly figures were read out at length.\n" * 2500)
    assert b"solace" in stored_bytes(plain_bot)

    plain_bot.say("permanently delete that Yuki is interviewing at Solace")
    plain_bot.say("yes")

    assert b"solace" not in stored_bytes(plain_bot)
    assert plain_bot.search("quarterly figures")


def test_forgetting_can_be_undone_for_a_week_and_is_then_erased(plain_bot, tmp_path):
    plain_bot.say(SECRET)
    plain_bot.say("forget that")
    plain_bot.dream("2026-04-08T03:00")
    later = Bot(
        home=shutil.copytree(plain_bot.farley.settings.home, tmp_path / "copy"), embedding_model="off"
    )

    assert SECRET in plain_bot.say("undo").text
    later.dream("2026-04-09T03:00")
    assert b"solace" not in stored_bytes(later)
    assert b"yuki" not in stored_bytes(later)


def test_one_clause_is_forgotten_and_the_rest_of_its_sentence_stays(bot):
    bot.say("Tom Baker has diabetes and loves sailing.")

    bot.say("forget that Tom has diabetes")
    brief = bot.say("tell me about Tom")

    assert "loves sailing" in brief.text
    assert "diabetes" not in brief.model_dump_json()


def test_what_was_said_twice_is_forgotten_twice(bot):
    bot.say("The vault code is 9921.", at="2026-03-01T10:00")
    bot.say("The vault code is 9921.", at="2026-03-20T10:00")

    bot.say("forget the vault code")

    assert not bot.say("what is the vault code?").found


def test_a_chore_that_sounds_like_a_command_is_a_note(bot):
    bot.say("The spring banner is on the website.")

    assert bot.say("remove the dead plants from the lobby").intent == "remember"
    assert bot.say("where is the spring banner?").found


def test_a_fragment_corrects_the_last_note_and_its_promise(bot):
    bot.say("I'll send Priya the deck on Tuesday.")

    bot.say("sorry, I meant Thursday")
    (promise,) = bot.say("what do I owe Priya?").commitments

    assert str(promise.due) == "2026-04-02"
    assert "Tuesday" not in bot.say("brief me on Priya").model_dump_json()


def test_a_correction_keeps_the_details_that_it_does_not_dispute(bot):
    bot.say("Met Dana Cole, CFO at Brill, about the audit.")

    bot.say("No, Dana works at Brillo, not Brill")

    assert bot.titles("company") == ["Brillo"]
    assert "works at [[companies/brillo|Brillo]], CFO" in bot.show("people/dana-cole")


def test_a_second_thought_about_somebody_else_changes_no_note(bot):
    bot.say("Zeynep Karaca works at Ondaline.")

    assert bot.say("Actually Paloma Iturbe has never worked at Ondaline.").intent == "remember"
    assert [page.title for page in bot.say("who works at Ondaline?").entities] == ["Zeynep Karaca"]


def test_forgetting_that_a_promise_was_kept_opens_it_again(plain_bot):
    plain_bot.say("I owe Priya the budget.")
    plain_bot.say("Sent Priya the budget.")

    plain_bot.say("undo")

    assert [one.status for one in plain_bot.say("what's open?").commitments] == ["open"]


@pytest.mark.parametrize(
    ("note", "request_"),
    [
        ("Mia Chen's phone is 415 555 0134 and her email is mia@acme.com.", "forget her phone number"),
        ("Mia Chen's number is 555 0134 and email mia@acme.com", "forget her phone number"),
        ("You can reach Mia Chen on +1 415 555 0134 or at mia@acme.com.", "forget Mia's number"),
        ("Mia Chen: 415-555-0134, mia@acme.com", "forget her phone number"),
        ("Met Mia Chen (mia@acme.com, (415) 555-0134) at the fair.", "forget Mia's mobile"),
        ("Mia Chen's phone and email are 415 555 0134 and mia@acme.com.", "forget her phone"),
        ("Mia Chen is at mia@acme.com, 415 555 0134.", "forget 415 555 0134"),
        ("王丽的电话是13800130134，邮箱是mia@acme.com。", "忘掉王丽的电话"),
    ],
)
def test_a_phone_number_goes_and_the_email_beside_it_stays(plain_bot, note, request_):
    plain_bot.say(note)
    [page] = [page for page in plain_bot.pages() if page.type == "person" and page.slug != "people/me"]

    reply = plain_bot.say(request_).text

    assert ("0134" in reply, "mia@acme.com" in reply) == (True, False)
    shown = plain_bot.show(page.slug)
    assert ("0134" in shown, "mia@acme.com" in shown) == (False, True)


def test_a_contact_detail_goes_wherever_it_was_said_and_nobody_elses_does(plain_bot):
    bot = plain_bot
    bot.say("Gina Ito's cell is 415 555 0102 and Hugo Judd's is 415 555 0103.")
    bot.say("Call Hugo on +1 415 555 0103, or write to hugo@judd.io.")
    bot.say("Hugo's passport number is 5550199887.")
    bot.say("My number is 415 555 0106, email sam@home.org")

    bot.say("forget Hugo's phone number")
    mine = bot.say("forget my phone number").text

    shown = bot.show("people/hugo-judd") + bot.show("people/gina-ito")
    assert [part in shown for part in ("0103", "0102", "hugo@judd.io", "5550199887")] == [False, *[True] * 3]
    assert ("0106" in mine, "sam@home.org" in mine) == (True, False)


@pytest.mark.parametrize(
    ("between", "after", "phone_is_back"),
    [
        ("thanks", "thanks", False),
        ("erase it now", "erase it now", False),
        ("thanks", "bring back 0134", True),
    ],
)
def test_two_forgettings_in_a_sentence_outlast_a_revision(plain_bot, tmp_path, between, after, phone_is_back):
    note = tmp_path / "mia.md"
    note.write_text("Mia Chen works at Acme, phone 415 555 0134, email mia@acme.com.")
    run("import", note)
    for message in ("forget Mia's phone number", between, "forget Mia's email", after):
        if "would be erased" in plain_bot.say(message).text:
            plain_bot.say("yes")

    note.write_text(f"A new first line.\n\n{note.read_text()}")
    run("import", note)

    shown = plain_bot.show("mia")
    assert [part in shown for part in ("at Acme", "0134", "mia@acme.com")] == [True, phone_is_back, False]


def test_a_number_keeps_its_plus_when_the_email_before_it_goes(plain_bot):
    plain_bot.say("Nora Oak: nora@oak.io, +1 415 555 0108")
    plain_bot.say("forget Nora's email")
    assert ": +1 415 555 0108" in plain_bot.show("people/nora-oak")


@pytest.mark.parametrize(
    ("note", "other"),
    [
        ("Dave's birthday is 2 March.", "Ellie's birthday is 9 June"),
        ("The alarm code is 9041 and the wifi password is spaniel77.", "the garage code is 1122"),
        ("My dentist appointment is on 12 May at 9am.", "Dave's dentist appointment is on 20 May at 2pm"),
        ("Dave's dentist appointment is on 12 May.", "my dentist appointment is on 20 May"),
    ],
)
def test_a_correction_about_something_else_takes_nothing_away(bot, note, other):
    bot.say(note)
    assert "saved this as a new one" in bot.say(f"Correction: {other}.").text
    assert note in bot.say("List my notes.").text


def test_a_correction_shows_the_old_words_and_the_new(bot):
    bot.say("Dave's birthday is 2 March.")
    bot.say("The bins go out on Tuesday.")
    assert "2 March" in bot.say("Correction: Dave's birthday is 3 March.").text
    bot.say("The alarm code is 9041.")
    assert bot.say("Correction: the alarm code is 9014.").text == (
        "Corrected: the alarm code is 9014.\nThat replaces “The alarm code is 9041.”"
    )


def test_a_payment_of_another_sum_keeps_no_promise(bot):
    bot.say("I'll pay the £500 deposit by 30 April.")
    bot.say("I booked the cottage, the deposit was £150.")
    assert "£500" in bot.say("What do I owe?").text
    bot.say("Paid the £500 deposit.")
    assert "£500" not in bot.say("What do I owe?").text


def test_a_search_that_fails_once_is_not_taken_for_finding_nothing(plain_bot):
    patch = pytest.MonkeyPatch()
    plain_bot.say("The shed code is 4471.")

    def fails_once(index, *arguments):
        patch.undo()
        raise Unavailable("down")

    patch.setattr(type(plain_bot.brain.index), "by_words", fails_once)
    with pytest.raises(Unavailable, match="Say it again later"):
        plain_bot.say("forget the shed code")
    assert "4471" in plain_bot.say("forget the shed code").text


@pytest.mark.parametrize(
    "correction",
    [
        "Correction: Ivo's surname is Brandt.",
        "Actually Ivo's surname is Brandt.",
        "Sorry, his last name is Brandt",
    ],
)
def test_a_new_surname_replaces_the_old_one_and_no_other_name(plain_bot, correction):
    plain_bot.say("Met Ivo Keller from Tidewell.")

    assert "Met Ivo Brandt from Tidewell." in plain_bot.say(correction).text
    assert "Ivo Brandt" in plain_bot.titles("person")


def test_a_surname_for_somebody_without_one_replaces_nothing(plain_bot):
    plain_bot.say("Met Ivo from Tidewell Systems.")
    plain_bot.say("Correction: Ivo's surname is Brandt.")

    assert "Tidewell Systems" in plain_bot.say("Where does Ivo work?").text


def test_making_a_note_public_is_undone_by_making_it_private_again(plain_bot):
    for message in ("keep this private: The attic leaks.", "Make that public.", "undo"):
        plain_bot.say(message)

    assert [(fact.quote, fact.visibility) for fact in plain_bot.facts()] == [("The attic leaks.", "private")]


def test_that_means_the_note_just_made_private_though_another_is_newer(plain_bot):
    for message in (
        "The attic leaks.",
        "The bins go out on Tuesday.",
        "Does the attic leak?",
        "Keep that private.",
    ):
        plain_bot.say(message)

    assert "The attic leaks." in plain_bot.say("make that public").text
    assert {fact.visibility for fact in plain_bot.facts()} == {"world"}
