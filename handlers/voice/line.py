"""What happens on the line: each of Twilio's requests, and the TwiML that answers it."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import urlencode

from twilio.twiml import TwiML
from twilio.twiml.messaging_response import MessagingResponse
from twilio.twiml.voice_response import VoiceResponse

from core.chat.lines import line
from core.chat.phone.calls import PHONE, Call, Pin, begin_call, try_pin, unlock_call
from core.memory.directory import Directory
from core.signals import Address, Attachment, Message, Speaker

RECORDING_SECONDS = 3600  # then another recording begins
THINKING_SECONDS = 30  # the consumer cuts this wait short with the answer
INSIST = "#rc=3&rp=all"  # without it, Twilio never repeats a request that got an error

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Line:
    directory: Directory
    accept: Callable[[Message], None]
    base: str  # of every step's address
    relay: str  # the WebSocket's address
    form: Mapping[str, str]
    now: datetime

    def sms(self) -> TwiML:
        if text := self.form.get("Body", "").strip():
            self.accept(self._message(self.form["From"], self.form["MessageSid"], text=text))
        return MessagingResponse()

    def call(self) -> TwiML:
        response, caller = VoiceResponse(), self.form["From"]
        if not self.directory.admits(PHONE, caller):
            log.warning("Rejected a call from a number that is not on the allow-list.")
            response.reject()
            return response
        begin_call(self.directory, self.form["CallSid"], caller, self.now)
        response.gather(action=self._url("menu"), num_digits=1, timeout=1).say(line("greeting"))
        return self._record(response)

    def menu(self) -> TwiML:
        if not (holder := self._holder()):
            return _parting("goodbye")
        if self.form.get("Digits") != "1":
            return self._record(VoiceResponse())
        return (
            self._ask_pin(VoiceResponse())
            if self.directory.get(Pin, (holder,))
            else self._record(_saying("no_pin"))
        )

    def recording(self) -> TwiML:
        """Twilio says that the audio is ready, even if the caller hung up in mid-sentence."""
        if self.form.get("RecordingStatus", "completed") == "completed" and (call := self._call()):
            id = self.form["RecordingSid"]
            audio = Attachment(ref=id, name="call.wav", speech=True)
            self.accept(self._message(call.caller, id, at=call.began, attachments=(audio,)))
        return VoiceResponse()

    def recorded(self) -> TwiML:
        """A recording has ended. It is queued from here too, in case the other notice is lost."""
        self.recording()
        ended_by_caller = bool(self.form.get("Digits")) or not self._call()
        return _parting("noted") if ended_by_caller else self._record(_saying("go_on"))

    def pin(self) -> TwiML:
        if not (holder := self._holder()):
            return _parting("goodbye")
        verdict = try_pin(self.directory, holder, self.form.get("Digits", ""), self.now)
        if verdict != "right":
            return _parting("locked") if verdict == "locked" else self._ask_pin(_saying("wrong_pin"))
        call, response = self.form["CallSid"], VoiceResponse()
        query = urlencode({"call": call, "ticket": unlock_call(self.directory, call, self.now)})
        connect = response.connect(action=self._url("relayed"))
        connect.conversation_relay(url=f"{self.relay}?{query}", welcome_greeting=line("talk_now"))
        return response

    def relayed(self) -> TwiML:
        """The conversation is over. If it failed, as when its terms aren't accepted, questions work."""
        if self.form.get("SessionStatus") != "failed":
            return _parting("goodbye")
        log.warning("ConversationRelay failed with Twilio's error %s.", self.form.get("ErrorCode", "")[:8])
        return self._listen("ask_now")

    def question(self) -> TwiML:
        call, words, sid = self._call(), self.form.get("SpeechResult", "").strip(), self.form["CallSid"]
        if not (call and call.unlocked(self.now) and words):
            return _parting("goodbye")
        origin = Address(channel=PHONE, room=call.caller, thread=sid, callback=self._url("more"))
        id = f"{sid}:{self.now.timestamp()}"  # an utterance has no id, and answering one twice does no harm
        self.accept(self._message(call.caller, id, text=words, origin=origin))
        response = _saying("thinking")
        response.pause(length=THINKING_SECONDS)
        response.say(line("too_slow"))
        return response

    def more(self) -> TwiML:
        return self._listen("ask_more")

    def _record(self, response: VoiceResponse) -> VoiceResponse:
        response.record(
            action=self._url("recorded"),
            recording_status_callback=self._url("recording"),
            max_length=RECORDING_SECONDS,
            timeout=0,  # a pause for thought doesn't end it
            finish_on_key="#",
        )
        return response

    def _ask_pin(self, response: VoiceResponse) -> VoiceResponse:
        # Not repeated on an error, which could count one try twice.
        response.gather(action=f"{self.base}/pin", finish_on_key="#", timeout=10).say(line("enter_pin"))
        return response

    def _listen(self, prompt: str) -> VoiceResponse:
        response = VoiceResponse()
        response.gather(input="speech", action=self._url("question"), speech_timeout="auto").say(line(prompt))
        response.say(line("goodbye"))
        return response

    def _call(self) -> Call | None:
        call = self.directory.get(Call, (self.form["CallSid"],))
        return call if call and self.now < call.expires else None

    def _holder(self) -> str | None:
        call = self._call()
        return self.directory.holder(PHONE, call.caller) if call else None

    def _message(self, caller: str, id: str, **parts: object) -> Message:
        origin = Address(channel=PHONE, room=caller)
        message = Message(id=f"{PHONE}:{id}", text="", at=self.now, speaker=Speaker(id=caller), origin=origin)
        return message.but(**parts)

    def _url(self, step: str) -> str:
        return f"{self.base}/{step}{INSIST}"


STEPS: dict[str, Callable[[Line], TwiML]] = {
    step.__name__: step
    for step in (
        Line.sms,
        Line.call,
        Line.menu,
        Line.recording,
        Line.recorded,
        Line.pin,
        Line.relayed,
        Line.question,
        Line.more,
    )
}


def _saying(name: str) -> VoiceResponse:
    response = VoiceResponse()
    response.say(line(name))
    return response


def _parting(name: str) -> VoiceResponse:
    response = _saying(name)
    response.hangup()
    return response
