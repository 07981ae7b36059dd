"""Which part of a brain a reader may see."""

from collections.abc import Iterable
from dataclasses import replace

from core.brain import Brain
from core.memory.agent_view import PublicMemory
from core.memory.change import retrying
from core.memory.records import Page, Source


def public(brain: Brain) -> Brain:
    """Gives a view of the brain without anything private, for agents, tokens and outside services."""
    return replace(brain, memory=PublicMemory(brain.memory))


def whole(brain: Brain) -> Brain:
    """Gives the brain with its private part, where this is only a view of it."""
    return replace(brain, memory=brain.memory.whole)


def as_its_author_sees(brain: Brain, source: Source) -> Brain:
    """Gives the view of the brain against which a source should be read.

    An agent's words are read without private names and promises, which their facts would betray.
    """
    return public(brain) if source.from_outside and not source.private else discreet(brain, source.private)


def discreet(brain: Brain, private: bool) -> Brain:
    """If `private`, gives a brain in which editing a page doesn't list it as changed.

    That a page has changed would tell an agent whom the private words are about.
    """
    return replace(brain, memory=brain.memory.quietly()) if private else brain


def unseen(brain: Brain, ids: Iterable[str]) -> list[str]:
    """Gives the ids of those pages that only private words have named so far."""
    begun = [page.id for page in brain.memory.pages(ids).values() if page.private]
    seen = public(brain).memory.pages(begun)
    return [id for id in begun if id not in seen]


def list_as_changed(brain: Brain, id: str) -> None:
    """Puts a page on the list of changes without editing it."""

    def attempt() -> None:
        if page := brain.memory.get(Page, id):
            brain.memory.change().replace(page, page).commit()

    retrying(attempt)
