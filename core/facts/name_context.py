"""What a brain knows of names when it reads a text, and how it tells apart people who share one."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property, partial

from core.brain import Brain
from core.facts.parties import find
from core.folding import words
from core.language.grammar.parser import Sentence, Setting, parse
from core.language.names.handles import handle
from core.language.speakers.turns import labels_for
from core.language.text.letters import Letter, letter_in
from core.language.words.dictionary import given_names
from core.language.words.terms import terms
from core.language.words.units import Name
from core.language.words.vocabulary import vocabulary
from core.memory.records import OWNER, Page, Source
from core.ports.documents import SENT_TO, Party
from core.values import Span

FARTHEST = 100_000  # characters into a source; further in, a sentence is repaired only as a whole

NICKNAME = 5  # letters
CLUES = 30  # facts on each candidate that are compared with the text
_ROLES = ("works_at", "is", "family")


def setting_for(brain: Brain, today: date, author: str | None = None, context: Sequence[str] = ()) -> Setting:
    """Builds what the parser needs to read a text: the date, the speaker and the known names.

    `author` is None for the brain's owner, and empty where nobody knows who wrote the text.
    """
    name, *aliases = brain.owner_names
    owner = Name(name, handle(name), "person", is_owner=True, aliases=aliases)
    full_names = {owner.handle, *(handle(one) for one in aliases if " " in one)}
    speaker = owner if author is None or (author and handle(author) in full_names) else person(brain, author)
    earlier = [name_of(page) for page in brain.memory.pages(context).values() if page.id != OWNER]
    return Setting(
        today,
        vocabulary(brain.schema),
        brain.memory.named,
        speaker,
        owner,
        earlier,
        day_first=brain.day_first,
    )


def setting_of(brain: Brain, source: Source) -> Setting:
    """Builds the parser's setting for a stored source, with a chat's cast or a mail's recipients."""
    own = source.kind in ("note", "file") and not source.author
    pasted = letter_in(source.text) if source.kind == "note" and not source.author else None
    alone = "" if "; " in source.author else source.author  # several authors are not one speaker
    author = pasted.sender if pasted and pasted.sender else None if own else alone
    setting = setting_for(brain, source.said.date(), author, source.context)
    is_in_a_room = source.kind == "note" and bool(source.author)
    is_a_message = source.kind in ("note", "forward") and not (
        source.form or source.provenance or source.from_outside
    )
    setting = replace(
        setting, is_a_message=is_a_message and not is_in_a_room, also_asks=bool(source.requests)
    )
    if source.form in ("chat", "transcript"):
        return replace(setting, cast=frozenset(source.meant))
    if source.form != "mail":
        return setting
    return replace(setting, audience=_recipients(brain, source), is_a_mail=True)


def letter_of(source: Source) -> Letter | None:
    """The parts of a source that is a mail, or a message with one pasted into it."""
    is_a_message = source.form == "mail" or source.kind in ("note", "forward")
    return letter_in(source.text) if is_a_message else None


def _recipients(brain: Brain, mail: Source) -> list[Name]:
    """Gives those whom a mail's "you" means, or none if that is the owner."""
    header = dict(line.partition(": ")[::2] for line in mail.text[:FARTHEST].partition("\n\n")[0].split("\n"))
    entries = (
        one.rstrip(">").partition(" <") for one in header.get(SENT_TO, header.get("To", "")).split(", ")
    )
    parties = [
        Party("", (name,)) if "@" in name else Party(name, (address,)) for name, _, address in entries if name
    ]
    letter = letter_in(mail.text)
    greeted = set(words(letter.greeting.of(mail.text))) if letter else set()
    parties = [one for one in parties if greeted.intersection(words(one.name))] or parties
    pages, own = [find(brain, party) for party in parties], labels_for(*brain.owner_names)
    if any(page and page.id == OWNER for page in pages) or any(handle(one.name) in own for one in parties):
        return []
    return [
        name_of(page) if page else person(brain, party.name)
        for party, page in zip(parties, pages, strict=True)
        if page or party.name or SENT_TO in header
    ]


def sentence_at(brain: Brain, source: Source, span: Span) -> Sentence | None:
    """Parses one sentence where it stands, so that its spans are offsets in the source.

    Gives None if it starts more than FARTHEST characters in.
    """
    if span.start > FARTHEST:
        return None
    return next(iter(parse(" " * span.start + span.of(source.text), setting_of(brain, source))), None)


def person(brain: Brain, name: str) -> Name:
    """Makes a parser's Name for somebody, with the pages that go by that name."""
    key = handle(name)
    pages = tuple(brain.memory.named([key]).get(key, ())) if key else ()
    return Name(name, key, (pages[0].type if len(pages) == 1 else "person") if key else "", pages=pages)


def name_of(page: Page) -> Name:
    """Makes a parser's Name for a page. Its gender comes from its pronoun, or else its first name."""
    key = page.handles[0] if page.handles else ""
    usual = given_names().get(key.partition(" ")[0], "") if page.type == "person" else ""
    return Name(page.title, key, page.type, gender=page.pronoun or usual, pages=(page,))


class Surroundings:
    """What a text says besides a name. It is worked out once, and only if some name is unclear."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self._sentences = sentences

    @cached_property
    def terms(self) -> set[str]:
        """Those of its words that are no names."""
        plain = (word for one in self._sentences for word in one.words if not word.name)
        return {term for word in plain for term in terms(word.text)}

    def named_besides(self, name: Name) -> set[str]:
        """The ids of its other names' pages, and the folded form of those that have none."""
        others = (one for one in self._names if one is not name)
        return {key for one in others for key in [page.id for page in one.pages] or [one.handle]}

    @cached_property
    def _names(self) -> set[Name]:
        return {name for one in self._sentences for name in one.names}


def narrowed(brain: Brain, name: Name, around: Surroundings) -> list[Page]:
    """The pages that a name may mean, given the pronouns, the other names and the roles in its text."""
    pages = [page for page in name.pages if name.kind in ("", page.type)]
    if len(pages) < 2:
        return pages
    exact = [page for page in pages if page.handles[:1] == (name.handle,)]
    # A page called just "Teo" has no better claim to that name than Teo Marchetti, until somebody says so.
    if len(exact) == 1 and (" " in name.handle or exact[0].distinct_from or exact[0].type != "person"):
        return exact
    if name.gender and not given_names().get(name.handle):
        pages = [page for page in pages if name_of(page).gender in ("", name.gender)] or pages
    others = around.named_besides(name) - {page.id for page in pages}
    scores = brain.memory.together(*(partial(_clues, brain, page, others, around.terms) for page in pages))
    return [page for page, score in zip(pages, scores, strict=True) if score == max(scores)]


def _clues(brain: Brain, page: Page, named: set[str], words: set[str]) -> int:
    facts = brain.memory.timeline(page, CLUES)
    roles = " ".join(fact.value for fact in facts if fact.subject in page.ids and fact.predicate in _ROLES)
    linked = {id for fact in facts for id in (*fact.about, *fact.loose)}
    # "The Amara at Beacon" gives only a part of "Beacon Hill Search".
    others = brain.memory.pages({fact.object for fact in facts if fact.object} - set(page.ids)).values()
    linked |= {other.handles[0].split()[0] for other in others if other.type == "company" and other.handles}
    return 2 * len(named & linked) + len(words.intersection(terms(roles)))


def partial_namesakes(brain: Brain, full_handle: str) -> list[Page]:
    """People known only by the first or the last word of this name."""
    parts = full_handle.split()
    found = brain.memory.named({parts[0], parts[-1]}) if len(parts) > 1 and full_handle.isascii() else {}
    people = ((part, page) for part, pages in found.items() for page in pages if page.type == "person")
    return [page for part, page in people if page.handles[0] == part]


def fuller_namesakes(brain: Brain, short: Page) -> list[Page]:
    """People whose name the page's may be cut from: Priya Raman for "Pri", Dana Whitfield for "Dana W."."""
    first, *rest = short.handles[0].split()
    if not first.isascii() or (len(rest[0]) > 1 or rest[1:] if rest else not 2 < len(first) <= NICKNAME):
        return []
    names = brain.memory.named([first] if rest else brain.memory.names_from(first, CLUES))
    people = {page.id: page for pages in names.values() for page in pages if page.type == "person"}
    parts = ((page, page.handles[0].split()) for page in people.values() if page.id != short.id)
    is_a_name_itself = not rest and first in given_names()
    return [
        page
        for page, name in parts
        if (
            name[0] == first and name[1:] and name[-1].startswith(rest[0])
            if rest
            else name[0].startswith(first) and name[0] != first and not is_a_name_itself
        )
    ]


def employers(brain: Brain, page: Page) -> set[str]:
    """Gives the ids of the pages that any fact says this person works at, worked at or founded."""
    facts = brain.memory.outgoing(page, "works_at", CLUES) + brain.memory.outgoing(page, "founded", CLUES)
    return {fact.object for fact in facts if fact.object}
