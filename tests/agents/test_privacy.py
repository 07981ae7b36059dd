"""What is private reaches no agent, by any tool."""

import json
import re

import pytest

from tests.support.agents import in_process
from tests.support.bot import Bot, run
from tests.support.site import Site, article

PUBLIC = [
    "Alice Wang works at Acme.",
    "Alice Wang will send me the deck by Friday.",
    "Teo works at Acme.",
    "Nora Quist works at Tern Labs.",
]
PRIVATE = [
    "Felix Moreau is interviewing at Solace. #layoffs",
    "Alice Wang joined Verdigris.",
    "Alice Wang, aka Bunny, has diabetes.",
    "Alice Wang sent me the deck.",
    "I promised Alice Wang a loan by Monday.",
    "Nora Adeyemi works at Solace.",
    "Nora Quist works at Initech.",
]
NAMES = ["Alice Wang", "Bunny", "Felix Moreau", "Solace", "Verdigris", "Acme", "Nora", "me"]
SLUGS = ["people/alice-wang", "people/felix-moreau", "companies/acme", "companies/solace", "people/me"]
QUESTIONS = [
    "Where does Alice work?",
    "Brief me on Alice Wang",
    "Who works at Solace?",
    "What is open?",
    "Brief me on Nora Quist",
    "What happened today?",
]


def everything_seen(agent):
    calls = [("recall", {"include_expired": True}), ("commitments", {})]
    calls += [("context_pack", {"entities": ",".join(NAMES), "include_private": True})]
    calls += [
        (tool, {key: name}) for name in NAMES for tool, key in (("entity", "name"), ("recall", "entity"))
    ]
    calls += [
        (tool, {"query": one}) for one in [*NAMES, "diabetes loan layoffs"] for tool in ("search", "recall")
    ]
    calls += [(tool, {"slug": slug}) for slug in SLUGS for tool in ("get_page", "timeline", "commitments")]
    calls += [("synthesize", {"question": question}) for question in QUESTIONS]
    return [(tool, arguments, _without_ids(agent.call(tool, arguments))) for tool, arguments in calls]


def _without_ids(answer):
    return re.sub(r'"(id|fact_id|latency_ms)": [^,]+|T\d\d:[\d:.]+Z', "", json.dumps(answer))


def test_an_agent_cannot_tell_whether_anything_private_was_said(bot, agent, tmp_path):
    twin = Bot(home=tmp_path / "twin")
    for one in (bot, twin):
        for text in PUBLIC:
            one.say(text, at=bot.at)
        one.show("people/me")
    for text in PRIVATE:
        bot.say(f"Keep this private: {text}")
    agent.tell("Alice Wang owes a fine.", entity="Alice Wang", kind="commitment", visibility="private")
    agent.tell("Is leaving.", entity="people/zed-okafor", visibility="private")
    for one in (bot, twin):
        one.dream()
    assert "diabetes" in bot.show("people/alice-wang")
    with in_process(twin.farley) as innocent:
        assert everything_seen(agent) == everything_seen(innocent)
        changes = [one.delta(since="1970-01-01", include_private=True) for one in (agent, innocent)]
        assert sorted(changes[0]["text"].splitlines()) == sorted(changes[1]["text"].splitlines())
        for fact in ("Nora is moving to Lisbon.", "Felix Moreau is interviewing at Solace. #layoffs"):
            assert _without_ids(agent.tell(fact)) == _without_ids(innocent.tell(fact))


def test_a_private_fact_cannot_be_reached_by_its_id(agent, bot):
    id = agent.tell("Felix Moreau is on a performance plan.", visibility="private")["id"]
    for known in (id, bot.facts()[0].id):
        assert agent.refused("forget", id=known) == "not_found"
        assert agent.refused("correct", id=known, text="Felix is fine.") == "not_found"
    assert "performance plan" in bot.show("people/felix-moreau")


def test_a_name_learned_in_private_stays_there(agent, bot):
    bot.say("Teo works at Acme.")
    bot.say("Keep this private: Teo Marchetti works at Acme.")
    assert "Teo" not in bot.titles("person")
    card = agent.entity(name="Teo")["card"]
    put = agent.call("put_page", {"slug": card["entity"]["slug"], "content": "Likes rowing."})
    assert (
        "marchetti"
        not in json.dumps([card, put, agent.entity(name="Teo"), agent.delta(since="2020-01-01")]).lower()
    )


@pytest.mark.parametrize(
    "messages", [["Keep this private: {}"], ["{}", "keep that private"], ["{}", "Keep this private: {}"]]
)
def test_a_note_is_private_however_that_was_asked_for(agent, bot, messages):
    for message in messages:
        bot.say(message.format("Felix Moreau is on a performance plan."))
    assert "felix" not in json.dumps(agent.delta(since="2020-01-01")).lower()
    assert run("hook", "start", input="{}").stdout == ""
    assert (
        run("hook", "prompt", input=json.dumps({"prompt": "Is Felix Moreau on a performance plan?"})).stdout
        == ""
    )


@pytest.mark.parametrize("messages", [["Keep this private: for me {}"], ["for me {}", "keep that private"]])
def test_an_article_is_as_private_as_the_note_that_linked_it(messages):
    bot = Bot(fetch_private_addresses=True)
    with Site() as site, in_process(bot.farley) as agent:
        url = site.serve(
            "/custody",
            article("Custody hearings", "A custody hearing takes a month. " * 20, author="Ida Brandt"),
        )
        for message in messages:
            bot.say(message.format(url))
        assert bot.search("custody hearing")
        assert {page["slug"] for page in agent.delta(since="2020-01-01")["pages"]} <= {"people/me"}
        assert agent.search(query="custody hearing")["results"] == []
        bot.say(f"worth sharing {url}")
        [found] = agent.search(query="custody hearing")["results"]
        assert "for me" not in agent.get_page(slug=found["slug"])["body"]


@pytest.mark.parametrize(
    "messages",
    [
        ["Keep this private: Alice Wang, aka Bunny, has diabetes."],
        ["Keep this private: Teo Marchetti works at Acme."],
        ["Keep this private: Alice Wang, aka Bunny, has diabetes.", "forget that", "undo"],
    ],
)
def test_a_private_note_changes_no_public_page(agent, bot, messages):
    for text in PUBLIC:
        bot.say(text)
    bot.show("people/me")
    before = agent.delta(since="2020-01-01")
    for message in messages:
        bot.say(message)
    assert agent.delta(since=before["next_cursor"]["since"])["pages"] == []
    after = agent.delta(since="2020-01-01")
    assert [page["updated_at"] for page in after["pages"]] == [page["updated_at"] for page in before["pages"]]


def test_a_page_begun_in_private_is_new_when_public_words_first_name_it(agent, bot):
    bot.say("Keep this private: Felix Moreau is interviewing at Solace.")
    bot.say("The boiler is fixed.")
    agent.delta(session_id="one")
    bot.say("Felix Moreau lives in Porto.")
    assert "Felix Moreau" in [page["title"] for page in agent.delta(session_id="one")["pages"]]
    bot.say("Felix Moreau likes rowing.")
    assert "Felix Moreau" not in [page["title"] for page in agent.delta(session_id="one")["pages"]]
