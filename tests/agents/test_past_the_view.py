"""The few places where work for an agent reads past the agents' view, and what each is for."""

import re
from importlib.resources import files
from pathlib import Path

from core.memory.records import Page, Source
from tests.support.files import bring

CORE = Path(str(files("core")))


def test_no_other_code_reads_past_the_view():
    """A write for an agent goes to `visibility.whole`. Any other way past the view needs a test below."""
    outside = (path for path in CORE.rglob("*.py") if path.parent.name != "memory")
    uses = {path.name: len(re.findall(r"memory\.whole\b", path.read_text("utf-8"))) for path in outside}

    assert {name: count for name, count in uses.items() if count} == {
        "visibility.py": 1,
        "remember.py": 1,
        "people.py": 1,
        "pages.py": 1,
        "page_view.py": 1,
    }


def test_a_private_fact_that_is_sent_twice_is_saved_once(agent, bot):
    for _ in range(2):
        agent.remember(fact="The harbour gate code is 5521.", provenance="chat", visibility="private")

    assert len(list(bot.brain.memory.every(Source))) == 1


def test_a_person_known_only_in_private_gets_no_second_page(agent, bot):
    bot.say("Keep this private: Felix Moreau works at Solace Health.")

    agent.remember(fact="Felix Moreau works at Tern Systems.", provenance="chat")

    assert [
        page.slug for page in bot.brain.memory.every(Page) if "Felix" in page.title[:5] and page.handles
    ] == ["people/felix-moreau"]


def test_private_facts_join_a_page_that_an_agent_makes(agent, bot):
    bot.say("Keep this private: the offer for Zorvath is too low.")
    assert bot.titles("company") == []

    agent.remember(fact="Ana Ruiz works at Zorvath.", provenance="chat")

    assert "too low" in bot.show("companies/zorvath")
    assert "too low" not in str(agent.entity(name="Zorvath"))


def test_an_earlier_revision_shows_an_agent_nothing_of_somebody_forgotten(agent, bot):
    bring(bot, {"n.md": "# Plan\n\nSophie Lane is unwell. The roof leaks."})
    bring(bot, {"n.md": "# Plan\n\nThe roof is mended."})
    bot.say("Sophie Lane works at Fernlea.")
    bot.say("forget everything about Sophie")

    shown = str(agent.get_page(slug="n", revision=1))

    assert ("Sophie" in shown, "The roof leaks." in shown) == (False, True)
