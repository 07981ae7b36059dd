"""Messages that only keep, drop or move a promise, such as "done 1".

Each is stored, so that it can be cited and undone. It is no note, so lists and search leave it out.
"""

from collections.abc import Iterable

from core.folding import slugify
from core.memory.records import Fact, Page, Source, derived_id
from core.memory.repository import Memory
from core.values import Span

FOLDER = "promise-edits"  # in their pages' slugs, since a listing reads nothing else


def command_page(source: Source) -> Page:
    """Builds the page that holds a command, without storing it."""
    title = " ".join(source.text.split())
    slug = f"{FOLDER}/{slugify(f'{source.said.date()} {slugify(title, 40)} {source.id[:8]}')}"
    id = derived_id(source.id, "page")
    return Page(id=id, slug=slug, title=title, type="note", created=source.learned, titled_by=source.id)


def is_a_commands_slug(slug: str) -> bool:
    return slug.startswith(f"{FOLDER}/")


def is_a_command(memory: Memory, source: Source) -> bool:
    """Whether the source tells nothing, and only updates promises."""
    return _only_asks(source) and any(fact.target for fact in memory.facts_of(source.id))


def without_commands(memory: Memory, facts: Iterable[Fact]) -> list[Fact]:
    """Drops the facts that a command made."""
    facts = list(facts)
    sources = memory.get_many(Source, {fact.source for fact in facts if fact.target and fact.pinned})
    commands = {id for id, source in sources.items() if _only_asks(source)}
    return [fact for fact in facts if fact.source not in commands]


def _only_asks(source: Source) -> bool:
    return source.requests == (Span(0, len(source.text)),)
