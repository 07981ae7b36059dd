"""Farley among loopback providers. A test sends a signed request and reads what the person would."""

import itertools
import json
from contextlib import ExitStack
from types import SimpleNamespace
from unittest.mock import patch
from urllib.parse import parse_qsl, urlsplit
from xml.etree import ElementTree

from core.memory.records import Source
from handlers import schedules
from handlers.http import Request, respond
from handlers.slack import webhook as slack_webhook
from handlers.telegram import webhook as telegram_webhook
from handlers.voice import webhook
from handlers.voice import webhook as voice_webhook
from tests.support import gateway, slack, telegram, twilio
from tests.support.bot import Bot
from tests.support.site import Site
from tests.support.speech import Transcription
from tests.support.template import DOMAIN

PEOPLE = {
    "telegram_users": f"{telegram.USER},77",
    "slack_users": ",".join([slack.SAM, slack.ADA, slack.BEN, slack.GUEST]),
    "phone_users": twilio.CALLER,
    "twilio_account": twilio.ACCOUNT,
    "twilio_number": twilio.NUMBER,
}
SECRETS = {
    "telegram_token": telegram.TOKEN,
    "telegram_secret": telegram.SECRET,
    "slack_token": slack.TOKEN,
    "slack_signing_secret": slack.SECRET,
    "twilio_token": twilio.TOKEN,
}


class World(ExitStack):
    """Subclasses give `post`, which calls a webhook, and `drain`, which works through the queues.

    For calls they give `open_socket`, `send_frame`, and the `sockets` that replies are written to.
    """

    def __enter__(self):
        self.telegram, self.slack, self.twilio, self.site, self.speech = (
            self.enter_context(server())
            for server in (telegram.Telegram, slack.Slack, twilio.Twilio, Site, Transcription)
        )
        self.addresses = {
            "telegram_url": self.telegram.url,
            "slack_url": f"{self.slack.url}/api/",
            "twilio_url": self.twilio.url,
            "speech_url": self.speech.url,
            "fetch_private_addresses": "true",
        }
        self._ids = itertools.count(1)
        return self

    def on_telegram(self, *updates):
        """The replies that they bring, as one text."""
        before = len(self.telegram.sent)
        self._deliver("Telegram", map(gateway.from_telegram, updates))
        return "\n".join(reply["text"] for reply in self.telegram.sent[before:])

    def tell(self, text, **options):
        return self.on_telegram(self.telegram.push_text(text, **options))

    def on_slack(self, *payloads):
        before = len(self.slack.sent)
        self._deliver("Slack", map(gateway.from_slack, payloads))
        return "\n".join(map(slack.shown, self.slack.sent[before:]))

    def at(self, moment, work="tick"):
        """One turn of a schedule. Gives the texts that it sends on Telegram."""
        before = len(self.telegram.sent)
        self.post("Schedules", {"work": work, "at": moment.isoformat()})
        assert not self.drain()
        return [reply["text"] for reply in self.telegram.sent[before:]]

    def text(self, body, sender=twilio.CALLER):
        before = len(self.twilio.texts)
        form = {"MessageSid": f"SM{next(self._ids)}", "From": sender, "Body": body}
        self._deliver("Voice", [gateway.from_twilio("sms", form)])
        return "\n".join(one["Body"] for one in self.twilio.texts[before:])

    def dial(self, caller=twilio.CALLER):
        return Call(self, f"CA{next(self._ids)}", caller)

    def _deliver(self, function, events):
        for event in events:
            assert self.post(function, event)["statusCode"] == 200
        self.drain()


class Call:
    """Plays Twilio's part: it goes only where the last TwiML says."""

    def __init__(self, world, sid, caller):
        self.world, self.sid, self.caller = world, sid, caller
        self.follow("/call")

    @property
    def says(self):
        return " ".join(one.text for one in self.twiml.iter("Say"))

    def press(self, digits):
        return self.follow(self.twiml.find("Gather").get("action"), Digits=digits).says

    @property
    def relay(self):
        return self.twiml.find("Connect/ConversationRelay").get("url")

    def connect(self):
        self.heard = []
        assert self.world.open_socket(self.sid, self.relay, gateway.handshake_headers(self.relay))
        self.world.sockets[self.sid] = lambda frame: self.heard.append(json.loads(frame))
        self.send(type="setup", sessionId="VX1", callSid=self.sid, direction="inbound", callStatus="RINGING")
        return self

    def send(self, **frame):
        self.world.send_frame(self.sid, json.dumps(frame))

    def speak(self, words):
        self.send(type="prompt", voicePrompt=words, lang="en-US", last=True)

    def say(self, words):
        """On the WebSocket. Gives what is spoken in reply."""
        self.speak(words)
        self.world.drain()
        [frame], self.heard = self.heard, []
        assert (frame["type"], frame["last"]) == ("text", True)
        return frame["token"]

    def hang_up(self):
        del self.world.sockets[self.sid]

    def lose_the_relay(self):
        return self.follow(
            self.twiml.find("Connect").get("action"), SessionStatus="failed", ErrorCode="39001"
        )

    def ask(self, question):
        """Without the WebSocket."""
        self.follow(self.twiml.find("Gather[@input='speech']").get("action"), SpeechResult=question)
        self.world.drain()
        self.twiml = ElementTree.fromstring(self.world.twilio.spoken[-1])
        answer = self.says
        self.follow(self.twiml.find("Redirect").text)
        return answer

    def dictate(self, audio, digits="hangup"):
        record, sid = self.twiml.find("Record"), f"RE{self.sid}{next(self.world._ids)}"
        self.world.twilio.recordings[sid] = audio
        self.request(record.get("recordingStatusCallback"), RecordingSid=sid, RecordingStatus="completed")
        self.follow(record.get("action"), RecordingSid=sid, Digits=digits)
        self.world.drain()

    def follow(self, url, **form):
        self.twiml = ElementTree.fromstring(self.request(url, From=self.caller, **form))
        return self

    def request(self, url, **form):
        step = urlsplit(url).path.rpartition("/")[2]
        response = self.world.post("Voice", gateway.from_twilio(step, {"CallSid": self.sid, **form}))
        assert (response["statusCode"], response["headers"]["content-type"]) == (200, "text/xml")
        return response["body"]


class Laptop(World):
    """The webhooks' code on the local adapters, which are much quicker than moto. It has no models."""

    def __enter__(self):
        super().__enter__()
        self.start()
        return self

    def start(self, **settings):
        off = {"embedding_model": "off", "rerank_model": "off", "public_url": f"https://{DOMAIN}"}
        self.bot = Bot(**PEOPLE | SECRETS | self.addresses | off | settings)
        self.farley = self.bot.farley
        self.sockets = self.farley.sockets
        for queue in (self.farley.signals, self.farley.jobs):  # a retry comes at once
            queue.retry = lambda delivery, delay, retry=queue.retry: retry(delivery, 0)

    def open_socket(self, connection, url, headers):
        query = dict(parse_qsl(urlsplit(url).query))
        return webhook.admit(self.farley, connection, query, headers.get("X-Twilio-Signature", ""))

    def send_frame(self, connection, frame):
        webhook.hear(self.farley, connection, frame)

    def sources(self):
        """Those of every brain, in all their revisions."""
        brains = map(self.farley.brain, self.farley.directory.brains())
        return [source for brain in brains for source in brain.memory.every(Source)]

    def post(self, function, event):
        if function == "Schedules":
            with patch.object(schedules, "wired", lambda: self.farley):
                return schedules.handler(event, SimpleNamespace(aws_request_id="test"))
        webhook = {"Telegram": telegram_webhook, "Slack": slack_webhook, "Voice": voice_webhook}[function]
        return respond(webhook.receive, self.farley, Request.from_gateway(event, "")).for_gateway()

    def drain(self):
        for queue in (self.farley.signals, self.farley.jobs):
            while delivery := queue.receive():
                if self.farley.consumer.consume(queue, delivery) == "done":
                    queue.done(delivery)
