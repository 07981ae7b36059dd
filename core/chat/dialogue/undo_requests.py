"""Undoing: "undo" takes back the last note or repair, and "bring back ..." something forgotten."""

from core.answer.kinds.promise_lists import LISTED, as_they_stand
from core.chat.dialogue.forget_requests import described, requests_in
from core.chat.dialogue.offers import listed, offer
from core.chat.dialogue.receipts import note
from core.chat.dialogue.turn import Done, Offer, Option, Turn
from core.facts.commands import is_a_command
from core.folding import words
from core.memory.records import Fact, Receipt, Repair, Source, derived_id
from core.repair.forgetting import whole, whole_note
from core.repair.hiding import GRACE, hide
from core.repair.retraction import is_unfinished, reverse, undoable
from core.replies import Reply
from core.values import Span

_NAMED_KINDS = {"merge": "merge", "split": "split", "rename": "rename", "correction": "correct"}


def undo(turn: Turn) -> Reply | None:
    """Undoes the note or repair that the message means, or offers the closest thing forgotten.

    Returns None for a message that may be a chore, and fits nothing that was forgotten.
    """
    memory = turn.brain.memory
    # A second delivery must undo the same thing, and not the one before it.
    step = _meant(turn)
    if earlier := memory.get(Receipt, _marker(turn)):
        step = ("repair", earlier.repair) if earlier.repair else ("note", "")
    if step:
        return _undone(turn, step)
    if not (turn.intent.tentative or _kind_named(turn)):
        return turn.reply("undo", "nothing_to_undo")
    near = described(turn, undoable(turn.brain, turn.message.at))
    return offer(turn, "restore", [Option(repairs=[near[0].id])], note(turn)) if near else None


def restore_as_offered(turn: Turn, pending: Offer, option: Option) -> Reply:
    """Brings back the words that the person has confirmed, and forgets the saved request for them."""
    request = turn.repair("forget").but(spans=tuple(requests_in(turn, pending)))
    turn.brain.memory.add_missing(Repair, [request])
    hide(turn.brain, request)
    reply = _undone(turn, ("repair", option.repairs[0]))
    return reply.followed_by(turn.voice("undid_note", what=listed(turn, request.spans, [request.id])))


def _marker(turn: Turn) -> str:
    return derived_id(turn.brain.id, turn.message.id, "undo")


def _undone(turn: Turn, step: Done) -> Reply:
    memory, (kind, id) = turn.brain.memory, step
    memory.add_missing(Receipt, [Receipt(id=_marker(turn), repair=id if kind == "repair" else "")])
    turn.thread.done = [other for other in turn.thread.done if other != step]
    if kind == "note":
        return _take_back(turn, id)
    if not (repair := memory.get(Repair, id)):
        return turn.reply("undo", "nothing_to_undo")
    expired = repair.hides and turn.message.at - repair.at > GRACE
    return turn.reply("undo", "too_late") if expired or repair.state == "erased" else _reverse(turn, repair)


def _meant(turn: Turn) -> Done | None:
    done, intent = turn.thread.done, turn.intent
    if kind := _kind_named(turn):  # "undo the merge" is a chore, unless there was one
        repairs = turn.brain.memory.get_many(Repair, [id for what, id in reversed(done) if what == "repair"])
        return next((("repair", id) for id, one in repairs.items() if one.kind == kind), None)
    if intent.kind == "undo":
        return None if intent.tentative else next(reversed(done), None)
    hiding = undoable(turn.brain, turn.message.at)
    if turn.body:  # a possible chore is obeyed only if it has no word of its own
        found = described(turn, hiding, 1 if intent.tentative else 0.5)
    else:
        found = [one for one in hiding if one.kind == "forget"][:1]
    fallback = None if intent.tentative else turn.last_repair
    return next((("repair", one.id) for one in [*found, fallback] if one), None)


def _kind_named(turn: Turn) -> str:
    named = (_NAMED_KINDS.get(word) for word in words(turn.body) if turn.intent.kind == "undo")
    return next(filter(None, named), "")


def _reverse(turn: Turn, repair: Repair) -> Reply:
    memory, voice = turn.brain.memory, turn.voice
    added = listed(turn, [whole(one) for one in memory.get_many(Source, [repair.added]).values()])
    reverse(turn.brain, repair, turn.message.at)
    if repair.kind in ("withhold", "publish"):
        notes = listed(turn, [whole(one) for one in memory.get_many(Source, repair.reassigned).values()])
        return turn.reply("undo", "made_public" if repair.kind == "withhold" else "made_private", what=notes)
    if not repair.hides:
        return turn.reply("undo", "undid_answer" if repair.kind == "answer" else "undid_pages")
    turn.thread.done = [step for step in turn.thread.done if step != ("note", repair.added)]
    places = [(id, span) for id, span in repair.spans if id != repair.added]
    sources = memory.get_many(Source, [id for id, _ in places])
    back = [(id, span) for id, span in places if id in sources and span.of(sources[id].visible).strip()]
    lines = [voice(f"undid_{repair.kind}", what=listed(turn, back))] if back or not places else []
    if any(_stays_hidden(sources.get(id), span, repair) for id, span in places):
        lines.append(voice("still_forgotten"))
    if undoing := is_unfinished(turn.brain, repair):
        lines.append(voice("rest_on_its_way"))
    lines += [voice("no_longer", what=added)] if added else []
    return Reply(intent="undo", text="\n".join(lines), undoing=undoing)


def _stays_hidden(source: Source | None, span: Span, undone: Repair) -> bool:
    return source is None or any(one.span.overlaps(span) for one in source.hidden if one.repair != undone.id)


def _take_back(turn: Turn, source_id: str) -> Reply:
    """Undoes a note by forgetting it, so it is erased later like anything else forgotten."""
    brain, repair = turn.brain, turn.repair("forget")
    if source := brain.memory.get(Source, source_id):
        brain.memory.add_missing(Repair, [repair.but(spans=whole_note(brain, source).spans)])
    if not (stored := brain.memory.get(Repair, repair.id)):
        return turn.reply("undo", "nothing_to_undo")
    hide(brain, stored)
    return _with_its_promises(turn, stored)


def _with_its_promises(turn: Turn, repair: Repair) -> Reply:
    """Says which note was taken back, and how the promises that it had kept, dropped or moved now stand."""
    memory, voice = turn.brain.memory, turn.voice
    updates = [fact for fact in memory.hidden_by(repair.id, Fact) if fact.target]
    standing = as_they_stand(memory, list(memory.get_many(Fact, [one.target for one in updates]).values()))
    promises = [one for one in standing if one.status == "open"]
    sources = memory.get_many(Source, [id for id, _ in repair.spans]).values()
    was_a_command = any(is_a_command(memory, one) for one in sources)
    what = listed(turn, repair.spans, [repair.id])
    lines = [
        voice("undid_command", what=what.removeprefix("• "))
        if was_a_command
        else voice("undid_note", what=what)
    ]
    closed = {one.target for one in updates if one.value in ("done", "dropped")}
    today, me = turn.message.at.astimezone(turn.brain.zone).date(), turn.asker
    for heading, was_closed in (("open_again", True), ("as_before", False)):
        own = [one for one in promises[:LISTED] if (one.fact.id in closed) == was_closed]
        lines += [voice(heading), *(f"• {one.line(voice, today, me)}" for one in own)] if own else []
    lines += [voice("more", count=len(promises) - LISTED)] if promises[LISTED:] else []
    return Reply(intent="undo", text="\n".join(lines), commitments=[one.commitment for one in promises])
