"""What joins two people or topics: the notes that have both, or the pages and tags that they share.

It also finds bridges, which are pairs of tags that turn up together more often than by chance.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import combinations

from core.answer.answer import Answer
from core.answer.citations import Citations, distinct
from core.answer.gaps import missing
from core.answer.inquiry import Inquiry
from core.brain import Brain
from core.facts.tags import tag_aliases
from core.language.text.labels import tag
from core.language.words.terms import terms
from core.language.words.units import Word, extent, phrases
from core.memory.records import OWNER, Fact, Page, Source

NOTES = 40  # the newest on each side that are read
SHOWN, ROOM = 3, 900

FACTS = 3000  # the newest that are read
SUPPORT, LIFT = 2, 1.2  # the least of each for a bridge


@dataclass(frozen=True, slots=True)
class _Side:
    label: str
    facts: list[Fact]  # newest first


def answer_connection(inquiry: Inquiry) -> Answer | None:
    """Answers "what connects X and Y?". Gives None unless the question has exactly two sides."""
    if len(parts := _two_parts(inquiry)) != 2:
        return None
    voice, (one, other) = inquiry.voice, (_side(inquiry, words) for words in parts)
    citations, labels = Citations(inquiry.brain.memory, voice), {"one": one.label, "other": other.label}
    shared = {fact.source for fact in one.facts} & {fact.source for fact in other.facts}
    both = [fact for fact in (*one.facts, *other.facts) if fact.source in shared]
    both.sort(key=lambda fact: not (fact in one.facts and fact in other.facts))
    if both:
        lines = [voice("connected_directly", **labels), *citations.quotes(distinct(both)[:SHOWN], ROOM)]
        return citations.answer("ask", lines, about=inquiry.pages)
    links = sorted(_links(inquiry, one, other), key=lambda link: link[0])[:SHOWN]
    if not links:
        return missing(voice("not_connected", **labels))
    lines = []
    for _, name, _, facts in links:
        lines += [voice("connected_through", through=name, **labels), *citations.quotes(facts, ROOM)]
    return citations.answer("ask", lines, entities=[page for _, _, page, _ in links if page])


def _two_parts(inquiry: Inquiry) -> list[list[Word]]:
    question = inquiry.question
    cue = {i for found in phrases(question.language, question.words, "connects") for i in found}
    topic, parts = question.topic("connects"), [list[Word]()]
    for i, word in enumerate(question.words):
        if i not in cue and word.has("and", "to_name", "company") and parts[-1]:
            parts.append([])
        elif i not in cue and (word in topic or any(name in inquiry.named for name in word.refers)):
            parts[-1].append(word)
    return [part for part in parts if part]


def _side(inquiry: Inquiry, words: list[Word]) -> _Side:
    brain, memory, text = inquiry.brain, inquiry.brain.memory, extent(words).of(inquiry.question.text)
    if pages := [page for word in words for name in word.refers for page in inquiry.named.get(name, [])]:
        return _Side(pages[0].title, [fact for page in pages for fact in memory.timeline(page, NOTES)])
    wanted, tagged = set(terms(text)), memory.tagged(Topics(brain).spelled(tag(text)), NOTES)
    sources = [source.id for page in tagged for source in memory.sources_of(page.id, 1)]
    found = [place.source for place in brain.index.by_words(brain.id, dict.fromkeys(wanted, 1.0), NOTES)]
    facts = [
        fact
        for id in dict.fromkeys([*sources, *found])
        for fact in memory.facts_of(id)[:NOTES]
        if not fact.hidden_by and (id in sources or wanted <= set(terms(fact.quote)))
    ]
    return _Side(text, sorted(facts, key=lambda fact: fact.said, reverse=True))


def _links(inquiry: Inquiry, one: _Side, other: _Side) -> Iterator[tuple[int, str, Page | None, list[Fact]]]:
    """Yields each page or tag that both sides have: how common it is, its name, page and two facts.

    The rarer it is, the more it says.
    """
    memory, topics = inquiry.brain.memory, Topics(inquiry.brain)
    facts = [*one.facts, *other.facts]
    named = memory.pages({id for fact in facts for id in fact.about} - {OWNER})
    sources = memory.get_many(Source, {fact.source for fact in facts})
    homes = memory.pages(source.page for source in sources.values())

    def touched(side: _Side) -> dict[str, Fact]:
        found: dict[str, Fact] = {}
        for fact in reversed(side.facts):
            home = homes.get(sources[fact.source].page) if fact.source in sources else None
            found |= {named[id].id: fact for id in fact.about if id in named}
            found |= {f"#{tag}": fact for tag in (topics.of(home) if home else ())}
        return found

    mine, theirs = touched(one), touched(other)
    pages = {page.id: page for page in named.values()}
    for key in sorted(mine.keys() & theirs.keys()):
        page = pages.get(key)
        uses = memory.timeline(page, NOTES) if page else memory.tagged(key[1:], NOTES)
        if page or len(uses) < NOTES:
            yield (
                len(uses) + (0 if page else NOTES),
                page.title if page else key,
                page,
                [mine[key], theirs[key]],
            )


@dataclass(frozen=True, slots=True)
class Note:
    fact: Fact  # its first sentence, to cite
    tags: frozenset[str]


@dataclass(frozen=True, slots=True)
class Bridge:
    """Two tags that share notes. `lift` is how many times more often than chance they do."""

    tags: tuple[str, str]
    lift: float
    notes: list[Note]


class Topics:
    """Gives one spelling to all the aliases and inflections of a tag."""

    def __init__(self, brain: Brain) -> None:
        self._aliases, self._spellings = tag_aliases(brain), dict[tuple[str, ...], str]()

    def of(self, page: Page) -> frozenset[str]:
        return frozenset(map(self.spelled, (*page.tags, *page.topics)))

    def spelled(self, tag: str) -> str:
        tag = self._aliases.get(tag, tag)
        return self._spellings.setdefault(tuple(terms(tag)) or (tag,), tag)


def notes_between(brain: Brain, first: date, last: date) -> list[Note]:
    """Gives the notes of a period with their tags, newest first.

    Calendar events are left out, and so are undated imports, which belong to no period.
    """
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
    """Finds pairs of tags that share notes more often than by chance, the strongest first.

    It ranks by lift, so a tag that is on everything scores 1. A pair is left out if one tag never
    appears without the other, since they are then one topic.
    """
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
