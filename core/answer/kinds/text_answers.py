"""Answering from the notes' own sentences, where no other kind of answer fits."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from core.answer.answer import Answer
from core.answer.gaps import dont_know
from core.answer.inquiry import Inquiry, Named
from core.answer.kinds.counts import reckoned
from core.answer.kinds.mentions import hinted
from core.answer.kinds.web_answers import with_the_web
from core.answer.relevance.judge import weighed_sentences
from core.answer.relevance.scores import Scored
from core.answer.writers.prose import Declined, grounded_answer
from core.answer.writers.quotes import quoted_answer
from core.errors import Unavailable
from core.language.words.units import Word


def answer_from_text(inquiry: Inquiry, named: Named, topic: Sequence[Word]) -> Answer:
    """Answers with the model's prose, a reckoning, quotes or hints, in that order, and then the web."""
    evidence, scored = weighed_sentences(inquiry, named, topic)
    answer = quoted_answer(inquiry, scored, named, topic)
    try:
        if written := _by_the_model(inquiry, scored, answer):
            inquiry.trace.add("Worded by the language model, and checked against its sources")
        answer = written or reckoned(inquiry, answer) or answer or hinted(inquiry, topic)
    except Declined:
        inquiry.trace.add("The language model found no answer in those sentences")
        answer = None
    answer = with_the_web(inquiry, answer, evidence.candidates, named, topic)
    if not answer:
        return dont_know(inquiry, degraded=evidence.degraded)
    return replace(answer, notice=evidence.degraded)


def _by_the_model(inquiry: Inquiry, scored: Sequence[Scored], quoted: Answer | None) -> Answer | None:
    """Has the language model write the answer, if it can. Raises Declined if it finds none there."""
    if inquiry.brain.model and scored:
        with suppress(Unavailable):
            gaps = quoted.gaps if quoted else []
            return grounded_answer(inquiry, [one.candidate for one in scored], gaps)
    return None


def answer_of_the_day(inquiry: Inquiry) -> Answer | None:
    """Quotes what somebody told of a day in a long chat, whose sentences aren't on their timeline."""
    _, scored = weighed_sentences(inquiry, inquiry.by_text, [])
    return quoted_answer(inquiry, [one for one in scored if one.signals.get("on_date")], inquiry.by_text, [])
