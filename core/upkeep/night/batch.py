"""A batch of the sources that changed since the last night, with what they touch."""

from collections.abc import Collection, Iterable
from datetime import datetime
from functools import cached_property
from math import log

from core.brain import Brain
from core.language.words.terms import terms
from core.memory.records import Fact, Finding, Page, Source, derived_id

NOTE = 4000  # characters; a longer text is a document, and is compared only through the pages that it names
SIMILAR, TERMS = 6, 12


class Changes:
    """A batch of changed sources, whose facts and pages are loaded once for all the night's reviews."""

    def __init__(self, brain: Brain, now: datetime, ids: Collection[str]) -> None:
        self.brain, self.now, self._ids = brain, now, sorted(ids)
        self._similar: dict[str, list[Source]] = {}

    @cached_property
    def sources(self) -> list[Source]:
        return list(self.brain.memory.get_many(Source, self._ids).values())

    @cached_property
    def facts(self) -> list[Fact]:
        """The sources' facts, including hidden ones, since a page changes when one goes."""
        return [fact for id in self._ids for fact in self.brain.memory.facts_of(id)]

    @cached_property
    def pages(self) -> list[Page]:
        """The people, companies and projects that the sources name."""
        pages = self.brain.memory.pages(id for fact in self.facts for id in fact.about)
        return list({page.id: page for page in pages.values() if page.handles}.values())

    @property
    def notes(self) -> list[Source]:
        """The live sources that are short enough to compare, other than web pages and events."""
        return [source for source in self.sources if _is_note(source)]

    def similar_to(self, note: Source) -> list[Source]:
        """Finds the notes on other pages that share most of this note's words."""
        if note.id not in self._similar:
            brain, wanted = self.brain, sorted(set(terms(note.visible)), key=lambda one: (-len(one), one))
            weights = {term: log(1 + len(term)) for term in wanted[:TERMS]}  # a long word is a rare one
            places = brain.index.by_words(brain.id, weights, SIMILAR) if weights else []
            found = brain.memory.get_many(Source, (place.source for place in places)).values()
            self._similar[note.id] = [one for one in found if one.page != note.page and _is_note(one)]
        return self._similar[note.id]

    def raise_questions(self, kind: str, pairs: Iterable[tuple[str, str]]) -> int:
        """Stores a question for the owner about each pair, and returns how many are new.

        A pair is asked about once, whatever the answer was.
        """
        ordered = {derived_id(kind, *sorted(pair)): pair for pair in pairs}
        known = self.brain.memory.get_many(Finding, ordered)
        new = [
            Finding.model_validate({"id": id, "kind": kind, "ids": pair, "at": self.now})
            for id, pair in ordered.items()
            if id not in known
        ]
        self.brain.memory.add_missing(Finding, new)
        return len(new)


def _is_note(source: Source) -> bool:
    return source.live and source.kind != "web" and not source.ends and len(source.text) <= NOTE
