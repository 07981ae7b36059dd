"""Reading one brain. Every look-up follows a key or a pointer; only `every` and `listing` walk the brain."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from copy import copy
from datetime import UTC, date, datetime, timedelta
from functools import partial
from heapq import nlargest
from itertools import count, islice
from typing import TypeVar

from core.errors import Conflict
from core.memory import keys
from core.memory.directory import Register
from core.memory.migrations import FORMAT, OLD_MARKS, REREADING, Progress, refuse_newer
from core.memory.named_pages import Namesakes
from core.memory.record_access import BATCH, R, RecordAccess
from core.memory.records import (
    Fact,
    Finding,
    Page,
    Repair,
    Review,
    Reviewer,
    Source,
    Stamped,
    Summary,
)
from core.ports.storage import ABSENT, MAX_WRITES, Item, Json, Write

S = TypeVar("S", bound=Stamped)

NAMESAKES = 20  # the newest pages with one name that are considered
COMMON = 30  # open promises; a word that so many share tells none of them apart


class Memory(RecordAccess):
    """Reads one brain's records, and starts the changes that write them."""

    def open(self) -> None:
        """Marks a new brain with the format, upgrades an older one and refuses a newer one."""
        if marker := self._store.get(self.brain, [keys.FORMAT]).get(keys.FORMAT):
            refuse_newer(marker.value["format"])
            if marker.value["format"] < FORMAT:
                self._upgrade(marker)
        else:
            with suppress(Conflict):
                self._store.commit(self.brain, [Write(keys.FORMAT, {"format": FORMAT}, ABSENT)])

    def _upgrade(self, marker: Item) -> None:
        """Writes the pointers that format 1 lacked. Records upgrade as they are read."""
        for items in self._batches(keys.OPEN_PROMISES):
            for fact in self.get_many(Fact, (keys.id_in(item.key) for item in items)).values():
                self._store.commit(self.brain, [Write(key, {}) for key in keys.pointers(fact)])
        for source in (one for one in self._events() if one.ends):
            self._store.commit(self.brain, [Write(key, {}) for key in keys.pointers(source)])
        for work in (OLD_MARKS, REREADING):
            self.set_state(work, Progress(after=""))
        with suppress(Conflict):  # another process has done the same
            self._store.commit(self.brain, [Write(keys.FORMAT, {"format": FORMAT}, marker.version)])

    def _events(self) -> Iterator[Source]:
        """The sources of the pages held since a year ago, which is as far back as an agenda looks."""
        since = keys.held(datetime.now(UTC).date() - timedelta(days=365))
        return (one for item in self._walk(keys.HELD, since) for one in self.sources_of(keys.id_in(item.key)))

    @property
    def whole(self) -> "Memory":
        """All of the brain, where this is a view of a part of it."""
        return self

    def beside(self, brain: str) -> "Memory":
        """Gives the Memory of another brain in the same Store."""
        other = copy(self)
        other.brain = brain
        return other

    def register(self) -> Register:
        return Register(self._store)

    # Pages

    def pages(self, ids: Iterable[str]) -> dict[str, Page]:
        """The live page that each id stands for, once merges are followed."""
        found = self.get_many(Page, ids)
        if merged := {id: page.merged_into for id, page in found.items() if page.merged_into}:
            targets = self.pages(merged.values())
            found |= {id: targets[target] for id, target in merged.items() if target in targets}
        return {id: page for id, page in found.items() if page.live}

    def page(self, id: str) -> Page | None:
        return self.pages([id]).get(id)

    def slugged(self, slugs: Iterable[str]) -> dict[str, str]:
        """The id of the page that holds each slug, whether or not that page is live."""
        wanted = {keys.slug(slug): slug for slug in slugs}
        items = self._store.get(self.brain, list(wanted)) if wanted else {}
        return {wanted[key]: item.value["page"] for key, item in items.items()}

    def free_slug(self, slug: str) -> str:
        """Gives the slug if no page has it, or else the first free one of slug-2, slug-3 and so on."""
        for first in count(1, 8):
            options = [slug if n == 1 else f"{slug}-{n}" for n in range(first, first + 8)]
            taken = self.slugged(options)
            if free := [option for option in options if option not in taken]:
                return free[0]
        raise AssertionError

    def named(self, handles: Iterable[str]) -> Mapping[str, list[Page]]:
        """The live pages that go by each folded name, oldest first."""
        return Namesakes(self._holders_of(handles), partial(self.get_many, Page))

    def expect_named(self, handles: Iterable[str]) -> None:
        """Looks these names up now, and has the pages that are alone in theirs come with the next read."""
        self.expect(Page, (ids[0] for ids in self._holders_of(handles).values() if len(ids) == 1))

    def _holders_of(self, handles: Iterable[str]) -> dict[str, list[str]]:
        wanted = {keys.handle(handle): handle for handle in handles}
        items = self._store.get(self.brain, list(wanted)) if wanted else {}
        return {wanted[key]: item.value["pages"][-NAMESAKES:] for key, item in items.items()}

    def names_from(self, opening: str, limit: int) -> list[str]:
        """The folded names that begin with these letters."""
        items = self._store.scan(self.brain, keys.handle(opening), limit=limit)
        return [item.key.removeprefix(keys.handle("")) for item in items]

    def listing(self, type: str = "") -> Iterator[Json]:
        """The slug, title and type of every live page."""
        return (item.value for item in self._walk(keys.listed(type)))

    def has_pages(self, type: str) -> bool:
        return bool(self._store.scan(self.brain, keys.listed(type), limit=1))

    def tagged(self, tag: str, limit: int | None = None) -> list[Page]:
        return self._follow(Page, [keys.tagged(tag)], limit)

    def addressed(self, addresses: Iterable[str]) -> list[Page]:
        """The live people with any of these addresses, which are given as fingerprints."""
        found = self._follow(Page, [keys.addressed(address) for address in addresses])
        return list({page.id: page for page in self.pages(page.id for page in found).values()}.values())

    def held_on(self, day: date) -> list[Page]:
        """Gives the pages of the meetings held that day."""
        return self._follow(Page, [keys.held(day)])

    def has_meetings(self) -> bool:
        return bool(self._store.scan(self.brain, keys.HELD, limit=1))

    def held_from(self, day: date, limit: int, backwards: bool = False) -> list[Page]:
        """Gives the pages of the meetings held on that day and after it, or before it. Nearest first."""
        after = keys.held(day) + "~" * backwards
        items = self._store.scan(self.brain, keys.HELD, after=after, limit=limit, reverse=backwards)
        return list(self.get_many(Page, (keys.id_in(item.key) for item in items)).values())

    # Sources and facts, newest first

    def read_from(self, origin: str) -> Source | None:
        """Gives the latest revision of the source read from a file's location, given as a fingerprint."""
        return next(iter(self._follow(Source, [keys.read_from(origin)], 1)), None)

    def lasting_until(self, day: date, limit: int) -> list[Source]:
        """The events of several days that end on that day or later, the soonest to end first."""
        items = self._store.scan(self.brain, keys.LASTING, after=keys.lasting(day), limit=limit)
        return list(self.get_many(Source, (keys.id_in(item.key) for item in items)).values())

    def recurring(self, day: date, months: Iterable[int] = ()) -> list[Source]:
        """The series that go on until that day or later. Of the yearly ones, only those of these months."""
        items = self.each(
            lambda prefix: self._store.scan(self.brain, prefix, after=f"{prefix}{day}"),
            map(keys.recurring, sorted({0, *months})),
        )
        return list(self.get_many(Source, (keys.id_in(item.key) for item in items)).values())

    def awaited(self, limit: int) -> list[Source]:
        """The meetings that nobody has attended yet, earliest first."""
        items = self._store.scan(self.brain, keys.AWAITED, limit=limit)
        return list(self.get_many(Source, (keys.id_in(item.key) for item in items)).values())

    def sources_of(self, page: str, limit: int | None = None) -> list[Source]:
        return self._follow(Source, [keys.sources_of(page)], limit)

    def private_facts(self, page: Page) -> list[Fact]:
        return self._follow(Fact, [keys.guarding(id, Fact) for id in page.ids])

    def private_sources(self) -> Iterator[Source]:
        ids = (keys.id_in(item.key) for item in self._walk(keys.GUARDED) if keys.guards_a_source(item.key))
        while batch := list(islice(ids, BATCH)):
            yield from self.get_many(Source, batch).values()

    def facts_of(self, *sources: str) -> list[Fact]:
        """Gives the sources' facts in the order of the text, hidden ones included."""
        return sorted(self._follow(Fact, list(map(keys.facts_of, sources))), key=lambda fact: fact.span)

    def has_facts(self, source: str, count: int) -> bool:
        """Whether the source has at least `count` facts."""
        return len(self._store.scan(self.brain, keys.facts_of(source), limit=count)) == count

    def timeline(self, page: Page, limit: int | None = None) -> list[Fact]:
        """Gives the facts about a page, newest first."""
        return self._facts([keys.timeline(id) for id in page.ids], limit)

    def timeline_until(self, page: Page, day: date, limit: int) -> list[Fact]:
        """Gives the newest facts about a page up to that day.

        It skips the calendar's future entries, which would otherwise be all that is newest.
        """

        def ahead(prefix: str) -> list[Item]:
            return self._store.scan(self.brain, prefix, after=f"{prefix}{day}~")

        prefixes = [keys.timeline(id) for id in page.ids]
        self.read_ahead(partial(self.each, ahead, prefixes), partial(self._pointers, prefixes, limit))
        facts = self.timeline(page, limit + len(self.each(ahead, prefixes)))
        return [fact for fact in facts if fact.day <= day][:limit]

    def timeline_from(self, page: Page, day: date, limit: int) -> list[Fact]:
        """Gives the facts about a page on that day and the nearest after it, which are the calendar's."""
        items = self.each(
            lambda prefix: self._store.scan(self.brain, prefix, after=f"{prefix}{day}", limit=limit),
            map(keys.timeline, page.ids),
        )
        return list(self.get_many(Fact, (keys.id_in(item.key) for item in items)).values())

    def loose(self, handles: Iterable[str], limit: int | None = None) -> list[Fact]:
        """Facts that used one of these names before it had a page."""
        return self._facts([keys.loose(handle) for handle in handles], limit)

    def giving(self, addresses: Iterable[str], limit: int) -> list[Fact]:
        """The facts that give one of these phone numbers or email addresses, which are given as hashes."""
        return self._facts([keys.giving(address) for address in addresses], limit)

    def outgoing(self, page: Page, predicate: str = "", limit: int | None = None) -> list[Fact]:
        """Gives the facts that have the page as their subject, newest first."""
        return self._facts([keys.outgoing(id, predicate) for id in page.ids], limit)

    def incoming(self, page: Page, predicate: str = "", limit: int | None = None) -> list[Fact]:
        """Gives the facts that have the page as their object, newest first."""
        return self._facts([keys.incoming(id, predicate) for id in page.ids], limit)

    def open_promises(self, page: Page | None = None, limit: int | None = None) -> list[Fact]:
        return self._facts([keys.open_with(id) for id in page.ids] if page else [keys.OPEN_PROMISES], limit)

    def count_open(self) -> int:
        return len(self._store.scan(self.brain, keys.OPEN_PROMISES))

    def open_by(self, day: date) -> list[Fact]:
        """The open promises that may be due by that day: those that were first due by then, or were moved."""
        items = self._store.scan(self.brain, keys.DEADLINES, after=keys.deadline(day) + "~", reverse=True)
        return self._still_open(keys.id_in(item.key) for item in items)

    def repeating(self) -> list[Fact]:
        """The open promises that come round."""
        return self._facts([keys.REPEATING], None)

    def open_like(self, text: str, limit: int) -> list[Fact]:
        """The open promises, of any age, that share the most with the text. Rare words count for more."""
        weights: dict[str, float] = defaultdict(float)
        prefixes = keys.open_worded(text)[: 2 * keys.STEMS]
        for items in self.together(
            *(partial(self._store.scan, self.brain, prefix, limit=COMMON) for prefix in prefixes)
        ):
            for item in items if len(items) < COMMON else ():
                weights[keys.id_in(item.key)] += 1 / len(items)
        return self._still_open(nlargest(limit, weights, key=weights.__getitem__))

    def _still_open(self, ids: Iterable[str]) -> list[Fact]:
        return [one for one in self.get_many(Fact, ids).values() if not (one.settled or one.hidden_by)]

    def due_on(self, day: date) -> list[Fact]:
        """Promises due that day or made then with no date, and updates that moved one to it."""
        return self._facts([keys.due(day)], None)

    def updates_of(self, promise: str) -> list[Fact]:
        """Gives the facts that keep, drop or move a promise, newest first."""
        return self._facts([keys.updates_of(promise)], None)

    def unclear(self, limit: int | None = None) -> list[Fact]:
        """Facts that wait for somebody to say which of several people they mean."""
        return self._facts([keys.UNCLEAR], limit)

    def between(self, first: date, last: date, limit: int) -> list[Fact]:
        """Gives the newest facts dated from `first` to `last` inclusive, leaving out the web's."""
        end = keys.days(min(last, date.max - timedelta(days=1)) + timedelta(days=1))
        items = self._store.scan(self.brain, keys.days(), after=end, limit=limit, reverse=True)
        ids = [keys.id_in(item.key) for item in items if item.key >= keys.days(first)]
        return list(self.get_many(Fact, ids).values())

    def expired(self, now: datetime, limit: int) -> list[Source]:
        """Sources that have outlived their time and are still in view, the earliest first."""
        items = self._store.scan(self.brain, keys.EXPIRING, limit=limit)
        ids = [keys.id_in(item.key) for item in items if item.key < keys.expiring(now) + "~"]
        return list(self.get_many(Source, ids).values())

    # Changes

    def changed(self, kind: type[S], stamp: int, place: str = "") -> Iterator[tuple[str, S]]:
        """Yields pages or facts in the order of their last change, each with its place within its stamp.

        It begins after `place` in `stamp`, or with no place after the whole stamp.
        """
        for items in self._batches(keys.changed(kind), keys.changed(kind, stamp) + (place or "~")):
            for record in self._as_stamped(kind, items):
                yield keys.change_of(record).removeprefix(keys.changed(kind, record.stamp)), record

    def newest(self, kind: type[S]) -> Iterator[S]:
        """Yields pages or facts, the last one changed first."""
        for items in self._batches(keys.changed(kind), reverse=True):
            yield from self._as_stamped(kind, items)

    # What the scheduled jobs work from

    def to_review(self, job: Reviewer, limit: int = MAX_WRITES) -> list[Review]:
        items = self._store.scan(self.brain, keys.record(Review, f"{job}-"), limit=limit)
        return [self._decode(Review, item) for item in items]

    def reviewed(self, flags: Iterable[Review]) -> None:
        """Clears the flags that a job has dealt with."""
        if writes := [Write(keys.record(Review, flag.id), None) for flag in flags]:
            self._store.commit(self.brain, writes)

    def unsettled(self, limit: int | None = None) -> list[Finding]:
        """Gives the night's findings that still wait for a person, newest first."""
        return self._follow(Finding, [keys.UNSETTLED], limit)

    def occasions(self, day: str) -> list[Summary]:
        """Gives the summaries with something to bring up on a day, such as "03-14"."""
        return self._follow(Summary, [keys.occasion(day)])

    # Repairs

    def erasable(self) -> list[Repair]:
        """Repairs whose hidden words are still stored, newest first."""
        return self._follow(Repair, [keys.ERASABLE])

    def hidden_by(self, repair: str, kind: type[R]) -> list[R]:
        return self._follow(kind, [keys.hidden_by(repair, kind)])

    def _facts(self, prefixes: list[str], limit: int | None) -> list[Fact]:
        facts = self._follow(Fact, prefixes, limit)
        facts.sort(key=lambda one: (not one.is_undated, one.day, one.said, -one.span.start), reverse=True)
        return facts[:limit]

    def _as_stamped(self, kind: type[S], pointers: list[Item]) -> list[S]:
        """Reads the records that entries on the list of changes point to.

        One that has changed again meanwhile is left for its later place.
        """
        found = self.get_many(kind, (keys.id_in(item.key) for item in pointers))
        places = {keys.change_of(record): record for record in found.values()}
        return [places[item.key] for item in pointers if item.key in places]
