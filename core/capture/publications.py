"""Tying an article to its authors, and a paper to its key concepts too."""

import re

from core.brain import Brain
from core.capture.people import Cast
from core.facts.claims import identified, sentence_fact
from core.facts.pages import handles_for, slug_for, standing_id
from core.facts.setting import person
from core.language.names.handles import handle
from core.language.text.sentences import sentences
from core.memory.change import retrying
from core.memory.records import Fact, Page, Source
from core.values import Span

AUTHORED, COVERS = "authored", "covers"
KEY_CONCEPTS = "Key concepts: "  # opens the last line of a paper's text, with semicolons between them
MAX_CONCEPTS = 8


def tie_publication(brain: Brain, source: Source, page: Page) -> None:
    _credit_authors(brain, source, page)
    if page.type == "paper":
        _tie_to_concepts(brain, source, page)


def _credit_authors(brain: Brain, source: Source, page: Page) -> None:
    """Gives each author a page, and puts the article on their timeline."""
    opening = next(iter(sentences(source.visible[:5000])), None)
    for author in source.author.split("; ") if source.author and opening else ():
        writer = Cast(brain, source.but(author=author), page, [], set()).page(person(brain, author))
        if writer and opening:
            _state(brain, source, opening, writer.id, AUTHORED, page.id, about=writer.id)


def _tie_to_concepts(brain: Brain, source: Source, page: Page) -> None:
    """Gives each of a paper's key concepts a page, and lists the paper on it."""
    listed = re.search(rf"^{KEY_CONCEPTS}(.*)\Z", source.visible, re.MULTILINE)
    if not listed:
        return
    for name in listed[1].rstrip(". ").split("; ")[:MAX_CONCEPTS]:
        if handle(name := name.strip()[:80]):
            concept = retrying(lambda name=name: _concept(brain, name, source))  # type: ignore[misc]
            _state(brain, source, Span(*listed.span()), page.id, COVERS, concept.id, about=concept.id)


def _concept(brain: Brain, name: str, source: Source) -> Page:
    key = handle(name)
    id, page = standing_id(brain, "concept", key)
    named = (one for one in brain.memory.named([key]).get(key, []) if one.type == "concept")
    if known := page or next(named, None):
        return known
    slug, handles = slug_for(brain, "concept", name), handles_for(name, "concept")
    page = Page(id=id, slug=slug, title=name, type="concept", created=source.learned, handles=handles)
    brain.memory.change().add(page).commit()
    return page


def _state(
    brain: Brain, source: Source, span: Span, subject: str, predicate: str, object: str, about: str
) -> None:
    fact = sentence_fact(source, span).but(
        about=(about,), predicate=predicate, subject=subject, object=object, origin="fetched", pinned=True
    )
    brain.memory.add_missing(Fact, [identified(fact)])
