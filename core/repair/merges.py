"""Merging, splitting and renaming pages. A merge is a redirect, so each of these can be undone.

Once the owner has said their name or their address, a page that an import made for them is merged into
theirs.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import partial

from core.brain import Brain
from core.capture.owner import GUESS, claim, claiming, may_be_the_owner, names_given, own_address
from core.capture.private_notes import publish, withhold
from core.capture.readers import understand
from core.capture.steps import run_steps
from core.facts.addresses import EMAIL
from core.facts.pages import renamed, slug_for, with_aliases
from core.language.names.handles import handle
from core.language.words.lexicon import says
from core.memory.change import retrying
from core.memory.records import NOBODY, OWNER, Fact, Finding, Page, Repair, Source, derived_id

READ_AGAIN = 100  # a page's newest facts

AT_ONCE = 100  # sources that are read again before the reply; upkeep does the rest


def merge(brain: Brain, repair: Repair, one: Page, other: Page) -> Page:
    """Merges two pages. Gives the one that stays: the owner's, or else the one with the fuller name."""
    memory = brain.memory

    def attempt() -> Page:
        pages = memory.get_many(Page, [one.id, other.id]).values()
        gone, kept = sorted(
            pages, key=lambda page: (page.id == OWNER, len(page.title.split()), len(page.title))
        )
        if memory.get(Repair, repair.id):
            return kept
        joined = renamed(brain, kept, kept.title, [gone.title, *gone.aliases]).but(
            absorbed=(*kept.absorbed, *gone.ids), distinct_from=tuple(set(kept.distinct_from) - {gone.id})
        )
        change = memory.change().replace(kept, joined).replace(gone, gone.but(merged_into=kept.id))
        change.add(repair.but(before=(kept, gone))).commit()
        return joined

    kept = retrying(attempt)
    # A name that could have meant either of the two now means the one.
    waiting = {fact.source for fact in memory.unclear(100) if set(fact.candidates) <= set(kept.ids)}
    for source in memory.get_many(Source, waiting).values():
        understand(brain, source)
    return kept


def fold_note(brain: Brain, repair: Repair, one: Page, other: Page) -> Page:
    """Makes two notes one page, which is the older. Both sources stay as they are."""
    memory = brain.memory

    def attempt() -> Page:
        pages = memory.get_many(Page, [one.id, other.id]).values()
        kept, gone = sorted(pages, key=lambda page: (page.created, page.id))
        if not memory.get(Repair, repair.id):
            change = memory.change().replace(kept, kept.but(absorbed=(*kept.absorbed, *gone.ids)))
            change.replace(gone, gone.but(merged_into=kept.id)).add(repair.but(before=(kept, gone))).commit()
        return kept

    return retrying(attempt)


def rename(brain: Brain, repair: Repair, page: Page, title: str, alias: str) -> Page:
    """Gives a page a title and one more alias, and stores the repair so that it can be undone."""
    memory = brain.memory

    def attempt() -> Page:
        old = memory.get(Page, page.id) or page
        if memory.get(Repair, repair.id):
            return old
        new = renamed(brain, old, title, [alias])
        gained = {old.id: tuple(one for one in new.aliases if one not in old.aliases)}
        memory.change().replace(old, new).add(repair.but(before=(old,), aliases=gained)).commit()
        return new

    return retrying(attempt)


def retype(brain: Brain, repair: Repair, page: Page, type: str) -> None:
    """Makes a supposed person a company, say, and reads what names them again. It is undone as a renaming."""
    memory = brain.memory

    def attempt() -> None:
        old = memory.get(Page, page.id) or page
        new = renamed(brain, old.but(type=type), old.title)
        memory.change().replace(old, new).add(repair.but(before=(old,))).commit()

    retrying(attempt)
    _read_again(brain, page)


def _read_again(brain: Brain, page: Page) -> None:
    sources = {fact.source for fact in brain.memory.timeline(page, READ_AGAIN)}
    for source in brain.memory.get_many(Source, sources).values():
        understand(brain, source)


def keep_apart(brain: Brain, one: Page, other: Page) -> None:
    """Records on both pages that they are not the same person or thing."""

    def marked(namesake: str, page: Page) -> Page:
        return page.but(distinct_from=tuple(dict.fromkeys([*page.distinct_from, namesake])))

    brain.memory.update(Page, one.id, partial(marked, other.id))
    brain.memory.update(Page, other.id, partial(marked, one.id))


def split(brain: Brain, repair: Repair, page: Page, sources: Sequence[str]) -> None:
    """Gives a namesake the notes that were filed under this page by mistake."""
    memory, id = brain.memory, derived_id(repair.id, "namesake")
    namesake = Page(id=id, slug="", title=page.title, type=page.type, created=repair.at, handles=page.handles)

    def attempt() -> None:
        if not memory.get(Repair, repair.id):
            record = repair.but(before=(page,), page=id, reassigned=tuple(sources))
            memory.change().add(namesake.but(slug=slug_for(brain, page.type, page.title)), record).commit()

    retrying(attempt)
    keep_apart(brain, page, namesake)
    for source in sources:
        assign(brain, source, page.handles, namesake)


def assign(brain: Brain, source_id: str, handles: Sequence[str], page: Page | None) -> None:
    """Records whom these names mean in one source, for good, and reads it again."""
    meant = dict.fromkeys(handles, page.id if page else NOBODY)
    if source := brain.memory.update(Source, source_id, lambda old: old.but(meant=old.meant | meant)):
        understand(brain, source)


def put_back(brain: Brain, repair: Repair) -> None:
    """Undoes a merge, a split, a renaming, making notes private, or the answer to a question."""
    memory = brain.memory

    def as_it_was(was: Page, now: Page) -> Page:
        slug_is_free = memory.slugged([was.slug]).get(was.slug, was.id) == was.id
        gained = repair.aliases.get(was.id, set(now.aliases) - set(was.aliases))
        aliases = [*(one for one in now.aliases if one not in gained), *{now.title} & {*was.aliases}]
        old = now.but(
            slug=was.slug if slug_is_free else now.slug, title=was.title, distinct_from=was.distinct_from
        )
        return with_aliases(old.but(type=was.type), aliases)

    if repair.kind == "merge" and repair.before:
        _unmerge(brain, *repair.before)
    for was in repair.before if repair.kind != "merge" else ():
        is_retyped = (now := memory.get(Page, was.id)) is not None and now.type != was.type
        memory.update(Page, was.id, partial(as_it_was, was))
        if is_retyped:
            _read_again(brain, was)
    if repair.kind == "answer":
        _take_back_answer(brain, repair)
    if repair.kind in ("withhold", "publish"):
        for note in memory.get_many(Source, repair.reassigned).values():
            (publish if repair.kind == "withhold" else withhold)(brain, note)
    if repair.kind == "split" and repair.before:
        first = repair.before[0]
        # Notes that have been filed under the namesake since then follow it back.
        memory.update(Page, repair.page, lambda namesake: namesake.but(merged_into=first.id))
        memory.update(Page, first.id, lambda old: old.but(absorbed=(*old.absorbed, repair.page)))
        for source in repair.reassigned:
            assign(brain, source, first.handles, first)
    memory.update(Repair, repair.id, lambda old: old.but(state="undone", before=(), aliases={}))


def _take_back_answer(brain: Brain, repair: Repair) -> None:
    """Two pages may be one again, and a name is unclear again."""
    memory = brain.memory
    pair = finding.ids if (finding := memory.get(Finding, repair.question)) else ()

    def not_apart(page: Page) -> Page:
        return page.but(distinct_from=tuple(id for id in page.distinct_from if id not in pair))

    def unsaid(source: Source) -> Source:
        return source.but(meant={name: id for name, id in source.meant.items() if id != repair.choice})

    for page in memory.pages(pair).values():
        memory.update(Page, page.id, not_apart)
    for source in filter(None, [memory.update(Source, id, unsaid) for id in repair.reassigned]):
        for fact in memory.facts_of(source.id):  # a reading keeps to the pages of the one before it
            if repair.choice in fact.about and not fact.hidden_by:
                memory.delete(Fact, fact.id)
        understand(brain, source)


def _unmerge(brain: Brain, kept: Page, gone: Page) -> None:
    """Takes back only what the merge gave, so that merges can be undone in any order."""
    memory, gained = brain.memory, {gone.title, *gone.aliases} - {*kept.aliases}
    ids = set((memory.get(Page, gone.id) or gone).ids)

    def without_it(page: Page) -> Page:
        apart = (gone.id,) if page.id == kept.id and gone.id in kept.distinct_from else ()
        return with_aliases(page, [one for one in page.aliases if one not in gained]).but(
            absorbed=tuple(id for id in page.absorbed if id not in ids),
            distinct_from=tuple(dict.fromkeys([*page.distinct_from, *apart])),
        )

    holder, hidden_by = memory.get(Page, kept.id), ""
    while holder:  # the page that was kept may have been merged into another since
        memory.update(Page, holder.id, without_it)
        hidden_by, holder = holder.hidden_by, memory.get(Page, holder.merged_into)
    # If it was forgotten as a part of the other, it comes back with that.
    memory.update(Page, gone.id, lambda old: old.but(merged_into="", hidden_by=hidden_by))
    for other in (one for one in memory.erasable() if one.aliases):
        memory.update(Repair, other.id, lambda old: old.but(aliases=_without(old.aliases, gained)))


def _without(aliases: Mapping[str, Sequence[str]], gone: set[str]) -> dict[str, tuple[str, ...]]:
    return {page: tuple(one for one in names if one not in gone) for page, names in aliases.items()}


def heed_introduction(brain: Brain, note: Source) -> int:
    """Acts on a note that gives the owner's name or address. Returns how many sources it puts right."""
    if note.author or note.kind != "note" or note.from_outside or note.private:
        return 0
    addresses = [one[0] for one in EMAIL.finditer(note.visible)] if says(note.visible, "my_address") else []
    sources = [id for address in addresses[:1] for id in own_address(brain, address, note.learned)]
    sources += claim_namesake(brain, note.learned) if names_given(note) else []
    run_steps(brain, sources[:AT_ONCE], ["facts"])
    return len(sources)


def claim_namesake(brain: Brain, now: datetime) -> list[str]:
    """Takes the correspondent who has the owner's full name to be them. Returns the sources to read again."""
    memory, key = brain.memory, handle(brain.owner_names[0])
    guess = memory.get(Repair, claiming(GUESS, now).id)
    if guess and guess.before and not may_be_the_owner(guess.before[1].title, brain.owner_names[0]):
        _give_back(brain, guess)
    same = [page for page in memory.named([key]).get(key, []) if page.handles[0] == key] if key else []
    is_theirs = len(same) == 1 and same[0].addresses and (" " in key or not key.isascii())
    return claim(brain, same[0], claiming(same[0].id, now)) if is_theirs else []


def _give_back(brain: Brain, guess: Repair) -> None:
    """Undoes the guess at whose mailbox it was, and reads that mail again as somebody else's."""
    mistaken = guess.before[1]
    put_back(brain, guess)
    brain.memory.update(Page, guess.before[0].id, lambda old: old.but(addresses=guess.before[0].addresses))
    for source in brain.memory.every(Source):  # their facts are no longer filed under that page
        if mistaken.id in source.meant.values():
            understand(brain, source)
