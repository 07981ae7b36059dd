"""Clues that tell a person or company from namesakes on the web, and the results that rest on them.

Clues are read through the agents' view, so nothing private or forgotten can reach a query. When a
clue goes, so does each result that was recognised by it.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from core.brain import Brain
from core.capture.provenance import AUTHORED
from core.facts.addresses import DOMAIN, EMAIL, host, is_mail_provider, linkable, place
from core.facts.parties import fingerprints
from core.facts.truth import Tenure, relations_from, relations_to
from core.facts.visibility import public
from core.facts.web_findings import attached_to, fields_of
from core.language.grammar.roles import WORKS_AT
from core.language.names.handles import MAX_NAME, company_stem, handle
from core.language.statements.minutes import ATTENDED
from core.language.words.tokens import URL, is_han
from core.memory.records import OWNER, Dossier, Fact, Page, Source, Task, Tier
from core.ports.documents import Party
from core.ports.lookups import Kind
from core.search.indexing import unindex

TIES = (WORKS_AT, "founded", "advises")
STAFF, POSTS, ACCOUNTS = 12, 10, 10  # the newest that count

FOR_TIER_2, FOR_TIER_1 = 3, 8  # different sources
READ = 300  # the newest facts that are counted


class Clue(NamedTuple):
    """Something known of a person or company by which a web result can be recognised as theirs."""

    kind: Literal["employer", "former", "insider", "acquaintance", "domain", "account", "post", "email"]
    value: str
    ground: str  # the page or the source that it comes from


@dataclass(frozen=True, slots=True)
class Subject:
    """A person or company to look up on the web, with the clues to recognise them by."""

    page: Page
    kind: Kind
    tier: Tier
    told: tuple[Clue, ...]  # by the brain's own notes
    learned: tuple[Clue, ...] = ()  # from profiles that were recognised earlier

    @property
    def name(self) -> str:
        return self.page.title

    @property
    def clues(self) -> tuple[Clue, ...]:
        return self.told + self.learned

    def values(self, *kinds: str) -> list[str]:
        """Returns the values of the clues of these kinds."""
        return [clue.value for kind in kinds for clue in self.clues if clue.kind == kind]

    @property
    def hint(self) -> str:
        """The one clue that is sent with a web search.

        It never comes from a fetched profile, which may say what was forgotten.
        """
        kinds = ("employer", "domain", "former") if self.kind == "person" else ("insider", "domain")
        return next((clue.value for kind in kinds for clue in self.told if clue.kind == kind), "")[:MAX_NAME]

    @property
    def accounts(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.values("account")))[:ACCOUNTS]


def subject_of(brain: Brain, id: str) -> Subject | None:
    """Gathers a page's clues and tier for a look-up, or returns None if its name must not be sent.

    A subject may have no clues, and then nothing is sent either.
    """
    brain = public(brain)
    page = brain.memory.page(id)
    if not page or page.id == OWNER or page.type not in ("person", "company") or not _is_searchable(page):
        return None
    facts = brain.memory.timeline(page, READ)
    said = [fact for fact in facts if fact.origin == "said"]
    clues = [*_ties(brain, page), *_addresses(brain, page, said)]
    if page.type == "person":
        clues += [*_acquaintances(brain, page, said), *_posts(brain, page)]
        clues += [Clue("email", address, page.id) for address in page.addresses]
    told = tuple(dict.fromkeys(clues))
    kind: Kind = "person" if page.type == "person" else "company"
    learned = (clue for source in founded(brain, page, told) for clue in _learned_from(source))
    return Subject(page, kind, tier_from(page, facts), told, tuple(learned))


def founded(brain: Brain, page: Page, told: Sequence[Clue]) -> list[Source]:
    """Returns the page's look-up results that rest on these clues, directly or through each other."""
    dossiers = brain.memory.get_many(Dossier, page.ids).values()
    grounds = {id: ground for dossier in dossiers for id, ground in dossier.grounds.items()}
    merged = brain.memory.pages(grounds.values())
    grounds = {id: merged[ground].id if ground in merged else ground for id, ground in grounds.items()}
    sources, firm, found = attached_to(brain.memory, page), {clue.ground for clue in told}, list[Source]()
    while resting := [one for one in sources if one.id not in firm and grounds.get(one.id) in firm]:
        found += resting
        firm |= {one.id for one in resting}
    return found


def is_full_name(name: str) -> bool:
    """Whether a name has at least two words, or in Chinese two characters."""
    key = handle(name)
    return len(key) > 1 if is_han(key) else " " in key


def _is_searchable(page: Page) -> bool:
    """Whether the page's title is a company's name or a person's full name, and so fit for a search.

    Some contacts have an email address or a phone number in place of a name.
    """
    if len(page.title) > MAX_NAME or "@" in page.title or not handle(page.title):
        return False
    return page.type == "company" or (is_full_name(page.title) and not any(map(str.isdigit, page.title)))


def _told_ties(brain: Brain, page: Page) -> list[Tenure]:
    """Returns the ties between people and companies that the notes state, the best search hint first.

    A current job or a founder comes first. Then the oldest does, so that the hint seldom changes.
    """
    if page.type == "person":
        tenures = [one for predicate in TIES for one in relations_from(brain, page, predicate)]
    else:
        tenures = [one for predicate in TIES for one in relations_to(brain, page, predicate, STAFF)]
    told = (one for one in tenures if one.best.origin == "said" and one.subject.id != OWNER)
    first = WORKS_AT if page.type == "person" else "founded"
    return sorted(told, key=lambda one: (one.end is not None, one.predicate != first, one.facts[0].said))


def _ties(brain: Brain, page: Page) -> Iterator[Clue]:
    for tie in _told_ties(brain, page):
        if page.type == "person":
            for name in (tie.object.title, *tie.object.aliases):
                yield Clue("employer" if tie.end is None else "former", name, tie.object.id)
        elif _is_searchable(tie.subject):
            yield Clue("insider", tie.subject.title, tie.subject.id)


def _acquaintances(brain: Brain, page: Page, said: Sequence[Fact]) -> Iterator[Clue]:
    if said and is_full_name(owner := brain.owner_names[0]):
        yield Clue("acquaintance", owner, OWNER)
    for other in brain.memory.pages(id for fact in said for id in fact.about).values():
        if other.type == "person" and other.id != page.id and is_full_name(other.title):
            yield Clue("acquaintance", other.title, other.id)


def _posts(brain: Brain, page: Page) -> Iterator[Clue]:
    written = brain.memory.pages(fact.object for fact in brain.memory.outgoing(page, AUTHORED, POSTS))
    return (Clue("post", post.url, post.id) for post in written.values() if post.url)


def _addresses(brain: Brain, page: Page, said: Sequence[Fact]) -> Iterator[Clue]:
    """Yields the email addresses, domains and account links in a page's facts, as clues.

    From a sentence that names several people, it takes only an address that is plainly this one's.
    """
    with_address = [fact for fact in reversed(said) if DOMAIN.search(fact.quote)]
    pages = brain.memory.pages(id for fact in with_address for id in fact.about)
    for fact in with_address:
        peers = {pages[id].id for id in fact.about if id in pages and pages[id].type == page.type}
        is_alone = page.type == "person" and peers == {page.id}
        for email in EMAIL.finditer(fact.quote):
            [fingerprint], domain = fingerprints(Party(addresses=(email[0],))), email[1].lower()
            if is_alone or fingerprint in page.addresses:
                yield Clue("email", fingerprint, fact.source)
                yield from [] if is_mail_provider(domain) else [Clue("domain", domain, fact.source)]
        for domain in map(host, DOMAIN.findall(EMAIL.sub(r"\1", fact.quote))):
            if _is_named_for(domain, page.title):
                yield Clue("domain", domain, fact.source)
        for url in URL.findall(fact.quote) if is_alone else ():
            if url := linkable(url.rstrip(".,;:!?)")):
                yield Clue("account", url, fact.source)


def _is_named_for(domain: str, name: str) -> bool:
    """Whether a domain spells the name, as tarn.io and tarnlabs.com do for Tarn Labs."""
    key = handle(name)
    return domain.partition(".")[0].replace("-", "") in (key.replace(" ", ""), company_stem(key))


def _learned_from(source: Source) -> Iterator[Clue]:
    for trait, value in fields_of(source):
        if trait == "employer":
            yield Clue("employer", value, source.id)
        elif trait in ("founder", "leader") and is_full_name(value):
            yield Clue("insider", value, source.id)
        elif trait == "website" and place(value) == host(value):
            yield Clue("domain", host(value), source.id)
        elif trait in ("website", "account"):
            yield Clue("account", value, source.id)


def tier_from(page: Page, facts: list[Fact]) -> Tier:
    """Ranks a page from 1 (matters most) to 3, by its mentions and whether they attended a meeting.

    What the web says doesn't count as a mention.
    """
    said = [fact for fact in facts if fact.origin == "said"]
    sources = len({fact.source for fact in said})
    if sources >= FOR_TIER_1 or any(fact.predicate == ATTENDED and fact.subject in page.ids for fact in said):
        return 1
    return 2 if sources >= FOR_TIER_2 else 3


def unfounded(brain: Brain, pages: Iterable[Page]) -> list[Source]:
    """Returns the look-up results whose clues have since been forgotten, corrected or made private."""
    sources = []
    for page in pages:
        if attached := attached_to(brain.memory, page):
            subject = subject_of(brain, page.id)
            firm = {source.id for source in founded(brain, page, subject.told)} if subject else set()
            sources += [source for source in attached if source.id not in firm]
    return sources


def withdraw_unfounded(brain: Brain, pages: Iterable[Page]) -> None:
    """Deletes the pages' look-up results that no clue supports any longer."""
    for source in unfounded(brain, pages):
        detach(brain, source)


def detach(brain: Brain, source: Source) -> None:
    def without_it(dossier: Dossier) -> Dossier:
        return dossier.but(grounds={id: one for id, one in dossier.grounds.items() if id != source.id})

    brain.memory.update(Dossier, source.page, without_it)
    brain.memory.delete(Task, source.id)
    brain.memory.delete(Source, source.id)
    unindex(brain, [source.id])
