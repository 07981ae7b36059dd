"""What a phone may do. Its number can be forged, so it adds notes, and asks only after the PIN."""

import re

from core.brain import Brain
from core.channels.wording import line
from core.dialogue.routing import handle
from core.dialogue.turn import load_thread, save_thread
from core.language.intents import classify
from core.language.tokens import URL
from core.language.voice import voice_for
from core.recall.asking import ask
from core.recall.inquiry import inquire
from core.replies import Reply
from core.signals import Message
from core.upkeep.tasks import QUICK_STEPS

SPOKEN = 450  # characters, or about half a minute
AS_A_NOTE = "Remember this: "

_UNSPOKEN = re.compile(r"^[•*-] ", re.MULTILINE)


def take_text(brain: Brain, message: Message) -> Reply:
    intent = classify(message.text)
    asks = intent.kind == "help" or (intent.kind == "ask" and not (intent.tentative or intent.also_tells))
    return Reply(intent="chat", text=line("text_only")) if asks else take_note(brain, message)


def take_note(brain: Brain, message: Message) -> Reply:
    """Whatever the words say, they forget, correct and settle nothing."""
    thread = load_thread(brain, message)
    thread.asked_which, thread.asked_same, thread.offer = "", [], None
    save_thread(brain, message, thread)
    intent = classify(message.text)
    is_note = intent.kind == "remember" or (intent.kind == "hide_note" and not intent.body.of(message.text))
    return handle(brain, message if is_note else message.but(text=AS_A_NOTE + message.text), QUICK_STEPS)


def answer_aloud(brain: Brain, message: Message) -> Reply:
    thread, intent = load_thread(brain, message), classify(message.text)
    question = intent.body.of(message.text) if intent.kind == "ask" else message.text
    answer = ask(inquire(brain, question, message.at, None, thread.about))
    thread.about = list(dict.fromkeys(answer.about))[:4] or thread.about
    save_thread(brain, message, thread)
    text = answer.reply.text
    for mark in reversed(answer.reply.marks):
        text = text[: mark.start].rstrip(" ") + text[mark.end :]
    body = text.partition(f"\n{voice_for(message.text)('sources')}\n")[0]
    return answer.reply.model_copy(update={"text": _for_the_ear(body), "marks": []})


def _for_the_ear(text: str) -> str:
    """Whole lines, without bullets and addresses, for as long as they fit."""
    spoken = ""
    for part in filter(None, (one.strip() for one in _UNSPOKEN.sub("", URL.sub("", text)).splitlines())):
        sentence = part if part[-1] in ".?!:。" else f"{part}."
        if len(spoken) + len(sentence) > SPOKEN:
            return spoken.strip() or sentence[:SPOKEN].rpartition(" ")[0] or sentence[:SPOKEN]
        spoken += f"{sentence} "
    return spoken.strip()
