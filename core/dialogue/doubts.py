"""Keeping what a question also tells, or may tell."""

from core.dialogue.noting import note, set_aside
from core.dialogue.turn import Turn
from core.language.terms import terms
from core.language.words import Word
from core.recall.inquiry import Inquiry
from core.replies import Reply

_REQUEST_TALK = ("may_ask", "look_up", "brief", "brief_talk", "promises", "happened", "period_talk", "filler")


def with_its_news_kept(turn: Turn, inquiry: Inquiry, answer: Reply) -> Reply:
    """The answer, after the receipt for whatever had to be kept."""
    intent, text = turn.intent, turn.message.text
    if not (intent.also_tells or intent.tentative):
        return answer
    is_answered = answer.found or not any(gap.kind == "missing" for gap in answer.gaps)
    if [span.of(text) for span in intent.requests] == [text.strip()]:
        return answer if is_answered and not intent.also_tells else set_aside(turn, answer)
    if intent.also_tells:
        return _after(note(turn, requests=intent.requests), answer)
    if not is_answered:
        return _after(note(turn), answer) if _is_asked(turn, inquiry) else note(turn)
    new = _words_of_its_own(inquiry, answer)
    if new and _states_something(inquiry, new):
        return _after(note(turn).followed_by(turn.voice("if_only_asked")), answer)
    return set_aside(turn, answer) if new or _may_be_a_chore(inquiry) else answer


def _after(receipt: Reply, answer: Reply) -> Reply:
    both = {"pending": receipt.pending, "unfinished": receipt.unfinished, "gaps": receipt.gaps + answer.gaps}
    return answer.led_by(f"{receipt.text}\n\n").model_copy(update=both)


def _is_asked(turn: Turn, inquiry: Inquiry) -> bool:
    """Whether "I don't know" is owed. It isn't for "Met Nina, a good hire?"."""
    sentences = inquiry.question.sentences
    is_rhetorical = inquiry.question.says("breaks_news") or any(one.afterthought for one in sentences)
    return turn.message.text.rstrip().endswith(("?", "？")) and not is_rhetorical


def _words_of_its_own(inquiry: Inquiry, answer: Reply) -> list[Word]:
    """Those that the answer doesn't hold, and that would be lost."""
    known = set(terms(" ".join([answer.text, *(one.title for one in answer.sources)])))
    question = inquiry.question
    said = [*question.topic(*_REQUEST_TALK), *(word for word in question.words if word.name or word.date)]
    is_of_a_period = question.says("happened", "promises")
    return [
        word for word in said if not (known.issuperset(terms(word.text)) or (word.date and is_of_a_period))
    ]


def _states_something(inquiry: Inquiry, new: list[Word]) -> bool:
    """ "Passport in safe" does. A row of nouns, such as "Bruno number", is a search."""
    words = inquiry.question.words
    if words[0].has("may_ask", "look_up"):
        return len(new) > 1 or any(word.date for word in new)
    links = any(
        word.tag in ("verb", "number", "date") or word.has("preposition", "negation") for word in words
    )
    return links or _may_be_a_chore(inquiry) or len(new) > 2


def _may_be_a_chore(inquiry: Inquiry) -> bool:
    """ "Find the spare key", "call Mum"."""
    words = inquiry.question.words
    return (
        len(words) > 1
        and words[0].tag == "verb"
        and not inquiry.question.says("promises", "happened", "brief")
    )
