"""What each release stored still opens, and what it offered is still there. Its files never change."""

import json
import shutil
from ast import literal_eval
from pathlib import Path

import pytest

from core.language.names.handles import handles
from tests.releases.freeze import FILES, LATER_FILES, NOW, SETTINGS
from tests.releases.surface import surface
from tests.support.bot import Bot, run
from tests.support.files import bring

RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("*/surface.txt"))
ANSWERS = {
    "Where does Omar work?": "Tarn Labs",
    "Where did Omar work before?": "Kestrel Systems",
    "What is the gate code?": "4417",
    "What is the gate word?": "marzipan",
    "When do the cranes arrive?": "p. 1",
    "王丽在哪里工作？": "星河科技",
    "What does Jon Meyer play?": "oboe",
    "When do builds run?": "noon",
    "What's open?": "quote",
    "questions": "55 employees",
    "bring back the spare key": "blue pot",
}


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request, monkeypatch):
    for name, value in SETTINGS.items():
        monkeypatch.setenv(name, value)
    return request.param


def test_there_is_a_release():
    assert RELEASES


@pytest.fixture(params=["home", "export"])
def bot(request, release, tmp_path):
    if request.param == "home":
        shutil.unpack_archive(release / "home.zip", tmp_path / "home")
    else:
        assert run("restore", release / "export.zip").exit_code == 0
    bot = Bot()
    assert not [one for one in bot.dream(NOW).phases if one.error]
    return bot


def test_a_brain_opens_whole(release, bot):
    pages = json.loads((release / "pages.json").read_text("utf-8"))
    bring(bot, FILES)  # which adds nothing
    assert sorted((page.slug, page.title, page.type) for page in bot.pages()) == sorted(
        (page["slug"], page["title"], page["type"]) for page in pages
    )
    everything = " ".join(bot.show(page["slug"]) for page in pages)
    assert not [gone for gone in ("Solace", "4471", "blue pot") if gone in everything]
    assert "deck" not in bot.say("What's open?").text
    for question, answer in ANSWERS.items():
        assert answer in bot.say(question).text, question


@pytest.mark.parametrize("release", RELEASES[1:], ids=lambda folder: folder.name, indirect=True)
def test_a_series_an_erased_person_and_a_ticked_promise_stay_as_they_were(bot):
    bring(bot, {name: text.replace("20260401T08", "20260412T08") for name, text in LATER_FILES.items()})

    assert "Sophie Lane" not in bot.titles("person")
    assert "reading list" in bot.say("What's done?").text
    assert "13 Jan 2027: 19:00" in bot.say("When do I next see Nuno?", "2027-01-01T10:00").text


def test_nothing_that_it_offered_has_gone(release, tmp_path):
    shutil.unpack_archive(release / "home.zip", tmp_path / "home")
    offered = set((release / "surface.txt").read_text().splitlines())
    now = surface(Bot().farley, tmp_path)
    assert {line for line in offered - now if " needs " not in line} == set()
    assert all(needs(now)[tool] <= fields for tool, fields in needs(offered).items())


def needs(lines):
    """Each tool's required fields. It may come to need fewer."""
    found = (line.partition(" needs ") for line in lines if " needs " in line)
    return {tool: set(literal_eval(fields)) for tool, _, fields in found}


@pytest.mark.parametrize(
    ("title", "type", "stored"),
    [
        ("Dr. José Álvarez", "person", ("jose alvarez", "jose", "alvarez")),
        ("Tern Systems, Inc.", "company", ("tern systems", "tern")),
        ("Gino’s Pizza", "company", ("gino's pizza", "gino's")),
        ("Mum's 70th", "project", ("mum's 70th",)),
        ("Q3: plans & risks", "project", ("q3 plans & risks", "q3 plans and risks")),
        ("王小丽", "person", ("王 小 丽", "小 丽")),
    ],
)
def test_a_name_still_leads_to_the_keys_that_its_page_was_stored_under(title, type, stored):
    assert handles(title, type) == stored
