"""Answering from the notes' own sentences, where no other kind of answer fits."""

from collections.abc import Sequence
from contextlib import suppress

from core.errors import Unavailable
from core.language.words import Word
from core.recall.citing import Answer
from core.recall.gaps import dont_know
from core.recall.grounding import Declined, grounded_answer
from core.recall.hints import hinted
from core.recall.inquiry import Inquiry, Named
from core.recall.judging import weighed_sentences
from core.recall.quoting import quoted_answer
from core.recall.reckoning import reckoned
from core.recall.relevance import Scored
from core.recall.web_answers import with_the_web


def answer_from_text(inquiry: Inquiry, named: Named, topic: Sequence[Word]) -> Answer:
    evidence, scored = weighed_sentences(inquiry, named, topic)
    answer = quoted_answer(inquiry, scored, named, topic)
    try:
        written = _by_the_model(inquiry, scored, answer)
        answer = written or reckoned(inquiry, answer) or answer or hinted(inquiry, topic)
    except Declined:
        answer = None
    answer = with_the_web(inquiry, answer, evidence.candidates, named, topic)
    return answer.with_notice(evidence.degraded) if answer else dont_know(inquiry, degraded=evidence.degraded)


def _by_the_model(inquiry: Inquiry, scored: Sequence[Scored], quoted: Answer | None) -> Answer | None:
    """Raises Declined if the model finds no answer in the sentences."""
    if inquiry.brain.model and scored:
        with suppress(Unavailable):
            gaps = quoted.reply.gaps if quoted else []
            return grounded_answer(inquiry, [one.candidate for one in scored], gaps)
    return None


def answer_of_the_day(inquiry: Inquiry) -> Answer | None:
    """What somebody told of a day in a long chat, whose sentences aren't on their timeline."""
    _, scored = weighed_sentences(inquiry, inquiry.by_text, [])
    return quoted_answer(inquiry, [one for one in scored if one.signals.get("on_date")], inquiry.by_text, [])
