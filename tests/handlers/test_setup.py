"""`farley setup` and `farley doctor`."""

import json
import os
import re
import subprocess
import sys
from unittest.mock import patch

import pytest

from infra.settings import load_settings, settings_file
from tests.support import gateway, slack, telegram
from tests.support.bot import run, run_json
from tests.support.deployed import Deployed
from tests.support.forms import PASSES
from tests.support.loopback import Loopback, as_json
from tests.support.template import DOMAIN, TEMPLATE
from tests.support.world import PEOPLE, SECRETS

TUNNEL = "https://tunnel.example"


def given(**settings):
    return patch.dict(os.environ, {f"FARLEY_{name.upper()}": value for name, value in settings.items()})


@pytest.fixture
def nearby(world):
    world.speech.script += ["Hello."] * 5
    with given(embedding_model="off", rerank_model="off", **world.addresses):
        yield world


def to_fix():
    return {one["check"]: one["detail"] for one in run_json("doctor")["checks"] if one["state"] == "fix"}


def test_an_unattended_laptop_ends_up_healthy(nearby):
    with given(**PEOPLE, **SECRETS, slack_app_token=slack.APP_TOKEN, public_url=TUNNEL):
        done = run("setup", "--unattended")

    assert done.exit_code == 0, done.output
    assert to_fix() == {}
    assert nearby.twilio.number["voice_url"].startswith(f"{TUNNEL}/voice/call")
    assert nearby.telegram.webhook == ""
    assert settings_file().stat().st_mode & 0o077 == 0
    assert not [secret for secret in SECRETS.values() if secret in done.output]


def test_a_wrong_answer_is_asked_for_again(nearby):
    answers = [
        "Zoë O'Neil",
        "Lisbon",
        "Europe/Lisbon",
        *["n"] * 2,
        "y",
        telegram.TOKEN,
        "@zoe",
        "4242",
        *["n"] * 5,
    ]
    done = run("setup", input="\n".join(answers) + "\n")
    with given(owner_name="", timezone=""):
        saved = load_settings()

    assert "IANA" in done.output
    assert "numeric ids" in done.output
    assert (saved.owner_name, saved.timezone, saved.telegram_users) == (
        "Zoë O'Neil",
        "Europe/Lisbon",
        ["4242"],
    )
    assert done.exit_code == 0


def test_the_doctor_says_how_to_fix_each_channel(nearby):
    wrong = {"telegram_token": "1:wrong", "slack_token": "xoxb-wrong", "twilio_token": "wrong"}
    with given(**PEOPLE, **wrong, public_url=TUNNEL):
        refused, status = to_fix(), run("doctor").exit_code
    nearby.slack.scopes.remove("users:read")
    with given(**PEOPLE | {"telegram_users": ""}, **SECRETS, public_url=TUNNEL):
        unfinished = to_fix()

    assert status == 1
    assert {name: "Copy" in fix for name, fix in refused.items()} == dict.fromkeys(
        ["telegram", "slack", "phone"], True
    )
    assert "farley link" in unfinished["telegram"]
    assert "users:read" in unfinished["slack"]
    assert "farley setup" in unfinished["phone"]


def test_before_a_stack_exists_setup_stores_its_secrets_and_gives_the_command(nearby, moto):
    settings_file().write_text(f"FARLEY_SLACK_TOKEN={slack.TOKEN}\n")  # the laptop's, which must stay there
    answers = {
        "telegram_token": telegram.TOKEN,
        "telegram_users": "4242",
        "qdrant_url": "https://qdrant.example",
    }
    with patch.dict(os.environ, moto.env), given(**answers):
        done = run("setup", "aws", "--stack", "fresh", "--unattended")

    stored = moto.client("ssm").get_parameters_by_path(Path="/farley/fresh")["Parameters"]
    assert {(one["Name"].rpartition("/")[2], one["Type"]) for one in stored} == {
        ("telegram_token", "SecureString"),
        ("telegram_secret", "SecureString"),
    }
    assert "WithTelegram=yes WithSlack=no" in done.output
    assert set(re.findall(r"(\w+)=", done.output)) <= set(TEMPLATE["Parameters"])


def test_once_it_exists_setup_registers_webhooks_that_work(moto, tmp_path):
    secrets = {name: value for name, value in SECRETS.items() if name != "telegram_secret"}
    with Deployed(moto, tmp_path, secrets) as deployed, patch.dict(os.environ, moto.env):
        with given(**deployed.addresses | {"speech_url": "", "cohere_url": ""}):
            done = run("setup", "aws", "--stack", deployed.stack.name, "--unattended")
        update = gateway.from_telegram(deployed.telegram.push_text("Hello"), deployed.telegram.webhook_secret)

        assert deployed.telegram.webhook == f"https://{DOMAIN}/telegram"
        assert deployed.post("Telegram", update)["statusCode"] == 200
        assert deployed.twilio.number["sms_url"].startswith(f"https://{DOMAIN}/voice/sms")
        assert re.findall(r"^fix +(\w+)", done.output, re.MULTILINE) == ["speech"]
        app = json.loads(settings_file().with_name("slack-manifest.json").read_text())
        assert app["settings"]["interactivity"]["request_url"] == f"https://{DOMAIN}/slack"


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("handlers.cli", {"pydantic", "boto3", "telegram"}),
        ("handlers.telegram.webhook", {"slack_sdk", "twilio"}),
        ("handlers.slack.webhook", {"telegram", "twilio", "httpx"}),
        ("handlers.voice.webhook", {"telegram", "slack_sdk", "twilio.rest"}),
        ("handlers.decoder, infra.speech.transcoding", {"telegram", "slack_sdk", "twilio", "httpx"}),
    ],
)
def test_what_must_start_quickly_imports_little(module, unwanted):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {*unwanted, "numpy", "cohere", "qdrant_client", "core.brain"} & set(loaded)


class Ollama(Loopback):
    def respond(self, request):
        if request.path == "/v1/models":
            return as_json({"data": [{"id": "small:8b"}]})
        return as_json({"choices": [{"finish_reason": "stop", "message": {"content": json.dumps(PASSES)}}]})


def test_it_finds_a_model_that_is_running_here_and_tries_it(nearby, monkeypatch):
    with Ollama() as server:
        monkeypatch.setenv("FARLEY_LLM_SEARCH", f"{server.url}/v1")
        done = run("setup", input="\n".join(["", "", "n", "y", "y", *[""] * 4, *["n"] * 6]) + "\n")
    assert (load_settings().llm_url, load_settings().llm_model) == (f"{server.url}/v1", "small:8b")
    assert "small:8b passes a short trial" in done.output
