"""What is known of something that has no page."""

from collections.abc import Sequence

from core.answer.answer import Answer
from core.answer.citations import Citations, distinct
from core.answer.evidence import Candidate, gather
from core.answer.filler import is_filler
from core.answer.gaps import dont_know
from core.answer.inquiry import Inquiry, Named
from core.answer.relevance.chances import SURE
from core.answer.relevance.scores import score
from core.answer.writers.quotes import ROOM
from core.language.words.terms import terms
from core.language.words.units import Word
from core.replies import Intent

DIGEST = 4  # sentences on something that has no page


def digest(inquiry: Inquiry, topic: Sequence[Word]) -> Answer:
    """A brief on something that has no page: the sentences that deal with it."""
    named = inquiry.by_text
    intent: Intent = "brief" if named else "ask"
    evidence = gather(inquiry, inquiry.pages, " ".join([*named, *(word.text for word in topic)]))
    candidates = evidence.candidates
    sentences = _opening_of_its_page(candidates, named) or _fitting(inquiry, candidates, named, topic)
    if not (facts := distinct(one.fact for one in sentences)[:DIGEST]):
        return dont_know(inquiry, intent, evidence.degraded)
    citations = Citations(inquiry.brain.memory, inquiry.voice)
    return citations.answer(intent, citations.quotes(facts, ROOM))


def _fitting(
    inquiry: Inquiry, sentences: Sequence[Candidate], named: Named, topic: Sequence[Word]
) -> list[Candidate]:
    scored = score(inquiry, sentences, named, [] if named else topic) if named or topic else []
    likely = (one.candidate for one in scored if named or one.chance >= SURE or one.signals["context"] == 1)
    return [one for one in likely if _deals_with(one, named)]


def _opening_of_its_page(sentences: Sequence[Candidate], named: Named) -> list[Candidate]:
    """Gives the prose of a document with that very title in order, as it says first what it is about."""
    title = terms(" ".join(named))
    own = [one for one in sentences if title and terms(one.page.title) == title]
    told = (one for one in own if one.line and one.line.kind not in ("heading", "columns", "row"))
    return sorted(told, key=lambda one: (one.rank, one.fact.span))


def _deals_with(sentence: Candidate, named: Named) -> bool:
    """Whether a sentence is about what was named.

    In a note, the sentences beside a name count. In a conversation they are somebody else's, so the
    sentence or its speaker must have the name, and it can't be filler.
    """
    if not sentence.turn:
        return True
    said = set(terms(f"{sentence.turn.speaker} {sentence.wording}"))
    is_named = not named or not said.isdisjoint(terms(" ".join(named)))
    return is_named and not is_filler(sentence.wording, [sentence.turn.speaker])
