"""Correcting, as asked for in a message."""

from core.capture.bare_facts import SHORT
from core.capture.correcting import Correction, find_correction
from core.capture.forgetting import Place, whole
from core.capture.hiding import hide
from core.capture.saving import save, source_from
from core.capture.speakers import minding_labels, other_speaker
from core.dialogue.noting import note, receipt
from core.dialogue.turn import ATTENTION, Turn
from core.language.voice import clipped
from core.memory.records import Hidden, Patch, Repair, Source, Span
from core.replies import Reply


def correct(turn: Turn) -> Reply | None:
    brain, intent, last = turn.brain, turn.intent, turn.last_note
    if turn.thread.shown and last and turn.message.at - last.learned > ATTENTION:
        last = None  # the talk has moved on
    new = source_from(brain, turn.message, intent.body.start, intent.private, turn.thread.about)
    if not (repair := brain.memory.get(Repair, turn.repair("correct").id)):
        if not (found := find_correction(turn.inquiry(), last, sure=not intent.tentative)):
            return (
                None
                if intent.tentative
                else _as_correction(note(turn, new.start), turn.voice("nothing_to_correct"))
            )
        repair = turn.repair("correct")
        new, spans = _patched(turn, found, new) if found.is_patch else _replacing(turn, found, new, repair)
        save(brain, new)  # before anything is hidden, so that a crash between the two loses nothing
        repair = repair.but(spans=minding_labels(brain, spans), added=new.id)
        brain.memory.add_missing(Repair, [repair])
    hide(brain, repair)
    reply = receipt(turn, save(brain, new))
    turn.did("repair", repair.id)
    facts = [fact for fact in brain.memory.facts_of(new.id) if not fact.hidden_by]
    now = next((fact.quote for fact in [*(one for one in facts if one.corrected_by), *facts]), turn.body)
    return _as_correction(
        reply, turn.voice("corrected_to", now=clipped(now, 400)) + _replaced(turn, repair, last)
    )


def _replaced(turn: Turn, repair: Repair, last: Source | None) -> str:
    """Past the last note, people can't tell which sentence the bot has picked."""
    id, span = repair.spans[0]
    old = turn.brain.memory.get(Source, id)
    if not old or (last and last.id == id):
        return ""
    return "\n" + turn.voice(
        "in_place_of", was=clipped(span.of(old.text).replace("**", "").strip(" ,;"), 200)
    )


def _as_correction(reply: Reply, text: str) -> Reply:
    return reply.model_copy(
        update={"intent": "correct", "text": "\n".join([text, *(gap.text for gap in reply.gaps)])}
    )


def _replacing(
    turn: Turn, found: Correction, new: Source, repair: Repair
) -> tuple[Source, tuple[Place, ...]]:
    """The message becomes a note, without any words that repeat the mistake."""
    old, retracted = found.source, found.retracted
    marks = [Span(new.start + retracted.start, new.start + retracted.end)] if retracted else []
    about = [
        id
        for fact in turn.brain.memory.facts_of(old.id)
        if fact.span.overlaps(found.wrong)
        for id in fact.about
    ]
    added = new.but(
        hidden=tuple(Hidden(span, repair.id) for span in marks),
        context=tuple(dict.fromkeys([*about, *new.context])),
        private=old.private or new.private,
    )
    return added, ((old.id, found.wrong), *((new.id, span) for span in marks))


def _patched(turn: Turn, found: Correction, new: Source) -> tuple[Source, tuple[Place, ...]]:
    """A copy of the old note, or of a document's one sentence, with the right words in it."""
    old, wrong, right = found.source, found.wrong, found.right.of(turn.body)
    _, copied = whole(old)
    if old.kind == "file" or len(old.text) > SHORT:
        copied = next((f.span for f in turn.brain.memory.facts_of(old.id) if f.span.overlaps(wrong)), wrong)
    speaker, said = other_speaker(turn.brain, old, copied) if copied != whole(old)[1] else ("", copied)
    before, after = old.visible[said.start : wrong.start].lstrip(), old.visible[wrong.end : said.end]
    start = min([len(before), *([old.patch.span.start] if old.patch else [])])
    copy = new.but(
        kind="forward" if speaker or old.kind == "forward" else "note",
        text=before + right + after,
        start=0,
        patch=Patch(Span(start, len(before + right + after) if old.patch else len(before + right)), right),
        said=old.said,
        author=speaker or old.author,
        context=old.context,
        meant=old.meant,
        private=old.private or new.private,
    )
    return copy, ((old.id, copied),)
