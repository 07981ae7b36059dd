"""Search for pages: first those that answer the query, then those that it names, then by their text.

Where no exact relation is known, search also guesses from a page's neighbours. An answer never does,
since it has to be right or withheld.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from core.answer.graph.described_pages import by_name, those_asked_for
from core.answer.graph.edges import cues_in
from core.answer.graph.walk import walk
from core.answer.inquiry import Inquiry, inquire
from core.answer.misspellings import respelled
from core.brain import Brain
from core.errors import Unavailable
from core.facts.addresses import addresses_in, holders_of
from core.facts.commands import is_a_command
from core.facts.truth import relations_to
from core.language.voice import clipped, voice
from core.language.words.lexicon import entries
from core.language.words.terms import terms
from core.language.words.vocabulary import vocabulary
from core.memory.records import OWNER, Page
from core.memory.schema import Predicate
from core.ports.models import TokenEmbedder
from core.search.retrieval import Hit, retrieve_widely
from core.values import Span

SNIPPET = 300

MENTIONS = 150
MOST = 8


@dataclass(frozen=True, slots=True)
class Found:
    page: Page
    snippet: str
    score: float
    why: tuple[str, ...]
    place: tuple[str, Span] | None = None  # the source and the passage, where the text matched
    private: bool = False


def search(brain: Brain, query: str, now: datetime, limit: int) -> tuple[list[Found], str]:
    """Finds pages for a query, one result each. Also gives a notice if the search was less than whole."""
    brain = brain.reading_once()
    if isinstance(brain.embedder, TokenEmbedder):
        brain.embedder.begin([query], query=True)  # while its words are read
    inquiry = inquire(brain, query, now)
    by_text = retrieve_widely(brain, query, now, limit)
    if any("spelling" in hit.why for hit in by_text.hits):  # respelling costs a search for each name
        inquiry = respelled(inquiry)
    first = list(_from_graph(inquiry))
    top = max((hit.score for hit in by_text.hits), default=0) + len(first)
    ranked = [
        Found(page, _snippet(quote), top - n, (why,), private=_is_private(brain, page, quote))
        for n, (page, quote, why) in enumerate(first[:limit])
    ]
    ranked += [
        Found(
            hit.page,
            _snippet(_words_of(hit)),
            hit.score,
            hit.why,
            (hit.source.id, hit.span),
            hit.source.private,
        )
        for hit in by_text.hits
        if not is_a_command(brain.memory, hit.source)
    ]
    results: dict[str, Found] = {}
    for found in ranked:
        results.setdefault(found.page.id, found)
    return list(results.values())[:limit], by_text.degraded


def _is_private(brain: Brain, page: Page, quote: str) -> bool:
    return any(fact.quote == quote for fact in brain.memory.private_facts(page))


def _words_of(hit: Hit) -> str:
    words = hit.span.of(hit.source.visible)
    return voice()("web_snippet", words=words) if hit.source.found_at else words


def _snippet(text: str) -> str:
    return clipped(text, SNIPPET)


def _from_graph(inquiry: Inquiry) -> Iterator[tuple[Page, str, str]]:
    """Yields the pages that the query names or leads to, each with a sentence to show and a reason."""
    question = inquiry.question
    for address in addresses_in(question.text)[:1]:
        held = holders_of(inquiry.brain.memory, address)
        yield from ((page, detail.fact.quote, "name") for page, detail in held if page)
    if all(word.name or word.tag == "mark" for word in question.words):
        for page in inquiry.pages:
            yield (
                page,
                next(
                    (fact.quote for fact in inquiry.brain.memory.timeline_until(page, inquiry.today, 1)),
                    page.title,
                ),
                "name",
            )
        return
    found = walk(inquiry)
    if not (found and found.reached) and (named := by_name(inquiry)):
        found = walk(named[0]) or found
    reached = [(one.page, one.path[-1].best) for one in found.reached] if found else []
    reached = reached or [(one.page, one.steps[-1]) for one in those_asked_for(inquiry)]
    yield from ((page, fact.quote, "relation") for page, fact in reached if page.id != inquiry.asker)
    if question.wants == "person" and question.says("expertise") and not inquiry.pages:
        from core.answer.graph.experts import find_experts  # it brings in all the scoring of answers

        yield from ((expert.page, expert.fact.quote, "knows") for expert in find_experts(inquiry))
    one_step = found is not None and len(found.cues) == 1
    if (one_step or (question.wants == "person" and not found)) and not inquiry.people:
        for anchor in inquiry.pages[:1]:
            yield from ((page, quote, "link") for page, quote in likely_answers(inquiry, anchor))


def likely_answers(inquiry: Inquiry, anchor: Page) -> list[tuple[Page, str]]:
    """Guesses who is asked for, and gives each person with a sentence.

    First come those tied to the page by the predicate nearest the question, then those named with it.
    """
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
    """Ranks people by how often a sentence names them together with the page.

    A sentence that also has one of the predicate's words counts ten times.
    """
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
