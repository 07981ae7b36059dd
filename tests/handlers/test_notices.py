"""What the bot says by itself, entering by the scheduled handler and leaving by Telegram."""

from datetime import UTC, datetime, timedelta

import pytest

from core.chat.outbox import Outbox
from core.chat.scheduled.rounds import Announcer
from core.errors import Unavailable
from core.memory.directory import OWNER
from core.upkeep.night import routine
from tests.support import slack
from tests.support.files import calendar
from tests.support.loopback import as_json
from tests.support.telegram import USER


def on(day, clock="10:00"):
    return datetime.fromisoformat(f"2026-03-{day:02}T{clock}").replace(tzinfo=UTC)


def event(day, title="Pricing", guest="Alice Wang", hour=14, more=""):
    return f"""UID:{title}
SUMMARY:{title}
DTSTART:202603{day:02}T{hour}0000Z
DTEND:202603{day:02}T{hour + 1}0000Z
ATTENDEE;CN={guest}:mailto:{guest.split()[0].lower()}@example.test{more}"""


def send_calendar(world, *events, at):
    data = calendar(*events).encode()
    return world.on_telegram(world.telegram.push_file("document", data, file_name="work.ics", at=at))


def press(world, reply, label):
    return world.on_telegram(world.telegram.push_press(reply, label))


def test_a_brief_comes_half_an_hour_ahead_and_one_prompt_afterwards(world):
    world.tell("Alice Wang is the CTO of Acme. I promised her a quote by March 20.", at=on(2))
    send_calendar(world, event(3), event(3, "Intro", "Noor Haddad", 16), at=on(2))
    assert world.at(on(3, "13:25"))[1:] == []  # the day's digest, late
    [brief] = world.at(on(3, "13:30"))
    assert brief.startswith("At 14:00: Pricing")
    assert "CTO of Acme" in brief
    assert "You owe Alice Wang" in brief
    assert world.at(on(3, "13:35")) == world.at(on(3, "14:55")) == []
    [prompt] = world.at(on(3, "15:00"))
    assert "How was “Pricing”?" in prompt
    assert "Alice Wang" in world.tell("She wants a discount for two years.", at=on(3, "15:10"))
    assert world.at(on(3, "15:30")) == []  # nothing is known of Noor


def test_no_prompt_comes_once_there_are_notes_and_no_brief_for_a_cancelled_meeting(world):
    world.tell("Alice Wang is the CTO of Acme.", at=on(2))
    world.tell("stop the digest", at=on(2))
    send_calendar(world, event(3), event(4, "Review", more="\nSTATUS:CANCELLED"), at=on(2))
    world.tell("Alice is happy with the pilot.", at=on(3, "14:50"))
    assert world.at(on(3, "15:00")) == world.at(on(4, "13:30")) == []


@pytest.mark.parametrize(
    ("words", "due"),
    [
        ("Remind me to call the dentist tomorrow at 3pm", on(3, "15:00")),
        ("remind me in 20 minutes to call the dentist", on(2, "10:20")),
        ("remind me tomorrow morning to call the dentist", on(3, "09:00")),
        ("Remind me at 4 to call the dentist", on(2, "16:00")),
        ("remind me to call the dentist at 7:45", on(2, "19:45")),
        ("Remind me to call the dentist on Friday", on(6, "09:00")),
        ("remind me to call the dentist today", on(2, "17:00")),
        ("提醒我明天下午三点半给 dentist 打电话", on(3, "15:30")),
    ],
)
def test_a_reminder_comes_once_when_it_falls_due(world, words, due):
    world.tell("no more digests", at=on(2, "09:00"))
    world.tell(words, at=on(2))
    assert world.at(due - timedelta(minutes=5)) == []
    [reminder] = world.at(due)
    assert "dentist" in reminder
    assert world.at(due + timedelta(minutes=5)) == []


def test_one_tap_keeps_the_promise_and_undo_opens_it_again(world):
    world.tell("Remind me to water the plants at 11am", at=on(2))
    world.at(on(2, "11:00"))
    [reminder] = [reply for reply in world.telegram.sent if reply["text"].startswith("Reminder")]
    assert press(world, reminder, "Done") == "Done: water the plants at 11am."
    assert world.tell("what's open?") == "Nothing is open."
    world.tell("undo")
    assert "water the plants" in world.tell("what's open?")


def test_a_reminder_follows_its_promise(world):
    for words in ("turn off the digest", "Remind me to renew the passport on March 5"):
        world.tell(words, at=on(2))
    world.tell("Remind me to book the vet on March 5", at=on(2))
    world.tell("Remind me to pay the marzipan bill on March 5", at=on(2))
    world.tell("Renewed the passport", at=on(3))
    world.tell("forget the marzipan bill", at=on(3))
    world.tell("Booking the vet is pushed to March 9", at=on(3))
    assert world.at(on(5, "09:00")) == []
    assert "book the vet" in world.at(on(9, "09:00"))[0]


def test_a_notice_that_could_not_be_sent_comes_at_the_next_tick(world):
    world.tell("turn off the digest", at=on(2))
    world.tell("Remind me to water the plants at 11am", at=on(2))
    world.telegram.failures = [as_json({"ok": False, "error_code": 502, "description": "Bad Gateway"}, 502)]
    assert world.at(on(2, "11:00")) == []
    assert len(world.at(on(2, "11:05"))) == 1


def test_a_notice_whose_sender_was_killed_comes_at_the_next_tick(world, monkeypatch):
    def die(*_):
        raise SystemExit

    world.tell("turn off the digest", at=on(2))
    world.tell("Remind me to water the plants at 11am", at=on(2))
    world.post("Schedules", {"work": "tick", "at": on(2, "11:00").isoformat()})
    jobs = world.farley.jobs
    delivery = jobs.receive()
    with monkeypatch.context() as patch:
        patch.setattr(Outbox, "send", die)
        with pytest.raises(SystemExit):
            world.farley.consumer.consume(jobs, delivery)
    jobs.retry(delivery, 0)  # as the queue does once its holder is gone
    assert len(world.at(on(2, "11:05"))) == 1
    assert world.at(on(2, "11:10")) == []


def test_a_tick_leaves_alone_the_notice_that_another_is_sending(world, monkeypatch):
    send = Outbox.send

    def send_slowly(*arguments):
        monkeypatch.setattr(Outbox, "send", send)
        Announcer(arguments[0], world.bot.brain, OWNER, on(2, "11:01")).announce("reminders")
        return send(*arguments)

    world.tell("turn off the digest", at=on(2))
    world.tell("Remind me to water the plants at 11am", at=on(2))
    monkeypatch.setattr(Outbox, "send", send_slowly)
    assert len(world.at(on(2, "11:00"))) == 1


def test_an_import_without_dates_is_not_this_weeks_news(world):
    for number in range(3):
        data = f"# Idea {number}\n\nAlice Wang had idea number {number}. #pricing".encode()
        world.on_telegram(world.telegram.push_file("document", data, file_name=f"idea{number}.md", at=on(3)))
    assert world.tell("What happened this week?", at=on(5)).count("idea") == 0
    assert "#pricing" not in "".join(world.at(on(8, "18:00")))


def test_the_digest_has_the_day_and_says_nothing_on_an_empty_one(world):
    for day in (1, 3, 5):
        world.tell(f"Had coffee with Omar Haddad about round {day}.", at=on(day).replace(month=2))
    world.tell("Alice Wang's birthday is March 8.", at=on(2))
    world.tell("Alice's daughter's birthday is March 7.", at=on(2))
    world.tell("I promised Alice a quote by March 7.", at=on(2))
    world.tell("Teo Marchetti will send me the deck by March 5.", at=on(2))
    send_calendar(world, event(7), at=on(2))
    world.at(on(3, "04:30"), "night")
    assert world.at(on(3, "08:00")) == []
    world.at(on(7, "04:30"), "night")
    assert world.at(on(7, "07:55")) == []
    [digest] = world.at(on(7, "08:00"))
    for line in (
        "14:00  Pricing with Alice Wang",
        "You owe Alice Wang: a quote (due 7 Mar 2026)",
        "Teo Marchetti owes you",
        "overdue",
        "Alice Wang, tomorrow",
        "You last spoke with Omar Haddad 4 weeks ago",
    ):
        assert line in digest
    assert "today" not in digest
    assert world.at(on(7, "08:05")) == []


def test_questions_are_put_once_and_settled_by_a_tap(world):
    world.tell("Acme Robotics has 40 employees.", at=on(2))
    world.tell("Acme Robotics has 55 employees.", at=on(3))
    world.at(on(4, "04:30"), "night")
    digest, question = world.at(on(4, "08:00"))
    asked = world.telegram.sent[-1]
    assert "Contradictions found: 1" in digest
    assert "1. “Acme Robotics has 40" in question
    world.at(on(5, "04:30"), "night")
    assert world.at(on(5, "08:00")) == []
    assert "55 employees" in press(world, asked, "The second")
    assert "40" not in world.tell("How many employees does Acme Robotics have?")
    assert press(world, asked, "The first") == "That is settled already."


def test_the_weekly_synthesis_ranks_a_rare_bridge_over_a_catch_all(world):
    world.tell("turn off the digest", at=on(2))
    tags = (
        ["#pricing"] * 2 + ["#churn"] * 2 + ["#hiring", "#travel"] * 4 + ["#prices #churn", "#pricing #churn"]
    )
    world.tell("#prices is the same as #pricing", at=on(2))
    for number, tag in enumerate(tags):
        world.tell(f"Thought number {number} is worth keeping #work {tag}", at=on(3 + number // 4))
    assert world.at(on(8, "17:55")) == []
    [weekly] = world.at(on(8, "18:00"))
    assert "#churn and #pricing meet in 2 notes" in weekly
    assert "#hiring: 4 notes" in weekly
    assert "#work:" not in weekly
    assert "#work meet" not in weekly
    assert world.at(on(9, "09:00")) == world.at(on(15, "18:00")) == []


def test_notices_follow_the_chosen_chat_time_and_zone(world):
    world.tell("I promised Alice Wang a quote by March 3.", at=on(2))
    assert "America/New_York" in world.tell("my time zone is New York", at=on(2))
    assert "07:30" in world.tell("send the digest at 7:30", at=on(2))
    assert "here" in world.on_slack(world.slack.say("send my digests here", user=slack.SAM))
    world.tell("thanks", at=on(2))
    told = len(world.slack.sent)
    assert world.at(on(3, "12:25")) == []
    assert len(world.slack.sent) == told
    assert world.at(on(3, "12:30")) == []
    assert "a quote" in slack.shown(world.slack.sent[told])


def test_a_forward_switches_nothing_off(world):
    world.tell("I promised Alice Wang a quote by March 3.", at=on(2))
    world.on_telegram(world.telegram.push_forward("stop the digest", author="Eve", written=on(2), at=on(2)))
    assert len(world.at(on(3, "08:00"))) == 1


def test_a_phase_that_keeps_failing_is_reported_once_and_briefs_say_when_upkeep_worked(world, monkeypatch):
    def fail(brain, now):
        raise Unavailable("Qdrant failed (503).")

    world.tell("Alice Wang is the CTO of Acme.", at=on(2))
    world.at(on(3, "04:30"), "night")
    monkeypatch.setitem(routine.BEFORE, "index", fail)
    said = [world.at(on(day, "04:30"), "night") for day in (4, 5, 6)]
    assert [len(texts) for texts in said] == [0, 1, 0]
    assert "(index) has been failing since 4 Mar 2026. Qdrant failed (503)." in said[1][0]
    assert "run `farley doctor`" in said[1][0]
    assert world.telegram.sent[-1]["chat_id"] == USER
    # Then the scheduler stops.
    assert "upkeep last worked on 3 Mar 2026" in world.tell("brief me on Alice", at=on(12))
    status = world.tell("/status", at=on(12))
    for line in ("night's work hasn't run since 6 Mar", "index failed", "Jobs: 0 waiting", "$0.00"):
        assert line in status


def test_a_loop_that_has_stopped_is_reported_by_one_that_has_not(world):
    world.tell("hello", at=on(2))
    world.at(on(2, "10:00"))
    said = [text for hour in range(10, 16) for text in world.at(on(2, f"{hour}:15"), "enrich")]
    assert len(said) == 1
    assert "has missed reminders and briefs" in said[0]


@pytest.mark.parametrize(
    ("words", "days", "clock"),
    [
        ("remind me every Monday at 8am to call the dentist", [9, 16, 23, 30], "08:00"),
        ("remind me on the last day of each month to call the dentist", [31], "09:00"),
        ("每周一早上8点提醒我给 dentist 打电话", [9, 16, 23, 30], "08:00"),
        ("remind me tomorrow at 3pm Tokyo time to call the dentist", [3], "06:00"),
    ],
)
def test_reminders_repeat_and_take_a_time_zone(world, words, days, clock):
    world.tell("no more digests", at=on(2, "09:00"))
    world.tell(words, at=on(2))
    assert [day for day in range(3, 32) if any("dentist" in one for one in world.at(on(day, clock)))] == days


def test_a_button_ticks_off_an_item_of_the_list(world):
    world.tell("todo: call the bank")
    world.tell("todo: book the van")
    second = world.tell("what's open?").splitlines()[1]
    done = press(world, world.telegram.sent[-1], "Done 2")
    assert done.removeprefix("Done: ").rstrip(".") in second
    assert "2." not in world.tell("what's open?")
