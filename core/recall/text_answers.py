"""Answering from the notes' own sentences, where no other kind of answer fits."""

from collections.abc import Sequence
from contextlib import suppress

from core.errors import Unavailable
from core.language.words import Word
from core.recall.chances import SURE
from core.recall.citing import Answer
from core.recall.evidence import Candidate, gather
from core.recall.follow_ups import beside_the_last_answer
from core.recall.gaps import dont_know
from core.recall.grounding import Declined, grounded_answer
from core.recall.inquiry import Inquiry, Named
from core.recall.judging import judged
from core.recall.quoting import quoted_answer
from core.recall.structure import in_the_row_shown
from core.recall.web_answers import with_the_web


def answer_from_text(inquiry: Inquiry, named: Named, topic: Sequence[Word]) -> Answer:
    evidence = gather(inquiry, [page for pages in named.values() for page in pages])
    own = (one for one in evidence.candidates if not one.source.found_at)
    candidates = in_the_row_shown(inquiry, [one for one in own if not _is_left_out(inquiry, one)])
    scored = []
    if not named and inquiry.question.leans_back:  # first, or only, where the previous answer came from
        scored = judged(inquiry, beside_the_last_answer(inquiry, candidates, topic), named, topic)
    if named or (topic and not (scored and scored[0].chance >= SURE)):
        scored = judged(inquiry, candidates, named, topic)
    answer = quoted_answer(inquiry, scored, named, topic)
    if inquiry.brain.model and scored:
        try:
            with suppress(Unavailable):
                gaps = answer.reply.gaps if answer else []
                answer = grounded_answer(inquiry, [one.candidate for one in scored], gaps) or answer
        except Declined:
            answer = None
    answer = with_the_web(inquiry, answer, evidence.candidates, named, topic)
    return answer.with_notice(evidence.degraded) if answer else dont_know(inquiry, degraded=evidence.degraded)


def _is_left_out(inquiry: Inquiry, sentence: Candidate) -> bool:
    return any(fact.id in inquiry.besides for fact in sentence.facts)
