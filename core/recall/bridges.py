"""Topics that meet in the same notes more often than chance would have them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import combinations

from core.brain import Brain
from core.capture.tags import ALIASES
from core.language.terms import terms
from core.memory.records import Fact, Page, Source

FACTS = 3000  # the newest that are read
SUPPORT, LIFT = 2, 1.2  # the least of each for a bridge


@dataclass(frozen=True, slots=True)
class Note:
    fact: Fact  # its first sentence, to cite
    tags: frozenset[str]


@dataclass(frozen=True, slots=True)
class Bridge:
    tags: tuple[str, str]
    lift: float
    notes: list[Note]


class Topics:
    """Gives one spelling to all the aliases and inflections of a tag."""

    def __init__(self, brain: Brain) -> None:
        self._aliases, self._spellings = brain.memory.state(ALIASES), dict[tuple[str, ...], str]()

    def of(self, page: Page) -> frozenset[str]:
        return frozenset(map(self.spelled, (*page.tags, *page.topics)))

    def spelled(self, tag: str) -> str:
        tag = self._aliases.get(tag, tag)
        return self._spellings.setdefault(tuple(terms(tag)) or (tag,), tag)


def notes_between(brain: Brain, first: date, last: date) -> list[Note]:
    """Newest first. An undated import belongs to no period."""
    memory, topics = brain.memory, Topics(brain)
    facts = sorted(memory.between(first, last, FACTS), key=lambda fact: (fact.said, -fact.span.start))
    openings = {fact.source: fact for fact in facts}
    sources = memory.get_many(Source, reversed(openings)).values()
    pages = memory.pages(source.page for source in sources)
    notes: dict[str, Note] = {}
    for source in sources:
        if (page := pages.get(source.page)) and source.dated and not source.ends:
            notes.setdefault(page.id, Note(openings[source.id], topics.of(page)))
    return list(notes.values())


def bridges(notes: Sequence[Note]) -> list[Bridge]:
    """By lift, so a tag that is on everything scores 1. Two tags that never part are one topic."""
    counts, together = Counter(tag for note in notes for tag in note.tags), defaultdict(list)
    for note in notes:
        for pair in combinations(sorted(note.tags), 2):
            together[pair].append(note)
    found = [
        Bridge((one, other), len(notes) * len(both) / (counts[one] * counts[other]), both)
        for (one, other), both in together.items()
        if SUPPORT <= len(both) < min(counts[one], counts[other])
    ]
    return sorted((one for one in found if one.lift >= LIFT), key=lambda one: (-one.lift, one.tags))
