"""Making pages, finding them by a name or a slug, and keeping their labels in step with what they hold."""

from collections.abc import Iterable
from datetime import datetime
from itertools import count

from core.brain import Brain
from core.folding import slugify
from core.language.names.handles import handle, handles
from core.language.text.labels import title_from
from core.language.words.lexicon import says
from core.language.words.terms import terms
from core.memory.records import OWNER, OWNER_SLUG, UNNAMED_OWNER, Fact, Page, Source, derived_id

MAX_HANDLES = 24
MAX_ALIASES = 12
MAX_ABOUT = 24  # pages that one fact is filed under
BACKFILL = 200
UNNAMED_TYPES = ("note", "article")  # text refers to every other type by its name


def owner_page(brain: Brain, now: datetime) -> Page:
    """Gives the owner's page, creating it or updating its title if need be."""
    title = brain.owner_name or UNNAMED_OWNER
    page = brain.memory.get(Page, OWNER)
    if page is None:
        page = Page(id=OWNER, slug=OWNER_SLUG, title=title, type="person", created=now)
        brain.memory.add_missing(Page, [page])
    elif page.title == title or not brain.owner_name:
        return page
    updated = brain.memory.update(Page, OWNER, lambda old: old.but(title=title))
    assert updated is not None
    return updated


def handles_for(title: str, type: str, aliases: Iterable[str] = ()) -> tuple[str, ...]:
    """Gives the folded names by which text can refer to a page. Notes and articles have none."""
    return () if type in UNNAMED_TYPES else handles(title, type, aliases)[:MAX_HANDLES]


def slug_for(brain: Brain, type: str, title: str, current: str = "") -> str:
    """Gives a free slug for the title, or keeps `current` if that already fits it."""
    wanted = f"{brain.schema.folder(type)}/{slugify(title) or 'untitled'}"
    unchanged = current == wanted or (
        current.rpartition("-")[0] == wanted and current.rpartition("-")[2].isdigit()
    )
    return current if unchanged else brain.memory.free_slug(wanted + ("-2" if wanted == OWNER_SLUG else ""))


def standing_id(brain: Brain, *inputs: object) -> tuple[str, Page | None]:
    """The id that these inputs give a page, and that page if it exists. A forgotten one is passed over."""
    for generation in count():
        id = derived_id(brain.id, *inputs, generation)
        if not (page := brain.memory.get(Page, id)) or not page.hidden_by:
            return id, page
    raise AssertionError


def renamed(brain: Brain, page: Page, title: str, aliases: Iterable[str] = ()) -> Page:
    """Gives a copy of the page with this title and these extra aliases, and a slug to match."""
    others = tuple(name for name in dict.fromkeys([*page.aliases, *aliases]) if name != title)[-MAX_ALIASES:]
    slug = (
        page.slug if title == page.title or page.id == OWNER else slug_for(brain, page.type, title, page.slug)
    )
    return page.but(title=title, slug=slug, aliases=others, handles=handles_for(title, page.type, others))


def with_aliases(page: Page, aliases: Iterable[str]) -> Page:
    """Gives a copy of the page with exactly these aliases, and handles to match."""
    others = tuple(dict.fromkeys(aliases))
    return page.but(
        aliases=others, handles=handles_for(page.title, page.type, others) if page.handles else ()
    )


def better_named(brain: Brain, page: Page, name: str) -> Page:
    """Gives a copy of the page renamed to a fuller name that has come up.

    If somebody chose the title in a Markdown file, the name only becomes an alias.
    """
    if name == page.title or name in page.aliases:
        return page
    has_a_file = any(one.form == "markdown" and one.live for one in brain.memory.sources_of(page.id))
    return renamed(brain, page, page.title, [name]) if has_a_file else renamed(brain, page, name)


def titled_by(brain: Brain, page: Page, source: Source, title: str = "") -> Page:
    """Gives a copy of a note's page with its title and slug made from the source's first words.

    Forgotten words are skipped, so that no label gives them away.
    """
    title = title or title_from(source.visible) or "Note"
    slug = slug_for(brain, page.type, f"{source.said.date()} {slugify(title, 40)}", page.slug)
    return page.but(title=title, slug=slug, titled_by=source.id, handles=handles_for(title, page.type))


def adopt_mentions(brain: Brain, page: Page) -> None:
    """Files under a new page the facts that named it before anybody knew what it was."""
    memory = brain.memory.whole  # the owner's private facts belong on a page that an agent has made, too
    own = [handle for handle, pages in memory.named(page.handles).items() if len(pages) == 1]
    for fact in memory.loose(own, BACKFILL):
        memory.update(
            Fact,
            fact.id,
            lambda old: old.but(
                about=tuple(dict.fromkeys([*old.about, page.id]))[:MAX_ABOUT],
                loose=tuple(handle for handle in old.loose if handle not in own),
            ),
        )


def is_filed_by_a_guess(fact: Fact, page: Page) -> bool:
    """Whether only a language model ties the sentence to the page: it has no name of it, and no pronoun."""
    said = set(terms(fact.quote))
    names = [*page.aliases, *page.handles[:2]]
    is_named = any(said.issuperset(terms(name)) for name in names)
    is_a_models = fact.pinned and fact.origin == "said"
    return bool(is_a_models and names) and not (is_named or says(fact.quote, "male", "female"))


def pages_called(brain: Brain, name: str) -> list[Page]:
    """Finds pages by slug, or else by name or alias, or else by the end of a slug. Likeliest first."""
    memory = brain.memory
    if pages := _at(brain, [name]):
        return pages
    type, written = type_and_name(brain, name)
    key = handle(written)
    if key and key == handle(brain.owner_names[0]) and type in ("", "person"):
        return list(memory.pages([OWNER]).values())
    named = [page for page in memory.named([key]).get(key, []) if type in ("", page.type)] if key else []
    in_full = [page for page in named if key in map(handle, (page.title, *page.aliases))]
    if type or "/" in name:  # people/nora is not Nora Quist
        return in_full
    folders = brain.schema.types.values()
    return in_full or named[::-1] or _at(brain, [f"{folder}/{slugify(name)}" for folder in folders])


def type_and_name(brain: Brain, name: str) -> tuple[str, str]:
    """Splits a slug into a page type and a name: people/alice-wang is a person called Alice Wang.

    The type is empty where no folder gives it.
    """
    folder, slash, last = name.rpartition("/")
    if not slash:
        return "", name
    type = next((type for type, one in brain.schema.types.items() if one == folder), "")
    return type, " ".join(word[:1].upper() + word[1:] for word in last.split("-"))


def _at(brain: Brain, slugs: list[str]) -> list[Page]:
    return list(brain.memory.pages(brain.memory.slugged(slugs).values()).values())
