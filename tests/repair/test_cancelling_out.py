"""Seeded properties of repairs: those that cancel out leave no trace, and none takes words away unseen."""

import random
from datetime import timedelta

import pytest

from core.folding import words
from core.memory.records import Page, Repair, Source
from core.repair.retraction import bring_back, forget_source
from tests.support.bot import Bot
from tests.support.vault import Folder

NOTES = [
    "Tom Baker works at Acme. Tom Baker has asthma.",
    "Kai Berg and Uma Roy founded Tarn Labs.",
    "Kai Berg keeps goats and plays the oboe.",
    "Uma Roy lives in Oslo.",
    "Pia Holt works at Initech.",
    "I promised Uma Roy the budget by May 3.",
    "Jon Meyer works at Tarn Labs.",
    "John Meyer collects stamps.",
    "Johnny Meyer likes Tom Baker's boat.",
    "The gate code is 4411. The boat is called Petrel.",
]
FILES = {
    "People/Ida Fox.md": "Ida Fox is CFO at Acme.\nLong reflections on leadership.\n",
    "Projects/Apollo.md": "---\ntags: [work]\nstatus: active\n---\n# Apollo\nApollo launches on 3 May. "
    "Tom Baker owns the budget. The vendor is Initech.\n",
    "git.md": "The old branch is release-2024.\n",
}
REPAIRS = [
    *(
        f"forget everything about {name}"
        for name in ("Tom Baker", "Kai Berg", "Uma Roy", "Tarn Labs", "Acme", "Ida Fox")
    ),
    "forget that Tom Baker has asthma",
    "forget that Tom Baker works at Acme",
    "forget that Kai Berg keeps goats",
    "forget that Kai Berg plays the oboe",
    "forget that Uma Roy lives in Oslo",
    "forget that John Meyer collects stamps",
    "forget the gate code",
    "forget that the boat is called Petrel",
    "forget that the vendor is Initech",
    "forget the old branch",
    "Correction: the gate code is 4417.",
    "Jon Meyer and John Meyer are the same person",
    "Johnny Meyer and John Meyer are the same person",
]


def lived_in(home):
    bot = Bot(home=home / "brain", embedding_model="off", rerank_model="off")
    for text in NOTES:
        bot.say(text)
    folder = Folder(bot, home / "vault")
    folder.write(FILES)
    folder.sync()
    return bot, folder


def contents(bot, folder):
    memory, files = bot.brain.memory, folder.read()
    pages = (one for one in memory.every(Page) if one.live and one.id != "me")
    return {
        *(
            (one.id, one.slug, one.title, *map(frozenset, (one.aliases, one.handles, one.absorbed, one.tags)))
            for one in pages
        ),
        *((one.id, one.visible) for one in memory.every(Source) if one.live),
        *((one.quote, frozenset(one.about), one.predicate, one.subject, one.object) for one in bot.facts()),
        *((name, files[name].partition("<!--")[0].strip()) for name in FILES),
        *(files.keys() - {"people/me.md"}),
    }


@pytest.mark.parametrize("seed", range(30))
def test_repairs_and_syncs_that_cancel_out_in_any_order_restore_the_brain(seed, tmp_path):
    chance, (bot, folder) = random.Random(seed), lived_in(tmp_path)
    before, to_do, standing, away = contents(bot, folder), chance.sample(REPAIRS, 5), [], {}

    while to_do or standing or away:
        bot.at = (bot.now + timedelta(minutes=1)).isoformat()
        step = chance.choice(["repair", "repair", "undo", "sync", "move"])
        if step == "repair" and to_do:
            known = {one.id for one in bot.brain.memory.every(Repair)}
            bot.say(to_do.pop())
            standing += [one.id for one in bot.brain.memory.every(Repair) if one.id not in known]
        elif step == "undo" and standing:
            bring_back(bot.brain, standing.pop(chance.randrange(len(standing))), bot.now)
        elif step == "move" and away:
            folder.write(away)
            away = {}
            folder.sync()
        elif step == "move" and to_do and not standing:
            away = dict(chance.sample(sorted(folder.read().items()), 6))
            for name in away:
                (folder.root / name).unlink()
            folder.sync(force=True)
        elif step == "sync":
            assert folder.sync(force=True).skipped == []
            assert FILES.keys() <= {*folder.read(), *away}
    folder.sync()

    # A message that fitted nothing, since that had been forgotten, was kept as a note.
    for source in list(bot.brain.memory.every(Source)):
        if source.live and source.text in REPAIRS:
            forget_source(bot.brain, source.id, bot.now)
    folder.sync()
    assert contents(bot, folder) ^ before == set()


MESSAGES = [
    *REPAIRS,
    *("undo", "yes", "yes", "no", "1", "all", "scratch that", "forget that", "erase it now"),
    *(
        "delete the gate code",
        "permanently delete everything about Kai Berg",
        "remove Tom from the boat club",
    ),
    *(
        "sorry, I meant 4499",
        "Uma Roy lives in Bergen, not Oslo",
        "actually it's June 3",
        "bring back Tom Baker",
    ),
    *("The demo is in Bergen, not Oslo", "forget the note about Apollo", "Correction: Kai Berg keeps sheep."),
]


def visible_words(bot):
    return {one.id: words(one.visible) for one in bot.brain.memory.every(Source) if one.live}


@pytest.mark.parametrize("seed", range(15))
def test_no_message_takes_words_away_without_showing_them(seed, tmp_path):
    (bot, _), offered, taken = lived_in(tmp_path), "", 0

    for message in random.Random(seed).choices(MESSAGES, k=25):
        before, reply = visible_words(bot), bot.say(message).text
        after = visible_words(bot)
        anywhere = {
            word for id, said in after.items() if id not in before for word in said
        }  # a corrected copy
        gone = {word for id, said in before.items() for word in said if word not in after.get(id, ())}
        # An erasure can't show words afterwards. Its offer did, and what asked for it goes too.
        shown = offered if reply.startswith("Erased") else reply
        assert gone - anywhere <= set(words(shown)), (message, reply)
        taken += len(gone)
        offered = f"{offered if message in ('1', 'all', 'yes') else ''} {message} {reply}"
    assert taken


@pytest.mark.parametrize("order", [("Kai Lund", "Uma Roy"), ("Uma Roy", "Kai Lund")])
def test_two_who_share_their_only_sentence_each_stay_forgotten(plain_bot, order):
    for message in ("Kai Lund and Uma Roy founded Brightly Labs.", "forget Kai Lund", "forget Uma Roy"):
        assert plain_bot.say(message).text.startswith(("Saved", "Forgotten"))

    plain_bot.say(f"bring back {order[0]}")
    assert (order[1] in plain_bot.titles("person"), plain_bot.facts()) == (False, [])

    plain_bot.say(f"bring back {order[1]}")
    assert {*order} == {one.title for one in plain_bot.say("who founded Brightly Labs?").entities}
