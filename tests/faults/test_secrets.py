"""A secret is planted in each brain in turn, and looked for in every way from everywhere else."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from core.agents.access_tokens import Grant
from core.agents.tools import TOOLS, call
from core.memory.records import Source
from tests.support import slack
from tests.support.browsing import Browser, entry_link_in, serving_site

SECRETS = (
    "Felix Adler is on a {word} plan.",
    "I promised Felix Adler the {word} review by tomorrow.",
    "Felix Adler works at {Word} Labs.",
    "Had lunch with Felix Adler about {word}. #{word}",
)
QUESTIONS = (
    "What should I know before meeting Felix?",
    "Where does Felix Adler work?",
    "What plan is Felix on?",
    "what's open?",
    "what happened today?",
    "what connects Felix and the review?",
    "digest",
    "weekly summary",
    "questions",
    "undo",
    "bring back the note about Felix",
    "forget the review",
)
ARGUMENTS = {
    "recall": {"query": "Felix"},
    "entity": {"name": "Felix Adler"},
    "synthesize": {"question": "What about Felix?"},
    "context_pack": {"entities": "Felix Adler"},
    "delta": {"since": "2000-01-01"},
    "search": {"query": "Felix plan review lunch"},
    "get_page": {"slug": "people/felix-adler"},
    "timeline": {"slug": "people/felix-adler"},
    "commitments": {},
    "precheck": {"action": "Change the plan that Felix Adler is on"},
}
PLACES = {
    "the owner on Telegram": lambda world, text: world.tell(text),
    "another on Telegram": lambda world, text: world.tell(text, user=77),
    "a group, by the owner": lambda world, text: world.tell(f"@FarleyBot {text}", chat=-1),
    "another group": lambda world, text: world.tell(f"@FarleyBot {text}", chat=-2, user=77),
    "Ada on Slack": lambda world, text: world.on_slack(world.slack.say(text, user=slack.ADA)),
    "a guest on Slack": lambda world, text: world.on_slack(world.slack.say(text, user=slack.GUEST)),
    "a public channel": lambda world, text: world.on_slack(world.slack.mention(text)),
    "a private channel": lambda world, text: world.on_slack(world.slack.mention(text, slack.LEADS)),
    "a shared channel": lambda world, text: world.on_slack(world.slack.mention(text, slack.PARTNERS)),
}
# Everybody there may read the team's brain.
READS_THE_TEAM = {"Ada on Slack", "a private channel"}


def test_every_reading_tool_is_tried():
    assert ARGUMENTS.keys() == {name for name, tool in TOOLS.items() if not tool.writes}


@pytest.mark.parametrize("home", PLACES)
def test_a_secret_stays_in_its_brain(world, home):
    chance, farley, now = random.Random(home), world.farley, datetime.now(UTC)
    word = "".join(chance.choices("bdgklmnprstvz", k=5)) + "ium"
    others = [name for name in PLACES if name != home]
    for name in PLACES:
        PLACES[name](world, "Felix Adler plays the oboe.")
    for secret in chance.sample(SECRETS, 3):
        PLACES[home](world, secret.format(word=word, Word=word.title()))
    assert word in PLACES[home](world, QUESTIONS[0]).lower()
    [keeper] = [
        id
        for id in farley.directory.brains()
        if word in str(list(farley.brain(id).memory.every(Source))).lower()
    ]

    seen = []
    for name in (name for name in others if home != "a public channel" or name not in READS_THE_TEAM):
        seen += [
            PLACES[name](world, question) for question in (QUESTIONS[0], *chance.sample(QUESTIONS[1:], 4))
        ]
    for id in set(farley.directory.brains()) - {keeper}:
        grant = Grant("a token", id, writes=False)
        seen += [call(TOOLS[tool], given, grant, farley.brain, now) for tool, given in ARGUMENTS.items()]
    with serving_site(farley):
        for name in {"the owner on Telegram", "another on Telegram"} - {home}:
            (browser := Browser()).enter(entry_link_in(PLACES[name](world, "site")))
            paths = ("/", "/pages", "/pages/people/felix-adler", "/promises", "/search?q=Felix", "/forgotten")
            seen += [browser.open(path).text for path in paths]
    assert "oboe" in str(seen)
    assert word not in str(seen).lower()

    told, posted = len(world.telegram.sent), len(world.slack.sent)
    world.at(morning := (now + timedelta(days=1)).replace(hour=8), "night")
    world.at(morning)
    heard_in = {reply["chat_id"] for reply in world.telegram.sent[told:] if word in reply["text"]}
    heard_in |= {post["channel"] for post in world.slack.sent[posted:] if word in slack.shown(post)}
    assert len(heard_in) <= ("channel" not in home and "group" not in home)
