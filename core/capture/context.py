"""Reading a text with a brain's knowledge of names."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from core.brain import Brain
from core.capture.parties import find
from core.language.dictionary import given_names
from core.language.handles import handle
from core.language.parse import Sentence, Setting, parse
from core.language.turns import labels_for
from core.language.vocabulary import vocabulary
from core.language.words import Name
from core.memory.records import OWNER, Page, Source, Span
from core.ports.documents import SENT_TO, Party

FARTHEST = 100_000  # characters into a source; further in, a sentence is repaired only as a whole


def setting_for(brain: Brain, today: date, author: str | None = None, context: Sequence[str] = ()) -> Setting:
    """`author` is None for the brain's owner, and empty where nobody knows who wrote the text."""
    name, *aliases = brain.owner_names
    owner = Name(name, handle(name), "person", is_owner=True, aliases=aliases)
    speaker = (
        owner if author is None or (author and handle(author) == owner.handle) else person(brain, author)
    )
    earlier = [name_of(page) for page in brain.memory.pages(context).values() if page.id != OWNER]
    return Setting(today, vocabulary(brain.schema), brain.memory.named, speaker, owner, earlier)


def setting_of(brain: Brain, source: Source) -> Setting:
    own = source.kind in ("note", "file") and not source.author
    setting = setting_for(brain, source.said.date(), None if own else source.author, source.context)
    if source.form in ("chat", "transcript"):
        return replace(setting, cast=frozenset(source.meant))
    return replace(setting, audience=_recipients(brain, source)) if source.form == "mail" else setting


def _recipients(brain: Brain, mail: Source) -> list[Name]:
    """Those of a forwarded mail, unless the owner is among them."""
    header = mail.text[:FARTHEST].partition("\n\n")[0].split("\n")
    listed = "".join(line.partition(": ")[2] for line in header if line.startswith(f"{SENT_TO}: "))
    entries = (entry.rstrip(">").partition(" <") for entry in listed.split(", ") if entry)
    parties = [Party("", (name,)) if "@" in name else Party(name, (address,)) for name, _, address in entries]
    pages = [find(brain, party) for party in parties]
    own = labels_for(*brain.owner_names)
    if any(page and page.id == OWNER for page in pages) or any(handle(one.name) in own for one in parties):
        return []
    return [
        name_of(page) if page else person(brain, party.name)
        for party, page in zip(parties, pages, strict=True)
    ]


def sentence_at(brain: Brain, source: Source, span: Span) -> Sentence | None:
    """One sentence, parsed where it stands, so that its spans are offsets in the source."""
    if span.start > FARTHEST:
        return None
    return next(iter(parse(" " * span.start + span.of(source.text), setting_of(brain, source))), None)


def person(brain: Brain, name: str) -> Name:
    key = handle(name)
    pages = tuple(brain.memory.named([key]).get(key, ())) if key else ()
    return Name(name, key, (pages[0].type if len(pages) == 1 else "person") if key else "", pages=pages)


def name_of(page: Page) -> Name:
    key = page.handles[0] if page.handles else ""
    usual = given_names().get(key.partition(" ")[0], "") if page.type == "person" else ""
    return Name(page.title, key, page.type, gender=page.pronoun or usual, pages=(page,))
