"""The archive: a ZIP file with a manifest and, for each brain, its records as JSON lines and its files."""

import json
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import IO, Annotated, Any, TypeVar
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from pydantic import BaseModel, StringConstraints

from core.errors import BadInput, NewerFormat, NotFound, TooLarge
from core.memory.migrations import FORMAT, refuse_newer, upgraded
from core.memory.records import (
    Dossier,
    Fact,
    Finding,
    Lookup,
    Page,
    Receipt,
    Record,
    Repair,
    Review,
    Source,
    State,
    Summary,
    Task,
    Tombstone,
)
from core.memory.repository import Memory
from core.ports.storage import Json
from core.search.indexing import STATE as INDEX_STATE

R = TypeVar("R", bound=Record)
BrainId = Annotated[str, StringConstraints(pattern=r"^[\w-]{1,64}$")]

VERSION = 1
MAX_BYTES = 4 * 1024**3  # of the records unpacked, and of any one file: each is held in memory
MANIFEST = "manifest.json"
# What the scheduled jobs keep for themselves. Nothing else depends on these.
WORKINGS: tuple[type[Record], ...] = (Review, Summary, Finding, Lookup, Dossier)
KINDS: tuple[type[Record], ...] = (Page, Source, Fact, Repair, Tombstone, Task, Receipt, State, *WORKINGS)


class Manifest(BaseModel):
    farley_export: int = VERSION
    record_format: int = FORMAT
    exported: datetime
    main: BrainId  # the brain that asked for it
    holders: dict[str, BrainId] = {}
    directory: dict[str, dict[str, Any]] = {}
    counts: dict[BrainId, dict[str, int]] = {}


@dataclass(frozen=True, slots=True)
class Snapshot:
    """One brain as it was exported."""

    id: str
    records: dict[type[Record], list[Any]]
    files: dict[str, Callable[[], bytes]]  # the originals, by name

    def all(self, kind: type[R]) -> list[R]:
        return self.records[kind]


def pack(manifest: Manifest, memories: Sequence[Memory], file: IO[bytes]) -> Manifest:
    """Writes the brains to an archive, and returns the manifest with their counts of records.

    The same records give the same bytes in each file, whichever back end holds them.
    """
    counts = dict[str, dict[str, int]]()
    with ZipFile(file, "w") as archive:
        for memory in memories:
            counts[memory.brain] = {
                _plural(kind): _write(archive, _path(memory.brain, kind), _portable(memory, kind))
                for kind in KINDS
            }
            _write_files(archive, memory)
        manifest = manifest.model_copy(update={"counts": counts})
        archive.writestr(_member(MANIFEST), manifest.model_dump_json(indent=2))
    return manifest


def unpack(file: IO[bytes]) -> tuple[Manifest, list[Snapshot]]:
    """Reads an archive's manifest and brains. The file must stay open, as originals are read later.

    All of it is checked here, so that a damaged archive changes nothing.
    """
    try:
        archive = ZipFile(file)
        _check_size(archive)
        manifest = _manifest(json.loads(archive.read(MANIFEST)))
        if archive.testzip():
            raise BadZipFile
        return manifest, [_snapshot(archive, manifest, id) for id in manifest.counts]
    except (BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError, RuntimeError):
        raise BadInput(
            "This is not a Farley export, or it is damaged. Nothing was changed. Make a new one with "
            "`farley export`, or bring in other files with `farley import`."
        ) from None


def _check_size(archive: ZipFile) -> None:
    """Raises TooLarge if the unpacked records, or any one file, would exceed MAX_BYTES.

    Originals are stored as they are, so only the records can unpack to more than the archive's size.
    """
    members = archive.infolist()
    packed = sum(one.file_size for one in members if one.file_size > one.compress_size)
    if max([packed, *(one.file_size for one in members)]) > MAX_BYTES:
        raise TooLarge(f"The export's records unpack to more than the limit of {MAX_BYTES // 1024**3} GB.")


def _snapshot(archive: ZipFile, manifest: Manifest, brain: str) -> Snapshot:
    records = {kind: _read(archive, manifest, brain, kind) for kind in KINDS}
    present, folder = set(archive.namelist()), _files_of(brain)
    names = [one.original for one in records[Source] if isinstance(one, Source) and one.original]
    files = {name: partial(archive.read, folder + name) for name in names if folder + name in present}
    return Snapshot(brain, records, {**files})


def _manifest(stated: dict[str, Any]) -> Manifest:
    if stated["farley_export"] > VERSION:
        raise NewerFormat(
            f"This export has version {stated['farley_export']} and this Farley reads up to {VERSION}. "
            "Upgrade Farley. Nothing was changed."
        )
    refuse_newer(stated["record_format"])
    return Manifest.model_validate(stated)


def _portable(memory: Memory, kind: type[Record]) -> Iterator[Json]:
    """Yields the records of one kind as JSON, without what belongs to one back end.

    That is where a long text lies, and how far the index has got.
    """
    for record in memory.every(kind):
        if not (kind is State and record.id == INDEX_STATE):
            yield record.model_dump(mode="json", exclude_defaults=True, exclude={"blob"})


def _write(archive: ZipFile, path: str, records: Iterable[Json]) -> int:
    count = 0
    with archive.open(_member(path), "w", force_zip64=True) as file:
        for record in records:
            file.write(json.dumps(record, ensure_ascii=False, sort_keys=True).encode() + b"\n")
            count += 1
    return count


def _write_files(archive: ZipFile, memory: Memory) -> None:
    for name in (source.original for source in memory.every(Source) if source.original):
        with suppress(NotFound):  # its import was interrupted
            archive.writestr(ZipInfo(_files_of(memory.brain) + name), memory.file(name))


def _read(archive: ZipFile, manifest: Manifest, brain: str, kind: type[R]) -> list[R]:
    with archive.open(_path(brain, kind)) as file:
        stored = (json.loads(line) | {"format": manifest.record_format} for line in file)
        records = [kind.model_validate(upgraded(kind.__name__, one)) for one in stored]
    if len(records) != manifest.counts[brain][_plural(kind)]:
        raise ValueError("records are missing")
    return records


def _member(path: str) -> ZipInfo:
    member = ZipInfo(path)
    member.compress_type = ZIP_DEFLATED
    return member


def _path(brain: str, kind: type[Record]) -> str:
    return f"brains/{brain}/{_plural(kind)}.jsonl"


def _files_of(brain: str) -> str:
    return f"brains/{brain}/files/"


def _plural(kind: type[Record]) -> str:
    return f"{kind.__name__.lower()}s".replace("ys", "ies")
