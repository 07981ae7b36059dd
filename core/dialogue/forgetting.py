"""Forgetting and erasing, as asked for in a message."""

from collections.abc import Sequence
from itertools import islice

from core.capture.erasing import erase
from core.capture.forgetting import MAX_SPANS, Place, Target, find_target, whole_note, with_earlier_revisions
from core.capture.hiding import hide
from core.capture.own_names import facts_naming_owner
from core.capture.speakers import minding_labels
from core.dialogue.turn import Turn
from core.errors import Unavailable
from core.language.lexicon import language_of, says
from core.language.sentences import trimmed
from core.language.terms import terms
from core.language.voice import clipped
from core.memory.records import Fact, Page, Repair, Source, Task
from core.recall.coverage import is_searchable
from core.recall.gaps import ambiguity
from core.replies import Reply
from core.upkeep.tasks import run_steps

SHOWN, ROOM = 4, 480  # sentences in a reply, and their characters
CAUGHT_UP = 200  # pending sources that are looked at before a search
POINTED_AT = 2  # the most sentences of an answer that "that" may stand for
SEARCHED = 50  # the newest repairs that a description is compared with


def forget(turn: Turn) -> Reply | None:
    brain, repair = turn.brain, turn.repair("forget")
    if earlier := brain.memory.get(Repair, repair.id):
        return _carry_out(turn, earlier)
    points_back = _only_says(turn.body, "latest", "for_good", "filler", "describing")
    target = _latest(turn) if points_back else _described(turn)
    if target.unclear:
        gap = ambiguity(brain.memory, turn.voice, target.unclear)
        return Reply(intent="forget", text=gap.text, gaps=[gap])
    if waiting := _waiting_to_be_erased(turn, points_back, found=bool(target.spans)):
        erase(brain, waiting)
        return turn.reply("forget", "erased")
    if not (target.spans or target.page):
        return _nothing_forgotten(turn, points_back)
    page = target.page.id if target.page else ""
    spans = minding_labels(brain, with_earlier_revisions(brain, target.spans), page)
    repair = repair.but(spans=spans, page=page)
    brain.memory.add_missing(Repair, [repair])
    return _carry_out(turn, repair)


def _nothing_forgotten(turn: Turn, points_back: bool) -> Reply | None:
    if turn.intent.tentative or turn.intent.also_tells:  # it may be a note
        return None
    if points_back and len(shown := _shown(turn)) > POINTED_AT:
        return turn.reply("forget", "forget_which", count=len(shown))
    sweeps = says(turn.body, "whole_brain") and _only_says(turn.body, "whole_brain", "for_good", "filler")
    return turn.reply("forget", "forget_what" if sweeps else "nothing_to_forget")


def _described(turn: Turn) -> Target:
    """While the index is behind, finding nothing doesn't show that there is nothing."""
    brain, may_be_a_chore = turn.brain, turn.intent.tentative
    is_own_name = says(turn.body, "my_name") and _only_says(turn.body, "my_name", "for_good", "describing")
    if is_own_name and (facts := facts_naming_owner(brain)):
        return Target(tuple(dict.fromkeys((fact.source, fact.span) for fact in facts)))
    behind = [task.id for task in islice(brain.memory.every(Task), CAUGHT_UP) if "words" in task.steps]
    failed = any(progress.error for progress in run_steps(brain, behind, ["words"]).values())
    target = find_target(turn.inquiry(), strict=may_be_a_chore)
    if target == Target() and not may_be_a_chore and (failed or not is_searchable(brain)):
        raise Unavailable(turn.voice("cant_search_to_forget"))
    return target


def _carry_out(turn: Turn, repair: Repair) -> Reply:
    brain = turn.brain
    what, page = hidden_words(turn, repair.spans), brain.memory.get(Page, repair.page)
    if repair.state == "done":
        hide(brain, repair)
    turn.did("repair", repair.id)
    turn.thread.about = []
    if turn.intent.for_good:
        erase(brain, [repair])
    if not page and len(repair.spans) >= MAX_SPANS:
        return turn.reply("forget", "forgot_some", count=MAX_SPANS)
    if turn.intent.for_good:
        return turn.reply("forget", "erased")
    return (
        turn.reply("forget", "forgot_page", name=page.title, what=what)
        if page
        else turn.reply("forget", "forgot", what=what)
    )


def _only_says(text: str, *classes: str) -> bool:
    language = language_of(text)
    tokens, i = [token for token in language.tokens(text) if token.norm[0].isalnum()], 0
    while length := language.at(tokens, i, *classes):
        i += length
    return i == len(tokens)


def _latest(turn: Turn) -> Target:
    """ "Forget that": what the bot has just shown, or else what it was last told."""
    if shown := _shown(turn):
        return Target(() if shown[POINTED_AT:] else shown)
    repair = turn.last_repair
    source = turn.brain.memory.get(Source, repair.added) if repair else turn.last_note
    return whole_note(turn.brain, source) if source else Target()


def _shown(turn: Turn) -> tuple[Place, ...]:
    """Nothing for "forget that note", which means the last one told."""
    facts = () if says(turn.body, "a_note") else turn.brain.memory.get_many(Fact, turn.thread.shown).values()
    return tuple(dict.fromkeys((fact.source, fact.span) for fact in facts if not fact.hidden_by))


def _waiting_to_be_erased(turn: Turn, points_back: bool, found: bool) -> list[Repair]:
    """ "Erase it now", said of something that is hidden and waiting for its week to end."""
    if not (turn.intent.for_good or says(turn.message.text, "erase")):
        return []
    waiting = turn.brain.memory.erasable()
    if says(turn.body, "all_forgotten"):
        return waiting
    if found:
        return []
    return [one for one in waiting if one == turn.last_repair] if points_back else described(turn, waiting)


def described(turn: Turn, repairs: Sequence[Repair]) -> list[Repair]:
    """The one repair whose hidden words best fit the message, if any does."""
    inquiry = turn.inquiry()
    topic = inquiry.question.topic("describing", "memory", "for_good", "forget", "undo_object", "everything")
    wanted = set(terms(" ".join([*(word.text for word in topic), *inquiry.by_text])))
    fits = [
        (len(wanted.intersection(terms(" ".join(_parts(turn, one.spans))))), one)
        for one in repairs[:SEARCHED]
    ]
    fit, best = max(fits, key=lambda one: one[0], default=(0, None))
    return [best] if best and 2 * fit >= len(wanted) > 0 else []


def hidden_words(turn: Turn, spans: Sequence[Place]) -> str:
    parts = _parts(turn, spans)
    lines = [f"• {clipped(part, ROOM // min(len(parts), SHOWN))}" for part in parts[:SHOWN]]
    return "\n".join(lines + ([turn.voice("more", count=len(spans) - SHOWN)] if parts[SHOWN:] else []))


def _parts(turn: Turn, spans: Sequence[Place]) -> list[str]:
    spans = spans[:SEARCHED]
    texts = {id: one.text for id, one in turn.brain.memory.get_many(Source, [id for id, _ in spans]).items()}
    parts = (trimmed(texts[id], span, ",;:，").of(texts[id]) for id, span in spans if id in texts)
    return list(dict.fromkeys(part.removeprefix("'s ").replace("**", "") for part in parts if part))
