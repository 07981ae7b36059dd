"""Each limit of a tool, an address or a command, at its edge and just past it."""

import json

import httpx
import pytest

from core.agents.tools import input_schema
from core.repair import forgetting
from handlers.web.api import ENDPOINTS
from tests.support import gateway
from tests.support.agents import NO_MODELS, in_process
from tests.support.bot import run, run_json
from tests.support.browsing import Browser, entry_link_in

SOUND = {"fact": "A fact.", "provenance": "a test", "name": "Ana", "question": "Who sings?", "id": "x"}
SOUND |= {"entities": "Ana", "query": "oboe", "slug": "notes/a", "content": "Words.", "text": "A note."}
SOUND |= {"since": "2026-01-01"}


@pytest.fixture(autouse=True)
def no_models(isolated, monkeypatch):
    for name, value in NO_MODELS.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def client(served):
    secret = run_json("token", "add", "test", "--write", "--per-minute", "1000")["token"]
    headers = {"Authorization": f"Bearer {secret}", "Accept": "application/json, text/event-stream"}
    url = served.farley.settings.site_url
    with httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=60) as client:
        yield client


def edges(tool):
    """Each limit in its schema: the field, the limit, a value at the limit and one past it."""
    for name, field in input_schema(tool)["properties"].items():
        if most := field.get("maxLength"):
            yield name, most, "a" * most, "a" * (most + 1)
        for bound, step in (("maximum", 1), ("minimum", -1)):
            if bound in field:
                yield name, int(field[bound]), field[bound], field[bound] + step


def test_every_limit_in_a_tools_schema_holds_and_is_named(client):
    cases = [(path, *edge) for path, tool in ENDPOINTS.items() for edge in edges(tool)]
    assert len(cases) > 30
    for path, name, limit, at, past in cases:
        sound = {
            field: value for field, value in SOUND.items() if field in ENDPOINTS[path].input.model_fields
        }
        taken, refused = (client.post(path, json=sound | {name: value}) for value in (at, past))
        assert taken.status_code < 500, (path, name)
        assert f"{name}: " not in taken.json().get("message", "") or str(limit) not in taken.text, taken.text
        assert (refused.status_code, refused.json()["error"]) == (400, "invalid_params"), (path, name)
        assert refused.json()["message"].startswith(f"{name}: ")
        assert str(limit) in refused.json()["message"]


def test_entities_past_the_eighth_are_named_as_left_out(plain_bot):
    with in_process(plain_bot.farley) as agent:
        at, past = (agent.context_pack(entities=",".join(names)) for names in ("abcdefgh", "abcdefghij"))
        changes = agent.delta(since="2026-01-01", entities=",".join("abcdefghij"))
    assert at["entities"] == past["entities"] == list("abcdefgh")
    assert "degraded_reason" not in at
    assert all(one["degraded_reason"].endswith("left out: i, j.") for one in (past, changes))


@pytest.mark.parametrize(
    ("path", "body", "limit", "status"),
    [
        ("/api/v1/search", {"query": "oboe"}, 2_000_000, 200),
        ("/mcp", {"jsonrpc": "2.0", "id": 1, "method": "ping"}, 2_000_000, 200),
        ("/meetings", {}, 5_000_000, 401),
    ],
)
def test_a_body_is_read_up_to_its_limit_whether_or_not_it_states_its_length(
    client, path, body, limit, status
):
    at, headers = json.dumps(body).ljust(limit).encode(), {"Content-Type": "application/json"}
    bodies = (at, iter([at]), at + b" ", iter([at, b" "]))
    answers = [client.post(path, content=one, headers=headers) for one in bodies]
    assert [one.status_code for one in answers] == [status, status, 413, 413]
    assert all(f"at most {limit:,} bytes" in one.text for one in answers[2:])


def test_an_unknown_address_is_answered_in_its_callers_terms(client):
    tool, page = client.post("/api/v1/recal", json={}), client.get("/browse")
    assert (tool.status_code, "/api/v1/recall" in tool.json()["suggestion"]) == (404, True)
    assert (page.status_code, "no page at this address" in page.text) == (404, True)


def test_the_sites_button_says_when_some_sentences_are_left(served, monkeypatch):
    monkeypatch.setattr(forgetting, "MAX_SPANS", 3)
    for number in range(5):
        served.tell(f"Ana Ruiz works at Acme and counted crate {number}.")
    (browser := Browser()).enter(entry_link_in(served.tell("site")))
    first = browser.open("/pages/people/ana-ruiz").press("Forget this person")
    second = first.press("Forget this person")
    assert ("Some are left" in first.text, "Some are left" in second.text) == (True, False)
    assert browser.open("/pages/people/ana-ruiz").status == 404


@pytest.mark.parametrize("function", ["Telegram", "Slack", "Voice"])
def test_a_webhooks_limit_is_in_bytes(world, function):
    event = gateway.sample(function.lower()) | {"isBase64Encoded": False}
    at, past = (world.post(function, event | {"body": "é" * 500_000 + more}) for more in ("", "a"))
    assert (at["statusCode"], past["statusCode"]) == (401, 413)
    assert "1,000,000 bytes" in past["body"]


def test_the_site_takes_a_search_and_a_form_up_to_their_limits(served):
    (browser := Browser()).enter(entry_link_in(served.tell("site")))
    at, past = (browser.open("/search", q="a" * size) for size in (4000, 4001))
    assert (at.status, past.status, "4,000" in past.text) == (200, 400, True)
    at, past = (browser.post("/forget", {"a": "a" * (size - len("a="))}) for size in (100_000, 100_001))
    assert (at.status, past.status, "100,000 bytes" in past.text) == (403, 413, True)


@pytest.mark.parametrize(
    ("command", "at", "past", "says"),
    [
        ("search oboe --limit", 1, 0, "1<=x<=100"),
        ("search oboe --limit", 100, 101, "1<=x<=100"),
        ("search", "a" * 4000, "a" * 4001, "4,000"),
        ("show", "people/me", "a" * 251, "250"),
        ("token add", "a" * 60, "a" * 61, "60"),
        ("token add a --per-minute", 1, 0, "1<=x<=100000"),
        ("token add a --per-minute", 100_000, 100_001, "1<=x<=100000"),
        ("pin --pin", "4829", "482", "4 to 12"),
        ("pin --pin", "482913482913", "4829134829134", "4 to 12"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_command_names_the_limit_of_an_argument(command, at, past, says):
    run("say", "I work at Acme.")
    taken, refused = (run(*command.split(), value) for value in (at, past))
    assert (taken.exit_code, refused.exit_code > 0, says in refused.stderr) == (0, True, True), refused.stderr


@pytest.mark.parametrize(
    ("setting", "at", "past"),
    [("OWNER_NAME", "a" * 80, "a" * 81), ("WEB_PORT", 65535, 65536), ("PHONE_PORT", 1, 0)],
    ids=lambda value: str(value)[:12],
)
def test_a_setting_past_its_limit_is_named(monkeypatch, setting, at, past):
    monkeypatch.setenv(f"FARLEY_{setting}", str(at))
    assert run("list").exit_code == 0
    monkeypatch.setenv(f"FARLEY_{setting}", str(past))
    assert f"FARLEY_{setting}" in run("list").stderr
