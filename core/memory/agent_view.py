"""A brain as agents and tokens see it: as if nothing private had ever been said.

Every read of a record passes through `get_many` or `every`, so no operation needs to know about privacy.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from datetime import date, datetime
from functools import cache, cached_property
from itertools import islice
from typing import Self, cast

from core.folding import slugify, words
from core.memory import keys
from core.memory.record_access import BATCH, R
from core.memory.records import OWNER, Fact, Page, Record, Repair, Source
from core.memory.repository import Memory
from core.ports.storage import Json

WITNESSES, WITNESS_SOURCES = 200, 20  # the newest public facts and sources that can bear out a name


class PublicMemory(Memory):
    """A Memory that leaves out everything private.

    It caches what it has decided about each page, so make one for each request.
    """

    _leaves_out_some = False  # of what is public, too

    def __init__(self, memory: Memory) -> None:
        self._whole = whole = memory.whole
        self._store, self._blobs, self.brain = whole._store, whole._blobs, whole.brain
        self._pages: dict[tuple[str, int], Page | None] = {}

    @property
    def whole(self) -> Memory:
        return self._whole

    def beside(self, brain: str) -> Memory:
        return PublicMemory(self.whole.beside(brain))

    def reading_once(self) -> Self:
        other = copy(self)
        other._whole = self.whole.reading_once()
        other._store = other._whole._store
        return other

    def get_many(self, kind: type[R], ids: Iterable[str]) -> dict[str, R]:
        return {one.id: one for one in self._screened(self.whole.get_many(kind, ids).values())}

    def every(self, kind: type[R], after: str = "") -> Iterator[R]:
        return self._screened(self.whole.every(kind, after))

    def update(self, kind: type[R], id: str, edit: Callable[[R], R]) -> R | None:
        """Edits a record only if all of it is visible here. Otherwise gives it unchanged, as it is seen."""
        seen = self.get(kind, id)
        return self.whole.update(kind, id, edit) if seen and seen == self.whole.get(kind, id) else seen

    def delete(self, kind: type[R], id: str) -> None:
        if self.get(kind, id):
            self.whole.delete(kind, id)

    def free_slug(self, slug: str) -> str:
        return self.whole.free_slug(slug)

    def slugged(self, slugs: Iterable[str]) -> dict[str, str]:
        ids = {slug: slug.rpartition("/")[2] for slug in slugs}
        ids |= self.whole.slugged(ids)
        pages = self.get_many(Page, ids.values())
        return {slug: id for slug, id in ids.items() if id in pages and pages[id].slug == slug}

    def named(self, handles: Iterable[str]) -> dict[str, list[Page]]:
        found = super().named(handles).items()
        known = {handle: [page for page in pages if handle in page.handles] for handle, pages in found}
        return {handle: pages for handle, pages in known.items() if pages}

    def listing(self, type: str = "") -> Iterator[Json]:
        for items in self._batches(keys.listed(type), size=BATCH):
            for page in self.get_many(Page, (keys.id_in(item.key) for item in items)).values():
                yield {"slug": page.slug, "title": page.title, "type": page.type}

    def tagged(self, tag: str, limit: int | None = None) -> list[Page]:
        return [page for page in super().tagged(tag, limit) if tag in (*page.tags, *page.topics)]

    def open_promises(self, page: Page | None = None, limit: int | None = None) -> list[Fact]:
        """Gives the promises that look open in public, which include those that were kept in private."""
        facts = {one.id: one for one in (*self._updated_in_private(), *super().open_promises(page, limit))}
        return [
            one
            for one in sorted(facts.values(), key=lambda one: (one.day, one.said), reverse=True)
            if not one.settled and (not page or {one.subject, one.object, *one.about}.intersection(page.ids))
        ][:limit]

    def count_open(self) -> int:
        return len(self.open_promises())

    def open_by(self, day: date) -> list[Fact]:
        return list({one.id: one for one in (*self._updated_in_private(), *super().open_by(day))}.values())

    def _updated_in_private(self) -> list[Fact]:
        return self._still_open(update.target for update in self.whole._follow(Fact, [keys.PRIVATE_UPDATES]))

    def between(self, first: date, last: date, limit: int) -> list[Fact]:
        asked = limit
        while len(seen := list(self._screened(found := self.whole.between(first, last, asked)))) < limit:
            if len(found) < asked:
                break
            asked *= 4
        return seen[:limit]

    def _follow(self, kind: type[R], prefixes: list[str], limit: int | None = None) -> list[R]:
        """Follows pointers to visible records, reading on past private ones so they use none of the limit."""
        if not (self._leaves_out_some or self._has_secrets):
            return super()._follow(kind, prefixes, limit)
        found = (one for prefix in prefixes for one in islice(self._behind(kind, prefix), limit))
        return list({one.id: one for one in found}.values())

    def _behind(self, kind: type[R], prefix: str) -> Iterator[R]:
        for items in self._batches(prefix, reverse=True):
            yield from self.get_many(kind, (keys.id_in(item.key) for item in items)).values()

    def _screened(self, records: Iterable[R]) -> Iterator[R]:
        return (cast(R, seen) for record in records if (seen := self._seen(record)))

    def _seen(self, record: Record) -> Record | None:
        match record:
            case Source(private=True) | Fact(visibility="private"):
                return None
            case Fact(updated=True):
                return record.after(self.updates_of(record.id))
            case Page():
                if (key := (record.id, record.version)) not in self._pages:
                    self._pages[key] = self._page(record)
                return self._pages[key]
            case Repair():
                sources = self.whole.get_many(Source, (id for id, _ in record.spans)).values()
                return None if any(one.private for one in sources) else record.but(before=(), aliases={})
        return record

    @cached_property
    def _has_secrets(self) -> bool:
        return self._any(keys.GUARDED)

    def _any(self, prefix: str) -> bool:
        return bool(self._store.scan(self.brain, prefix, limit=1))

    def _page(self, page: Page) -> Page | None:
        touched = self._has_secrets and any(self._any(keys.guarded(id)) for id in page.ids)
        if not (touched or page.private or page.absorbed):
            return page
        sources = [source for id in page.ids for source in self.sources_of(id) if source.live]
        own = [source for source in sources if not source.found_at]
        if hidden := self.whole._follow(Source, [keys.guarding(id, Source) for id in page.ids]):
            page = page.but(tags=(), topics=(), summary="")
        if page.id == OWNER or page.handles:
            looked_up = {source.id for source in sources if source.found_at}
            has_a_private_file = any(source.kind != "note" for source in hidden)
            is_seen = own or not page.titled_by
            return self._entity(page, own, looked_up, has_a_private_file) if is_seen else None
        is_titled_in_public = page.titled_by in {source.id for source in own} or bool(page.url)
        if own and hidden and not is_titled_in_public:
            return page.but(title="Note", slug=nameless_slug(page))
        return page if own else None

    def _entity(
        self, page: Page, own: list[Source], looked_up: set[str], has_a_private_file: bool
    ) -> Page | None:
        """Gives the public view of a named page, such as a person's, or None if it must stay unseen.

        A name can be the secret, so one that private words use is shown only if public words do too.
        """
        facts = [fact for fact in self.timeline(page, WITNESSES) if fact.source not in looked_up]
        if not (own or page.id == OWNER or any(not page.private or one.origin == "said" for one in facts)):
            return None
        secrets = self.whole.private_facts(page)
        in_private, quoted = Said(one.quote for one in secrets), Said(one.quote for one in facts)
        absorbed = self.whole.get_many(Page, page.absorbed).values()
        born_private = Said(one.title for one in (page, *absorbed) if one.private)
        # Where it has a private file too, that may be the one that gave the title.
        filed = not has_a_private_file and any(source.kind in ("file", "web") for source in own)
        has_file = page.id == OWNER or filed

        @cache
        def around() -> Said:
            ids = list(dict.fromkeys(one.source for one in facts))[:WITNESS_SOURCES]
            sources = [*own, *self.get_many(Source, ids).values()]
            return Said(text for one in sources for text in (one.visible, one.author, *one.meant))

        def used_in_public(name: str) -> bool:
            return name in quoted or name in around()

        def is_public(name: str) -> bool:
            is_secret = name in in_private or name in born_private or (page.private and name == page.title)
            is_secret = is_secret or has_a_private_file
            return not is_secret or (has_file and name == page.title) or used_in_public(name)

        seen = veiled(page, is_public, used_in_public)
        if seen and has_a_private_file and not has_file:  # a file gives its page a path and an address
            is_only_its_name = seen.slug.partition("/")[2] == slugify(seen.title)
            return seen.but(slug=seen.slug if is_only_its_name else nameless_slug(page), url="")
        return seen


class Said:
    """Texts, to be asked whether they use a name."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._text = " | ".join(map(_folded, texts))

    def __contains__(self, name: str) -> bool:
        return bool(name := _folded(name).strip()) and f" {name} " in self._text


def veiled(
    page: Page, is_public: Callable[[str], bool], used_in_public: Callable[[str], bool]
) -> Page | None:
    """Gives the page without the names that aren't public, or None if nothing of its name is left."""
    aliases = tuple(filter(is_public, page.aliases))
    title = page.title
    if not is_public(title):
        parts = re.findall(r"[\u3400-\u9fff]|[^\s\u3400-\u9fff]+", title)
        joiner = " " if " " in title else ""
        title = joiner.join(filter(used_in_public, parts)) or next(iter(aliases), "")
    if not title:
        return None
    if (title, aliases) == (page.title, page.aliases):
        return page
    known = set(words(" ".join([title, *aliases])))
    return page.but(
        title=title,
        slug=page.slug if title == page.title else nameless_slug(page),
        aliases=tuple(alias for alias in aliases if alias != title),
        handles=tuple(handle for handle in page.handles if known.issuperset(words(handle))),
    )


def nameless_slug(page: Page) -> str:
    """Gives a slug made from the page's id, which gives no name away."""
    return f"{page.slug.partition('/')[0] if '/' in page.slug else 'notes'}/{page.id}"


def _folded(text: str) -> str:
    """Turns text into folded words with a space on each side, for matching whole names.

    Chinese has no spaces to show where a name ends, so each character counts as a word.
    """
    spaced = re.sub(r"([\u3400-\u9fff])", r" \1 ", text)
    return " " + " ".join(word.removesuffix("'s") for word in words(spaced)) + " "


class PeriodMemory(PublicMemory):
    """A public view with only the sources and facts that were said between two moments."""

    _leaves_out_some = True

    def __init__(self, memory: Memory, since: datetime, until: datetime) -> None:
        super().__init__(memory)
        self._since, self._until = since, until

    def _seen(self, record: Record) -> Record | None:
        is_outside = isinstance(record, Source | Fact) and not self._since <= record.said <= self._until
        return None if is_outside else super()._seen(record)
