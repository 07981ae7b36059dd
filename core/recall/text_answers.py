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
from core.recall.web_answers import with_the_web


def answer_from_text(inquiry: Inquiry, named: Named, topic: Sequence[Word]) -> Answer:
    evidence, scored = weighed_sentences(inquiry, named, topic)
    answer = quoted_answer(inquiry, scored, named, topic)
    if inquiry.brain.model and scored:
        try:
            with suppress(Unavailable):
                gaps = answer.reply.gaps if answer else []
                answer = grounded_answer(inquiry, [one.candidate for one in scored], gaps) or answer
        except Declined:
            answer = None
    answer = reckoned(inquiry, answer) or answer or hinted(inquiry, topic)
    answer = with_the_web(inquiry, answer, evidence.candidates, named, topic)
    return answer.with_notice(evidence.degraded) if answer else dont_know(inquiry, degraded=evidence.degraded)
