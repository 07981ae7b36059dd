"""Seeded brains in the proportions of a very large real one, with a few people who are in everything.

Reading 155,795 notes would take an hour, so the facts come from the sentence patterns that made the notes.
They are stored and indexed by the product's own code. The vectors are random, and of the real sizes.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import accumulate, islice

import numpy as np

from core.brain import Brain
from core.facts.claims import identified, sentence_fact
from core.facts.pages import handles_for, owner_page
from core.folding import slugify
from core.language.text.labels import title_from
from core.language.words.dictionary import given_names
from core.language.words.lexicon import entries
from core.memory.records import OWNER, PROMISE, Fact, Page, Source
from core.ports.index import Meaning
from core.search.indexing import index_words
from core.search.sections import sections_of
from core.values import Span, When

FULL, PEOPLE, COMPANIES = 155_795, 24_589, 5_340
NOW = datetime(2026, 6, 1, 9, tzinfo=UTC)
YEARS = 8
OPEN_DAYS, LEFT_OPEN = 30, 0.05  # older promises have been kept, but for this share
BATCH = 500

_SYLLABLES = [
    a + b for a in (*"bdfghklmnprstvz", "br", "kr", "st", "tr") for b in (*"aeiou", "an", "el", "or")
]
_TOPICS = entries("""pricing, budget, roadmap, hiring, contract, renewal, launch, security, audit, migration,
    onboarding, forecast, warehouse, packaging, insurance, lease, training, research, prototype, partnership,
    discount, invoice, shipment, board, conference, marketing, support, outage, payroll, licence, survey,
    pilot, tender, compliance, brand, website""")
_REMARKS = (
    "{person} is worried about the {topic} for {thing}.",
    "{person} thinks that the {topic} should wait until {thing} is ready.",
    "According to {person}, {company} wants a different {topic} before the summer.",
    "The {topic} at {company} depends on {thing}.",
    "{person} liked the plan for the {topic}, and asked about {thing}.",
)


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    about: tuple[str, ...]
    relation: tuple[str, str, str] = ("", "", "")  # the predicate, the subject and the object
    value: str = ""


class Population:
    """Who and what a brain of some size is about. The earlier in a list, the more often it comes up."""

    def __init__(self, pages: int, seed: int) -> None:
        self.random = random.Random(seed)
        self._taken: set[str] = set()
        given = sorted(given_names())
        self.people = [
            self._page("person", "people", f"{self.random.choice(given).title()} {self._word()}")
            for _ in range(pages * PEOPLE // FULL)
        ]
        self.companies = [
            self._page("company", "companies", f"{self._word()} {self.random.choice(['Labs', 'Systems'])}")
            for _ in range(pages * COMPANIES // FULL)
        ]
        self.things = [self._word().lower() for _ in range(pages // 10)]
        self._zipf = list(accumulate(1 / rank for rank in range(1, len(self.people) + 1)))

    def person(self) -> Page:
        return self.people[self._rank(len(self.people))]

    def employer(self, person: Page) -> Page:
        """Its rank is drawn as the person's own would be, so a few companies are large."""
        ranks = range(len(self.companies))
        return self.companies[
            random.Random(person.id).choices(ranks, cum_weights=self._zipf[: len(ranks)])[0]
        ]

    def introduction(self, person: Page) -> list[Sentence]:
        company = self.employer(person)
        relation = ("works_at", person.id, company.id)
        return [Sentence(f"{person.title} works at {company.title}.", relation[1:], relation)]

    def note(self) -> list[Sentence]:
        person, kind = self.person(), self.random.random()
        sentences = [self._remark(person) for _ in range(self.random.randint(1, 2))]
        if kind < 0.4:
            sentences.insert(0, Sentence(f"Met {person.title}.", (person.id,), ("met", OWNER, person.id)))
        if kind < 0.1:
            what = f"send {person.title} the {self.random.choice(_TOPICS)} figures"
            sentences.append(
                Sentence(f"I will {what} next week.", (person.id,), (PROMISE, OWNER, person.id), what)
            )
        return sentences

    def question(self) -> str:
        person, topic, thing = self.person(), self.random.choice(_TOPICS), self._thing()
        return self.random.choice(
            [
                f"What does {person.title} think about the {topic}?",
                f"{topic} {thing}",
                f"Who was worried about {thing}?",
                f"what is happening with the {topic} at {self.employer(person).title}",
            ]
        )

    def _remark(self, person: Page) -> Sentence:
        pattern, company = self.random.choice(_REMARKS), self.employer(person)
        text = pattern.format(
            person=person.title, company=company.title, topic=self.random.choice(_TOPICS), thing=self._thing()
        )
        return Sentence(text, tuple(page.id for page in (person, company) if page.title in text))

    def _thing(self) -> str:
        return self.things[self._rank(len(self.things))]

    def _rank(self, count: int) -> int:
        return self.random.choices(range(count), cum_weights=self._zipf[:count])[0]

    def _word(self) -> str:
        while (word := "".join(self.random.choices(_SYLLABLES, k=3))) in self._taken:
            pass
        self._taken.add(word)
        return word.title()

    def _page(self, type: str, folder: str, title: str) -> Page:
        id, slug = f"{self.random.getrandbits(80):020x}", f"{folder}/{slugify(title)}"
        return Page(id=id, slug=slug, title=title, type=type, created=NOW, handles=handles_for(title, type))


def text_of(sentences: list[Sentence]) -> str:
    return " ".join(sentence.text for sentence in sentences)


def fill(brain: Brain, population: Population, pages: int) -> None:
    owner_page(brain, NOW)
    named = [*population.people, *population.companies]
    for first in range(0, len(named), BATCH):
        brain.memory.add_missing(Page, named[first : first + BATCH])
    notes, noise = _notes(population, pages - len(named) - 1), np.random.default_rng(0)
    while batch := list(islice(notes, BATCH)):
        for page, source, facts in batch:
            brain.memory.change().add(page, source, *facts).commit()
        index_words(brain, [(page, source) for page, source, _ in batch])
        _add_vectors(brain, [(page, source) for page, source, _ in batch], noise)


def _notes(population: Population, count: int) -> Iterator[tuple[Page, Source, list[Fact]]]:
    chance = population.random
    for number in range(count):
        is_first = number < len(population.people)
        sentences = population.introduction(population.people[number]) if is_first else population.note()
        id, said = f"{chance.getrandbits(80):020x}", NOW - timedelta(days=365 * YEARS) * (1 - number / count)
        text, title = text_of(sentences), title_from(sentences[0].text)
        slug = f"notes/{said.date()}-{slugify(title, 40)}-{number}"
        page = Page(id=f"p{id}", slug=slug, title=title, type="note", created=said, titled_by=id)
        source = Source(
            id=id, page=page.id, kind="note", text=text, channel="terminal", said=said, learned=said
        )
        kept = (NOW - said).days > OPEN_DAYS and chance.random() > LEFT_OPEN
        yield page, source, [_fact(source, sentence, kept) for sentence in sentences]


def _fact(source: Source, sentence: Sentence, kept: bool) -> Fact:
    start, (predicate, subject, target) = source.text.index(sentence.text), sentence.relation
    fact = sentence_fact(source, Span(start, start + len(sentence.text)))
    fact = fact.but(
        about=sentence.about, predicate=predicate, subject=subject, object=target, value=sentence.value
    )
    if predicate == PROMISE:
        fact = fact.but(when=When(source.said.date() + timedelta(days=7)), settled=kept)
    return identified(fact)


def _add_vectors(brain: Brain, notes: list[tuple[Page, Source]], noise: np.random.Generator) -> None:
    if not brain.embedder:
        return
    size, meanings = brain.embedder.embed(["size"]).shape[1], []
    for section in (section for note in notes for section in sections_of(*note)):
        for passage in section.content.passages:
            vector = noise.standard_normal(size, np.float32)
            tokens = noise.integers(0, 256, (len(passage.text) // 4, 1 + size // 8), np.uint8)
            tokens[:, 0] = 0  # the line that each is on
            meanings.append(
                Meaning(passage.key, section.place, vector / np.linalg.norm(vector), tokens.tobytes())
            )
    brain.index.put_meanings(brain.id, brain.embedder.space, meanings)
