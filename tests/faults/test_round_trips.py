"""A message reads nothing twice and reads side by side, and neither changes what it does."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.chat import chat_with
from bench.counting import Distant
from core.chat.dialogue import router
from core.chat.dialogue.heard import hear
from core.errors import Conflict
from core.memory.read_once import ReadOnce
from core.memory.records import State
from core.ports.storage import ABSENT, Write
from core.signals import Speaker
from handlers.cli.files import terminal_message
from infra.stores.sqlite import SqliteStore
from tests.support.bot import Bot
from tests.support.waits import Orderly, waits_for

NOTES = [
    "Met Alice Wang, who runs engineering at Acme. I'll send her a quote by Friday.",
    "Bruno Keller works at Acme. He wants a discount of 10%.",
    *(
        f"Alice Wang said that the pilot in {town} is going well."
        for town in ("Leeds", "Porto", "Graz", "Lyon")
    ),
    "Sent Alice the quote.",
]
QUESTIONS = [
    "What should I know before meeting Alice?",
    "Brief me on Acme",
    "What discount does Bruno want?",
    "How is the pilot in Porto going?",
    "Who works at Acme?",
]
KEYS = st.sampled_from([kind + id for kind in ("source/", "page/", "state/", "facts/") for id in "ab"])
STEPS = st.tuples(st.sampled_from(["get", "expect", "scan", "put", "delete", "clash"]), KEYS)


def test_replies_are_the_same_side_by_side_as_one_after_another(plain_bot, tmp_path):
    distant = Bot(embedding_model="off", rerank_model="off", home=tmp_path / "distant")
    distant.farley.store = Distant(distant.farley.store, 0)

    for message in [*NOTES, *QUESTIONS]:
        assert distant.say(message).text == plain_bot.say(message).text


@pytest.mark.parametrize("message", ["Alice Wang thinks that the tender should wait.", *QUESTIONS])
def test_a_message_waits_for_few_round_trips(plain_bot, message):
    for note in NOTES:
        plain_bot.say(note)

    assert waits_for(plain_bot, message)[0] <= 16


def test_a_chat_adds_at_most_two_round_trips_before_its_reply(plain_bot):
    bot, replies = plain_bot, []
    bot.farley.store = store = Orderly(bot.farley.store)
    in_a_chat = chat_with(bot.farley, lambda: replies.append(store.waits))
    for say in (bot.say, in_a_chat):
        say("The roof needs new tiles.")

    start = store.waits
    bot.say("The gutter leaks.")
    middle = store.waits
    in_a_chat("The fence leans.")

    assert replies[-1] - middle <= middle - start + 2


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(STEPS, max_size=30))
def test_a_lone_writer_reads_what_the_store_holds(tmp_path_factory, steps):
    store = SqliteStore(tmp_path_factory.mktemp("store") / "store.db")
    once = ReadOnce(store, "brain")
    for number, (step, key) in enumerate(steps):
        stored = store.get("brain", [key])
        version = stored[key].version if stored else ABSENT
        if step == "get":
            assert once.get("brain", [key]) == stored
        elif step == "scan":
            options = {"limit": (1, None, 2)[number % 3], "reverse": key.endswith("b")}
            assert once.scan("brain", key[:-1], **options) == store.scan("brain", key[:-1], **options)
        elif step == "expect":
            once.expect([key])
        else:
            write = Write(key, None if step == "delete" else {"n": number}, version + (step == "clash"))
            with suppress(Conflict):
                once.commit("brain", [write])


def test_a_message_that_began_before_a_forgetting_brings_no_question_back(plain_bot):
    plain_bot.say("The safe code is 4471. Alice Wang works at Acme.")
    assert plain_bot.say("Is the safe code 4471?").found
    slow = terminal_message("Where does Alice work?", plain_bot.now).but(speaker=Speaker(id="another"))
    brain = router.ready_for(plain_bot.brain, slow)

    plain_bot.say("forget the safe code")
    assert router.handle(brain, hear(brain, slow)).found

    assert "4471" not in str(list(plain_bot.brain.memory.every(State)))


def test_a_page_that_changed_after_a_message_read_it_keeps_both_changes(plain_bot):
    plain_bot.say("Robert Lindqvist works at Acme.")
    slow = terminal_message("Robert Lindqvist goes by Bob.", plain_bot.now)
    brain = router.ready_for(plain_bot.brain, slow)
    brain.memory.named(["robert lindqvist"])

    plain_bot.say("Robert Lindqvist goes by Lindy.")
    router.handle(brain, hear(brain, slow))

    [page] = plain_bot.brain.memory.named(["robert lindqvist"])["robert lindqvist"]
    assert {"Bob", "Lindy"} <= set(page.aliases)
