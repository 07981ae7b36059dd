"""Pages that are probably what a relationship question is after, where no exact reading of it says so.

An answer has to be right or withheld, so only search uses these.
"""

from collections import Counter
from contextlib import suppress

from core.errors import Unavailable
from core.language.lexicon import entries
from core.language.terms import terms
from core.language.vocabulary import vocabulary
from core.memory.records import OWNER, Page
from core.memory.schema import Predicate
from core.recall.cues import cues_in
from core.recall.inquiry import Inquiry
from core.recall.truth import relations_to

MENTIONS = 150
MOST = 8


def likely_answers(inquiry: Inquiry, anchor: Page) -> list[tuple[Page, str]]:
    """Those tied to the page by the predicate nearest to the question, then those named beside it."""
    brain = inquiry.brain
    if not (names := _by_nearness(inquiry, anchor)):
        return []
    stated = [(one.subject, one.best.quote) for one in relations_to(brain, anchor, names[0], 3 * MOST)]
    return (stated + _named_beside(inquiry, anchor, brain.schema.predicates[names[0]]))[:MOST]


def _by_nearness(inquiry: Inquiry, anchor: Page) -> list[str]:
    brain, question = inquiry.brain, inquiry.question
    predicates = brain.schema.predicates.items()
    names = [
        name
        for name, one in predicates
        if anchor.type in one.object and "person" in one.subject and one.nouns
    ]
    scores = dict.fromkeys(names, 0.0)
    for cue in cues_in(question, vocabulary(brain.schema)):
        if cue.predicate in scores:
            scores[cue.predicate] = max(
                scores[cue.predicate], 0.05 if cue.weak else 0.3 if cue.is_role else 0.2
            )
    if brain.embedder and len(names) > 1:
        asked = " ".join("it" if word.name else word.text for word in question.words)
        with suppress(Unavailable):
            vectors = brain.embedder.embed(
                [asked, *(_as_question(brain.schema.predicates[name]) for name in names)]
            )
            scores = {
                name: scores[name] + float(vectors[0] @ one)
                for name, one in zip(names, vectors[1:], strict=True)
            }
    return sorted(names, key=lambda name: -scores[name])


def _as_question(predicate: Predicate) -> str:
    return f"Who {predicate.label} it? Who are its {predicate.inverse}?"


def _named_beside(inquiry: Inquiry, anchor: Page, predicate: Predicate) -> list[tuple[Page, str]]:
    """A sentence that also has one of the predicate's words counts ten times."""
    memory = inquiry.brain.memory
    telling = set(terms(" ".join([predicate.label, *entries(predicate.nouns), *entries(predicate.asked_by)])))
    scores: Counter[str] = Counter()
    quotes: dict[str, str] = {}
    for fact in {(fact.source, fact.span): fact for fact in memory.timeline(anchor, MENTIONS)}.values():
        for id in set(fact.about) - {*anchor.ids, OWNER}:
            scores[id] += 1 if telling.isdisjoint(terms(fact.quote)) else 10
            quotes.setdefault(id, fact.quote)
    pages = memory.pages(id for id, _ in scores.most_common(4 * MOST))
    return [(page, quotes[id]) for id, page in pages.items() if page.type == "person"]
