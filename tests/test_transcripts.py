"""What a transcript's speakers say of themselves is theirs, however its turns are labelled."""

import pytest

from tests.support.files import bring

TURNS = [
    ("Ana Ruiz", "Can you hear me? I work at Halvern Logistics."),
    ("Tom Berg", "Yes. I'll send you the deck by Friday."),
    ("Ana Ruiz", "Thanks. I moved to Leeds."),
    ("Tom Berg", "Lucky you!"),
]
CALL = """Yaw: Morning all. I'm a data engineer at Halvern Logistics.
Aisha Khan: Welcome, Yaw! How was the trip?
Tom Berg: Aisha, I'll send you the pricing sheet by Friday.
Aisha Khan: Thanks. I quit the steering group. Lucky you!
Yaw: I'll set up the warehouse by April 20.
Tom Berg: Great.
"""


def owed(reply):
    return [(one.debtor, one.creditor) for one in reply.commitments]


@pytest.mark.parametrize("form", ["{}: {}", "**{}:** {}", "[00:01:02] {}: {}", "{} (00:12): {}", "- {}: {}"])
@pytest.mark.parametrize("is_pasted", [False, True])
def test_each_speakers_facts_and_promises_are_their_own(plain_bot, form, is_pasted):
    text = "\n".join(form.format(*turn) for turn in TURNS)
    plain_bot.say(f"Remember this:\n{text}") if is_pasted else bring(plain_bot, {"call.md": text})
    assert [one.title for one in plain_bot.say("Who works at Halvern Logistics?").entities] == ["Ana Ruiz"]
    assert owed(plain_bot.say("What did Tom promise?")) == [("people/tom-berg", "people/ana-ruiz")]
    assert not plain_bot.say("What do I owe?").commitments
    assert not plain_bot.say("What does Tom owe me?").commitments


def test_me_is_the_owner_and_the_other_label_is_not(plain_bot):
    chat = "\n".join(f"{who}: {said}" for who, said in TURNS)
    bring(plain_bot, {"chat.md": chat.replace("Tom Berg", "Me")})
    assert [one.title for one in plain_bot.say("Who lives in Leeds?").entities] == ["Ana Ruiz"]
    assert owed(plain_bot.say("What do I owe?")) == [("people/me", "people/ana-ruiz")]


def test_numbered_speakers_are_nobody_known(plain_bot):
    lines = (f"Speaker {number % 2 + 1}: {said}" for number, (_, said) in enumerate(TURNS))
    plain_bot.say("\n".join(["Remember this:", *lines]))
    assert not [fact for fact in plain_bot.facts() if fact.predicate]
    assert set(plain_bot.titles("person")) <= {"Sam Carter"}


def test_what_follows_a_list_of_turns_is_the_owners_again(plain_bot):
    listed = "\n".join(f"- {who}: {said}" for who, said in TURNS)
    bring(plain_bot, {"call.md": f"{listed}\n\nI promised Ana that I would book the room by Monday."})
    assert owed(plain_bot.say("What do I owe?")) == [("people/me", "people/ana-ruiz")]


def test_a_label_that_looks_like_a_word_is_a_name_once_somebody_is_called_by_it(plain_bot):
    bring(plain_bot, {"call.md": CALL})
    assert "data engineer" in plain_bot.say("What does Yaw do?").text
    assert owed(plain_bot.say("What did Yaw promise?")) == [("people/yaw", None)]


def test_among_several_a_promise_is_owed_to_the_one_called_by_name(plain_bot):
    bring(plain_bot, {"call.md": CALL})
    assert owed(plain_bot.say("What did Tom promise?")) == [("people/tom-berg", "people/aisha-khan")]


def test_a_brief_says_who_spoke_and_leaves_small_talk_out(plain_bot):
    bring(plain_bot, {"call.md": CALL})
    brief = plain_bot.say("Brief me on Aisha").text
    assert "Aisha Khan: I quit the steering group." in brief
    assert not [filler for filler in ("Thanks", "Lucky", "Welcome", "the trip") if filler in brief]


def test_a_speaker_without_a_page_is_not_described_in_their_neighbours_words(plain_bot):
    bring(plain_bot, {"call.md": CALL.replace(", Yaw", "")})
    about = plain_bot.say("Who is Yaw?").text
    assert "data engineer" in about
    assert "steering" not in about
