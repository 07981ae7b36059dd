"""The to-do list: what gets on it, what takes it off, and how it is worked by number."""

import pytest

from tests.support.bot import Bot
from tests.support.files import bring

CHORES = ["todo: call the bank", "todo: book the van", "todo: renew the passport", "todo: water the ferns"]


def still_open(bot):
    return [one.text for one in bot.say("what's open?").commitments]


@pytest.fixture
def listed(plain_bot):
    for chore in CHORES:
        plain_bot.say(chore)
    return still_open(plain_bot)


def test_the_list_is_numbered(plain_bot, listed):
    lines = plain_bot.say("my todos").text.splitlines()
    assert [line[:2] for line in lines[:4]] == ["1.", "2.", "3.", "4."]


@pytest.mark.parametrize(
    ("words", "gone"), [("done 2, 3", [1, 2]), ("drop 4", [3]), ("done 1 and 4", [0, 3])]
)
def test_numbers_take_items_off_and_undo_puts_them_back(plain_bot, listed, words, gone):
    plain_bot.say(words)
    assert still_open(plain_bot) == [one for n, one in enumerate(listed) if n not in gone]
    plain_bot.say("undo")
    assert still_open(plain_bot) == listed


def test_a_command_is_neither_listed_nor_found(plain_bot, listed):
    plain_bot.say("done 2")
    assert plain_bot.titles("note") == sorted(CHORES)
    assert plain_bot.search("done") == []


def test_an_item_is_moved_by_its_number(plain_bot, listed):
    [moved] = plain_bot.say("move 3 to Friday").commitments
    assert (moved.text, str(moved.due), moved.status) == (listed[2], "2026-04-03", "open")


@pytest.mark.parametrize("words", ["done 9", "mark the moon done", "called Nadia, mark that done"])
def test_what_fits_no_item_shows_the_list_and_closes_nothing(plain_bot, listed, words):
    assert "1. To do" in plain_bot.say(words).text
    assert still_open(plain_bot) == listed


@pytest.mark.parametrize(
    ("promise", "later"),
    [
        ("todo: pay invoice 2041", "Paid invoice 2042"),
        ("I promised Dora I'd send her the tax form", "Sent Dora a reminder about the tax form"),
        ("Dave said he'll sort the boiler service", "Dave hasnt done the boiler"),
    ],
)
def test_a_near_miss_closes_nothing(plain_bot, promise, later):
    [made] = plain_bot.say(promise).commitments
    plain_bot.say(later)
    assert made.text in still_open(plain_bot)


def test_the_same_to_do_for_somebody_else_is_a_second_one(plain_bot):
    plain_bot.say("f/u with Luis Ortega")
    plain_bot.say("lunch w Mark Ellison. f/u in June")
    assert len(still_open(plain_bot)) == 2


def test_a_terse_report_closes_the_one_promise_that_it_names(plain_bot, listed):
    plain_bot.say("van booked")
    assert still_open(plain_bot) == [one for one in listed if "van" not in one]


@pytest.mark.parametrize(("answer", "left"), [("yes", 0), ("no", 1)])
def test_what_may_have_kept_a_promise_is_asked_about(plain_bot, answer, left):
    plain_bot.say("Mina Park promised to send the floor plan")
    receipt = plain_bot.say("Here is the floor plan.", forwarded_from="Mina Park").text
    assert "Does that settle" in receipt
    plain_bot.say(answer)
    assert len(still_open(plain_bot)) == left
    assert "maybe done" not in plain_bot.say("what's open?").text


def test_an_unanswered_doubt_is_marked_in_the_list(plain_bot):
    plain_bot.say("Mina Park promised to send the floor plan")
    plain_bot.say("Here is the floor plan.", forwarded_from="Mina Park")
    assert "(maybe done)" in plain_bot.say("what's open?").text


@pytest.mark.parametrize(
    ("words", "sender", "debtor"),
    [
        ("f/u with Luis Ortega", None, "people/me"),
        ("Could you send me the lease by Monday?", "Ines Duarte", "people/me"),
        (
            "From: Ines Duarte <ines@example.test>\nSubject: Lease\n\nI will send the lease.",
            None,
            "people/ines-duarte",
        ),
        ("lent Becky £40", None, "people/becky"),
    ],
)
def test_who_owes(plain_bot, words, sender, debtor):
    assert [one.debtor for one in plain_bot.say(words, forwarded_from=sender).commitments] == [debtor]


@pytest.mark.parametrize(
    "words", ["Book tip from Ingrid: The Mom Test", "move the dentist to Friday", "The shop opens at 9."]
)
def test_what_only_looks_like_a_to_do_is_none(plain_bot, words):
    assert plain_bot.say(words).commitments == []


def test_a_period_that_describes_the_thing_is_not_its_due_date(plain_bot):
    [made] = plain_bot.say("I owe Gareth Pryce the Q2 forecast by 20th").commitments
    assert str(made.due) == "2026-04-20"


@pytest.mark.parametrize(
    ("settings", "due"),
    [
        ({"timezone": "Europe/London"}, "2026-06-03"),
        ({"timezone": "America/Chicago"}, "2026-03-06"),
        ({"timezone": "America/Chicago", "date_order": "day"}, "2026-06-03"),
    ],
)
def test_the_order_of_day_and_month_follows_the_zone_or_the_setting(settings, due):
    [made] = Bot(**settings).say("todo: renew the permit by 03/06", "2026-02-02T10:00").commitments
    assert str(made.due) == due


@pytest.mark.parametrize(
    ("words", "told"),
    [
        ("remind me tomorrow", "no reminder is set"),
        ("remind me to oil the gate when pigs fly", "no reminder is set"),
        ("remind me at midnight to book tickets", "00:00"),
        ("明早八点提醒我给妈妈打电话", "08:00"),
    ],
)
def test_a_reminder_is_set_or_the_bot_says_why_not(plain_bot, words, told):
    assert told in plain_bot.say(words).text


def test_prose_below_a_list_of_to_dos_is_not_one_of_them(plain_bot):
    note = "# Shed\n\n## To do\n- [ ] Call the council\n\n- Order the felt\n\nThe roofer is Gus Ferreira.\n"
    bring(plain_bot, {"shed.md": note})

    assert {one.text for one in plain_bot.say("What's open?").commitments} == {
        "Call the council",
        "Order the felt",
    }
