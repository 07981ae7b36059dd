"""Making what is already saved private, or public."""

from collections.abc import Iterable

from core.brain import Brain
from core.capture.clues import withdraw_unfounded
from core.capture.links import article_id, canonical, links_in
from core.facts.pages import standing_id
from core.memory.records import OWNER, Fact, Page, Source
from core.memory.repository import Memory


def withhold(brain: Brain, source: Source) -> None:
    """Makes a source private, with its earlier revisions and the articles and people that it brought."""
    memory = brain.memory
    hidden = [source, *_earlier_revisions(memory, source)]
    for article in _articles(brain, source):
        comments = (one for one in memory.sources_of(article.page) if one.id != article.id)
        if article.learned == source.learned and all(one.private or one.id == source.id for one in comments):
            hidden.append(article)
    _set_private(memory, hidden, True)
    for page in memory.pages(source.meant.values()).values():  # a mail's recipients may have no facts
        if page.created == source.learned and page.id != OWNER:
            memory.quietly().update(Page, page.id, lambda old: old.but(private=True))
    named = (id for one in hidden for fact in memory.facts_of(one.id) for id in fact.about)
    withdraw_unfounded(brain, memory.pages(named).values())


def publish(brain: Brain, source: Source) -> None:
    """Lets agents see a source and the articles that it links. Its earlier revisions stay private."""
    memory = brain.memory
    shown = [source, *(_articles(brain, source) if source.kind in ("note", "forward") else ())]
    _set_private(memory, shown, False)
    for page in {one.page for one in shown}:
        memory.update(Page, page, lambda old: old.but(private=False))


def _articles(brain: Brain, source: Source) -> list[Source]:
    pages = [standing_id(brain, "link", canonical(url))[0] for url in links_in(source.visible)]
    return list(brain.memory.get_many(Source, map(article_id, pages)).values())


def _earlier_revisions(memory: Memory, source: Source) -> list[Source]:
    before = {one.replaced_by: one for one in memory.sources_of(source.page) if one.replaced_by}
    found = [source]
    while earlier := before.pop(found[-1].id, None):
        found.append(earlier)
    return found[1:]


def _set_private(memory: Memory, sources: Iterable[Source], private: bool) -> None:
    for source in sources:
        memory.update(Source, source.id, lambda old: old.but(private=private))
        for fact in memory.facts_of(source.id):
            memory.update(Fact, fact.id, lambda old: old.but(visibility="private" if private else "world"))
