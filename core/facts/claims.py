"""Claims, which group the facts of one sentence for listing, and the making of bare facts and ids."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, time
from itertools import islice

from core.brain import Brain
from core.errors import Unavailable
from core.facts.addresses import address_key, addresses_in
from core.facts.commands import without_commands
from core.facts.truth import outdated
from core.folding import fold
from core.language.statements.jottings import cut
from core.language.text.sentences import sentences
from core.language.words.lexicon import says
from core.language.words.terms import keys_of, terms
from core.language.words.tokens import is_han
from core.memory.records import PROMISE, Category, Fact, Page, Source, derived_id
from core.memory.repository import Memory
from core.values import Span

ADDRESSES = 4  # in one sentence, by which it can be found
LEAD_IN = 60  # characters
SHORT = 4000  # characters; every sentence of a text this short is a fact, whether it names anybody or not

BATCH = 100
ALIKE, MOST_TERMS = 20, 64
_EVENTS = ("met", "attended")


def sentence_fact(source: Source, span: Span) -> Fact:
    """The bare fact that a source says these words."""
    patch = source.patch
    return Fact(
        id="",
        source=source.id,
        span=span,
        quote=span.of(source.text),
        corrected_by=patch.words if patch and patch.span.overlaps(span) else "",
        addresses=tuple(map(address_key, addresses_in(span.of(source.text))[:ADDRESSES])),
        dated=source.dated or source.kind != "file",
        said=source.said,
        learned=source.learned,
        origin="fetched" if source.kind == "web" else "said",
        visibility="private" if source.private else "world",
    )


def context_of(promise: Fact, source: Source | None) -> str:
    """The words that lead up to a promise, where its own words don't say what it is about: "book it in"."""
    if (
        source
        and source.form == "mail"
        and says(promise.value, "stands_for_thing")
        and not keys_of(promise.value)[3:]
    ):
        paragraph = source.visible[source.visible.rfind("\n", 0, promise.span.start) + 1 : promise.span.end]
        lead = paragraph.rpartition(promise.value.split()[0])[0]
        return next((one.of(lead) for one in reversed(sentences(lead)) if keys_of(one.of(lead))[2:]), "")
    if not source or source.kind != "note" or len(source.text) > SHORT or "\n" in source.text.strip():
        return ""
    text, wording = source.told, promise.value
    start = max(text.find(wording, promise.span.start), promise.span.start)
    before = [span for span in cut(text) if span.end <= start and keys_of(span.of(text))]
    near = [span for span in before[:-1] if before[-1].end - span.start <= LEAD_IN] + before[-1:]
    opening = text[near[0].start : near[-1].end] if near else ""
    enough = 4 if is_han(wording) else 2 if says(wording, "male", "female") else 3  # "send her a quote"
    leans_back = says(wording, "stands_for_thing") or len(set(keys_of(wording))) < enough
    is_its_own = not opening or set(keys_of(wording)) <= set(keys_of(opening)) or says(opening, "to_do")
    return opening if leans_back and not is_its_own else ""


def identified(fact: Fact) -> Fact:
    """Gives the fact an id derived from what it says, so rules and a model that agree make one fact."""
    relation = (fact.predicate, fact.subject, fact.object, fact.phase, fact.target)
    wording = fact.value if fact.predicate == PROMISE or fact.target else ""
    filing = () if fact.predicate else (sorted(fact.about), fact.candidates)
    return fact.but(id=derived_id(fact.source, fact.span, relation, wording, filing))


@dataclass(frozen=True, slots=True)
class Claim:
    """The facts of one sentence, or of a whole source to which an agent gave a category."""

    facts: tuple[Fact, ...]
    source: Source
    home: Page  # the page that says it
    about: tuple[Page, ...]  # the likeliest subject first

    @property
    def id(self) -> str:
        return self.source.id if self.source.category else min(fact.id for fact in self.facts)

    @property
    def place(self) -> tuple[str, Span | None]:
        """Its source's id and its sentence's span. The span is None if it covers the whole source."""
        return self.source.id, None if self.source.category else self.facts[0].span

    @property
    def text(self) -> str:
        source = self.source
        if not source.category:
            return self.facts[0].quote
        return source.text if source.text == source.visible else " ".join(source.visible.split())

    @property
    def day(self) -> date:
        return self.facts[0].day

    @property
    def began(self) -> datetime:
        """When it became true, or else when it was said."""
        said = self.source.said
        return said if self.day == said.date() else datetime.combine(self.day, time(), said.tzinfo)

    @property
    def category(self) -> Category:
        if self.source.category:
            return self.source.category
        if any(fact.predicate == PROMISE for fact in self.facts):
            return "commitment"
        return "event" if any(fact.predicate in _EVENTS or fact.when for fact in self.facts) else "fact"

    @property
    def provenance(self) -> str:
        source = self.source
        return source.provenance or f"{source.channel} {source.said.date()}: {self.home.slug}"


def claims_from(memory: Memory, facts: Iterable[Fact]) -> list[Claim]:
    """Groups facts into claims, in the order given. Leaves out commands, and words that are hidden."""
    facts = without_commands(memory, (fact for fact in facts if not fact.hidden_by))
    sources = memory.get_many(Source, {fact.source for fact in facts})
    texts = {id: source.visible for id, source in sources.items() if not source.replaced_by}
    groups: dict[tuple[str, Span | None], list[Fact]] = {}
    for fact in facts:
        if fact.span.of(texts.get(fact.source, "")) == fact.quote:
            sentence = None if sources[fact.source].category else fact.span
            groups.setdefault((fact.source, sentence), []).append(fact)
    named = {id for fact in facts for id in fact.about}
    pages = memory.pages(named | {source.page for source in sources.values()})
    return [
        Claim(tuple(own), sources[id], pages[sources[id].page], _subjects(sources[id], own, pages))
        for (id, _), own in groups.items()
        if sources[id].page in pages
    ]


def claims_in_turn(memory: Memory, facts: Iterable[Fact]) -> Iterator[list[Claim]]:
    """Yields the facts' claims in batches, without repeats, for a reader who may stop early."""
    facts, seen = iter(facts), set[object]()
    while batch := list(islice(facts, BATCH)):
        claims = {claim.place: claim for claim in claims_from(memory, batch) if claim.place not in seen}
        seen.update(claims)
        yield list(claims.values())


def claims_like(brain: Brain, text: str) -> list[Claim]:
    """Finds the claims in the passages that share most words with the text.

    Gives none while the index is unavailable.
    """
    wanted = dict.fromkeys(list(dict.fromkeys(terms(text)))[:MOST_TERMS], 1.0)
    try:
        places = brain.index.by_words(brain.id, wanted, ALIKE)
    except Unavailable:
        return []
    facts = {id: brain.memory.facts_of(id) for id in {place.source for place in places}}
    within = (one for id, start, end in places for one in facts[id] if one.span.overlaps(Span(start, end)))
    return claims_from(brain.memory, within)


def superseded(brain: Brain, claims: list[Claim], now: datetime) -> set[str]:
    """Gives the ids of the claims whose facts are all out of date."""
    today = now.astimezone(brain.zone).date()
    over = outdated(brain, (fact for claim in claims for fact in claim.facts), today)
    return {claim.id for claim in claims if all(fact.id in over for fact in claim.facts)}


def wording(text: str) -> str:
    """Evens out case, spacing and final punctuation, so that repeats of a sentence compare equal."""
    return fold(" ".join(text.split())).rstrip(".! ")


def _subjects(source: Source, facts: list[Fact], pages: dict[str, Page]) -> tuple[Page, ...]:
    ids = [source.filed, *(id for fact in facts for id in fact.about)]
    return tuple({pages[id].id: pages[id] for id in ids if id in pages}.values())
