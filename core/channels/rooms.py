"""Answering from a second, shared brain too, where everybody who will see the reply may read it."""

from core.brain import Brain
from core.channels.wording import line
from core.language.intents import classify
from core.recall.asking import ask
from core.recall.inquiry import inquire
from core.replies import Reply
from core.signals import Message


def with_team_answer(team: Brain, message: Message, own: Reply) -> Reply:
    """Each brain answers on its own and with its own citations, so nothing of one is written to the other."""
    question = classify(message.text).body.of(message.text)
    theirs = ask(inquire(team, question, message.at, message.speaker.name)).reply
    if not theirs.found:
        return own
    theirs = theirs.led_by(f"{line('from_team')}\n")
    if not own.found:
        return theirs
    both = theirs.led_by(f"{own.text}\n\n")
    joined = {"text": both.text, "sources": own.sources + both.sources, "marks": own.marks + both.marks}
    return own.model_copy(update=joined)
