"""The owner's own operations: export, restore and the night's upkeep.

An export holds private and hidden words, so none of these is for agents or tokens.
"""

from dataclasses import replace
from datetime import datetime
from typing import IO, Annotated

from pydantic import BaseModel, ConfigDict, SkipValidation

from core.agents.operations.definition import operation
from core.brain import Brain
from core.errors import BadInput, Unavailable
from core.memory.heartbeats import PhaseResult
from core.memory.records import Source, Tombstone
from core.search.indexing import Coverage, catch_up, read_coverage, write_coverage
from core.upkeep.archive.format import Manifest, Snapshot, pack, unpack
from core.upkeep.archive.restoration import join
from core.upkeep.night.routine import run_night


class Archive(BaseModel):
    model_config = ConfigDict(arbitrary_types_allowed=True)

    file: Annotated[IO[bytes], SkipValidation]  # with its originals, an archive may not fit in memory


class Exported(BaseModel):
    brains: int
    pages: int
    sources: int
    facts: int


@operation(Archive, writes=False)
def export(brain: Brain, request: Archive, now: datetime) -> Exported:
    """Packs the brain into one archive. The owner's also holds every other brain, and who may use them."""
    register, manifest = brain.memory.register(), Manifest(exported=now, main=brain.id)
    if register.is_owners(brain.id):
        manifest.holders = register.holders()
        manifest.directory = {key: dict(value) for key, value in register.entries().items()}
    ids = sorted({brain.id, *manifest.holders.values()})
    manifest = pack(manifest, [brain.memory.beside(id) for id in ids], request.file)
    totals = {
        kind: sum(counts[kind] for counts in manifest.counts.values())
        for kind in ("pages", "sources", "facts")
    }
    return Exported(brains=len(ids), **totals)


class Restored(BaseModel):
    brains: int
    sources: int
    added: int  # sources that weren't there before
    warning: str = ""


@operation(Archive, writes=True)
def restore(brain: Brain, request: Archive, now: datetime) -> Restored:
    """Adds what an export holds, keeps out what has been forgotten since, and rebuilds the index."""
    manifest, snapshots = unpack(request.file)
    register = brain.memory.register()
    if manifest.holders and not register.is_owners(brain.id):
        raise BadInput("This export holds a whole installation, so only the owner can restore it.")
    targets = [_target(brain, manifest, snapshot) for snapshot in snapshots]
    added = sum(join(target, snapshot) for target, snapshot in zip(targets, snapshots, strict=True))
    for key, value in manifest.directory.items():
        register.add(key, value)
    for target in targets:
        write_coverage(target, Coverage.nothing(read_coverage(target).space))
    warning = ""
    for target in targets:
        try:
            catch_up(target)
        except Unavailable as error:
            warning = f"Search works by keyword, and `farley dream` will finish the index: {error}"
    sources = sum(len(snapshot.all(Source)) for snapshot in snapshots)
    return Restored(brains=len(snapshots), sources=sources, added=added, warning=warning)


def _target(brain: Brain, manifest: Manifest, snapshot: Snapshot) -> Brain:
    """Chooses the brain that a snapshot is restored into, and assigns its holders to it.

    Where its holder has stored nothing yet, a brain keeps its id, on which receipts and links depend.
    """
    if not manifest.holders:
        return brain
    register, memory = brain.memory.register(), brain.memory
    holders = [holder for holder, id in manifest.holders.items() if id == snapshot.id]
    present = (memory.beside(id) for id in map(register.brain_of, sorted(holders)) if id)
    used = next((one for one in present if one.has_any(Source) or one.has_any(Tombstone)), None)
    target = used or memory.beside(snapshot.id)
    for holder in holders:
        register.assign(holder, target.brain)
    return replace(brain, memory=target, owner_name=brain.owner_name if snapshot.id == manifest.main else "")


class Nothing(BaseModel):
    pass


class Night(BaseModel):
    phases: list[PhaseResult]


@operation(Nothing, writes=True)
def dream(brain: Brain, request: Nothing, now: datetime) -> Night:
    """Runs the night's upkeep: erases what was forgotten a week ago, and catches up on pending work."""
    return Night(phases=run_night(brain, now))
