"""The closer reading that decides between an answer and "I don't know".

scores.py finds the sentences on a question's subject. Being on the subject isn't enough to answer it.
"""

from collections.abc import Sequence
from contextlib import suppress

from core.answer.evidence import Candidate, Evidence, gather
from core.answer.inquiry import Inquiry, Named
from core.answer.kinds.follow_ups import beside_the_last_answer
from core.answer.relevance.chances import CHECKED, SURE, chance, log_odds, relevances
from core.answer.relevance.eligibility import event_meant, events_of, left_to_judge
from core.answer.relevance.scores import Scored, best_first, score, with_unsaid_names
from core.answer.relevance.structure import in_the_row_shown
from core.answer.talk.exchanges import is_personal
from core.answer.talk.verdict import score_talk
from core.errors import Unavailable
from core.language.speakers.turns import BOT
from core.language.words.terms import terms
from core.language.words.units import Word

MOST_CHECKED = 3
UNRELATED = -5.0  # the reranker's log odds
MARGIN, HOPELESS = 4.0, -6.0  # log odds: behind the best sentence, and outright


def weighed_sentences(inquiry: Inquiry, named: Named, topic: Sequence[Word]) -> tuple[Evidence, list[Scored]]:
    """Gathers the evidence, and gives it with its sentences scored, best first, less those of look-ups."""
    evidence = gather(inquiry, [page for pages in named.values() for page in pages])
    own = (one for one in evidence.candidates if not one.source.found_at)
    candidates = in_the_row_shown(inquiry, [one for one in own if not _is_left_out(inquiry, one)])
    inquiry.trace.add(f"Sentences found by search and on timelines: {len(evidence.candidates)}")
    scored = []
    if not named and inquiry.question.leans_back:  # first, or only, where the previous answer came from
        scored = judged(inquiry, beside_the_last_answer(inquiry, candidates, topic), named, topic)
    if named or (topic and not (scored and scored[0].chance >= SURE)):
        scored = judged(inquiry, candidates, named, topic)
    for one in scored:
        remark = f"{one.chance:.0%}, as it {one.misfit}" if one.misfit else f"{one.chance:.0%}"
        inquiry.trace.add(
            f"Chance of being the answer, which takes {SURE:.0%}", one.candidate.fact.quote, remark
        )
    return evidence, scored


def _is_left_out(inquiry: Inquiry, sentence: Candidate) -> bool:
    return any(fact.id in inquiry.besides for fact in sentence.facts)


def judged(
    inquiry: Inquiry, candidates: Sequence[Candidate], named: Named, topic: Sequence[Word]
) -> list[Scored]:
    """Scores sentences from conversations and from written text, each in their own way. Best first."""
    if is_personal(inquiry.question):
        candidates = [one for one in candidates if not (one.turn and one.turn.speaker == BOT)]
    embedder, reranker, said = inquiry.brain.embedder, inquiry.brain.reranker, []
    talks = {one.rank: one.hit for one in candidates if one.turn and one.hit and one.hit.talk}
    if talks and embedder and reranker and inquiry.is_legible and (named or topic):
        with suppress(Unavailable):
            said = score_talk(inquiry, embedder, reranker, [talks[n] for n in sorted(talks)], named, topic)
            candidates = [one for one in candidates if not _was_heard(one)]
    written = score(inquiry, candidates, named, topic)
    if topic:  # "the Acme one" leaves the checker nothing to look for
        written = _checked(inquiry, written, named)
    return best_first([*said, *written]) if said else written


def _was_heard(sentence: Candidate) -> bool:
    """Whether the sentence is scored as a line of a conversation.

    Most of a chatbot's long answer isn't embedded, and is read as a document.
    """
    if not (sentence.turn and sentence.hit):
        return bool(sentence.turn)
    lines = sentence.hit.talk.lines if sentence.hit.talk else ()
    return any(line.span.overlaps(sentence.fact.span) for line in lines)


def _checked(inquiry: Inquiry, scored: list[Scored], named: Named) -> list[Scored]:
    """Scores the best few sentences again with the checker, which tells an answer from a near miss.

    A note on renewing a passport is on the subject of "when must I renew my visa?", and no answer.
    """
    checker, question = inquiry.brain.checker, inquiry.question
    if not (checker and scored and "meaning" in scored[0].signals):
        return scored
    floor = max(HOPELESS, log_odds(scored[0].chance) - MARGIN)
    best = [one for one in scored[:MOST_CHECKED] if log_odds(one.chance) >= floor]
    sentences = [one.candidate for one in best]
    pairs = [(left_to_judge(inquiry, one), with_unsaid_names(one.with_lead, named)) for one in sentences]
    try:
        verdicts = relevances(checker, pairs)
    except Unavailable:
        return scored
    for one, verdict in zip(best, verdicts, strict=True):
        one.signals["check"] = _as_far_as_it_is_trusted(verdict, inquiry, one)
        one.signals["yes_or_no"] = float(question.is_yes_or_no)
        one.chance = chance(one.signals, CHECKED)
    for one in scored[len(best) :]:  # none wins by having gone unchecked
        one.chance = min([one.chance, *(other.chance for other in best)])
    return [*best_first(best), *scored[len(best) :]]


def _as_far_as_it_is_trusted(verdict: float, inquiry: Inquiry, sentence: Scored) -> float:
    question, signals = inquiry.question, sentence.signals
    if question.is_yes_or_no:  # it was trained on open questions alone
        return verdict / 2
    # To it, any line with a name looks like the answer to "who?", and any with a sum like a cost.
    is_of_something_else = question.wants and signals["elsewhere"] and not signals["context"]
    if (question.wants == "person" or is_of_something_else) and signals["rerank"] < UNRELATED:
        return min(verdict, 0)
    return 0 if verdict < 0 and _is_answered_by_its_day(inquiry, sentence) else verdict


def _is_answered_by_its_day(inquiry: Inquiry, sentence: Scored) -> bool:
    """Whether a sentence answers "when?" by the day on which it was written.

    The checker looks for a date in "Ana started today", and can't see when that was written.
    """
    question, candidate = inquiry.question, sentence.candidate
    if not (
        question.wants == "time" and question.is_past and candidate.tells_of_its_day and sentence.cover == 1
    ):
        return False
    event = event_meant(inquiry, events_of(inquiry, candidate.fact))
    asked = set(terms(" ".join(word.text for word in question.topic())))
    return bool(
        event and event.is_past and not (event.is_denied or event.looks_ahead) and asked <= event.terms
    )
