"""Seeded properties: the order of arrival doesn't matter, and undo restores what was there."""

import random

import pytest

from core.memory.records import Page, Source
from tests.support.bot import Bot

NOTES = [
    ("2026-01-05T09:00", "Marta Lind works at Corvid Labs as a data scientist."),
    ("2026-01-12T09:00", "Marta Lind lives in Oslo."),
    ("2026-01-20T09:00", "Ivo Brandt is the CTO of Corvid Labs and keeps goats."),
    ("2026-02-03T09:00", "I promised to send Ivo Brandt the pricing sheet by February 20."),
    ("2026-02-10T09:00", "Marta Lind owes me the audit report by March 2."),
    ("2026-02-17T09:00", "Sent Ivo Brandt the pricing sheet."),
    ("2026-02-24T09:00", "Marta Lind pushed the audit report to March 16."),
    ("2026-03-04T09:00", "Marta Lind joined Heron Systems last week."),
    ("2026-03-11T09:00", "Marta Lind moved to Lisbon."),
    ("2026-03-18T09:00", "Marta Lind also teaches at Tagus University."),
    ("2026-03-25T09:00", "Ivo Brandt no longer works at Corvid Labs."),
]
REPAIRS = [
    "forget that Ivo keeps goats",
    "forget everything about Marta Lind",
    "forget everything about Corvid Labs",
    "forget that Marta moved to Lisbon",
    "forget that I sent Ivo the pricing sheet",
    "forget my last note",
    "Correction: Marta Lind moved to Porto.",
    "Correction: Ivo Brandt keeps sheep.",
    "merge Ivo Brandt and Marta Lind",
    "rename Heron Systems to Egret",
    "Marta Lind left Heron Systems.",
]


def told(notes, home):
    bot = Bot(home=home, embedding_model="off", rerank_model="off")
    for at, text in notes:
        bot.say(text, at)
    bot.at = "2026-04-01T10:00"
    return bot


@pytest.mark.parametrize("seed", range(12))
def test_any_order_of_the_same_dated_notes_gives_the_same_current_facts(seed, tmp_path):
    bot = told(random.Random(seed).sample(NOTES, len(NOTES)), tmp_path)

    def answer(question):
        return sorted(page.title for page in bot.say(question).entities)

    assert answer("Where does Marta work?") == ["Heron Systems", "Tagus University"]
    assert answer("Where did Marta work in January?") == ["Corvid Labs"]
    assert answer("Where does Marta live?") == ["Lisbon"]
    assert answer("Who works at Corvid Labs?") == []
    assert [(one.text, str(one.due)) for one in bot.say("what's open?").commitments] == [
        ("the audit report", "2026-03-16")
    ]


def contents(bot):
    memory = bot.brain.memory
    pages = {page.id: page.model_dump() for page in memory.every(Page) if page.live}
    sources = {source.id: source.visible for source in memory.every(Source) if source.live}
    return pages, sources, {fact.id: fact.model_dump() for fact in bot.facts()}


@pytest.mark.parametrize("seed", range(12))
def test_undo_restores_what_was_there(seed, tmp_path):
    bot, history = told(NOTES, tmp_path), []
    for repair in random.Random(seed).sample(REPAIRS, 3):
        before = contents(bot)
        bot.say(repair)
        history += [before] if contents(bot) != before else []
    assert history

    for before in reversed(history):
        bot.say("undo")
        assert contents(bot) == before
