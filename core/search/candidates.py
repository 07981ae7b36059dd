"""Asking the index where to look, and loading those places from the Store."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from core.brain import Brain
from core.folding import fold, words
from core.language.names.handles import could_be_name, likeness, spelling_keys
from core.language.words.dictionary import is_ordinary
from core.language.words.terms import terms, terms_of
from core.memory.records import Source
from core.ports.index import Counts, Days, Meaning, Place
from core.ports.models import Embedded
from core.search.sections import Section, read_section
from core.values import Span

T = TypeVar("T")

# By keyword and by meaning alike: the fewest candidates, and how many more than the results that are wanted.
FEWEST, SPARE = 20, 10
BY_DATE, BY_SPELLING = 20, 10
FURTHER, FROM_ONE_SOURCE = 8, 6
MOST_TERMS = 64
MOST_POSTINGS = 20_000  # common words add little but time to finding candidates; they still count in ranking
MOST_MISSPELT = 4


@dataclass(slots=True)
class Candidates:
    """The sections that may fit a query, with what ranking needs to know about its terms."""

    sections: list[Section]
    rarity: dict[str, float]  # of each term of the query
    typical_length: float
    respelt: dict[str, float]  # the weights of terms that were probably meant
    nearest: list[Meaning]
    wording: str  # the query with its misspelt names put right


def gather(brain: Brain, query: str, asked: Embedded | None, periods: list[Days], limit: int) -> Candidates:
    """Finds and loads the sections that may fit the query, by keyword, date, spelling and meaning."""
    index, wanted = brain.index, max(FEWEST, limit + SPARE)
    counts = index.counts(brain.id, list(dict.fromkeys(terms(query)))[:MOST_TERMS])
    rarity = rarities(counts)
    telling = {term: rarity[term] for term in _rarest(counts.holding)}
    places = _varied(partial(index.by_words, brain.id, telling), wanted, _itself)
    for days in periods:
        dated = index.by_words(brain.id, telling, BY_DATE, days) if telling else []
        places += dated if len(dated) == BY_DATE else dated + index.by_words(brain.id, {}, BY_DATE, days)
    unknown = _unknown_words(query, counts)
    keys = {key: 1.0 for word in unknown for key in spelling_keys(word)}
    alike = index.by_words(brain.id, keys, BY_SPELLING) if keys else []
    nearest: list[Meaning] = []
    if asked and brain.embedder:
        search = partial(index.by_meaning, brain.id, brain.embedder.space, asked.vector)
        nearest = _varied(search, wanted, lambda meaning: meaning.place)
    sections = _load(brain, [*places, *alike, *(meaning.place for meaning in nearest)])
    misspelt_in = {place.source for place in alike}
    meant = _names_meant(unknown, [section for section in sections if section.source.id in misspelt_in])
    return Candidates(
        sections, rarity, counts.length, _weights(brain, meant), nearest, _corrected(query, meant)
    )


def rarities(counts: Counts) -> dict[str, float]:
    """Gives each term's rarity: BM25's inverse document frequency."""
    return {term: math.log((max(counts.places, n) + 1) / (n + 0.5)) for term, n in counts.holding.items()}


def _varied(search: Callable[[int], list[T]], limit: int, place_of: Callable[[T], Place]) -> list[T]:
    """Looks further when one long source fills the results, so that it can't crowd out the others."""
    found = search(limit)
    if max(Counter(place_of(one).source for one in found).values(), default=0) <= limit // 2:
        return found
    seen: Counter[str] = Counter()
    kept = []
    for one in search(limit * FURTHER) if len(found) == limit else found:
        seen[place_of(one).source] += 1
        if seen[place_of(one).source] <= FROM_ONE_SOURCE:
            kept.append(one)
    return kept[:limit]


def _itself(place: Place) -> Place:
    return place


def _rarest(holding: Mapping[str, int]) -> list[str]:
    chosen: list[str] = []
    postings = 0
    for term in sorted((term for term, count in holding.items() if count), key=holding.__getitem__):
        postings += holding[term]
        if chosen and postings > MOST_POSTINGS:
            break
        chosen.append(term)
    return chosen


def _unknown_words(query: str, counts: Counts) -> list[str]:
    bare = dict.fromkeys(word.removesuffix("'s") for word in words(query))
    unknown = [word for word in bare if could_be_name(word) and counts.holding.get(terms_of(word)[0]) == 0]
    return unknown[:MOST_MISSPELT]


def _names_meant(unknown: list[str], sections: list[Section]) -> dict[str, list[str]]:
    """Maps each unknown word to the names in the sections that are spelt most like it."""
    names = sorted({name for section in sections for name in section.content.names})
    meant = {}
    for word in unknown:
        alike = {name: likeness(word, name) for name in names}
        if best := max(alike.values(), default=0):
            meant[word] = [name for name in names if alike[name] == best]
    return meant


def _weights(brain: Brain, meant: Mapping[str, list[str]]) -> dict[str, float]:
    alike = {terms_of(name)[0]: likeness(word, name) for word, names in meant.items() for name in names}
    rarity = rarities(brain.index.counts(brain.id, list(alike))) if alike else {}
    return {term: rarity[term] * alike[term] for term in alike}


def _corrected(query: str, meant: Mapping[str, list[str]]) -> str:
    """Corrects each misspelt name in the query that has just one likeliest spelling.

    An everyday word stays as it is, even if no note has it and some name is like it.
    """
    sure = {
        word: names[0].title() for word, names in meant.items() if len(names) == 1 and not is_ordinary(word)
    }
    return re.sub(r"\w+", lambda word: sure.get(fold(word[0]), word[0]), query) if sure else query


def _load(brain: Brain, places: Iterable[Place]) -> list[Section]:
    # A passage keeps the place that it was embedded in, whose end may have moved since.
    ends: dict[tuple[str, int], int] = {}
    for place in places:
        ends[place[:2]] = max(place.end, ends.get(place[:2], 0))
    wanted = [Place(*start, end) for start, end in ends.items()]
    sources = brain.memory.get_many(Source, [place.source for place in wanted])
    visible = {id: source.visible for id, source in sources.items() if source.live}
    pages = brain.memory.pages({sources[id].page for id in visible})
    sections = (
        read_section(pages[source.page], source, visible[source.id], Span(place.start, place.end))
        for place in wanted
        if place.source in visible and (source := sources[place.source]).page in pages
    )
    return [section for section in sections if section.content.passages]
