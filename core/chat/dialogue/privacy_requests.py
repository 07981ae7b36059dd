"""Making notes private or public, as asked for in a message. The reply shows which."""

from collections.abc import Callable, Sequence
from typing import Literal

from core.answer.evidence import gather
from core.answer.relevance.scores import score_as_written
from core.capture.private_notes import publish, withhold
from core.chat.dialogue.bundles import LISTED, bundle_named, withhold_bundle
from core.chat.dialogue.offers import listed
from core.chat.dialogue.receipts import note
from core.chat.dialogue.turn import Turn
from core.folding import fold
from core.language.requests.privacy_marks import privacy_marks
from core.language.requests.segments import Phrasing
from core.language.words.lexicon import WordClasses, says
from core.language.words.terms import terms
from core.memory.records import Fact, Repair, Source, blank
from core.repair.forgetting import whole
from core.replies import Reply

SHOWN = 600  # characters of the notes that changed
MENTIONS = 2000  # the newest facts on somebody
LIKELY = 0.5
SEVERAL = 3  # notes, where no number is given. Too many is safer than too few

_FRAMING: WordClasses = (
    "a_memory",
    "everything",
    "describing",
    "memory",
    "makes_secret",
    "secret_talk",
    "public",
    "filler",
)


def make_private(turn: Turn) -> Reply:
    """Makes private the notes or files that the message describes or points at.

    A mark of privacy that ends in a colon, or follows no note, is for the note that comes next.
    """
    if turn.intent.tentative:  # "keep Kay's pregnancy private" may be all that it is ever told of it
        return with_the_same_withheld(turn, note)
    if turn.body:
        sources = _described(turn, loosely=True)
        if not sources:
            return turn.reply("setting", "no_such_note")
        reply = _withheld(turn, sources)
        return reply.followed_by(turn.voice("not_later_notes")) if says(turn.body, "everything") else reply
    is_a_heading = turn.message.text.rstrip().endswith((":", "：")) or says(turn.message.text, "comes_next")
    files, sources = "" if turn.thread.shown else turn.thread.files, _pointed_at(turn)
    if is_a_heading or not (sources or files):
        turn.thread.next_is_private = True
        return turn.reply("setting", "next_is_private" if is_a_heading else "no_note_to_hide")
    reply = _withheld(turn, sources) if sources else turn.reply("setting", "files_private")
    if files:  # some may not have been read yet
        withhold_bundle(turn.brain, files)
    return reply.followed_by(turn.voice("more_imported")) if len(sources) == LISTED else reply


def with_the_same_withheld(turn: Turn, save: Callable[[Turn], Reply]) -> Reply:
    """Saves a private note, and makes private any earlier one that says the same and would give it away."""
    earlier = [one for one in _described(turn, loosely=turn.intent.kind == "hide_note") if not one.private]
    reply = save(turn)
    if not earlier:
        return reply.followed_by(turn.voice("no_other_note")) if turn.intent.kind == "hide_note" else reply
    _withhold_all(turn, earlier)
    return reply.followed_by(turn.voice("also_private", what=_listed(turn, earlier)))


def make_public(turn: Turn) -> Reply:
    """Makes public the private notes that the message describes or points at.

    If a description or an answer fits several, it asks which, since this shows words to others.
    """
    sources = [
        one for one in (_described(turn, loosely=False) if turn.body else _pointed_at(turn)) if one.private
    ]
    if not sources:
        return turn.reply("setting", "no_such_note")
    if sources[1:] and (turn.body or turn.thread.shown):
        return turn.reply("setting", "which_to_publish", what=_listed(turn, sources))
    _record(turn, "publish", sources)
    for source in sources:
        publish(turn.brain, source)
    return turn.reply("setting", "made_public", what=_listed(turn, sources))


def _withheld(turn: Turn, sources: Sequence[Source]) -> Reply:
    _withhold_all(turn, sources)
    return turn.reply("setting", "made_private", what=_listed(turn, sources))


def _withhold_all(turn: Turn, sources: Sequence[Source]) -> None:
    _record(turn, "withhold", [one for one in sources if not one.private])
    for source in sources:
        withhold(turn.brain, source)


def _record(turn: Turn, kind: Literal["withhold", "publish"], changed: Sequence[Source]) -> None:
    """Makes the change what "undo" takes back, and its notes what "that" means."""
    if changed:
        repair = turn.repair(kind).but(reassigned=tuple(one.id for one in changed))
        turn.brain.memory.add_missing(Repair, [repair])
        turn.did("repair", repair.id)


def _listed(turn: Turn, sources: Sequence[Source]) -> str:
    return listed(turn, [whole(one) for one in sources], room=SHOWN)


def _pointed_at(turn: Turn) -> list[Source]:
    """What "that" means: the last answer's notes, the latest files, or else the last notes touched."""
    memory, thread = turn.brain.memory, turn.thread
    if (count := _count_in(turn.message.text)) > 1 and not thread.files:
        latest = [id for kind, id in reversed(thread.done) if kind == "note"][:count]
        return [one for one in memory.get_many(Source, latest).values() if one.live]
    shown = [] if says(turn.message.text, "a_note") else memory.get_many(Fact, thread.shown).values()
    ids = [fact.source for fact in shown]
    if not ids and thread.files:
        return list(memory.get_many(Source, bundle_named(turn.brain, thread.files).sources).values())
    if not ids and (repair := turn.last_repair) and repair.kind in ("withhold", "publish"):
        ids = list(repair.reassigned)
    last = turn.last_note
    came_with_the_answer = last is not None and last.learned == thread.spoke
    ids += [last.id] if last and (came_with_the_answer or not ids) else []
    return [one for one in memory.get_many(Source, ids).values() if one.live]


def _count_in(text: str) -> int:
    """Returns how many notes are meant by words such as "the last two" or "those"."""
    said = Phrasing(text)
    values = (
        said.language.value(said.tokens, i, "number")[1] or said.norm(i) for i in range(len(said.tokens))
    )
    stated = next((int(one) for one in values if str(one).isdecimal()), 0)
    return stated or (SEVERAL if said.says("several_notes") else 1)


def _described(turn: Turn, loosely: bool) -> list[Source]:
    """Finds the sources with a sentence that has all of the message's words.

    With `loosely`, the likeliest one will do if none has them all.
    """
    text = turn.message.text
    inquiry = turn.inquiry(" ".join(blank(text, privacy_marks(text)).split()).strip(":,.-()[] "))
    memory, topic = turn.brain.memory, inquiry.question.topic(*_FRAMING)
    if not topic and inquiry.pages and turn.intent.kind != "remember":
        facts = (fact for page in inquiry.pages for fact in memory.timeline(page, MENTIONS))
        return [
            one
            for one in memory.get_many(Source, [fact.source for fact in facts]).values()
            if one.kind != "web"
        ]
    if len(topic) + len(inquiry.named) < (2 if turn.intent.kind == "remember" else 1):
        return []
    scored = score_as_written(inquiry, gather(inquiry, inquiry.pages).candidates, inquiry.by_text, topic)
    dates = set(terms(" ".join(word.text for word in inquiry.question.words if word.date)))
    fitting = [
        one for one in scored if (one.cover > 0.99 or not topic) and dates <= set(terms(one.key.fact.quote))
    ]
    if turn.intent.kind == "remember":  # "Ana sent the deck" doesn't repeat "Ana will send the deck"
        fitting = [one for one in fitting if all(word.norm in fold(one.key.fact.quote) for word in topic)]
    if loosely and not fitting:
        fitting = [one for one in scored[:1] if one.chance >= LIKELY or one.cover >= 0.5]
    return list(
        {one.key.source.id: one.key.source for one in fitting if one.key.source.kind != "web"}.values()
    )
