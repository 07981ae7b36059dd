"""The record of what an undo has left to do, in shares that are small enough to wait for.

It is stored together with the repair's state, "undoing", and deleted together with "undone".
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Self

from core.memory.change import retrying
from core.memory.records import Page, Repair, Source, State
from core.memory.repository import Memory
from core.values import Frozen

SHARE = 50  # short notes
SHORT_NOTE = 500  # characters; a longer source counts for several
PREFIX = "undoing-"

Share = tuple[str, ...]  # sources


class Plan(Frozen):
    """The shares are shown newest first, and read again only once the last is in view.

    Read any sooner, "sent Ana the deck" would find no promise to keep.
    """

    repair: str
    hidden: tuple[Share, ...] = ()
    unread: tuple[Share, ...] = ()
    unveiled: dict[str, tuple[str, int]] = {}  # a named page of this share -> its `hidden_by` and its stamp

    @property
    def share(self) -> Share:
        """The one that is next."""
        return (*self.hidden, *self.unread)[0]

    @property
    def shows_the_last(self) -> bool:
        """Whether no words stay hidden after the next share."""
        return not self.hidden[1:]

    def after_its_share(self) -> Self:
        if not self.hidden:
            return self.but(unread=self.unread[1:], unveiled={})
        unread = self.unread if self.shows_the_last else (*self.unread, self.share)
        return self.but(hidden=self.hidden[1:], unread=unread, unveiled={})

    def is_at(self, other: "Plan") -> bool:
        return (self.hidden, self.unread) == (other.hidden, other.unread)


def begin(memory: Memory, repair: Repair) -> None:
    """Marks the repair as being undone, which keeps it from erasure, and plans the shares."""
    memory.add_missing(Repair, [repair])

    def attempt() -> None:
        stored, old = memory.get(Repair, repair.id) or repair, memory.get(State, PREFIX + repair.id)
        plan = _as_state(_plan(memory, stored))
        change = memory.change().replace(stored, stored.but(state="undoing"))
        (change.replace(old, plan) if old else change.add(plan)).commit()

    retrying(attempt)


def current(memory: Memory) -> Plan | None:
    """Gives the plan of an undo that is unfinished."""
    memory.stop_reusing_reads()
    return next((Plan.model_validate(one.value) for one in memory.starting_with(State, PREFIX)), None)


def is_current(memory: Memory, plan: Plan) -> bool:
    """Whether the plan's share is still the next one."""
    return _stored(memory, plan) is not None


def as_first_seen(memory: Memory, plan: Plan, pages: Sequence[Page]) -> list[Page] | None:
    """Gives the share's pages as hidden as its first run found them, and records that for a later run.

    Gives None if another worker has finished the share.
    """
    hidden = {page.id: (page.hidden_by, page.stamp) for page in pages if page.hidden_by and page.handles}

    def attempt() -> dict[str, tuple[str, int]] | None:
        if not (state := _stored(memory, plan)):
            return None
        known = Plan.model_validate(state.value).unveiled
        if hidden.keys() - known.keys():
            memory.change().replace(state, _as_state(plan.but(unveiled=hidden | known))).commit()
        return hidden | known

    if (was := retrying(attempt)) is None:
        return None
    return [
        one.but(hidden_by=was[one.id][0], stamp=was[one.id][1]) if one.id in was else one for one in pages
    ]


def advance(memory: Memory, plan: Plan) -> None:
    """Records that the plan's share is done, and after the last one that the repair is undone.

    A plan whose repair isn't being undone, as a restored export may bring, is dropped.
    """

    def attempt() -> None:
        if not (state := _stored(memory, plan)):
            return
        change, repair = memory.change(), memory.get(Repair, plan.repair)
        if not (repair and repair.state == "undoing"):
            change.remove(state)
        elif (rest := plan.after_its_share()).hidden or rest.unread:
            change.replace(state, _as_state(rest))
        elif late := _shares(memory.hidden_by(repair.id, Source)):  # imported while its tombstones stood
            change.replace(state, _as_state(rest.but(hidden=late)))
        else:
            change.remove(state).replace(repair, repair.but(state="undone", aliases={}))
        change.commit()

    retrying(attempt)


def _plan(memory: Memory, repair: Repair) -> Plan:
    sources = {source.id: source for source in memory.hidden_by(repair.id, Source)}
    # An export may have caught it with some words in view, but not yet read or not yet on their pages.
    shown = [id for id, _ in repair.spans] if repair.state == "undoing" else []
    shown += [page.titled_by for page in memory.hidden_by(repair.id, Page)] if repair.is_taken_back else []
    sources |= memory.get_many(Source, shown)
    return Plan(repair=repair.id, hidden=_shares(list(sources.values())) or ((),))  # it may hide only a page


def _shares(sources: Sequence[Source]) -> tuple[Share, ...]:
    """Divides the sources, newest first. A page's revisions stay together, since they are compared."""
    revised, groups = {one.page for one in sources if one.replaced_by}, defaultdict[str, list[Source]](list)
    for source in sorted(sources, key=lambda one: one.said, reverse=True):
        groups[source.page if source.page in revised else source.id].append(source)
    shares, room = list[list[str]](), 0
    for group in groups.values():
        if room <= 0:
            shares, room = [*shares, []], SHARE
        shares[-1] += [source.id for source in group]
        room -= sum(1 + len(source.text) // SHORT_NOTE for source in group)
    return tuple(map(tuple, shares))


def _stored(memory: Memory, plan: Plan) -> State | None:
    state = memory.get(State, PREFIX + plan.repair)
    return state if state and Plan.model_validate(state.value).is_at(plan) else None


def _as_state(plan: Plan) -> State:
    return State(id=PREFIX + plan.repair, value=plan.model_dump(mode="json", exclude_defaults=True))
