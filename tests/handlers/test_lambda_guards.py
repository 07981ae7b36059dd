"""What the deployed functions refuse, what they do when something fails, and what their roles allow."""

import json
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from core.chat import conversation
from core.errors import Unavailable
from core.ports.queue import MAX_ATTEMPTS
from handlers import runtime
from handlers.slack import webhook
from infra.settings import STACK_SECRETS
from tests.support import gateway
from tests.support.bot import run, run_json
from tests.support.browsing import Browser, entry_link_in, through_gateway
from tests.support.deployed import BUNDLES
from tests.support.slack import STRANGER
from tests.support.speech import hiss
from tests.support.telegram import refusal
from tests.support.template import FUNCTIONS, RESOURCES, ROOT, TEMPLATE
from tests.support.twilio import CALLER

SMS = {"MessageSid": "SM1", "From": CALLER, "Body": "The gate code is 8830"}

pytestmark = pytest.mark.skipif(bool(BUNDLES), reason="These reach inside the handlers' process.")


def signed(deployed):
    return {
        "Telegram": gateway.from_telegram(deployed.telegram.push_text("The gate code is 8830")),
        "Slack": gateway.from_slack(deployed.slack.say("The gate code is 8830")),
        "Voice": gateway.from_twilio("sms", SMS),
    }


def test_wrong_missing_and_stale_signatures_store_nothing(deployed):
    good, said = signed(deployed), deployed.slack.say("The gate code is 8830")
    garbled = {
        "x-slack-request-timestamp": "soon",
        "x-twilio-signature": "é",
        "x-telegram-bot-api-secret-token": "é",
    }
    requests = [
        ("Telegram", gateway.from_telegram(deployed.telegram.push_text("Hello"), secret="a-guess")),
        ("Slack", gateway.from_slack(said, secret="a-guess")),
        ("Slack", gateway.from_slack(said, age=400)),
        ("Slack", good["Slack"] | {"body": good["Slack"]["body"].replace("8830", "1111")}),
        ("Voice", gateway.from_twilio("call", SMS | {"CallSid": "CA1"}, token="a-guess")),
        ("Voice", good["Voice"] | {"rawPath": "/voice/call"}),
        *((name, event | {"headers": {}}) for name, event in good.items()),
        *((name, event | {"headers": event["headers"] | garbled}) for name, event in good.items()),
    ]

    assert {deployed.post(*request)["statusCode"] for request in requests} == {401}
    assert (deployed.waiting("Signals"), deployed.stored()) == (0, [])


def test_a_stale_request_whose_signature_has_no_time_stores_nothing_more(deployed):
    """Twilio and Telegram sign no timestamp, so a replay can only be known by its ids."""
    requests = [one for one in signed(deployed).items() if one[0] != "Slack"]
    for request in requests:
        deployed.post(*request)
    deployed.drain()
    before = deployed.stored()
    for number, request in enumerate(requests):
        with patch("infra.queues.sqs.opaque_id", return_value=f"a-day-later-{number}"):
            deployed.post(*request)

    assert deployed.waiting("Signals") == 2
    deployed.drain()
    assert deployed.stored() == before
    assert len(deployed.telegram.sent) == len(deployed.twilio.texts) == 1


def test_without_its_secret_a_webhook_admits_nothing(deployed):
    for name in ("telegram_secret", "slack_signing_secret", "twilio_token"):
        deployed.aws.client("ssm").delete_parameter(Name=f"/farley/{deployed.stack.name}/{name}")
    unsigned = {
        "Telegram": gateway.from_telegram(deployed.telegram.push_text("Hello"), secret=""),
        "Slack": gateway.from_slack(deployed.slack.say("Hello"), secret=""),
        "Voice": gateway.from_twilio("sms", SMS, token=""),
    }
    assert {deployed.post(*request)["statusCode"] for request in unsigned.items()} == {401}


def test_strangers_get_nothing_stored_and_nothing_told(deployed):
    deployed.tell("The alarm code is 5512", user=666)
    deployed.on_slack(
        deployed.slack.say("Hello", user=STRANGER), deployed.slack.command("Hello", user=STRANGER)
    )
    deployed.text("link 22222-33333", sender="+14155550199")
    call = deployed.dial("+14155550199")

    assert [verb.tag for verb in call.twiml] == ["Reject"]
    assert deployed.stored() == deployed.telegram.sent == deployed.slack.sent == deployed.twilio.texts == []
    assert not [call for call in deployed.calls() if call[1] == "sqs:SendMessage"]


def test_a_failed_enqueue_is_never_answered_with_200(deployed):
    slack, call = deployed.slack, deployed.dial()
    others = [slack.command("Hello"), slack.shortcut(slack.say("Hello")), slack.react(slack.say("Hello"))]
    recording = gateway.from_twilio("recording", {"CallSid": call.sid, "RecordingSid": "RE1"})
    requests = [
        *signed(deployed).items(),
        ("Voice", recording),
        *(("Slack", gateway.from_slack(one)) for one in others),
    ]
    deployed.aws.client("sqs").delete_queue(QueueUrl=deployed.stack.refs["Signals"])

    assert {deployed.post(*request)["statusCode"] for request in requests} == {503}


def test_an_event_delivered_three_times_gives_one_note_and_one_reply(deployed):
    event, context = signed(deployed)["Slack"], SimpleNamespace(aws_request_id="test")
    runtime._wired.cache_clear()
    with patch.dict(os.environ, deployed.environment("Slack")), ThreadPoolExecutor(2) as pool:
        statuses = [one["statusCode"] for one in pool.map(webhook.handler, [event] * 2, [context] * 2)]
    deployed.drain()
    with patch("infra.queues.sqs.opaque_id", lambda _: "past-the-five-minutes-of-sqs"):
        statuses.append(deployed.post("Slack", event)["statusCode"])

    assert deployed.waiting("Signals") == 1
    deployed.drain()
    assert statuses == [200] * 3
    assert len(deployed.slack.sent) == 1
    assert len([item for item in deployed.stored() if item["sk"]["S"].startswith("source/")]) == 1


def test_if_the_first_try_dies_before_saving_the_retry_saves_it(deployed):
    deployed.post("Slack", signed(deployed)["Slack"])
    with patch("core.chat.consumer.MESSAGE_PAUSE", 0):
        deaths = [Unavailable("The store is down.")]

        def handle(*arguments, real=conversation.handle):
            if deaths:
                raise deaths.pop()
            return real(*arguments)

        with patch.object(conversation, "handle", handle):
            failures = deployed.drain()

    assert len(failures) == len(deployed.slack.sent) == 1
    assert "8830" in deployed.tell("What is the gate code?")


def test_a_hopeless_message_is_set_aside_at_once_and_can_be_replayed(deployed, caplog):
    with patch.object(conversation, "handle", side_effect=KeyError("marzipan")):
        apology = deployed.tell("The gate word is marzipan")
    later = deployed.tell("The offsite is in Porto")
    with deployed.from_a_laptop():
        health, replayed = run("doctor").output, run("replay").output
    deployed.drain()

    assert "set it aside" in apology
    assert "Saved" in later
    assert "1 were set aside" in health
    assert "1 message and" in replayed
    assert "marzipan" in deployed.tell("What is the gate word?")
    assert "marzipan" not in caplog.text
    assert deployed.waiting("DeadSignals") == 0


def test_the_command_line_works_on_the_deployed_brain(deployed):
    deployed.tell("Met Alice Wang, who runs engineering at Acme.")
    with deployed.from_a_laptop():
        run("say", "Alice is vegetarian.")
        found = run_json("search", "engineering")["results"]
        refused = run("serve")

    assert found
    assert "serves itself" in refused.output
    assert "vegetarian" in deployed.tell("Is Alice vegetarian?")


def test_each_role_allows_what_its_function_calls_and_little_else(deployed):
    """The fixture checks the first half after every test. Here each function is put through all its paths."""
    long = ("The long report goes on about nothing in particular, at length, once more. " * 1500).encode()
    deployed.store_secret("speech_key", "unused")
    deployed.tell("/pin 482913")
    deployed.tell("Hello", user=666)
    deployed.on_slack(deployed.slack.share("report.txt", long), deployed.slack.say("Hello", user=STRANGER))
    deployed.dial().dictate(hiss(1))
    deployed.tell("The gate code is 8830")
    (call := deployed.dial()).press("1")
    call.press("482913")
    call.connect().say("Hello")
    deployed.telegram.failures = [refusal(500, "Down")] * 2
    with patch("core.chat.consumer.MESSAGE_PAUSE", 0):  # or the chat's next message would wait for the retry
        deployed.tell("Hello")
    for queue in ("Signals", "Jobs"):
        junk = {"MessageBody": "junk", "MessageGroupId": "junk", "MessageDeduplicationId": "junk"}
        deployed.aws.client("sqs").send_message(QueueUrl=deployed.stack.refs[queue], **junk)
    deployed.store_secret("meetings_secret", "the-secret")
    meeting = {"id": 1, "name": "Review", "createdAt": "2026-03-04T15:00:00Z", "notes": "The price stays."}
    assert deployed.post("Web", gateway.from_note_taker(meeting, "the-secret"))["statusCode"] == 200
    for schedule in RESOURCES["SchedulesFunction"]["Properties"]["Events"].values():
        deployed.post("Schedules", json.loads(schedule["Properties"]["Input"]))
    deployed.drain()
    (browser := Browser(through_gateway(deployed))).enter(entry_link_in(deployed.tell("site")))
    assert "Review" in browser.open("/pages", type="meeting").text
    for report in (deployed.tell("status"), browser.open("/health").text):
        assert report.count("1 set aside") == 2

    calls = set(deployed.calls())
    unused = {
        (function, action)
        for function in FUNCTIONS
        for action, _, _ in deployed.stack.grants(function)
        if not any(call[:2] == (function, action) for call in calls)
    }
    assert deployed.refused() == []
    assert deployed.waiting("DeadSignals") == deployed.waiting("DeadJobs") == 1
    assert {function for function, _ in unused} <= {"Consumer", "Jobs", "Schedules", "Web", "Decoder"}
    # Lambda's poller receives. The rest is for long texts, recordings, retries and expired codes.
    assert {action for _, action in unused} <= {
        "sqs:ReceiveMessage", "sqs:ChangeMessageVisibility", "dynamodb:DeleteItem",
        "s3:ListBucket", "s3:GetObject", "s3:PutObject", "s3:DeleteObject", "lambda:InvokeFunction",
    }  # fmt: skip
    table = deployed.stack.refs["Table.Arn"]
    assert not any(
        deployed.stack.allows(name, "dynamodb:BatchGetItem", table, "a-brain") for name in signed(deployed)
    )


def test_the_template_keeps_the_data_and_agrees_with_the_code():
    for name in ("Table", "Bucket"):
        assert RESOURCES[name]["DeletionPolicy"] == "RetainExceptOnCreate"
        assert RESOURCES[name]["UpdateReplacePolicy"] == "Retain"
    for schedule in RESOURCES["SchedulesFunction"]["Properties"]["Events"].values():
        assert "${AWS::StackName}" in schedule["Properties"]["Name"]["Fn::Sub"]
    for queue, function in (("Signals", "ConsumerFunction"), ("Jobs", "JobsFunction")):
        settings = RESOURCES[queue]["Properties"]
        assert settings["RedrivePolicy"]["maxReceiveCount"] == MAX_ATTEMPTS
        assert settings["VisibilityTimeout"] >= 6 * RESOURCES[function]["Properties"]["Timeout"]
    assert '"Resource": "*"' not in json.dumps(TEMPLATE)


def test_each_secret_has_a_reader_and_a_role_may_read_only_its_own(deployed):
    read = {name: deployed.environment(name).get("FARLEY_STACK_SECRETS", "") for name in FUNCTIONS}
    for name, secrets in read.items():
        paths = [path for action, path, _ in deployed.stack.grants(name) if action.startswith("ssm:")]
        assert ",".join(path.rpartition("/")[2] for path in paths) == secrets
    assert set(",".join(read.values()).split(",")) - {""} == set(STACK_SECRETS)


@pytest.mark.skipif(not shutil.which("sam"), reason="The SAM CLI isn't on the PATH. .ci/run installs it.")
def test_sam_accepts_the_template(moto):
    environment = os.environ | moto.env | {"SAM_CLI_TELEMETRY": "0"}
    validated = subprocess.run(
        ["sam", "validate", "--lint"], cwd=ROOT, env=environment, capture_output=True, text=True
    )
    assert validated.returncode == 0, validated.stdout + validated.stderr
