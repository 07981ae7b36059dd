"""Signed webhooks with a part changed, and dates made of anything."""

import copy
import json
import random
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.language.dates.clock import delay_in, time_in
from core.language.dates.phrases import find_dates
from core.language.words.lexicon import language
from tests.support import gateway, twilio

ODD = [
    None,
    "",
    " ",
    0,
    -1,
    2**63,
    1.5,
    True,
    [],
    {},
    [None],
    "\0",
    "\ud800",
    "<@U1|",
    "9" * 400,
    "1e400",
    "nan",
]
ROUNDS = 250


def places_in(value, path=()):
    members = (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    )
    for key, member in members:
        yield (*path, key)
        yield from places_in(member, (*path, key))


def mutated(payload, chance):
    *parents, last = chance.choice(list(places_in(payload := copy.deepcopy(payload))))
    holder = payload
    for key in parents:
        holder = holder[key]
    if chance.random() < 0.25:
        del holder[last]
    else:
        holder[last] = chance.choice(ODD)
    return payload


def telegram_events(world, chance):
    telegram = world.telegram
    world.tell("Ana Ruiz works at Acme.")
    receipt = telegram.sent[-1]
    makers = [
        lambda: telegram.push_text("Ana plays the oboe", links={"oboe": f"{world.site.url}/oboe"}),
        lambda: telegram.push_text("@FarleyBot remember this", chat=-5, reply_to_message=receipt["message"]),
        lambda: telegram.push_file("document", b"A note.", file_name="a.txt", caption="for Ana"),
        lambda: telegram.push_text(None, contact={"phone_number": "+14155550123", "first_name": "Ana"}),
        lambda: telegram.push_edit(telegram.push_text("Ana sings."), "Ana dances."),
        lambda: telegram.push_press(receipt, "Undo"),
    ]
    return (gateway.from_telegram(mutated(chance.choice(makers)(), chance)) for _ in range(ROUNDS))


def slack_events(world, chance):
    slack = world.slack

    def shortcut():
        payload = json.loads(slack.shortcut(slack.mention("Ana sings."))["payload"])
        return {"payload": json.dumps(mutated(payload, chance))}

    makers = [
        lambda: mutated(slack.say("Ana plays the oboe"), chance),
        lambda: mutated(slack.mention("remember this", thread="1.0"), chance),
        lambda: mutated(slack.share("a.txt", b"A note."), chance),
        lambda: mutated(slack.edit(slack.say("Ana sings."), "Ana dances."), chance),
        lambda: mutated(slack.react(slack.mention("Ana sings.")), chance),
        shortcut,
    ]
    payloads = (chance.choice(makers)() for _ in range(ROUNDS))
    return (gateway.from_slack(payload) for payload in payloads if payload.keys() & {"type", "payload"})


def voice_events(world, chance):
    form = {"CallSid": "CA1", "MessageSid": "SM1", "From": twilio.CALLER, "Body": "Ana sings.", "Digits": "1"}
    form |= {"SpeechResult": "Who sings?", "RecordingSid": "RE1", "RecordingStatus": "completed"}
    for _ in range(ROUNDS):
        odd = {
            name: str(value).encode(errors="replace").decode()
            for name, value in mutated(form, chance).items()
        }
        yield gateway.from_twilio(chance.choice(["call", "sms", "menu", "pin", "recorded", "recording"]), odd)


@pytest.mark.parametrize(
    ("function", "events"), [("Telegram", telegram_events), ("Slack", slack_events), ("Voice", voice_events)]
)
def test_a_malformed_webhook_is_never_a_fault_and_never_holds_up_the_next(world, caplog, function, events):
    """A 5xx would make the provider send the same request again for hours."""
    caplog.set_level("WARNING")
    for event in events(world, random.Random(1)):
        status = world.post(function, event)["statusCode"]
        world.drain()
        faults = [record.getMessage() for record in caplog.records if record.levelname == "ERROR"]
        assert (status < 500, faults) == (True, []), f"{event['body']} {faults[0][-900:] if faults else ''}"
    assert "Saved" in world.tell("Omar Haddad works at Kestrel.")


def words_of(*classes):
    known = language("zh")._classes
    return sorted(word for word, its in known.items() if its.intersection(classes))


PIECES = st.sampled_from(
    words_of(
        "time",
        "month",
        "weekday",
        "unit",
        "shift",
        "number",
        "ordinal",
        "named_day",
        "half_day",
        "clock_unit",
    )
) | st.sampled_from(
    ["0", "00", "29", "31", "99", "9999", "2026", "1" * 30, "/", "-", ".", ":", "th", "²", "٣", "2月30日"]
)


@settings(max_examples=1500, derandomize=True, deadline=None)
@given(st.lists(PIECES, max_size=6), st.sampled_from(["", " "]), st.dates(date(1900, 1, 1), date(2200, 1, 1)))
def test_any_words_give_real_dates_or_none(pieces, gap, today):
    text = gap.join(pieces)
    for mention in find_dates(text, today):
        assert 0 <= mention.span.start < mention.span.end <= len(text)
        for leaning in ("past", "nearest", "future"):
            assert mention.read(leaning).day <= mention.read(leaning).last
    time_in(text)
    delay_in(text)
