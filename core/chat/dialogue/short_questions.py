"""Questions that lean on the one before: "and Desmond's?", "what about in April?", "and before that?".

The last question is kept for this, as the text `before` its `name` and `after` it, with any later `aside`.
Any forgetting drops it.
"""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import RootModel

from core.answer.inquiry import Inquiry
from core.chat.dialogue.turn import Turn
from core.language.questions.ellipsis import of_any_sort, with_another_thing
from core.language.questions.question import Question
from core.language.words.units import Word, extent, phrases
from core.memory.records import Tombstone
from core.repair.hiding import LAST_QUESTIONS
from core.values import Frozen

KEPT = 50  # conversations


class _Question(Frozen):
    before: str
    name: str
    after: str
    aside: str = ""

    @property
    def text(self) -> str:
        return self.before + self.name + self.after


_LastQuestions = RootModel[dict[str, _Question]]  # by conversation


def completed(turn: Turn) -> Inquiry:
    """Returns the question, with what it leaves unsaid filled in from the previous one."""
    inquiry = turn.inquiry()
    whole = inquiry.question if turn.body == turn.message.text else turn.inquiry(turn.message.text).question
    opening = next(phrases(whole.language, whole.words, "follow_up"), None)
    opens = opening.stop if opening and not opening.start else 0
    if not (opens or whole.leans_back) or not (
        last := turn.brain.memory.state(_LastQuestions, LAST_QUESTIONS).root.get(turn.conversation)
    ):
        return inquiry
    if turn.thread.shown and (again := _for_another_answer(turn, inquiry.question, last.aside or last.text)):
        # An answer shows the latest word first, and what was so before may be in the rest of it.
        shown = turn.thread.shown[:1] if inquiry.question.says("earlier") else turn.thread.shown
        return replace(turn.inquiry(again), besides=shown)
    added = [word for word in whole.words[opens:] if word.tag != "mark" and not word.has("genitive")]
    if not opens or any(word.has("wh") for word in added):
        return inquiry
    if last.name and not whole.topic("earlier", "follow_up"):
        return turn.inquiry(_of_another_name(whole, added, last))
    if not turn.thread.shown:
        return inquiry
    swapped = with_another_thing(turn.inquiry(last.text).question, whole, added)
    return turn.inquiry(swapped) if swapped else inquiry


def previous_question(turn: Turn) -> str:
    """The last question in this conversation, for a language model to read a follow-up by."""
    if not (turn.brain.model and (turn.thread.shown or turn.thread.about)):
        return ""
    last = turn.brain.memory.state(_LastQuestions, LAST_QUESTIONS).root.get(turn.conversation)
    return last.aside or last.text if last else ""


def _for_another_answer(turn: Turn, question: Question, latest: str) -> str:
    """Rewords the latest question for "who else?", "the other one?" or "what was it before?".

    Returns "" for any other question.
    """
    if question.is_only("asks_for_more"):
        return latest
    if question.is_only("asks_for_the_other"):
        return of_any_sort(turn.inquiry(latest).question)
    earlier = question.language.find(question.words, "earlier")
    is_of_somebody = any(word.name or word.has("male", "female") for word in question.words)
    if not earlier or is_of_somebody or question.topic("earlier"):
        return ""
    return f"{latest} {extent(question.words[earlier.start : earlier.stop]).of(question.text)}"


def _of_another_name(question: Question, added: Sequence[Word], last: _Question) -> str:
    named = [word for word in added if word.name]
    if question.other_names:
        return f"{last.before}{extent(added).of(question.text)}{last.after}"
    more = " ".join(word.text for word in added if not (word.name or word.has("leans_back")))
    return f"{last.before}{named[0].text if named else last.name}{last.after} {more}"


def keep(turn: Turn, inquiry: Inquiry, found: bool) -> None:
    """Stores the question as this conversation's latest, for a follow-up to build on."""
    memory, question = turn.brain.memory, inquiry.question
    named = next((word for word in question.words if word.name in inquiry.named), None)
    text, key = question.text.rstrip(" ?？"), turn.conversation

    def with_this_one(before: _LastQuestions) -> _LastQuestions:
        kept = {name: last for name, last in before.root.items() if name != key}
        # A question with no answer may repeat the very words that were erased.
        if not named and question.leans_back:  # "and when is that due?" is an aside
            if not (found and key in before.root):
                return before
            kept[key] = before.root[key].but(aside=text)
        elif found or (named and not memory.has_any(Tombstone)):
            start, end = named.span if named else (len(text), len(text))
            kept[key] = _Question(before=text[:start], name=text[start:end], after=text[end:])
        return _LastQuestions(dict(list(kept.items())[-KEPT:]))

    memory.update_state(_LastQuestions, LAST_QUESTIONS, with_this_one)
