"""Reading a text with a brain's knowledge of names."""

from collections.abc import Sequence
from datetime import date

from core.brain import Brain
from core.language.dictionary import given_names
from core.language.handles import handle
from core.language.parse import Sentence, Setting, parse
from core.language.vocabulary import vocabulary
from core.language.words import Name
from core.memory.records import Page, Source, Span

FARTHEST = 100_000  # characters into a source; further in, a sentence is repaired only as a whole


def setting_for(brain: Brain, today: date, author: str | None = None, context: Sequence[str] = ()) -> Setting:
    """`author` is None for the brain's owner, and empty where nobody knows who wrote the text."""
    name, *aliases = brain.owner_names
    owner = Name(name, handle(name), "person", is_owner=True, aliases=aliases)
    speaker = (
        owner if author is None or (author and handle(author) == owner.handle) else person(brain, author)
    )
    earlier = [name_of(page) for page in brain.memory.pages(context).values()]
    return Setting(today, vocabulary(brain.schema), brain.memory.named, speaker, owner, earlier)


def setting_of(brain: Brain, source: Source) -> Setting:
    own = source.kind in ("note", "file") and not source.author
    return setting_for(brain, source.said.date(), None if own else source.author, source.context)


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
