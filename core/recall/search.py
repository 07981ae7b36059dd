"""Search: the pages that are the answer, then the pages that are named, then those whose words fit."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from core.brain import Brain
from core.language.voice import clipped, voice
from core.memory.records import Page, Span
from core.recall.described import by_name, those_asked_for
from core.recall.experts import find_experts
from core.recall.graph import walk
from core.recall.inquiry import Inquiry, inquire
from core.recall.neighbours import likely_answers
from core.recall.retrieve import Hit, retrieve_widely
from core.recall.spelling import respelled

SNIPPET = 300


@dataclass(frozen=True, slots=True)
class Found:
    page: Page
    snippet: str
    score: float
    why: tuple[str, ...]
    place: tuple[str, Span] | None = None  # the source and the passage, where the text matched
    private: bool = False


def search(brain: Brain, query: str, now: datetime, limit: int) -> tuple[list[Found], str]:
    """One result a page, and a sentence for the person when the search was less than whole."""
    by_text = retrieve_widely(brain, query, now, limit)
    inquiry = inquire(brain, query, now)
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
    """Each page with the sentence that puts it there, and why."""
    question = inquiry.question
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
        yield from ((expert.page, expert.fact.quote, "knows") for expert in find_experts(inquiry))
    one_step = found is not None and len(found.cues) == 1
    if (one_step or (question.wants == "person" and not found)) and not inquiry.people:
        for anchor in inquiry.pages[:1]:
            yield from ((page, quote, "link") for page, quote in likely_answers(inquiry, anchor))
