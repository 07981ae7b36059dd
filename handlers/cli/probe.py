"""`farley doctor --deep`: a note and a question, sent the real way by an account that lasts a minute.

Each is a private message as Telegram or Slack would deliver it, signed with the stack's own secret.
"""

import json
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

import httpx

from core.capture.model_calls import able_model
from core.chat.conversation import answered
from core.chat.dialogue.turn import load_thread
from core.chat.messages.traces import Trace, trace_name
from core.chat.outbox import Home
from core.errors import BadInput, FarleyError, Unavailable
from core.memory.directory import OWNER, Account
from core.memory.records import Fact, Receipt, Source, Task, derived_id
from core.signals import Message
from handlers.cli.doctor import Finding
from infra.settings import Settings, revealed
from infra.wiring import Farley

WAIT, PAUSE = 60.0, 0.5  # seconds for one hop, and between looks at it


def probe(farley: Farley) -> list[Finding]:
    """Times each hop, and stops at the first that fails."""
    if not (farley.telegram or farley.slack):
        return [
            Finding(check="deep", state="off", detail="It needs Telegram or Slack. `farley setup` adds one.")
        ]
    findings = list[Finding]()
    try:
        with _Probe(farley) as run:
            for name, hop in run.hops().items():
                findings.append(_timed(name, hop))
                if findings[-1].state == "fix":
                    break
    except FarleyError as error:
        findings.append(Finding(check="deep table", state="fix", detail=str(error)))
    return findings


def _timed(name: str, hop: Callable[[], str]) -> Finding:
    start = time.monotonic()
    try:
        detail = hop()
    except FarleyError as error:
        return Finding(check=f"deep {name}", state="fix", detail=str(error))
    return Finding(check=f"deep {name}", state="ok", detail=f"{time.monotonic() - start:.1f} s. {detail}")


class Delivery(NamedTuple):
    body: str
    headers: dict[str, str]
    message: Message  # as the webhook will queue it


class _Probe:
    def __init__(self, farley: Farley) -> None:
        self.farley, self.code = farley, str(1000 + secrets.randbelow(9000))
        self.holder, deliver = f"probe/{secrets.token_hex(8)}", _on_telegram if farley.telegram else _on_slack
        user = 10**15 + secrets.randbelow(10**15)  # far above any real account's id
        self.note = deliver(farley.settings, user, 1, f"Remember this: the test gate's code is {self.code}.")
        self.question = deliver(farley.settings, user, 2, "What is the test gate's code?")
        self.account = (self.note.message.origin.channel, self.note.message.speaker.id)

    def __enter__(self) -> "_Probe":
        directory, (channel, id) = self.farley.directory, self.account
        self.brain = self.farley.brain(directory.brain_of(self.holder))
        self.source = derived_id(self.brain.id, self.note.message.id)
        directory.update(Account, self.account, lambda _: Account(channel=channel, id=id, holder=self.holder))
        return self

    def __exit__(self, *_: object) -> None:
        """The account goes first, so that a message which is still queued is dropped."""
        directory, origin = self.farley.directory, self.note.message.origin
        directory.delete(Account, self.account)
        directory.delete(Home, (self.holder,))
        directory.delete(Trace, trace_name(origin, "said", origin.message))
        directory.release(self.holder)
        self.brain.memory.wipe()
        with suppress(Unavailable):  # it holds no words, and its failure has been reported
            self.brain.index.remove(self.brain.id, [self.source])

    def hops(self) -> dict[str, Callable[[], str]]:
        return {
            "webhook": lambda: self.send(self.note),
            "consumer": self.saved,
            "index": self.indexed,
            "models": self.read,
            "answer": self.answer,
            "reply": self.reply,
        }

    def send(self, delivery: Delivery) -> str:
        if not self.farley.settings.stack:
            self.farley.accept(delivery.message)
            return "A laptop has none, so the note was queued from here."
        url = f"{self.farley.settings.public_url}/{delivery.message.origin.channel}"
        try:
            status = httpx.post(
                url, content=delivery.body, headers=delivery.headers, timeout=WAIT
            ).status_code
        except httpx.HTTPError:
            raise Unavailable(
                f"{url} can't be reached. Check the network, and run `farley deploy`."
            ) from None
        if status != httpx.codes.OK:
            raise BadInput(
                _REFUSALS.get(status, f"It answered {status}. Its function's log gives the cause.")
            )
        return "It took a signed note, and queued it."

    def saved(self) -> str:
        memory, on_aws = self.brain.memory, bool(self.farley.settings.stack)
        fix = (
            "Read the log of ConsumerFunction, and see that its trigger is on."
            if on_aws
            else "Start `farley serve`."
        )
        self.wait(lambda: memory.get(Source, self.source), f"The note was queued, but never saved. {fix}")
        self.wait_for_reply(self.note.message)
        return "It saved the note in the table."

    def indexed(self) -> str:
        self.wait(lambda: self.has_done("words"), "The note wasn't indexed.")
        if not self.brain.index.holding(self.brain.id, [self.source]):
            raise BadInput("The consumer wrote to another index than this one. Check QdrantUrl.")
        return "The note can be found."

    def read(self) -> str:
        self.wait(lambda: self.has_done(), "The note's jobs were never run. Read the log of JobsFunction.")
        has_a_model = able_model(self.brain, datetime.now(UTC).date())
        return (
            "The note is embedded." * bool(self.brain.embedder)
            + " A language model read it." * bool(has_a_model)
            or "None is set."
        )

    def answer(self) -> str:
        self.send(self.question)
        self.wait_for_reply(self.question.message)
        cited = self.brain.memory.get_many(
            Fact, load_thread(self.brain, self.question.message).shown
        ).values()
        if not any(self.code in fact.quote for fact in cited):
            raise BadInput("The question was answered without the note. The consumer's log says what failed.")
        return "The question's answer cites the note."

    def reply(self) -> str:
        text = "`farley doctor --deep` sent a note and a question the whole way, and both arrived."
        if not (channel := self.farley.consumer.conversation.outbox.tell_holder(OWNER, text)):
            raise BadInput("You have no chat to reply to. Write to the bot once, and run this again.")
        return f"You have a message in {channel.title()}."

    def has_done(self, *steps: str) -> bool:
        """These steps of the note's, or else all of them. Raises with the cause if one has failed."""
        task = self.brain.memory.get(Task, self.source)
        is_waiting = task is not None and any(one in task.steps for one in steps or task.steps)
        if task and is_waiting and task.error:
            raise Unavailable(task.error)
        return not is_waiting

    def wait_for_reply(self, message: Message) -> None:
        failure = "The consumer didn't get as far as replying. Its log gives the cause."
        self.wait(lambda: self.brain.memory.get(Receipt, answered(self.brain, message).id), failure)

    def wait(self, is_done: Callable[[], object], failure: str) -> None:
        end = time.monotonic() + WAIT
        while not is_done():
            if time.monotonic() > end:
                raise Unavailable(failure)
            time.sleep(PAUSE)


_REFUSALS = {
    401: "It refused the signature, so it has another secret. Run `farley setup aws`, and wait five minutes.",
    404: "The stack has no function for this channel. Run `farley deploy`.",
    503: "It couldn't put the note on the queue. Its function's log gives the cause.",
}


def _on_telegram(settings: Settings, user: int, number: int, text: str) -> Delivery:
    from telegram import Update

    from handlers.telegram.updates import to_message

    sender, chat = {"id": user, "is_bot": False, "first_name": "Doctor"}, {"id": user, "type": "private"}
    said = {"message_id": number, "date": int(time.time()), "from": sender, "chat": chat, "text": text}
    update = {"update_id": user + number, "message": said}
    headers = {"X-Telegram-Bot-Api-Secret-Token": revealed(settings.telegram_secret)}
    message = to_message(Update.de_json(update))
    assert message
    return Delivery(json.dumps(update), headers | {"Content-Type": "application/json"}, message)


def _on_slack(settings: Settings, user: int, number: int, text: str) -> Delivery:
    from slack_sdk.signature import SignatureVerifier

    from handlers.slack.payloads import from_event

    now = str(int(time.time()))
    place = {"channel": f"D{user}", "channel_type": "im", "ts": f"{now}.00000{number}"}
    event = {"type": "message", "user": f"U{user}", "text": text, **place}
    body = json.dumps(payload := {"type": "event_callback", "team_id": "T0", "event": event})
    signer = SignatureVerifier(revealed(settings.slack_signing_secret) or "none")
    headers = {"X-Slack-Request-Timestamp": now, "Content-Type": "application/json"}
    headers["X-Slack-Signature"] = signer.generate_signature(timestamp=now, body=body) or ""
    return Delivery(body, headers, from_event(payload)[0])
