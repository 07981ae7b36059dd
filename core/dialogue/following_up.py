"""Questions that lean on the one before: "and Desmond's?", "what about in April?", "and before that?".

The last question is kept for this. Any forgetting drops it.
"""

from core.capture.hiding import LAST_QUESTIONS
from core.dialogue.turn import Turn
from core.language.ellipsis import with_another_thing
from core.language.words import phrases
from core.memory.records import Tombstone
from core.recall.inquiry import Inquiry

KEPT = 50  # conversations


def completed(turn: Turn) -> Inquiry:
    """The question, with what it leaves unsaid filled in from the previous one."""
    inquiry = turn.inquiry()
    question = inquiry.question
    whole = question if turn.body == turn.message.text else turn.inquiry(turn.message.text).question
    opening = next(phrases(whole.language, whole.words, "follow_up"), None)
    if not opening or opening.start:
        return inquiry
    added = [word for word in whole.words[opening.stop :] if word.tag != "mark" and not word.has("genitive")]
    if any(word.has("wh") for word in added) or not (
        last := turn.brain.memory.state(LAST_QUESTIONS).get(turn.conversation)
    ):
        return inquiry
    if last["name"] and not question.topic("earlier", "follow_up"):
        name = next((word.text for word in added if word.name), last["name"])
        more = " ".join(word.text for word in added if not (word.name or word.has("leans_back")))
        return turn.inquiry(f"{last['before']}{name}{last['after']} {more}")
    if not turn.thread.shown:
        return inquiry
    previous = turn.inquiry(f"{last['before']}{last['name']}{last['after']}").question
    swapped = with_another_thing(previous, whole, added)
    return turn.inquiry(swapped) if swapped else inquiry


def keep(turn: Turn, inquiry: Inquiry, found: bool) -> None:
    memory, question = turn.brain.memory, inquiry.question
    named = next((word for word in question.words if word.name in inquiry.named), None)
    if not named and question.leans_back:  # "and when is that due?" is an aside
        return
    before, text = memory.state(LAST_QUESTIONS), question.text.rstrip(" ?？")
    kept = {name: last for name, last in before.items() if name != turn.conversation}
    # A question with no answer may repeat the very words that were erased.
    if found or (named and not memory.has_any(Tombstone)):
        start, end = named.span if named else (len(text), len(text))
        kept[turn.conversation] = {"before": text[:start], "name": text[start:end], "after": text[end:]}
    memory.set_state(LAST_QUESTIONS, dict(list(kept.items())[-KEPT:]))
