"""Joining an exported brain to a live one, which may be empty, older, newer or another brain altogether.

Nothing that either holds is lost, and nothing that either has forgotten returns. A run that was
interrupted is finished by running it again.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from core.brain import Brain
from core.capture import tombstones
from core.capture.promises.updates import refresh_promise
from core.capture.tombstones import buried_in, inherit_tombstones
from core.memory.change import retrying
from core.memory.records import Fact, Hidden, Page, Receipt, Record, Repair, Source, State, Task, Tombstone
from core.repair import erasure, undo
from core.repair.hiding import hide
from core.upkeep.archive.format import WORKINGS, Snapshot
from core.values import Span

_PROGRESS = ("done", "undoing", "undone", "erased")
_HIDDEN: tuple[type[Record], ...] = (Page, Source, Fact)


def join(brain: Brain, snapshot: Snapshot) -> int:
    """Merges an exported brain into a live one. Returns how many sources were new to it."""
    undo.finish_undoing(brain)
    return _Join(brain, snapshot).run()


class _Join:
    def __init__(self, brain: Brain, snapshot: Snapshot) -> None:
        self.brain, self.memory, self.snapshot = brain, brain.memory, snapshot
        self.ours = {repair.id: repair for repair in self.memory.every(Repair)}
        self.theirs = {repair.id: repair for repair in snapshot.all(Repair)}
        self.our_news = _news(self.ours, self.theirs)
        self.their_news = _news(self.theirs, self.ours)
        # Where both hold a record, ours stands, unless the export is a later state of this same brain.
        self.superseded = (
            snapshot.id == brain.id
            and not self.our_news
            and _latest(snapshot.all(Source), self.theirs.values())
            > _latest(self.memory.every(Source), self.ours.values())
        )
        self.forgetting = Forgetting(brain, self.our_news)

    def run(self) -> int:
        lineages = (state for state in self.snapshot.all(State) if state.id == tombstones.STATE)
        former = [tombstones.Lineage(**state.value).brains for state in lineages]
        tombstones.descend_from(self.brain, [self.snapshot.id, *(id for ids in former for id in ids)])
        self.take_repairs()
        # Until the end, so that if the run is interrupted, the night's upkeep erases what it let in hidden.
        erased = [repair for repair in self.our_news if repair.state == "erased"]
        for repair in erased:
            self.put(repair.but(state="done"))
        self.take_pages()
        added = self.take_sources()
        self.memory.add_missing(Receipt, self.snapshot.all(Receipt))
        self.take_all(State)
        for kind in WORKINGS:
            self.take_all(kind)
        self.forgetting.apply()
        self.finish(self.our_news)
        self.finish(self.half_undone())
        return added

    def half_undone(self) -> list[Repair]:
        """Finds the undoings that were under way at some point while the export was being written."""
        return [
            repair
            for repair in self.memory.get_many(Repair, self.theirs).values()
            if repair.state == "undoing"
            or (repair.state == "undone" and any(self.memory.hidden_by(repair.id, one) for one in _HIDDEN))
        ]

    def take_repairs(self) -> None:
        undone = {one.id for one in [*self.ours.values(), *self.theirs.values()] if one.is_taken_back}
        stones = [stone for stone in self.snapshot.all(Tombstone) if stone.repair not in undone]
        self.memory.add_missing(Tombstone, stones)
        if self.memory.has_any(Source):
            forgetting = Forgetting(self.brain, self.their_news)
            for source in self.memory.every(Source) if forgetting else ():
                forgetting.note(source, forgetting.within(source))
            forgetting.apply()
            self.finish(self.their_news)
        for repair in self.their_news:
            self.put(repair)

    def finish(self, repairs: list[Repair]) -> None:
        for repair in repairs:
            if repair.is_taken_back and hides_words(repair.but(state="done")):
                undo.restore(self.brain, repair)
        if erased := [repair for repair in repairs if repair.state == "erased"]:
            erasure.erase(self.brain, erased)

    def take_pages(self) -> None:
        for page in sorted(self.snapshot.all(Page), key=lambda page: page.created):
            if self.superseded or not self.memory.get(Page, page.id):
                taken = self.memory.slugged([page.slug]).get(page.slug, page.id) != page.id
                self.put(page.but(slug=self.memory.free_slug(page.slug)) if taken else page)

    def take_sources(self) -> int:
        facts: dict[str, list[Fact]] = defaultdict(list)
        for fact in self.snapshot.all(Fact):
            facts[fact.source].append(fact)
        tasks = {task.id: task for task in self.snapshot.all(Task)}
        added = sum(
            self.take_source(one, facts[one.id], tasks.get(one.id)) for one in self.snapshot.all(Source)
        )
        for promise in {fact.target for fact in self.snapshot.all(Fact) if fact.target}:
            refresh_promise(self.memory, promise)
        return added

    def take_source(self, source: Source, facts: list[Fact], task: Task | None) -> bool:
        ours, forgotten = self.memory.get(Source, source.id), self.forgetting.within(source)
        screened = source.but(hidden=tuple(dict.fromkeys([*source.hidden, *forgotten])))
        facts = list(_hidden_with(screened, facts))
        if source.hidden:
            tombstones.inherit_tombstones(self.brain, source.text)
        if ours and ours.text and not self.superseded:
            # The hidden ones show which pages owe their existence to forgotten words.
            wanted = [fact for fact in facts if fact.hidden_by or (fact.pinned and _stands_in(ours, fact))]
            self.memory.add_missing(Fact, wanted)
            if source.replaced_by and not ours.replaced_by:
                self.put(ours.but(replaced_by=source.replaced_by))
                self.memory.add_missing(Task, [Task(id=ours.id, steps=("words", "facts"))])
            return False
        self.forgetting.note(source, forgotten)
        kept = {fact.id: fact for fact in facts}
        for old in self.memory.facts_of(source.id) if ours else ():
            if not _same(old, kept.get(old.id)):
                self.memory.delete(Fact, old.id)
        self.memory.add_missing(Fact, facts)
        self.memory.add_missing(Task, [task] if task else [])
        self.move_original(ours, screened)
        self.put(screened)  # last, because a source that is there counts as done
        return ours is None

    def move_original(self, ours: Source | None, theirs: Source) -> None:
        if ours and ours.original and ours.original != theirs.original:
            self.memory.delete_file(ours.original)
        if read := self.snapshot.files.get(theirs.original):
            self.memory.put_file(theirs.original, read())

    def take_all(self, kind: type[Record]) -> None:
        theirs = {record.id: record for record in self.snapshot.all(kind)}
        for ours in list(self.memory.every(kind)) if self.superseded else ():
            if ours.id in theirs:
                self.put(theirs[ours.id])
            elif kind in WORKINGS:
                self.memory.delete(kind, ours.id)
        self.memory.add_missing(kind, list(theirs.values()))

    def put(self, record: Record) -> None:
        def attempt() -> None:
            if not (old := self.memory.get(type(record), record.id)):
                self.memory.change().add(record).commit()
            elif not _same(old, record):
                self.memory.change().replace(old, record).commit()

        retrying(attempt)


def _news(these: dict[str, Repair], others: dict[str, Repair]) -> list[Repair]:
    """Returns the repairs that the other side lacks, or knows only at an earlier stage."""
    return [
        repair
        for id, repair in these.items()
        if id not in others or _PROGRESS.index(repair.state) > _PROGRESS.index(others[id].state)
    ]


def _latest(sources: Iterable[Source], repairs: Iterable[Repair]) -> datetime:
    moments = [*(source.learned for source in sources), *(repair.at for repair in repairs)]
    return max(moments, default=datetime.min.replace(tzinfo=UTC))


def _hidden_with(source: Source, facts: list[Fact]) -> Iterator[Fact]:
    for fact in facts:
        repair = next((one.repair for one in source.hidden if one.span.overlaps(fact.span)), "")
        yield fact.but(hidden_by=fact.hidden_by or repair)


def _stands_in(source: Source, fact: Fact) -> bool:
    return source.live and fact.span.of(source.visible) == fact.quote


def _same(one: Record, other: Record | None) -> bool:
    return other is not None and one.model_dump(exclude={"blob"}) == other.model_dump(exclude={"blob"})


class Forgetting:
    """Applies one copy's forgettings and corrections to the sources of a copy that lacks them.

    Their tombstones must be in the brain already.
    """

    def __init__(self, brain: Brain, repairs: Iterable[Repair]) -> None:
        self._brain = brain
        self._repairs = {repair.id: repair for repair in repairs if hides_words(repair)}
        self._named: dict[str, list[Hidden]] = defaultdict(list)
        self._found: dict[str, list[tuple[str, Span]]] = defaultdict(list)
        for repair in self._repairs.values():
            for source, span in repair.spans:
                self._named[source].append(Hidden(span, repair.id))

    def __bool__(self) -> bool:
        return bool(self._repairs)

    def within(self, source: Source) -> list[Hidden]:
        """Finds what must go from a source: spans that a repair names, and repeats of its sentences."""
        named = self._named.get(source.id, [])
        repeats = [one for one in self._repeats(source) if not any(one.span.overlaps(n.span) for n in named)]
        return [one for one in [*named, *repeats] if one.span.of(source.text).strip()]

    def note(self, source: Source, spans: Iterable[Hidden]) -> None:
        """Records spans of a source for `apply` to hide."""
        for span, repair in spans:
            self._found[repair].append((source.id, span))

    def apply(self) -> None:
        """Hides the noted spans, and with them the titles, tags and pages that only they gave."""
        for repair in self._repairs.values():
            hide(self._brain, repair.but(spans=tuple(self._found[repair.id])))

    def _repeats(self, source: Source) -> Iterable[Hidden]:
        if not self._repairs:
            return
        inherit_tombstones(self._brain, source.text)
        for part in buried_in(self._brain, source.text):
            repair = self._repairs.get(part.repair)
            # Saying a thing again after forgetting it is meant. A file that brings it back is not.
            if repair and (source.origin or source.learned <= repair.at):
                yield part


def hides_words(repair: Repair) -> bool:
    """Whether a repair is a forgetting or a correction that hasn't been undone."""
    return repair.kind in ("forget", "correct") and not repair.is_taken_back
