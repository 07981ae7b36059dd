"""Importing files and web addresses.

All are saved and made searchable first, and only then read for facts.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from pydantic import BaseModel, Field

from core.brain import Brain
from core.capture.imports.bookmarks import keep_bookmark
from core.capture.imports.chats import days_of
from core.capture.imports.document_pages import Keeper, keep_document
from core.capture.imports.note_batches import is_plain_note, keep_new_notes
from core.capture.imports.private_copies import Confidences
from core.capture.links import links_in
from core.capture.owner import take_own_address
from core.capture.private_notes import withhold
from core.capture.provenance import slug_in
from core.capture.reading import is_read_in_part
from core.capture.saving import save
from core.capture.spending import metered
from core.capture.steps import BATCH, run_steps
from core.capture.transcriptions import Pieces
from core.errors import BadInput, Unavailable
from core.facts.claims import SHORT
from core.memory.records import Page, Source, derived_id
from core.ports.documents import Document, Reader

_FIRST = {"contact": 0, "mail": 1}


@dataclass(frozen=True, slots=True)
class File:
    """A file to import, whose bytes are read only when they are needed."""

    path: str  # as it is reported
    name: str  # its path within the folder that was given, with "/" between parts
    origin: str  # where it really is, which tells apart two files with one name
    read: Callable[[], bytes]  # raises BadInput
    private: bool = False  # whatever it says itself


class Imported(BaseModel):
    path: str
    slugs: list[str]
    repairs: list[str] = []
    unchanged: bool = False  # the brain had all of it already
    private: bool = False  # some or all of it is hidden from agents
    read_in_part: bool = False  # it is longer than is read for facts; all of it can be searched
    sources: list[str] = Field(default=[], exclude=True)
    long_sources: list[str] = Field(default=[], exclude=True)  # those that may meet a limit for facts


class Skipped(BaseModel):
    path: str
    reason: str


class Report(BaseModel):
    imported: list[Imported] = []
    skipped: list[Skipped] = []
    pending: int = 0  # sources with steps that failed; `dream` tries those again
    warning: str = ""
    owner: str = ""  # who it took the mail's owner to be, or a question if it can't tell


def import_files(
    brain: Brain,
    reader: Reader,
    files: Iterable[File],
    now: datetime,
    progress: Callable[[int, int], None] | None = None,
    tick: Callable[[], object] = bool,
) -> Report:
    """Imports files and reports on each. A bad file is skipped and the rest go on.

    While saving, `tick` is called for each page and each slow piece. Then `progress` is told how many
    sources are done, of how many.
    """
    saver = _Saver(brain, reader, now, tick)
    for file in files:
        saver.add(file)
    saver.keep_notes()
    saver.report.owner = take_own_address(brain, _loaded(brain, saver.sources), now)
    saver.report.pending, saver.report.warning = finish(brain, saver.sources, progress)
    for imported in saver.report.imported:
        imported.read_in_part = any_read_in_part(brain, imported.long_sources)
    return saver.report


def save_file(
    brain: Brain, reader: Reader, file: File, now: datetime, pieces: Pieces
) -> tuple[Imported, list[str]]:
    """Reads and saves one file. Returns its report, and the sources to pass to `finish`.

    After Unavailable or Unfinished, another try resumes the reading.
    """
    return _save(brain, file, _read(reader, file, pieces), now, pieces, Confidences(brain, now))


def save_document(brain: Brain, document: Document, now: datetime) -> list[str]:
    """Saves what a feed has read, with its parts. Returns the sources to pass to `finish`."""
    file = File("", "", "", bytes)
    return [id for part in _pages_in(brain, document) for id in _keep(brain, file, part, now, False)[1]]


def any_read_in_part(brain: Brain, sources: Iterable[str]) -> bool:
    """Whether any of these sources is too long for all of it to be read for facts."""
    found = (brain.memory.get(Source, id) for id in sources)
    return any(is_read_in_part(brain.memory, one) for one in found if one and not one.replaced_by)


class _Saver:
    """Saves the files of one import, holding plain notes back until there are enough for a batch."""

    def __init__(self, brain: Brain, reader: Reader, now: datetime, tick: Callable[[], object]) -> None:
        self.brain, self.reader, self.now, self.tick = brain, reader, now, tick
        self.report, self.sources, self.confidences = Report(), list[str](), Confidences(brain, now)
        self.notes: list[tuple[File, Document, Pieces]] = []

    def add(self, file: File) -> None:
        pieces = Pieces(self.brain, tick=self.tick)
        with self.reporting(file):
            document = _read(self.reader, file, pieces)
            if is_plain_note(document) and not (file.private or self.confidences.are_in(document)):
                self.notes.append((file, document, pieces))
            else:
                self.keep_notes()
                self.record(*_save(self.brain, file, document, self.now, pieces, self.confidences))
        if len(self.notes) == BATCH:
            self.keep_notes()

    def keep_notes(self) -> None:
        brain, notes, self.notes = self.brain, self.notes, []
        keepers = [
            Keeper(brain, slug_in(brain, file.name, note), note, self.now, file.origin + note.path)
            for file, note, _ in notes
        ]
        kept = keep_new_notes(brain, keepers)
        for keeper, (file, note, pieces) in zip(keepers, notes, strict=True):
            with self.reporting(file):
                if keeper in kept:
                    page, source = kept[keeper]
                    pieces.tick()
                    pieces.discard()
                    self.record(_described(file, note, [page], [source], self.now), [source.id])
                else:
                    self.record(*_save(brain, file, note, self.now, pieces, self.confidences))

    def record(self, imported: Imported, sources: list[str]) -> None:
        self.report.imported.append(imported)
        self.sources += sources

    @contextmanager
    def reporting(self, file: File) -> Iterator[None]:
        try:
            yield
        except (BadInput, Unavailable) as error:
            self.report.skipped.append(Skipped(path=file.path, reason=str(error)))


def _read(reader: Reader, file: File, pieces: Pieces) -> Document:
    return pieces.read(lambda once: reader.read(file.name, file.read(), once))


def _save(
    brain: Brain, file: File, document: Document, now: datetime, pieces: Pieces, confidences: Confidences
) -> tuple[Imported, list[str]]:
    kept = []
    for part in _pages_in(brain, document):
        kept.append(_keep(brain, file, part, now, file.private or confidences.are_in(part)))
        pieces.tick()
    pieces.discard()
    ids = [id for _, own in kept for id in own]
    return _described(file, document, [page for page, _ in kept if page], _loaded(brain, ids), now), ids


def _loaded(brain: Brain, ids: Sequence[str]) -> Iterator[Source]:
    """A batch at a time, since a mailbox has too many to hold at once."""
    batches = (ids[first : first + BATCH] for first in range(0, len(ids), BATCH))
    return (one for batch in batches for one in brain.memory.get_many(Source, batch).values())


def _described(
    file: File, document: Document, pages: list[Page], sources: Iterable[Source], now: datetime
) -> Imported:
    slugs = list(dict.fromkeys(page.slug for page in pages))
    imported, is_new = Imported(path=file.path, slugs=slugs, repairs=list(document.repairs)), False
    for source in (one for one in sources if not one.replaced_by):
        is_new = is_new or source.learned == now
        imported.private = imported.private or source.private
        imported.sources.append(source.id)
        imported.long_sources += [source.id] if len(source.text) > SHORT else []
    imported.unchanged = bool(imported.sources) and not is_new
    return imported


def finish(
    brain: Brain, sources: list[str], progress: Callable[[int, int], None] | None = None
) -> tuple[int, str]:
    """Runs the sources' steps. Returns how many are still pending, and why."""
    brain, sources = metered(brain, datetime.now(UTC)), list(dict.fromkeys(sources))
    batches = [sources[first : first + BATCH] for first in range(0, len(sources), BATCH)]
    for batch in batches:
        run_steps(brain, batch, ["words"])
    errors: list[str] = []
    # Cards and mail say who is who, so they are read first.
    places = {one.id: (_FIRST.get(one.form, len(_FIRST)), one.said) for one in _loaded(brain, sources)}
    sources = sorted(places, key=places.__getitem__)
    for number, batch in enumerate(sources[first : first + BATCH] for first in range(0, len(sources), BATCH)):
        if progress:
            progress(number * BATCH, len(sources))
        errors += [one.error for one in run_steps(brain.reading_once(), batch).values() if one.pending]
    return len(errors), errors[-1] if errors else ""


def _pages_in(brain: Brain, document: Document) -> Iterator[Document]:
    alone = replace(document, parts=())
    yield from days_of(alone, brain.zone) if document.messages else [alone]
    for part in document.parts:
        yield from _pages_in(brain, part)


def _keep(
    brain: Brain, file: File, document: Document, now: datetime, private: bool
) -> tuple[Page | None, list[str]]:
    if document.form == "bookmark":
        return keep_bookmark(brain, document, now, private)
    slug, origin = slug_in(brain, file.name, document), file.origin + document.path
    return keep_document(brain, slug, document, now, origin, private=private)


def import_link(brain: Brain, url: str, now: datetime, private: bool = False) -> Imported | Skipped:
    """Saves a web address and fetches it at once. Returns Skipped if it is invalid or can't be read."""
    if len(links_in(url)) != 1:
        return Skipped(path=url, reason="it is not one valid http or https address. Check the link.")
    id = derived_id(brain.id, "imported link", url)
    saved = save(
        brain,
        Source(
            id=id, page="", kind="note", text=url, channel="import", said=now, learned=now, private=private
        ),
    )
    if private and (source := brain.memory.get(Source, saved.source)):  # it may have been here already
        withhold(brain, source)
    [article] = saved.articles
    progress = run_steps(brain, [saved.source, article])[article]
    if progress.refusal or "fetch" in progress.pending:
        return Skipped(path=url, reason=f"the link is saved, but {progress.refusal or progress.error}")
    sources = brain.memory.get_many(Source, [article]).values()
    return Imported(
        path=url,
        private=private,
        sources=[saved.source],
        slugs=[page.slug for page in brain.memory.pages(one.page for one in sources).values()],
    )
