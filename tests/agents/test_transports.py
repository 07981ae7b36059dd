"""Standard input, HTTP and REST, and the tokens that guard the last two."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import httpx
import jsonschema
import pytest
from openapi_spec_validator import validate

from core.agents.access_tokens import Stranger, TooMany, admit
from core.memory.directory import Account
from tests.support.agents import PROTOCOL, in_process, over_http, over_stdio
from tests.support.bot import run, run_json, spare_port
from tests.support.browsing import serving_site
from tests.support.world import Laptop


def token(*options):
    return run("token", "add", "test", *options).stdout.strip()


def post(farley, tool, secret, **request):
    headers = {"Authorization": f"Bearer {secret}", **request.pop("headers", {})}
    return httpx.post(f"{farley.settings.site_url}{tool}", headers=headers, trust_env=False, **request)


def exercise(agent):
    """Every verb; the agent checks each answer against its schema."""
    assert PROTOCOL["verbs"].keys() < agent.tools().keys()
    agent.put_page(slug="people/ida-brandt", content="---\ntitle: Ida Brandt\ntype: person\n---\nA potter.")
    kept = agent.tell("Ida Brandt works at Kilnworks.", entity="people/ida-brandt", ttl="30d")
    agent.tell("Ida Brandt owes a fine.", entity="people/ida-brandt", kind="commitment", visibility="private")
    assert agent.recall(entity="people/ida-brandt", query="potter", budget_tokens=500)["total"] == 2
    assert agent.entity(name="people/ida-brandt")["card"]["open_threads"] == []
    assert agent.entity(name="Nobody")["found"] is False
    assert "Kilnworks" in agent.synthesize(question="Where does Ida work?")["answer"]
    assert "Kilnworks" in agent.context_pack(entities="Ida", budget_tokens=500)["text"]
    assert "Kilnworks" in agent.delta(since="1970-01-01T00:00:00Z", budget_tokens=500)["text"]
    assert [agent.forget(id=kept["id"])["expired"] for _ in range(2)] == [True, False]
    assert agent.refused("remember", fact="No provenance.") == "invalid_params"


def test_every_verb_over_standard_input():
    with over_stdio(mode="legacy") as agent:
        exercise(agent)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_every_verb_over_http(served, mode):
    with over_http(served, token("--write"), mode) as agent:
        exercise(agent)


def test_a_reader_cannot_write(served, bot):
    secret = token()
    with over_http(served, secret) as remote, over_stdio("--read-only") as local:
        for agent in (remote, local):
            assert all(tool.annotations.read_only_hint for tool in agent.tools().values())
            assert agent.refused("remember", fact="A fact.", provenance="a test") == "scope_denied"
    assert post(served, "/api/v1/capture", secret, json={"text": "A note."}).status_code == 403
    assert not bot.facts()


def test_agents_and_telegram_share_a_brain():
    with Laptop() as laptop, in_process(laptop.farley) as agent:
        agent.remember(fact="Priya Nair works at Verdigris.", provenance="her signature")
        answer = laptop.tell("Where does Priya work?")
        assert "Verdigris" in answer
        assert "From an agent (her signature)" in answer
        laptop.tell("Orrin Vale lives in Porto.")
        assert agent.facts(entity="Orrin") == ["Orrin Vale lives in Porto."]
        assert "Porto" in agent.synthesize(question="Where does Orrin live?")["answer"]


def test_no_token_reads_another_brain(monkeypatch):
    monkeypatch.setenv("FARLEY_TELEGRAM_USERS", "1,77")
    with Laptop() as laptop:
        laptop.start(web_port=spare_port())
        laptop.tell("Orrin Vale lives in Porto.")
        laptop.tell("Mira Sol lives in Oslo.", user=77)
        farley, hers = laptop.farley, token("--write", "--account", "telegram:77")
        with serving_site(farley), over_http(farley, token()) as owner, over_http(farley, hers) as guest:
            [his] = owner.recall()["facts"]
            assert guest.facts(brain=farley.brain().id) == ["Mira Sol lives in Oslo."]
            assert (
                guest.search(query="Orrin Porto")["results"]
                == owner.search(query="Mira Oslo")["results"]
                == []
            )
            assert guest.refused("get_page", slug=his["entity_slug"]) == "not_found"
            assert guest.refused("forget", id=his["fact_id"]) == "not_found"
            assert "Porto" not in post(farley, "/api/v1/delta", hers, json={"since": "2000-01-01"}).text
            post(farley, "/api/v1/capture", hers, json={"text": "Mira Sol keeps bees."})
            assert owner.facts() == [his["fact"]]


def test_two_tokens_have_their_own_sessions(served, agent):
    one, other = token(), token()

    def news(secret):
        return post(served, "/api/v1/delta", secret, json={"session_id": "main", "caller": "x"}).json()[
            "facts"
        ]

    assert news(one) == news(other) == []
    agent.tell("Builds run at noon.")
    assert len(news(one)) == len(news(other)) == 1


def test_a_token_is_stored_hashed_and_ends_when_revoked(served):
    made = run_json("token", "add", "phone")
    secret = made["token"]
    stored = b"".join(file.read_bytes() for file in served.settings.home.glob("store.sqlite*"))
    assert secret[-20:].encode() not in stored
    assert post(served, "/api/v1/recall", secret).status_code == 200
    [listed] = run_json("token", "list")["tokens"]
    assert (listed["id"], listed["scope"], bool(listed["used"])) == (made["id"], "read", True)
    for path in ("/mcp", "/api/v1/recall"):
        for wrong in (secret[:-1] + "x", made["id"], "farley_"):
            refused = post(served, path, wrong, json={})
            assert (refused.status_code, refused.headers["www-authenticate"].split()[0]) == (401, "Bearer")
        assert httpx.post(served.settings.site_url + path, trust_env=False).status_code == 401
    assert run("token", "revoke", "phone").exit_code == 0
    assert post(served, "/api/v1/recall", secret).status_code == 401
    assert run("token", "revoke", "phone").exit_code == 1


def test_a_token_ends_with_its_account(bot):
    bot.farley.directory.put(Account(channel="slack", id="U1", holder="person/one"), ("slack", "U1"))
    secret = token("--account", "slack:U1")
    assert admit(bot.farley.directory, secret, bot.now).brain != bot.brain.id
    run("accounts", "--remove", "slack:U1")
    with pytest.raises(Stranger):
        admit(bot.farley.directory, secret, bot.now)


def test_the_rate_limit_holds_in_a_race_and_lifts(served):
    secret, later = token("--per-minute", "5"), datetime.now(UTC) + timedelta(hours=1)
    with ThreadPoolExecutor(4) as pool:
        tries = [pool.submit(admit, served.directory, secret, later) for _ in range(12)]
    assert sum(isinstance(one.exception(), TooMany) for one in tries) == 7
    refused = post(served, "/mcp", secret, json={})
    assert refused.status_code == 429
    assert 0 < int(refused.headers["retry-after"]) <= 60
    assert admit(served.directory, secret, later + timedelta(minutes=1))


def test_the_api_answers_as_its_document_says(served, bot):
    bot.say("Alice Wang works at Acme. She'll send me the deck by Friday.")
    secret, slug = token("--write"), "people/alice-wang"
    document = httpx.get(f"{served.settings.site_url}/api/v1/openapi.json", trust_env=False).json()
    validate(document)
    first, second = (fact.id for fact in bot.facts())
    given = {"fact": "A fact.", "provenance": "a test", "name": "Alice", "question": "Where does Alice work?"}
    given |= {"entities": "Alice", "query": "deck", "slug": slug, "content": "She sails.", "text": "A note."}
    given |= {"action": "Send Alice the deck"}
    extra = {"delta": {"since": "2000-01-01"}, "forget": {"id": first}, "correct": {"id": second}}
    for path in sorted(document["paths"], key=lambda path: document["paths"][path]["post"]["tags"]):
        described = document["paths"][path]["post"]
        fields = described["requestBody"]["content"]["application/json"]["schema"]["properties"]
        own = {name: value for name, value in given.items() if name in fields}
        answer = post(served, path, secret, json=own | extra.get(described["operationId"], {}))
        assert answer.status_code == 200 or described["operationId"] == "forget", answer.text
        schema = described["responses"]["200"]["content"]["application/json"]["schema"]
        jsonschema.validate(answer.json(), schema | {"components": document["components"]})


def test_the_api_refuses_what_it_cannot_read(served):
    secret = token("--write")
    for body in (b"[1]", b"{", b"\xff", b"[" * 100_000, rb'{"fact": "\ud800 x", "provenance": "a test"}'):
        assert post(served, "/api/v1/remember", secret, content=body).json()["error"] == "invalid_params"
    assert post(served, "/api/v1/capture", secret, content=b" " * 2_000_001).status_code == 413
    assert post(served, "/api/v1/get_page", secret, json={"slug": "no/such"}).status_code == 404


def test_a_shortcut_captures_and_never_commands(served, bot, agent):
    secret, plain = token("--write"), {"Content-Type": "text/plain; charset=utf-8"}
    for request in (
        {"content": "Zoë Park lives in Lyon.".encode(), "headers": plain},
        {"data": {"text": "forget Zoë Park"}},
        {"json": {"text": "Call back", "id": "7"}},
        {"json": {"text": "Call back", "id": "7"}},
        {"json": {"text": "Keep this private: the safe is behind the clock."}},
        {"data": {"text": "Zoë Park is ill.", "private": "true"}},
        {"json": {"text": "Zoë Park is in debt.", "visibility": "private"}},
        {"content": b"Ida is leaving.", "headers": plain, "params": {"private": "true"}},
    ):
        assert post(served, "/api/v1/capture", secret, **request).json()["saved"]
    assert agent.facts() == ["Call back", "forget Zoë Park", "Zoë Park lives in Lyon."]
    assert "clock" in bot.say("Where is the safe?").text


def test_a_malformed_request_is_not_logged(served, caplog):
    caplog.set_level("INFO")
    secret, accept = token("--write"), {"Accept": "application/json, text/event-stream"}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
    for body in (["marzipan"], call | {"params": {"name": "remember", "arguments": "marzipan"}}):
        assert "error" in post(served, "/mcp", secret, json=body, headers=accept).json()
    assert "marzipan" not in caplog.text
    assert secret not in caplog.text
