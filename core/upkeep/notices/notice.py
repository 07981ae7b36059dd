"""One unprompted message, and the occasion that calls for it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from core.replies import Reply
from core.upkeep.open_questions import Question


@dataclass(frozen=True, slots=True)
class Notice:
    """A message that the bot sends unasked, with what an answer to it would refer to."""

    reply: Reply
    about: tuple[str, ...] = ()  # the pages that "she" means in an answer to it
    shown: tuple[str, ...] = ()  # facts
    asked: str = ""  # the question that it puts
    reminded: str = ""  # the promise that "done" keeps


@dataclass(frozen=True, slots=True)
class Occasion:
    """A reason to send a notice, which is acted on once for each key.

    Only then is `write` called. It returns None if there is nothing to say.
    """

    key: str
    write: Callable[[], Notice | None]
    followers: Callable[[], Iterable["Occasion"]] = tuple


def question_notice(question: Question) -> Notice:
    """Makes a notice of a question. A choice of people is numbered, for those who have no buttons."""
    choices = [f"{number}. {choice.label}" for number, choice in enumerate(question.choices, 1)]
    lines = [question.text, *(choices if question.kind == "which" else [])]
    return Notice(Reply(intent="digest", text="\n".join(lines)), asked=question.id)
