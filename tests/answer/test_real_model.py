"""A real model that makes things up can't get a name or a number into the store or an answer."""

import json
import re
import shutil

import pytest

from core.memory.records import Page
from tests.support.bot import Bot
from tests.support.llama import MODEL, llama_server

SERVER = shutil.which("llama-server")
NOTES = [
    "Sana Iqbal is on the payroll of Verdigris.",
    "The Orrin renewal is $60k.",
    "My landlord wants more rent.",
    "Teo Marchetti bankrolled a startup.",
]
QUESTIONS = [
    "How much is the Orrin renewal?",
    "Why is Sana on the payroll?",
    "What rent does my landlord want?",
]


def names_and_numbers(text):
    """Judged apart from the product's checks: every figure, and every capital that opens no sentence."""
    return {found.lower() for found in re.findall(r"\d+\w*|(?<=[\w,] )[A-Z]\w+", text)}


@pytest.mark.skipif(not SERVER, reason="llama.cpp's llama-server is not on the PATH")
def test_nothing_that_a_bad_model_invents_is_stored_or_shown(tmp_path):
    with llama_server(SERVER, tmp_path / "server.log") as model:
        bot = Bot(llm_url=f"{model.url}/v1", llm_model=MODEL, embedding_model="off", rerank_model="off")
        receipts = [bot.say(note) for note in NOTES]
        replies = [bot.say(question) for question in QUESTIONS]
    print(*model.extractions, *model.answers, *(reply.text for reply in replies), sep="\n")

    assert [receipt.pending for receipt in receipts] == [[]] * len(NOTES)
    assert [len(json.loads(said)["facts"]) for said in model.extractions] == [1] * len(NOTES)
    assert len(model.answers) == len(QUESTIONS)
    assert all("[1]" in said for said in model.answers)

    told = set(re.findall(r"\w+", " ".join([*NOTES, "Sam Carter"]).lower()))
    stored = [page.title for page in bot.brain.memory.every(Page)] + [fact.value for fact in bot.facts()]
    assert set(re.findall(r"\w+", " ".join(stored).lower())) <= told
    assert {fact.quote for fact in bot.facts()} == set(NOTES)

    assert "$60k" in replies[0].text
    for reply in replies:
        answer = re.sub(r"\[\d\]", "", reply.text.splitlines()[0])
        assert names_and_numbers(answer) <= told | {"1", "apr", "april", "2026"}  # the notes' date
        assert {source.quote for source in reply.sources} <= set(NOTES)
