"""Ticking off, dropping and moving promises: by their numbers in a list, or as the one just spoken of."""

from collections.abc import Sequence
from dataclasses import replace

from core.answer.answer import as_reply
from core.answer.kinds.promise_lists import Promise, as_they_stand, numbered_list, open_with
from core.capture.promises.updates import refresh_promise
from core.capture.saving import save, source_from
from core.capture.steps import run_steps
from core.chat.dialogue.turn import Turn
from core.facts.claims import identified, sentence_fact
from core.facts.commands import command_page
from core.language.requests.list_edits import ListEdit, list_edits
from core.language.voice import clipped
from core.memory.records import PROMISE, Fact, Source
from core.replies import Reply
from core.values import Span, When


def edit_list(turn: Turn) -> Reply | None:
    """Carries out "done 2, 3", "drop 4" or "move 1 to Friday". With no list to go by, it shows one."""
    zone, listed = turn.brain.zone, turn.thread.listed
    edits = list_edits(turn.message.text, turn.message.at.astimezone(zone).date(), turn.brain.day_first)
    if unlisted := [one.number for one in edits if not 0 < one.number <= len(listed)]:
        return ask_which(turn, turn.voice("not_on_the_list", number=unlisted[0])) if _has_open(turn) else None
    return update_promises(turn, [(listed[one.number - 1], one) for one in edits])


def answer_to_reminder(turn: Turn, id: str) -> Reply | None:
    """Takes "done" or "yes" for keeping the promise that the bot has just named. None for anything else."""
    is_asked = any(one.maybe_done for one in _standing(turn, [id]))
    if turn.intent.kind == "did_it" or (is_asked and turn.intent.kind == "yes"):
        return update_promises(turn, [(id, ListEdit(0, "done"))])
    return (
        update_promises(turn, [(id, ListEdit(0, "open"))]) if is_asked and turn.intent.kind == "no" else None
    )


def keep_the_one_shown(turn: Turn) -> Reply | None:
    """Handles a "done" that follows no reminder, by closing the one open promise in the last answer."""
    shown = turn.brain.memory.get_many(Fact, turn.thread.shown).values()
    open = [fact.id for fact in shown if fact.predicate == PROMISE and not (fact.settled or fact.hidden_by)]
    if len(open) == 1:
        return update_promises(turn, [(open[0], ListEdit(0, "done"))])
    return (
        ask_which(turn, turn.voice("which_is_done")) if _has_open(turn) else turn.reply("chat", "done_what")
    )


def ask_which(turn: Turn, question: str) -> Reply:
    """Shows the open promises, numbered, so that one can be picked."""
    answer = numbered_list(turn.inquiry(turn.message.text), open_with(turn.brain.memory, []))
    turn.thread.listed = [one.id for one in answer.commitments]
    return as_reply(replace(answer, intent="chat", found=False)).led_by(f"{question}\n")


def _has_open(turn: Turn) -> bool:
    return bool(turn.brain.memory.open_promises(limit=1))


def _standing(turn: Turn, ids: Sequence[str]) -> list[Promise]:
    memory = turn.brain.memory
    return as_they_stand(memory, list(memory.get_many(Fact, ids).values()))


def update_promises(turn: Turn, edits: Sequence[tuple[str, ListEdit]]) -> Reply:
    """Saves the message as a command that updates the promises, so that "undo" takes the change back."""
    brain, memory = turn.brain, turn.brain.memory
    promises = {one.fact.id: one for one in _standing(turn, [id for id, _ in edits])}
    source = source_from(
        brain, turn.message, private=any(one.fact.visibility == "private" for one in promises.values())
    )
    is_a_second_delivery = memory.get(Source, source.id) is not None
    due = [
        (id, edit)
        for id, edit in edits
        if id in promises and (is_a_second_delivery or promises[id].status == "open")
    ]
    if not due:
        return turn.reply("chat", "settled_already")
    whole, page = Span(0, len(source.text)), command_page(source)
    saved = save(brain, source.but(page=page.id, requests=(whole,)), along=[page])
    word = sentence_fact(source, whole).but(pinned=True)
    updates = (word.but(target=id, value=one.outcome, when=one.day and When(one.day)) for id, one in due)
    memory.add_missing(Fact, [identified(one) for one in updates])
    for id, _ in due:
        refresh_promise(memory, id)
    run_steps(brain, [saved.source], turn.steps)
    turn.did("note", saved.source)
    lines = [_told(turn, promises[id], edit) for id, edit in due]
    commitments = [one.commitment for one in _standing(turn, [id for id, _ in due])]
    return Reply(intent="remember", text="\n".join(lines), commitments=commitments)


def _told(turn: Turn, promise: Promise, edit: ListEdit) -> str:
    voice, what = turn.voice, clipped(promise.wording(turn.asker), 100)
    if edit.day:
        return voice("moved", what=what, date=voice.date(edit.day))
    is_one_of_many = edit.outcome == "done" and promise.fact.repeats
    return voice(
        "done_this_time" if is_one_of_many else "stays_open" if edit.outcome == "open" else edit.outcome,
        what=what,
    )
