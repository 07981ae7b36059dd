"""Codes: one person's accounts on one brain, and newcomers on their own."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from core.chat.access.admission import Code
from core.chat.scheduled.schedule import schedule
from tests.support.bot import run
from tests.support.slack import SAM, STRANGER

PHONE = "+14155550199"


def code_from(reply):
    return re.search(r"link \S+-\S+", reply)[0]


def test_an_empty_list_admits_nobody_and_codes_join_three_channels_to_one_brain(world):
    world.start(telegram_users="", slack_users="", phone_users="")
    assert world.tell("Hello") + world.on_slack(world.slack.say("Hello")) + world.text("Hello") == ""

    assert "Linked" in world.tell(code_from(run("link").output).replace("link", "/start"))
    assert "Linked" in world.on_slack(world.slack.say(code_from(world.tell("/link")).lower()))
    assert "Linked" in world.text(code_from(world.on_slack(world.slack.command("link"))), PHONE)
    world.text("The gate code is 8830", PHONE)

    assert "8830" in world.tell("What is the gate code?")
    assert "8830" in world.on_slack(world.slack.say("What is the gate code?"))
    assert [source.text for source in world.sources()] == ["The gate code is 8830"]
    assert f"slack:{SAM}  you" in run("accounts").output


def test_a_code_works_once_in_private_and_not_for_long(world):
    code, late = code_from(world.tell("link")), datetime.now(UTC) + timedelta(minutes=16)

    assert world.tell(code, user=500, at=late) == ""
    assert world.tell(f"@FarleyBot {code}", user=500, chat=-1001) == ""
    assert (
        world.on_telegram(*(world.telegram.push_text(code, user=user) for user in (501, 502))).count("Linked")
        == 1
    )
    assert world.tell("Hello", user=502) == ""
    assert "wrong, used or too old" in world.tell(code, user=77)
    schedule(world.farley.directory, world.farley.jobs, "night", late)
    assert world.farley.directory.every(Code) == []


def test_the_owner_invites_and_removes_people(world):
    world.tell("The gate code is 8830")

    assert "Only the owner" in world.tell("/invite", user=77)
    assert "private chat" in world.tell("/invite", chat=-1001)
    assert "Welcome" in world.on_slack(world.slack.say(code_from(world.tell("/invite")), user=STRANGER))
    assert "8830" not in world.on_slack(world.slack.say("What is the gate code?", user=STRANGER))
    run("accounts", "--remove", f"slack:{STRANGER}")
    assert world.on_slack(world.slack.say("Hello", user=STRANGER)) == ""


def test_a_code_cant_take_over_an_account_that_has_notes(world):
    world.tell("The safe code is 1199", user=77)
    assert "already has a brain" in world.tell(code_from(world.tell("/link")), user=77)
    assert "already has a brain" in world.tell(code_from(world.tell("/link", user=77)))


@pytest.mark.parametrize("note", ["set pin on the map for Tom", "Set PIN to 4471 on the garage keypad"])
def test_a_note_that_begins_like_a_request_for_a_pin_is_saved(world, note):
    assert "Saved" in world.tell(note)
    assert len(world.sources()) == 1


def test_a_pin_is_never_saved_and_a_forward_sets_none(world):
    assert "4 to 12 digits" in world.tell("/pin 12")
    assert "4 to 12 digits" in world.tell("/pin 48 29 13")
    assert "PIN is set" in world.tell("set my PIN to 482913")
    for loosely in ("set my pin to 482913, thank you", "set pin: 482913", "set my pin to be 482913 please"):
        assert "4 to 12 digits" in world.tell(loosely)
    assert world.sources() == []
    forward = world.telegram.push_forward("/pin 1111", author="Osei", written=datetime.now(UTC))
    assert "PIN is set" not in world.on_telegram(forward)
