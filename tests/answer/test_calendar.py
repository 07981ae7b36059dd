"""What an imported calendar answers: the agenda, when an event is, and when you next meet somebody."""

from datetime import date, datetime, time, timedelta
from itertools import pairwise

import pytest
from dateutil.rrule import rrulestr

from core.capture.imports.polls import poll_feeds
from core.capture.meetings.agenda import events_between
from core.memory.records import Source
from tests.support.bot import Bot
from tests.support.files import bring, calendar
from tests.support.site import Site
from tests.support.waits import waits_for

YOGA = """UID:yoga
SUMMARY:Yoga
LOCATION:Riverside Studio
DTSTAMP:20260401T080000Z
DTSTART;TZID=Europe/London:20250408T183000
DTEND;TZID=Europe/London:20250408T193000
RRULE:FREQ=WEEKLY;BYDAY=TU"""
MOVED = """UID:yoga
SUMMARY:Yoga
RECURRENCE-ID:20260414T173000Z
DTSTART;TZID=Europe/London:20260416T070000"""
SYNC = """UID:sync
SUMMARY:Harbour sync
DTSTAMP:20260401T080000Z
DTSTART;TZID=America/New_York:20260326T090000
DURATION:PT30M
RRULE:FREQ=WEEKLY;BYDAY=TH
ATTENDEE;CN=Noah Berg:mailto:noah@tarn.test"""
REVIEW = (
    "UID:r\nSUMMARY:Pricing review\nDTSTART:20260403T130000Z\nATTENDEE;CN=Mia Torres:mailto:mia@helix.test"
)
BIRTHDAY = "UID:b\nSUMMARY:Tom Hale’s Birthday\nDTSTART;VALUE=DATE:16040102\nRRULE:FREQ=YEARLY"
OUTLOOKS_ZONE = """BEGIN:VTIMEZONE
TZID:Customized Time Zone
BEGIN:STANDARD
DTSTART:16011104T020000
RRULE:FREQ=YEARLY;BYDAY=1SU;BYMONTH=11
TZOFFSETFROM:-0400
TZOFFSETTO:-0500
END:STANDARD
BEGIN:DAYLIGHT
DTSTART:16010311T020000
RRULE:FREQ=YEARLY;BYDAY=2SU;BYMONTH=3
TZOFFSETFROM:-0500
TZOFFSETTO:-0400
END:DAYLIGHT
END:VTIMEZONE
"""


def with_calendar(*events, header="", **settings):
    bot = Bot(embedding_model="off", rerank_model="off", timezone="Europe/London", **settings)
    bring(bot, {"home.ics": calendar(*events, header=header)})
    return bot


def listed(bot, question, at=None):
    lines = bot.say(question, at and f"{at}T08:00").text.split("\n")
    return [line[2:].partition(" [")[0] for line in lines if line.startswith("• ")]


def agenda(bot, first, last):
    events = events_between(bot.brain, date.fromisoformat(first), date.fromisoformat(last))
    return [f"{event.start:%m-%d %H:%M}" for event in events]


def test_a_series_is_on_the_agenda_however_long_ago_it_was_imported():
    bot = with_calendar(YOGA, BIRTHDAY)
    assert listed(bot, "what's on tomorrow?", "2026-04-06") == ["7 Apr 2026: 18:30 Yoga"]
    assert listed(bot, "what's on this week?", "2028-12-31") == []
    assert listed(bot, "what's on tomorrow?", "2029-01-01") == [
        "2 Jan 2029: All day Tom Hale’s Birthday",
        "2 Jan 2029: 18:30 Yoga",
    ]
    assert listed(bot, "what was on my calendar last week?", "2029-01-15") == ["9 Jan 2029: 18:30 Yoga"]


@pytest.mark.parametrize(
    ("question", "today", "answer"),
    [
        ("when is yoga?", "2026-04-01", "16 Apr 2026: 07:00 Yoga"),
        ("when is yoga?", "2027-11-03", "9 Nov 2027: 18:30–19:30 Yoga"),
        ("next yoga?", "2026-04-17", "21 Apr 2026: 18:30–19:30 Yoga"),
        ("do I have yoga next week?", "2026-04-20", "28 Apr 2026: 18:30–19:30 Yoga"),
        ("when was my last yoga?", "2026-04-10", "31 Mar 2026: 18:30–19:30 Yoga"),
        ("when is Tom's birthday?", "2026-04-01", "2 Jan 2027: All day Tom Hale’s Birthday"),
        ("when is the next sync?", "2027-03-15", "18 Mar 2027: 13:00–13:30 Harbour sync"),
        ("when do I next see Noah?", "2026-04-03", "9 Apr 2026: 14:00–14:30 Harbour sync"),
        (
            "what meetings do I have with Noah next week?",
            "2026-04-01",
            "9 Apr 2026: 14:00–14:30 Harbour sync",
        ),
        ("what's my next meeting?", "2026-04-03", "3 Apr 2026: 14:00 Pricing review"),
    ],
)
def test_an_event_is_answered_with_its_nearest_date(question, today, answer):
    bot = with_calendar(YOGA + "\nEXDATE:20260407T173000Z", MOVED, SYNC, BIRTHDAY, REVIEW)
    assert listed(bot, question, today) == [answer]


@pytest.mark.parametrize("end", ["COUNT=3", "UNTIL=20250422", "UNTIL=20250422T173000Z"])
def test_a_series_that_is_over_gives_its_last_date(end):
    bot = with_calendar(f"{YOGA};{end}")
    assert agenda(bot, "2025-04-01", "2025-05-01") == ["04-08 18:30", "04-15 18:30", "04-22 18:30"]
    assert bot.say("when is yoga?").text.startswith("Latest\n• 22 Apr 2025")


@pytest.mark.parametrize(
    "rule",
    [
        "FREQ=DAILY;INTERVAL=11",
        "FREQ=WEEKLY;INTERVAL=3;BYDAY=SU,WE;WKST=SU",
        "FREQ=WEEKLY;BYDAY=MO,WE,FR;BYSETPOS=1",
        "FREQ=MONTHLY;INTERVAL=5",
        "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1",
        "FREQ=YEARLY;INTERVAL=3",
        "FREQ=YEARLY;BYMONTH=11;BYDAY=4TH",
    ],
)
def test_an_old_rule_gives_the_dates_that_stepping_from_its_start_would(rule):
    bot = with_calendar(f"UID:a\nSUMMARY:Choir\nDTSTART:20000531T090000\nRRULE:{rule}")
    start, first, last = (
        datetime.combine(day, time(9)) for day in (date(2000, 5, 31), date(2030, 5, 1), date(2030, 12, 1))
    )
    expected = [f"{one:%m-%d %H:%M}" for one in rrulestr(rule, dtstart=start).between(first, last, inc=True)]
    assert agenda(bot, "2030-05-01", "2030-12-01") == expected != []


def test_a_zone_that_the_file_defines_changes_its_clocks():
    event = 'UID:a\nSUMMARY:Payroll\nDTSTART;TZID="Customized Time Zone":20260105T100000\nRRULE:FREQ=WEEKLY'
    bot = with_calendar(event, header=OUTLOOKS_ZONE)
    assert agenda(bot, "2028-03-06", "2028-03-27") == [
        "03-06 15:00",
        "03-13 14:00",
        "03-20 14:00",
        "03-27 15:00",
    ]


def test_outlooks_exceptions_to_whole_days_and_its_cancelled_meetings():
    midnight = 'TZID="GMT Standard Time":202604{}T000000'.format
    bot = with_calendar(
        f"UID:a\nSUMMARY:At home\nDTSTART;VALUE=DATE:20260403\nRRULE:FREQ=WEEKLY\nEXDATE;{midnight(10)}",
        f"UID:a\nRECURRENCE-ID;{midnight(17)}\nDTSTART;VALUE=DATE:20260416",
        REVIEW.replace("SUMMARY:", "SUMMARY:Canceled: "),
    )
    assert agenda(bot, "2026-04-01", "2026-04-25") == ["04-03 00:00", "04-16 00:00", "04-24 00:00"]


def test_other_questions_on_a_series_get_none_of_its_old_dates():
    bot = with_calendar(YOGA + "\nEXDATE:20260407T173000Z", BIRTHDAY)
    assert "Where: Riverside Studio" in (where := bot.say("where is yoga?").text)
    assert "2025" not in where
    not_then = "The calendar doesn't have Yoga for 7 Apr 2026.\n• 14 Apr 2026"
    assert bot.say("is yoga on 7 April?").text.startswith(not_then)
    assert "2025" not in bot.say("what is yoga about?").text
    assert bot.say("what's on Tuesday?").text == "I have nothing for 7 Apr 2026."
    assert not bot.say("when is my birthday?").found


def test_a_note_that_moves_an_event_is_shown_with_it():
    bot = with_calendar(
        *(f"UID:{day}\nSUMMARY:Dentist\nDTSTART:2026{day}T090000" for day in ("0310", "0512"))
    )
    assert listed(bot, "when did I last go to the dentist?") == ["10 Mar 2026: 09:00 Dentist"]
    bot.say("Dentist moved to 19 May at 3pm.")
    assert listed(bot, "when is my next dentist appointment?") == ["12 May 2026: 09:00 Dentist"]
    assert "moved to 19 May" in bot.say("when is the dentist?").text


def test_daily_events_leave_room_for_the_rest_of_the_week():
    daily = (f"UID:{n}\nSUMMARY:Pills {n}\nDTSTART:20260101T0{n}0000\nRRULE:FREQ=DAILY" for n in range(5, 9))
    bot = with_calendar(*daily, "UID:a\nSUMMARY:Concert\nDTSTART:20260411T200000")
    assert "11 Apr 2026: 20:00 Concert" in listed(bot, "what's on next week?")


def test_a_newer_export_replaces_the_dates_of_the_last():
    bot = with_calendar(YOGA, MOVED, SYNC)
    before = agenda(bot, "2026-04-13", "2026-04-19")
    bring(bot, {"copy.ics": calendar(YOGA, MOVED, SYNC)})
    assert agenda(bot, "2026-04-13", "2026-04-19") == before == ["04-16 07:00", "04-16 14:00"]
    bring(bot, {"home.ics": calendar(YOGA, SYNC.replace("BYDAY=TH", "BYDAY=FR").replace("0326", "0327"))})
    assert agenda(bot, "2026-04-13", "2026-04-19") == ["04-14 18:30", "04-17 14:00"]


def test_a_date_that_comes_by_itself_replaces_the_rules():
    bot = with_calendar(YOGA)
    bring(bot, {"update.ics": calendar(MOVED)})
    assert agenda(bot, "2026-04-13", "2026-04-22") == ["04-16 07:00", "04-21 18:30"]


def test_a_series_that_is_given_date_by_date_as_google_does():
    days = [date(2026, 3, 1) + timedelta(n) for n in range(90)]
    each = "UID:a\nSUMMARY:Swim\nRECURRENCE-ID:{0:%Y%m%d}T120000Z\nDTSTART:{0:%Y%m%d}T120000Z".format
    bot = with_calendar(*map(each, days))
    assert listed(bot, "when is my swim?") == ["1 Apr 2026: 13:00 Swim"]
    bot.say("forget the swim")
    assert agenda(bot, "2026-03-01", "2026-06-01") == []


def test_a_subscribed_series_is_listed_once_and_leaves_with_its_calendar():
    with Site() as site:
        url = site.serve("/a", calendar(YOGA))
        bot = with_calendar(YOGA, calendar_urls=url, fetch_private_addresses=True)
        poll_feeds(bot.brain, bot.farley.feeds, bot.farley.reader, bot.now)
        assert agenda(bot, "2026-04-01", "2026-04-22") == ["04-07 18:30", "04-14 18:30", "04-21 18:30"]
        site.serve("/a", calendar())
        poll_feeds(bot.brain, bot.farley.feeds, bot.farley.reader, bot.now)
        assert agenda(bot, "2026-04-01", "2026-04-22") == []


@pytest.mark.parametrize(("events", "words"), [((YOGA, MOVED), "yoga"), ((SYNC,), "the harbour sync")])
def test_a_forgotten_series_leaves_the_agenda_and_stays_out(events, words):
    bot = with_calendar(*events, REVIEW)
    before = agenda(bot, "2026-04-01", "2026-12-31")
    bot.say(f"forget {words}")
    assert agenda(bot, "2026-04-01", "2026-12-31") == ["04-03 14:00"]
    bot.say("undo")
    assert agenda(bot, "2026-04-01", "2026-12-31") == before
    bot.say(f"forget {words}")
    bot.dream("2026-04-10T03:00")
    bring(bot, {"home.ics": calendar(*(one.replace("DTSTAMP:202604", "DTSTAMP:202609") for one in events))})
    assert agenda(bot, "2026-04-01", "2026-12-31") == ["04-03 14:00"]
    assert not [one for one in bot.brain.memory.every(Source) if one.series]


def test_forgetting_one_day_of_a_series_asks_before_it_takes_all():
    bot = with_calendar(YOGA)
    assert "yes" in bot.say("forget yoga on Tuesday").text
    assert agenda(bot, "2026-04-14", "2026-04-14") == ["04-14 18:30"]


def test_forgetting_somebody_takes_the_events_that_are_named_for_them():
    bot = with_calendar(REVIEW)
    bring(bot, {"more.ics": calendar(YOGA.replace("SUMMARY:Yoga", "SUMMARY:Yoga with Mia Torres"))})
    bot.say("forget everything about Mia Torres")
    assert agenda(bot, "2026-04-04", "2026-04-30") == []


@pytest.mark.parametrize(
    ("name", "today", "meeting"),
    [
        ("Mia", "2026-04-01", "3 Apr 2026: 14:00 Pricing review"),
        ("Noah", "2026-04-02", "2 Apr 2026: 14:00 Harbour sync"),
        ("Noah", "2027-06-01", "3 Jun 2027: 14:00 Harbour sync"),
        ("Ana", "2026-04-01", "9 Apr 2026: 12:00 Lunch with Ana"),
        ("Olga", "2026-09-02", "8 Sep 2026: 18:30 Yoga with Olga Petrov"),
    ],
)
def test_a_brief_says_when_you_next_meet(name, today, meeting):
    bot = with_calendar(
        REVIEW,
        SYNC,
        YOGA.replace("SUMMARY:Yoga", "SUMMARY:Yoga with Olga Petrov"),
        "UID:l\nSUMMARY:Lunch with Ana\nDTSTART:20260409T120000",
        "UID:o\nSUMMARY:Call with Ana Lopez\nDTSTART:20260408T120000",
        REVIEW.replace("UID:r", "UID:off\nSTATUS:CANCELLED")
        .replace("0403", "0402")
        .replace("Pricing", "Old"),
    )
    bot.say("Ana Ruiz works at Verdigris. Olga Petrov works at Kestrel.")
    text = bot.say(f"What should I know before meeting {name}?", f"{today}T08:00").text
    assert text.partition("Next meetings\n• ")[2].partition("\n\n")[0].rpartition(" [")[0] == meeting


def test_a_brief_waits_no_longer_for_the_meetings_to_come(tmp_path):
    def waits(name):
        bot = with_calendar(YOGA.replace("Yoga", f"Yoga with {name}"), home=tmp_path / name)
        bot.say("Met Noah Berg, who works at Tarn. I'll send him a quote by Friday.")
        count, text = waits_for(bot, "What should I know before meeting Noah?")
        return count, "Next meetings" in text

    assert waits("Noah") == (waits("Ivo")[0], True)


def test_an_event_with_only_part_of_the_questions_words_is_shown_as_the_nearest():
    reply = with_calendar(YOGA).say("when is my yoga class?", "2026-04-06T08:00")
    assert not reply.found
    assert "7 Apr 2026: 18:30 Yoga" in reply.text


@pytest.mark.parametrize("day", ["0001-01-01", "9999-12-30"])
def test_a_day_at_either_end_of_the_calendar_is_not_taken_for_a_date(day):
    bot = with_calendar(YOGA, SYNC)
    for question in (f"is yoga on {day}?", f"what's on {day}?", f"am I seeing Noah on {day}?"):
        assert day[:4] not in bot.say(question).text


def test_forgetting_a_series_shows_its_rule_and_not_its_dates():
    reply = with_calendar(YOGA).say("forget yoga")
    assert "Repeats every week" in reply.text
    assert "15 April" not in reply.text


def body(bot, question, at=None):
    """The reply's lines, without their marks and its sources."""
    text = bot.say(question, at and f"{at}T08:00").text.partition("\n\nSources")[0]
    return [line.partition(" [")[0] for line in text.split("\n")]


def test_the_last_contact_keeps_up_with_the_calendar():
    bot = with_calendar(SYNC)
    assert body(bot, "when did I last see Noah?", "2026-04-20") == [
        "The calendar's latest meeting with Noah Berg:",
        "• 16 Apr 2026: 14:00 Harbour sync",
        "Before that, you spoke on 26 Mar 2026.",
        "Harbour sync / Attendees: Noah Berg",
    ]
    bot.dream()
    assert body(bot, "when did I last see Noah?")[0] == "You last spoke with Noah Berg on 16 Apr 2026."
    assert listed(bot, "when did I last see Noah?", "2028-06-05") == ["1 Jun 2028: 14:00 Harbour sync"]
    bot.say("Had lunch with Noah Berg today.")
    assert body(bot, "when did I last see Noah?")[0] == "You last spoke with Noah Berg on 5 Jun 2028."


@pytest.mark.parametrize(
    ("note", "under"),
    [
        ("pricing review is cancelled", ["3 Apr"]),
        ("The review was pushed to 20 May.", ["3 Apr"]),
        ("Yoga is cancelled.", ["7 Apr"]),
        ("The review is cancelled, room flooded", ["3 Apr"]),
        ("Yoga is cancelled on 14 April.", ["14 Apr"]),
        ("Yoga moved from 14 April to 30 May.", ["14 Apr"]),
        ("The sync is called off.", ["2 Apr"]),
        ("Yoga is good for my back.", []),
        ("The book review is cancelled.", []),
    ],
)
def test_the_agenda_gives_a_change_under_the_date_that_it_is_about(note, under):
    bot = with_calendar(YOGA, SYNC, REVIEW)
    bot.say(note)
    lines = body(bot, "what's on in April?")
    assert [one[2:].partition(" 2026")[0] for one, below in pairwise(lines) if note in below] == under


def test_a_change_is_found_among_many_meetings_and_leaves_when_it_is_forgotten():
    each = (SYNC.replace("sync", f"sync{n}", 1).replace("0326T09", f"0326T0{n}") for n in range(4, 8))
    bot = with_calendar(*each, REVIEW)
    bot.say("The pricing review is cancelled.")
    assert "is cancelled" in bot.say("what's coming up?").text
    bot.say("forget that the pricing review is cancelled")
    assert "is cancelled" not in bot.say("what's coming up?").text


@pytest.mark.parametrize("is_tidied", [False, True])
@pytest.mark.parametrize("note", ["The pricing review is cancelled.", "The review was pushed to 20 May."])
def test_a_meeting_that_was_called_off_is_not_the_last_contact(note, is_tidied):
    bot = with_calendar(REVIEW)
    bot.say("Met Mia Torres for coffee.", "2026-04-01T11:00")
    bot.say(note, "2026-04-02T11:00")
    if is_tidied:
        bot.dream("2026-04-04T04:00")

    for question in ("When did I last see Mia?", "Brief me on Mia", "What happened on 3 April?"):
        assert "Pricing review" not in bot.say(question, "2026-04-06T10:00").text, question
    assert "1 Apr 2026" in bot.say("When did I last see Mia?").text


@pytest.mark.parametrize(
    ("note", "day"),
    [
        ("The pricing review is cancelled.", "2026-06-02"),
        ("The pricing review is not cancelled.", "2026-04-02"),
        ("The pricing review might be cancelled.", "2026-04-02"),
        ("The pricing review moved to 4pm.", "2026-04-02"),
        ("The pricing review moved to 3 April.", "2026-04-02"),
    ],
)
def test_a_meeting_counts_as_held_unless_a_note_of_the_time_surely_calls_it_off(note, day):
    bot = with_calendar(REVIEW)
    bot.say(note, f"{day}T11:00")
    assert "3 Apr 2026" in bot.say("When did I last see Mia?", "2026-06-03T10:00").text


def test_an_agenda_waits_no_longer_for_more_events(tmp_path):
    def waits(count):
        events = (f"UID:{n}\nSUMMARY:Visit {n}\nDTSTART:20260403T1{n}0000" for n in range(count))
        bot = with_calendar(*events, home=tmp_path / str(count))
        bot.say("Visit 0 is cancelled.")
        taken, text = waits_for(bot, "what's on Friday?")
        assert "is cancelled" in text
        return taken

    assert waits(6) == waits(2)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("what was on 16 April?", ["• 16 Apr 2026: 14:00 Harbour sync"]),
        ("what was on 14 April?", ["• 14 Apr 2026: 18:30 Yoga"]),
        ("what happened on 3 April?", ["• 3 Apr 2026: 14:00 Pricing review"]),
        ("who's in the sync?", ["• 23 Apr 2026: 14:00 Harbour sync", "Invited: Noah Berg"]),
        ("who is the harbour sync with?", ["• 23 Apr 2026: 14:00 Harbour sync", "Invited: Noah Berg"]),
        ("who was at the sync on 9 April?", ["• 9 Apr 2026: 14:00 Harbour sync", "Invited: Noah Berg"]),
        ("how often is yoga?", ["Yoga: Repeats every week on Tuesday."]),
        ("how often is the sync?", ["Harbour sync: Repeats every week on Thursday."]),
    ],
)
def test_an_event_is_given_by_its_title_and_not_its_fields(question, answer):
    assert body(with_calendar(YOGA, SYNC, REVIEW), question, "2026-04-20") == answer


@pytest.mark.parametrize(
    "when", ["on Tuesday at 10", "Tuesday evening", "tuesday 2-4pm", "on Tuesday between 2 and 4", "at 7pm"]
)
def test_a_time_of_day_gets_that_days_agenda(when):
    assert listed(
        with_calendar(YOGA, SYNC), f"am I free {when}?", "2026-04-06" if "day" in when else "2026-04-07"
    ) == ["7 Apr 2026: 18:30–19:30 Yoga"]


def test_a_title_need_not_call_itself_a_meeting():
    assert listed(with_calendar(REVIEW), "when is the pricing meeting?") == [
        "3 Apr 2026: 14:00 Pricing review"
    ]


def test_a_brief_has_a_cancellation_that_was_told_beside_its_meeting():
    bot = with_calendar(REVIEW)
    bot.say("The pricing review is cancelled.", "2026-04-01T11:00")
    assert (
        "Pricing review [1]\nThe latest note, 1 Apr 2026: The pricing review is cancelled."
        in bot.say("Brief me on Mia").text
    )


def test_a_brief_counts_a_past_meeting_as_contact_before_any_upkeep():
    bot = with_calendar(REVIEW)
    bot.say("Met Mia Torres for coffee.", "2026-04-01T11:00")
    assert "Last spoke 3 Apr 2026: Pricing review" in bot.say("Brief me on Mia", "2026-04-06T10:00").text


def test_how_often_needs_no_capitals_or_question_mark():
    assert "Repeats every week" in with_calendar(SYNC).say("how often is the harbour sync").text


def test_a_forgotten_series_is_shown_once_and_by_its_title():
    [entry] = [
        one for one in with_calendar(SYNC).say("forget the harbour sync").text.split("\n") if "•" in one
    ]
    assert entry.startswith("• Harbour sync: ")


def test_events_do_not_crowd_the_list_of_notes():
    bot = with_calendar(SYNC)
    bot.say("The roof leaks.")
    assert listed(bot, "list my notes") == ["1 Apr 2026: The roof leaks."]
