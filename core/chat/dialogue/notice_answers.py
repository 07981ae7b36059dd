"""The answer to a notice: a choice for its question, or "done" for its reminder."""

from core.capture.promise_updates import refresh_promise
from core.capture.saving import save, source_from
from core.capture.steps import run_steps
from core.chat.dialogue.turn import Turn
from core.facts.claims import identified, sentence_fact
from core.folding import words
from core.language.voice import clipped
from core.memory.records import PROMISE, Fact, Repair, Source
from core.replies import Reply
from core.upkeep.open_questions import Question, open_question, repair_id, settle
from core.values import Span


def answer_to_question(turn: Turn, id: str) -> Reply | None:
    """Settles a pending question with the message's choice. None if it is about something else."""
    brain = turn.brain
    if not (question := open_question(brain, id, turn.voice)):
        return turn.reply("chat", "settled_already") if turn.message.action == "press" else None
    if (value := _chosen(turn, question)) is None:
        return None
    reply = settle(brain, id, value, turn.message.at, turn.voice)
    if brain.memory.get(Repair, repair_id(id)):
        turn.did("repair", repair_id(id))
    return reply


def _chosen(turn: Turn, question: Question) -> str | None:
    """Returns the value of the choice that the message picks by number, by label, or with yes or no."""
    said = words(turn.message.text)
    for number, choice in enumerate(question.choices, 1):
        if said in ([str(number)], [choice.value], words(choice.label)) or turn.intent.kind == choice.value:
            return choice.value
    return None


def answer_to_reminder(turn: Turn, id: str) -> Reply | None:
    """Marks a promise as kept if the message says "done". None if it is about something else.

    The word is saved as a note, so that undoing or forgetting it opens the promise again.
    """
    brain, memory = turn.brain, turn.brain.memory
    if turn.intent.kind != "did_it":
        return None
    if not (promise := memory.get(Fact, id)) or promise.hidden_by or promise.settled:
        return turn.reply("chat", "settled_already")
    saved = save(brain, source_from(brain, turn.message, private=promise.visibility == "private"))
    if source := memory.get(Source, saved.source):
        word = sentence_fact(source, Span(0, len(source.text)))
        memory.add_missing(Fact, [identified(word.but(target=id, value="done", pinned=True))])
        refresh_promise(memory, id)
        run_steps(brain, [source.id], turn.steps)
    turn.did("note", saved.source)
    return turn.reply("remember", "done", what=clipped(promise.value, 100))


def keep_the_one_shown(turn: Turn) -> Reply | None:
    """Handles a "done" that follows no reminder, by closing the one open promise in the last answer."""
    shown = turn.brain.memory.get_many(Fact, turn.thread.shown).values()
    open = [fact.id for fact in shown if fact.predicate == PROMISE and not (fact.settled or fact.hidden_by)]
    return answer_to_reminder(turn, open[0]) if len(open) == 1 else turn.reply("chat", "done_what")
