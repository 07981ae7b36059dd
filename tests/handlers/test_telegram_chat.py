"""A Telegram conversation, from the webhook to the reply."""

from datetime import UTC, date, datetime, timedelta
from unittest.mock import patch

import pytest

from core.errors import Unavailable
from tests.support import gateway
from tests.support.site import article
from tests.support.speech import voice_note
from tests.support.telegram import refusal

MARCH, SEPTEMBER = datetime(2026, 3, 10, 9, tzinfo=UTC), datetime(2026, 9, 14, 9, tzinfo=UTC)
GROUP = -1001


def notes(world):
    return sorted(page.title for page in world.bot.pages("note"))


@pytest.mark.parametrize("command", ["/start", "/help", "/help@FarleyBot"])
def test_help_teaches_by_example_and_shows_typing(world, command):
    assert "Alice" in world.tell(command)
    assert world.telegram.actions == ["sendChatAction"]


def test_an_unusable_update_is_acknowledged(world):
    event = gateway.from_telegram({"update_id": 1, "message": {"text": "marzipan"}})
    assert [world.post("Telegram", one)["statusCode"] for one in (event, event | {"body": "{"})] == [200, 200]
    assert world.post("Telegram", event | {"body": "x" * 1_000_001})["statusCode"] == 413


def test_a_long_forward_is_about_its_author(world):
    text = (
        "The quarter went much as planned, and there is little to add. " * 145
        + "I am leaving Tarn Labs in June."
    )
    world.on_telegram(world.telegram.push_forward(text, author="Kofi Osei", written=MARCH))
    assert "leaving Tarn Labs" in world.bot.show("people/kofi-osei")
    assert "leaving Tarn Labs" not in world.bot.show("people/me")


def test_a_forwards_dates_count_from_when_it_was_written(world):
    forward = world.telegram.push_forward(
        "Signed with Kestrel yesterday.", author="Ola Brandt", written=MARCH, at=SEPTEMBER
    )
    world.on_telegram(forward)
    assert {(fact.day, fact.learned) for fact in world.bot.facts()} == {(date(2026, 3, 9), SEPTEMBER)}


def test_a_comment_and_its_forwards_stay_together(world):
    telegram, url = world.telegram, world.site.serve("/launch", article("Launch", "It flew. " * 60))
    world.on_telegram(
        telegram.push_text("ask Ravi about this", at=SEPTEMBER),
        telegram.push_forward("The launch moved to May.", author="Ola Brandt", written=MARCH, at=SEPTEMBER),
        telegram.push_forward(
            "🚀 details",
            author="Kofi Osei",
            written=MARCH,
            links={"details": url},
            at=SEPTEMBER + timedelta(seconds=1),
        ),
        telegram.push_forward(
            "Unrelated.", author="Ola Brandt", written=MARCH, at=SEPTEMBER + timedelta(minutes=1)
        ),
    )

    [together] = [page for page in world.bot.pages("note") if "Ravi" in page.title]
    body = world.bot.show(together.slug)
    assert all(part in body for part in ("ask Ravi", "moved to May", url, "Ola Brandt", "Kofi Osei"))
    assert len(notes(world)) == 2
    assert len(world.site.requests) == 1


def test_an_albums_captions_share_a_page_and_its_failures_one_reply(world):
    captions = ["Whiteboard from the Porto offsite", None, "The pricing sketch"]
    album = [
        world.telegram.push_file("photo", bytes(range(256)), caption=one, media_group_id="7")
        for one in captions
    ]
    replies = world.on_telegram(*album)
    assert notes(world) == captions[:1]
    assert world.bot.search("pricing sketch")
    assert replies.count("couldn't read") == 1


def test_a_contact_becomes_a_person(world):
    card = "BEGIN:VCARD\r\nitem1.EMAIL;type=WORK:alice@acme.example\r\nORG:Acme;\r\nEND:VCARD"
    world.tell(
        None,
        contact={"phone_number": "+14155550177", "first_name": "Alice", "last_name": "Wang", "vcard": card},
    )
    page = world.bot.show("people/alice-wang")
    assert all(part in page for part in ("+14155550177", "alice@acme.example", "Acme"))


def test_a_document_is_imported_and_can_be_undone(world):
    telegram = world.telegram
    reply = world.on_telegram(
        telegram.push_file("document", b"# Launch plan\n\nThursday.", file_name="../plan.md")
    )
    slugs = [page.slug for page in world.bot.pages("note")]
    world.on_telegram(telegram.push_press(telegram.sent[-1], "Undo"))
    assert "Launch plan" in reply
    assert slugs == ["files/plan"]
    assert notes(world) == []


def test_a_file_that_telegram_wont_hand_over_is_explained(world):
    reply = world.on_telegram(world.telegram.push_file("document", b"x", size=30_000_000, file_name="big.md"))
    assert "big.md" in reply
    assert "20 MB" in reply


def test_a_voice_note_is_really_heard_and_handled_as_if_typed(world):
    world.start(speech_url="")
    world.tell("Met Alice Wang, who runs engineering at Acme.")
    reply = world.on_telegram(world.telegram.push_file("voice", voice_note("Where does Alice Wang work?")))
    assert reply.startswith("I heard: “Where does Alice Wang work")
    assert "Acme" in reply
    assert "no audio" in world.on_telegram(world.telegram.push_file("voice", b"OggS and then nonsense"))


def test_an_edit_replaces_the_note_and_a_mistyped_name(world):
    telegram = world.telegram
    world.on_telegram(said := telegram.push_text("Met Alcie Wang, who works at Acme."))
    edit = telegram.push_edit(said, "Met Alice Wang, who works at Acme.")

    assert world.on_telegram(edit, edit).count("Updated") == 1
    assert [page.title for page in world.bot.pages("person") if page.slug != "people/me"] == ["Alice Wang"]
    assert notes(world) == ["Met Alice Wang, who works at Acme"]
    assert not [fact for fact in world.bot.facts() if "Alcie" in fact.quote]


def test_an_edit_neither_commands_nor_brings_back_the_forgotten(world):
    telegram, text = world.telegram, "The offsite is in Porto. Yuki Sato is interviewing at Solace."
    world.on_telegram(said := telegram.push_text(text), other := telegram.push_text("Lunch is at noon"))
    world.tell("Forget that Yuki is interviewing at Solace")
    world.on_telegram(telegram.push_edit(said, text.replace("Porto", "Lisbon")))
    world.on_telegram(telegram.push_edit(other, "Forget the offsite"))
    assert not world.bot.search("Solace")
    assert "Lisbon" in world.tell("Where is the offsite?")


def test_undo_takes_back_its_own_note_however_often_it_is_pressed(world):
    telegram = world.telegram
    world.tell("The gate code is 8830")
    world.tell("The offsite is in Porto")
    world.on_telegram(*(telegram.push_press(telegram.sent[0], "Undo") for _ in range(2)))
    assert notes(world) == ["The offsite is in Porto"]
    assert telegram.actions.count("answerCallbackQuery") == 2


def test_a_button_that_was_never_offered_does_nothing(world):
    telegram = world.telegram
    world.tell("The gate code is 8830")
    press = telegram.push_press(telegram.sent[0], "Undo")
    press["callback_query"]["data"] = press["callback_query"]["data"].replace("undo", "forget that")
    elsewhere = telegram.push_press(telegram.sent[0], "Undo", user=77)

    assert world.on_telegram(press, elsewhere).count("no longer works") == 2
    assert notes(world) == ["The gate code is 8830"]


def test_a_button_chooses_between_two_people(world):
    for text in ("Met Nora Quist at the fair.", "Met Nora Adeyemi at the lab.", "Nora is moving to Lisbon."):
        world.tell(text)
    question = world.telegram.sent[-1]
    world.tell("The gate code is 8830")
    world.on_telegram(world.telegram.push_press(question, "Nora Adeyemi"))
    assert "Lisbon" in world.bot.show("people/nora-adeyemi")


def test_replying_to_a_receipt_refers_to_that_note(world):
    world.tell("The board meeting is on Tuesday")
    world.tell("The dentist is on Tuesday")
    world.tell("Sorry, I meant Thursday", reply_to_message=world.telegram.sent[0]["message"])
    assert "Thursday" in world.tell("When is the board meeting?")
    assert "Thursday" not in world.tell("When is the dentist?")


def test_a_group_has_its_own_brain_and_the_bot_speaks_only_when_spoken_to(world):
    theirs = world.telegram.push_text("The safe code is 1199", user=666, name="Osei", chat=GROUP)["message"]

    assert world.tell("Lunch, anyone?", chat=GROUP) == world.tell("/ask@OtherBot why", chat=GROUP) == ""
    world.tell("@farleybot the gate code is 8830", chat=GROUP)
    world.tell("/remember", chat=GROUP, reply_to_message=theirs)
    world.tell(None, chat=GROUP, user=666, migrate_to_chat_id=-1002)

    assert "8830" in world.tell("/ask What is the gate code?", chat=-1002, user=77)
    assert "Osei" in world.tell("/ask What is the safe code?", chat=-1002)
    assert "8830" not in world.tell("What is the gate code?")


def test_an_outage_delays_a_reply_and_a_long_one_sets_the_message_aside(world):
    world.telegram.failures = [refusal(502, "Bad gateway")] * 4
    assert world.tell("The gate word is marzipan").count("Saved") == 1
    world.telegram.failures = [refusal(502, "Bad gateway")] * 10
    assert "set it aside" in world.tell("The offsite is in Porto")
    assert world.farley.signals.replay() == 1
    assert world.on_telegram().count("Saved") == 1
    assert len(notes(world)) == 2


def test_a_message_from_a_later_farley_waits_for_an_upgrade(world):
    world.farley.signals.send('{"format": 99}', group="telegram:4242", key="new")
    assert "Saved" in world.tell("The gate code is 8830")
    assert world.farley.signals.dead_letters() == ['{"format": 99}']


def test_erasing_waits_for_its_own_button(world):
    telegram = world.telegram
    for text in ("The gate code is 8830", "The safe code is 7719", "permanently forget the gate code"):
        world.tell(text)
    lapsed = telegram.sent[-1]
    world.tell("permanently forget the safe code")
    current = telegram.sent[-1]

    assert "Erased" in world.on_telegram(telegram.push_press(current, "Yes"))
    assert "no longer works" in world.on_telegram(telegram.push_press(lapsed, "Yes"))
    assert notes(world) == ["The gate code is 8830"]


def test_a_yes_whose_reply_was_lost_is_reported_as_done_when_it_is_replayed(world):
    telegram = world.telegram
    world.tell("The gate code is 8830")
    world.tell("Delete the gate code")
    with patch.object(world.farley.telegram, "send", side_effect=Unavailable("Telegram is down.")):
        assert world.on_telegram(telegram.push_press(telegram.sent[-1], "Yes")) == ""
    for text in ("The safe code is 7719", "Delete the safe code", "no", "The bins go out on Tuesday"):
        world.tell(text)

    assert world.farley.signals.replay() == 1
    assert world.on_telegram().startswith("Forgotten:\n• The gate code is 8830")


def test_in_a_group_a_promises_me_is_you_only_to_whoever_said_it(world):
    world.tell("@farleybot Kofi Osei promised to send me the deck by Friday", chat=GROUP, name="Mira Holt")
    assert "send you the deck" in world.tell("/ask what's open?", chat=GROUP, name="Mira Holt")
    assert "send Mira Holt the deck" in world.tell(
        "/ask what's open?", chat=GROUP, user=77, name="Ola Brandt"
    )


def test_a_caption_or_a_comment_makes_what_comes_with_it_private(world):
    telegram = world.telegram
    world.tell("The bins go out on Tuesday", at=MARCH)
    reply = world.on_telegram(
        telegram.push_file("document", b"Takes zebrafen.", file_name="a.txt", caption="keep this private")
    )
    world.on_telegram(
        telegram.push_text("from the clinic, don't share this", at=SEPTEMBER),
        telegram.push_forward("The scan was clear.", author="Ida Fox", written=MARCH, at=SEPTEMBER),
    )

    assert "private" in reply
    assert [one.text for one in world.sources() if not one.private] == ["The bins go out on Tuesday"]


@pytest.mark.parametrize("as_caption", [False, True])
def test_a_mark_after_an_album_reaches_all_of_it_even_before_it_is_read(world, as_caption):
    telegram, mark = world.telegram, "keep these private"
    world.tell("The bins go out on Tuesday")
    album = [
        telegram.push_file("document", data, file_name=f"{n}.txt", media_group_id="7", caption=caption)
        for n, (data, caption) in enumerate(
            [(b"Scan one.", None), (b"Scan two.", mark if as_caption else None)]
        )
    ]

    world.on_telegram(*album, *([] if as_caption else [telegram.push_text(mark)]))

    assert sorted(one.text for one in world.sources() if one.private) == ["Scan one.", "Scan two."]
