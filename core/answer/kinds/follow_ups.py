"""Questions on the last answer: "why?", "by when?", "when does it renew?"."""

from collections.abc import Sequence

from core.answer.answer import Answer
from core.answer.citations import LINE, Citations
from core.answer.evidence import Candidate, last_shown
from core.answer.inquiry import Inquiry
from core.answer.relevance.expected_values import offers
from core.answer.relevance.scores import Scored
from core.answer.writers.attribution import is_in_a_row_quoted, lines_of
from core.language.words.lexicon import says
from core.language.words.terms import terms
from core.language.words.units import Word

QUOTED = 3


def answer_follow_up(inquiry: Inquiry) -> Answer | None:
    """Answers a bare "why?" or "when?" with the sentences just shown that have that kind of thing."""
    question, memory = inquiry.question, inquiry.brain.memory
    is_bare = question.leans_back and not (inquiry.named or question.topic() or inquiry.besides)
    if not is_bare or question.wants in ("", "name"):
        return None
    telling = [one for one in last_shown(inquiry) if _has_it(inquiry, one)][:QUOTED]
    citations = Citations(memory, inquiry.voice)
    fresh = (one for one in telling if not is_in_a_row_quoted(one, citations))
    lines = [line for one in fresh for line in lines_of(inquiry, citations, one.fact, Scored(one), LINE)]
    return citations.answer("ask", lines) if lines else None


def beside_the_last_answer(
    inquiry: Inquiry, sentences: Sequence[Candidate], topic: Sequence[Word]
) -> list[Candidate]:
    """Keeps the sentences from the last answer's sources; with no topic, only from its own sections."""
    shown = [one for one in sentences if any(fact.id in inquiry.shown for fact in one.facts)]
    places = {_place(one, topic) for one in shown}
    return [one for one in sentences if _place(one, topic) in places]


def _place(sentence: Candidate, topic: Sequence[Word]) -> tuple[object, ...]:
    return (sentence.source.id, *(sentence.line.under if sentence.line and not topic else ()))


def _has_it(inquiry: Inquiry, sentence: Candidate) -> bool:
    wanted = inquiry.question.wants
    if wanted == "reason":
        return says(sentence.wording, "because")
    titles = (page.title for page in inquiry.brain.memory.pages(inquiry.about).values())
    return offers(wanted, sentence.wording, terms(" ".join(titles)), inquiry.today)
