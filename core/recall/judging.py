"""The closer reading that decides between an answer and "I don't know".

`relevance.score` finds the sentences on a question's subject. Being on the subject isn't enough to answer it.
"""

from collections.abc import Sequence
from contextlib import suppress

from core.errors import Unavailable
from core.language.words import Word
from core.recall.chances import CHECKED, chance, log_odds
from core.recall.evidence import Candidate
from core.recall.inquiry import Inquiry
from core.recall.relevance import Named, Scored, best_first, score, with_unsaid_names
from core.recall.talk import score_talk

MOST_CHECKED = 3
MARGIN, HOPELESS = 4.0, -6.0  # log odds: behind the best sentence, and outright


def judged(
    inquiry: Inquiry, candidates: Sequence[Candidate], named: Named, topic: Sequence[Word]
) -> list[Scored]:
    """Best first."""
    can_follow_talk = bool(named or topic) and any(one.likeness for one in candidates)
    spoken = [one for one in candidates if one.turn]
    if spoken and can_follow_talk and inquiry.brain.reranker and inquiry.is_legible:
        with suppress(Unavailable):
            said = score_talk(inquiry, inquiry.brain.reranker, spoken, named, topic)
            written = [one for one in candidates if not one.turn]
            return best_first([*said, *_checked(inquiry, score(inquiry, written, named, topic), named)])
    return _checked(inquiry, score(inquiry, candidates, named, topic), named)


def _checked(inquiry: Inquiry, scored: list[Scored], named: Named) -> list[Scored]:
    """A note on renewing a passport is on the subject of "when must I renew my visa?", and no answer."""
    checker, question = inquiry.brain.checker, inquiry.question
    if not (checker and scored and "meaning" in scored[0].signals):
        return scored
    floor = max(HOPELESS, log_odds(scored[0].chance) - MARGIN)
    best = [one for one in scored[:MOST_CHECKED] if log_odds(one.chance) >= floor]
    texts = [with_unsaid_names(one.candidate.led_by(one.candidate.before), named) for one in best]
    try:
        verdicts = checker.relevance(question.text, texts)
    except Unavailable:
        return scored
    for one, verdict in zip(best, verdicts, strict=True):
        # It was trained on open questions alone, so of others its opinion counts for half.
        one.signals["check"] = log_odds(verdict) / (2 if question.is_yes_or_no else 1)
        one.signals["yes_or_no"] = float(question.is_yes_or_no)
        one.chance = chance(one.signals, CHECKED)
    for one in scored[len(best) :]:  # none wins by having gone unchecked
        one.chance = min([one.chance, *(other.chance for other in best)])
    return [*best_first(best), *scored[len(best) :]]
