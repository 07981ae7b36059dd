"""Correcting, as asked for in a message. The reply always shows the old words and the new."""

from dataclasses import replace

from core.capture.readers import intent_of
from core.capture.saving import Saved, save, source_from
from core.chat.dialogue.offers import offer
from core.chat.dialogue.receipts import finish_note, note
from core.chat.dialogue.turn import ATTENTION, Offer, Option, Turn
from core.language.requests.contrasts import edited
from core.language.requests.correction_signs import spelled_out
from core.language.text.sentences import LONGEST
from core.language.voice import clipped
from core.memory.records import Hidden, Repair, Source, derived_id
from core.repair.comparison import Correction
from core.repair.correction import correction_at, find_corrections, only_respells, patched, respell
from core.repair.forgetting import Place, minding_labels
from core.repair.hiding import hide
from core.replies import Reply
from core.values import Span


def correct(turn: Turn) -> Reply:
    """Applies a correction that plainly fits one sentence. Otherwise saves it, and offers any matches."""
    brain, intent, last = turn.brain, turn.intent, turn.last_told
    if turn.thread.shown and last and turn.message.at - last.learned > ATTENTION:
        last = None  # the talk has moved on
    if earlier := brain.memory.get(Repair, turn.repair("correct").id):
        return _carried_out(turn, earlier)
    found = find_corrections(turn.inquiry(), last, sure=not intent.tentative)
    if spelled_out(turn.message.text):
        found = [replace(one, is_plain=one.is_plain and only_respells(one)) for one in found]
    new = source_from(
        brain, turn.message, 0 if intent.also_tells else intent.body.start, intent.private, turn.thread.about
    )
    if len(found) == 1 and found[0].is_plain:
        return apply_correction(turn, found[0], new, is_saved=turn.was_saved_whole)
    # What may correct private words may repeat them.
    follows_a_secret = last is not None and last.private and turn.message.at - last.learned <= ATTENTION
    is_private = any(one.source.private for one in found) or (follows_a_secret and not found)
    turn.intent = replace(intent, private=intent.private or is_private)
    before = turn.message.text[: intent.body.start].rstrip()
    reply = note(
        turn, intent.body.start if not (intent.tentative or intent.also_tells or before[-1:].isalnum()) else 0
    )
    if found:
        return offer(turn, "correct", [Option(spans=[(one.source.id, one.sentence)]) for one in found], reply)
    if intent.tentative:
        return reply
    return reply.led_by(f"{turn.voice('nothing_to_correct')}\n").but(intent="correct")


def correct_as_offered(turn: Turn, pending: Offer, option: Option) -> Reply:
    """Applies a correction to the sentence that the person has confirmed or chosen."""
    [(id, sentence)], memory = option.spans, turn.brain.memory
    if earlier := memory.get(Repair, turn.repair("correct").id):
        return _carried_out(turn, earlier)
    said, old = memory.get(Source, pending.note), memory.get(Source, id)
    if not (said and said.live and old and old.live):
        return turn.reply("chat", "settled_already")
    body = intent_of(said.text).body
    found = correction_at(turn.inquiry(body.of(said.text)), old, sentence)
    return (
        apply_correction(turn, found, said.but(start=body.start), is_saved=True)
        if found
        else turn.reply("chat", "settled_already")
    )


def apply_correction(turn: Turn, found: Correction, said: Source, is_saved: bool) -> Reply:
    """Saves the right words, hides the wrong ones and replies.

    `said` is the correcting message. It is kept too, unless all that it gives is the right value.
    """
    brain, old, repair = turn.brain, found.source, turn.repair("correct")
    is_kept = found.says_more or turn.intent.also_tells or not found.edits
    retracted = found.retracted and Span(said.start + found.retracted.start, said.start + found.retracted.end)
    own: list[Place] = [(said.id, retracted)] if retracted and is_kept else []
    if is_saved and not is_kept:
        own = [(said.id, Span(0, len(said.text)))]
    added = "" if is_saved and said.id != derived_id(brain.id, turn.message.id) else said.id
    # New words are saved before any are hidden, so that a crash between the two loses nothing.
    if is_kept and not is_saved:
        save(brain, _as_note(turn, found, said, [Hidden(span, repair.id) for _, span in own]), repeats=True)
    if found.edits:
        stamp = source_from(brain, turn.message, private=said.private)
        stamp = stamp.but(id=derived_id(repair.id, "patched")) if is_kept or is_saved else stamp
        respell(brain, repair, old, found.edits[0], said)
        copy, place = patched(brain, old, found.sentence, found.edits, stamp)
        repair = repair.but(spans=minding_labels(brain, [place, *own]), added=copy.id)
        save(brain, copy, repeats=True, along=[repair])  # a copy without its repair would be a second note
    else:
        repair = repair.but(spans=minding_labels(brain, [(old.id, found.clause), *own]), added=added)
    brain.memory.add_missing(Repair, [repair])
    was = (found.sentence if found.edits else found.clause).of(old.visible)
    now = (
        edited(old.visible[: found.sentence.end], found.edits)[found.sentence.start :] if found.edits else ""
    )
    return _carried_out(turn, repair, was, now, said.id if is_kept else "")


def _as_note(turn: Turn, found: Correction, said: Source, hidden: list[Hidden]) -> Source:
    """Makes a note of the correcting message, with the old words' people as context and their privacy."""
    facts = turn.brain.memory.facts_of(found.source.id)
    about = [id for fact in facts if fact.span.overlaps(found.clause) for id in fact.about]
    return said.but(
        hidden=tuple(hidden),
        context=tuple(dict.fromkeys([*about, *said.context])),
        private=found.source.private or said.private,
    )


def _carried_out(turn: Turn, repair: Repair, was: str = "", now: str = "", kept: str = "") -> Reply:
    """Hides the corrected words, and replies with the new and the old.

    On a second delivery only the repair is known, and its whole spans are shown.
    """
    memory, voice, (id, span) = turn.brain.memory, turn.voice, repair.spans[0]
    if repair.state == "done":
        hide(turn.brain, repair)
    sources = memory.get_many(Source, [id, kept, repair.added])
    saved = [Saved(one) for one in dict.fromkeys([kept, repair.added]) if one in sources]
    *_, reply = (finish_note(turn, one) for one in saved)
    turn.did("repair", repair.id)
    was = was or (span.of(sources[id].text) if id in sources else "")
    now = now or sources[saved[-1].source].readable
    lines = [
        voice("corrected_to", now=clipped(now, LONGEST)),
        voice("in_place_of", was=clipped(was.strip(" ,;"), LONGEST)),
    ]
    lines += [voice("rest_saved")] if len(saved) > 1 else []
    lines += [voice("saved_private")] if sources[saved[-1].source].private else []
    text = "\n".join([*lines, *(gap.text for gap in reply.gaps)])
    return reply.but(intent="correct", text=text)
