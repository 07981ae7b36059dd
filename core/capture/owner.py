"""Who the owner is: the name that they have given for themselves, and which mailbox is theirs.

The names are worked out again from the notes that give them, so a name goes when its note does. A page that
an import made for them, before their name or address was known, is merged into theirs.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime

from core.brain import Brain
from core.capture.saving import queue_steps
from core.facts.pages import MAX_ALIASES, owner_page
from core.facts.parties import fingerprints, with_party
from core.folding import fold
from core.language.names.handles import handle
from core.language.requests.introductions import OwnName, own_names
from core.memory.change import retrying
from core.memory.records import OWNER, UNNAMED_OWNER, Fact, Page, Repair, Source, blank, derived_id
from core.ports.documents import Party
from core.values import Frozen, Span

STATE = "introductions"  # ids of sources, and no words
KEPT = 20
REREAD = 2000  # the newest facts of a page that turns out to be the owner's

GUESS = "mailbox"  # the key of the one repair that rests on a guess
FEWEST = 5  # mails
MOST, OTHERS = (
    0.75,
    0.6,
)  # the share of them that the owner is in, and the share of that which anybody else is


class _Introductions(Frozen):
    sources: list[str] = []


def names_given(source: Source, hidden_too: bool = False) -> list[OwnName]:
    """Returns the names that the writer of a note gives as their own.

    A forward, a file or an agent's note gives none, since its "me" is somebody else.
    """
    if source.kind != "note" or source.from_outside or source.private:
        return []
    if hidden_too:
        return own_names(blank(source.text, [Span(0, source.start)]))
    return own_names(source.visible) if source.live else []


def _introductions(brain: Brain) -> list[Source]:
    """Returns the notes in which the owner gives their name, oldest first."""
    sources = brain.memory.get_many(Source, brain.memory.state(_Introductions, STATE).sources)
    return sorted(sources.values(), key=lambda source: source.said)


def facts_naming_owner(brain: Brain) -> list[Fact]:
    """Returns the facts of the sentences in which the owner gives their name, newest first."""
    return [
        fact
        for source in reversed(_introductions(brain))
        for fact in brain.memory.facts_of(source.id)
        if not fact.hidden_by and any(fold(name.text) in fold(fact.quote) for name in names_given(source))
    ]


def take_own_name(brain: Brain, source: Source) -> None:
    """Updates the title and aliases of the owner's page, if this source gives or gave their name."""
    if source.author or not names_given(source, hidden_too=True):
        return
    sources = [*(one for one in _introductions(brain) if one.id != source.id), source]
    sources = sorted(sources, key=lambda one: one.said)[-KEPT:]
    brain.memory.set_state(STATE, _Introductions(sources=[one.id for one in sources]))
    ever = {name.text for one in sources for name in names_given(one, hidden_too=True)}
    current = _current([name for one in sources for name in names_given(one)])

    def named(page: Page) -> Page:
        otherwise = UNNAMED_OWNER if page.title in ever else page.title
        title = brain.owner_name or next(iter(current), otherwise)
        others = dict.fromkeys([*(alias for alias in page.aliases if alias not in ever), *current])
        return page.but(title=title, aliases=tuple(one for one in others if one != title)[-MAX_ALIASES:])

    owner_page(brain, source.learned)
    brain.memory.update(Page, OWNER, named)


def rename_owner(brain: Brain, name: str, now: datetime) -> None:
    """Sets their name from a form. It stands until they give another in a message."""
    brain.memory.update(Page, owner_page(brain, now).id, lambda old: old.but(title=name))


def _current(names: Sequence[OwnName]) -> list[str]:
    """Returns the newest name, and then the nicknames. "I'm Sam" doesn't replace "Sam Ortiz"."""
    full = ""
    for name in (name.text for name in names if not name.is_nickname):
        full = full if set(handle(name).split()) < set(handle(full).split()) else name
    return [name for name in [full, *(name.text for name in reversed(names) if name.is_nickname)] if name]


def claim(brain: Brain, page: Page, repair: Repair) -> list[str]:
    """Merges into the owner's page one that documents made for them. Returns the sources to read again."""
    memory = brain.memory
    sources = list(dict.fromkeys(fact.source for fact in memory.timeline(page, REREAD)))

    def attempt() -> None:
        old, other = owner_page(brain, repair.at), memory.get(Page, page.id)
        if not (other and other.live) or memory.get(Repair, repair.id):
            return
        title = other.title if old.title == UNNAMED_OWNER and "@" not in other.title else old.title
        names = dict.fromkeys(one for one in (*old.aliases, other.title, *other.aliases) if one != title)
        new = old.but(title=title, aliases=tuple(names)[-MAX_ALIASES:], absorbed=(*old.absorbed, *other.ids))
        change = memory.change().replace(old, new).replace(other, other.but(merged_into=OWNER))
        change.add(repair.but(before=(old, other))).commit()

    retrying(attempt)
    for id in sources:
        retrying(lambda id=id: queue_steps(brain, memory.change(), id, ("facts",)).commit())  # type: ignore[misc]
    return sources


def own_address(brain: Brain, address: str, now: datetime) -> list[str]:
    """Takes an email address as the owner's, with any page that has it. Returns the sources to read again."""
    party, owner = Party(addresses=(address,)), owner_page(brain, now)
    others = [page for page in brain.memory.addressed(fingerprints(party)) if page.id != OWNER]
    brain.memory.update(Page, owner.id, lambda old: with_party(brain, old, party))
    return [id for page in others for id in claim(brain, page, claiming(page.id, now))]


def claiming(key: str, now: datetime) -> Repair:
    return Repair(id=derived_id("own page", key), kind="merge", at=now)


def may_be_the_owner(name: str, owners_name: str) -> bool:
    """Whether two names have a word, or the start of one, in common. An unknown name fits any."""
    ours, theirs = (handle(one).split() for one in (owners_name, name if "@" not in name else ""))
    return not (ours and theirs) or any(one[:3] == other[:3] for one in ours for other in theirs)


def take_own_address(brain: Brain, sources: Iterable[Source], now: datetime) -> str:
    """Takes the one person who is in nearly all the mail for the owner. Returns what to tell or ask them."""
    parties, count = Counter[str](), 0
    for mail in (one for one in sources if one.form == "mail" and one.kind == "file"):
        parties.update(set(mail.meant.values()))
        count += 1
    (id, most), (_, second) = [*parties.most_common(2), ("", 0), ("", 0)][:2]
    page, owner = brain.memory.page(id), brain.memory.page(OWNER)
    if not page or page.id == OWNER or not set(parties).isdisjoint(owner.ids if owner else ()):
        return ""
    stands_out = count >= FEWEST and most >= MOST * count and second <= OTHERS * most
    repair = claiming(GUESS, now)
    if (
        stands_out
        and may_be_the_owner(page.title, brain.owner_names[0])
        and not brain.memory.get(Repair, repair.id)
    ):
        claim(brain, page, repair)
        return f"I took {page.title} to be you, as nearly all this mail is theirs. If not, tell me your name."
    if owner and owner.addresses:
        return ""
    return "Which of these people is you? Say “my name is …” or “my email is …”, and I'll put the mail right."
