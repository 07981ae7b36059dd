"""One pass that brings a folder and the brain into step: first what changed there, then what changed here.

A file is written only if it still holds what this pass read from it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from itertools import count

from pydantic import BaseModel

from core.brain import Brain
from core.capture.file_labels import slug_of
from core.capture.files import keep_document, origin_id
from core.capture.importing import Skipped, finish
from core.capture.lineage import former_ids
from core.capture.saving import queue_steps
from core.errors import BadInput, Conflict
from core.memory.records import OWNER, Page, Source
from core.ports.documents import Folder, Reader
from core.vault import layout, ledger
from core.vault.layout import Parts
from core.vault.ledger import Entry
from core.vault.removing import bring_back, discard

MANY_DELETED = 20  # more than this, and half the folder too, is likelier a mishap than a wish


class Synced(BaseModel):
    """Each list holds paths in the folder."""

    read: list[str] = []
    written: list[str] = []
    deleted: list[str] = []  # files whose deletion took their pages
    removed: list[str] = []  # files that went because their pages had
    conflicts: list[str] = []  # copies of the folder's version, where both sides had changed
    skipped: list[Skipped] = []


def sync(
    brain: Brain,
    reader: Reader,
    folder: Folder,
    now: datetime,
    force: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Synced:
    run = _Pass(brain, reader, folder, now)
    try:
        run.take_in(force)
        ledger.save(folder, run.ledger)
        finish(brain, run.sources, progress)
        run.give_out()
    finally:
        ledger.save(folder, run.ledger)
    return run.report


class _Pass:
    def __init__(self, brain: Brain, reader: Reader, folder: Folder, now: datetime) -> None:
        self.brain, self.memory, self.reader, self.folder, self.now = brain, brain.memory, reader, folder, now
        self.ledger = ledger.load(folder, [brain.id, *former_ids(brain)])
        self.entries, self.report, self.sources = self.ledger.files, Synced(), list[str]()
        self.paths = folder.notes()
        self.taken = {path.casefold() for path in self.paths}
        self.found: dict[str, bytes] = {}  # each file as it was read
        self.own: dict[str, bytes] = {}  # its editable part, once the brain has taken that in

    @contextmanager
    def reporting(self, path: str) -> Iterator[None]:
        try:
            yield
        except BadInput as error:
            self.report.skipped.append(Skipped(path=path, reason=str(error)))
        except Conflict:
            self.report.skipped.append(Skipped(path=path, reason="It changed meanwhile. Sync again."))

    # From the folder

    def take_in(self, force: bool) -> None:
        for path in self.paths:
            with self.reporting(path):
                self.found[path] = self.folder.read(path) or b""
        present = set(self.paths)
        missing = [path for path, one in self.entries.items() if path not in present and not one.deleted_by]
        missing = [path for path in missing if not self.follow_move(path)]
        if len(missing) > max(MANY_DELETED, len(self.entries) // 2) and not force:
            raise BadInput(f"{len(missing)} files are gone. If their pages should go too, sync with --force.")
        for path in list(self.found):
            with self.reporting(path):
                self.take_file(path)
        for path in missing:
            self.take_deletion(path)

    def follow_move(self, path: str) -> bool:
        """A new file with most of a missing file's lines is that file."""
        entry, page = self.entries[path], self.memory.page(self.entries[path].page)
        source = layout.editable(self.brain, page) if page else None
        lines = (
            {line.strip() for line in source.visible.encode().splitlines() if line.strip()}
            if source
            else set()
        )
        for new in (one for one in self.found if one not in self.entries):
            own = layout.split(self.found[new]).own
            shared = lines & {line.strip() for line in own.splitlines()}
            if page and (layout.fingerprint(own) == entry.file or len(shared) * 2 > len(lines)):
                self.entries[new] = self.entries.pop(path).model_copy(update={"theirs": True})
                if page.id != OWNER and not self.memory.slugged([slug := slug_of(new)]):
                    self.memory.update(Page, page.id, lambda old: old.but(slug=slug))
                return True
        return False

    def take_file(self, path: str) -> None:
        own, below = layout.split(self.found[path])
        entry = self.entries.get(path)
        if entry and entry.deleted_by:
            bring_back(self.brain, entry.deleted_by)
            entry.deleted_by = ""
        page = self.memory.page(entry.page) if entry else self.mirrored(path, own, below)
        source = layout.editable(self.brain, page) if page else None
        if page and not entry:
            known = layout.line_prints(below)
            entry = self.entries[path] = Entry(
                page=page.id, words=layout.words_print(source), generated=known
            )
            entry.file = layout.fingerprint(layout.own_part(page, source))
        if entry and (added := layout.added_lines(below, entry.generated)):
            own = b"\n".join([own.rstrip(), b"", *(line.encode() for line in added), b""])
        if entry and layout.fingerprint(own) == entry.file:
            self.own[path] = own
        elif entry and page and self.both_changed(entry, source, path):
            self.keep_both(path, own, layout.own_part(page, source), entry)
        elif own.strip():
            self.take_words(path, own, page if page and entry and page.id == entry.page else None)

    def mirrored(self, path: str, own: bytes, below: str) -> Page | None:
        """The page that a file without an entry was written from, as after an interrupted pass."""
        page = self.memory.page(self.memory.slugged([slug_of(path)]).get(slug_of(path), ""))
        written = page and layout.own_part(page, layout.editable(self.brain, page))
        return page if below or own == written else None

    def both_changed(self, entry: Entry, source: Source | None, path: str) -> bool:
        """Forgetting is no conflict, since tombstones apply to the edit. Nor is importing this file."""
        if not source or layout.words_print(source) == entry.words or source.hidden:
            return False
        return source.origin != origin_id(self.brain, self.folder.origin(path))

    def keep_both(self, path: str, theirs: bytes, ours: bytes, entry: Entry) -> None:
        copy = self.free_path(f"{path[:-3]} (conflict {self.now.date()}).md")
        self.folder.write(copy, theirs, None)
        self.found[copy], self.own[path], entry.file = theirs, ours, layout.fingerprint(theirs)
        self.report.conflicts.append(copy)
        self.take_words(copy, theirs, None, as_note=True)

    def take_words(self, path: str, own: bytes, page: Page | None, as_note: bool = False) -> None:
        document, before = self.reader.read(path, own), layout.editable(self.brain, page) if page else None
        if document.form != "markdown" or document.parts:
            raise BadInput("It is not a Markdown note. Bring it in with `farley import`.")
        if as_note:
            document = replace(document, type="note", categories=(), people=(), aliases=())
        slug = page.slug if page else slug_of(path)
        page, sources = keep_document(self.brain, slug, document, self.now, self.folder.origin(path), page)
        if page is None:
            raise BadInput("Its page was forgotten. Delete the file, or move its new words to another.")
        if before and before.id not in sources:
            self.supersede(before, sources[0])
        self.sources += sources
        entry = self.entries.setdefault(path, Entry(page=page.id, theirs=True))
        source = self.memory.get(Source, sources[0])
        entry.page, entry.file = page.id, layout.fingerprint(own)
        # If tombstones took some of the words, the file has yet to follow.
        intact = source is not None and document.text in source.visible
        entry.words, self.own[path] = layout.words_print(source) if intact else "", own
        self.report.read.append(path)

    def supersede(self, old: Source, by: str) -> None:
        """An edit of a message, or of a file from elsewhere, is its next revision and as private as it."""
        self.memory.update(Source, by, lambda new: new.but(private=old.private))
        change = self.memory.change().replace(old, old.but(replaced_by=by))
        queue_steps(self.brain, change, old.id, ("words", "facts")).commit()
        self.sources.append(old.id)

    def take_deletion(self, path: str) -> None:
        entry = self.entries[path]
        page = self.memory.page(entry.page)
        # Words that changed here meanwhile outweigh the deletion, and get their file back.
        if page and page.id == entry.page != OWNER and entry.words == self.words_of(page):
            entry.deleted_by = discard(self.brain, page, self.now)
            self.report.deleted.append(path)
        else:
            del self.entries[path]

    def words_of(self, page: Page) -> str:
        return layout.words_print(layout.editable(self.brain, page))

    # To the folder

    def give_out(self) -> None:
        pages = {page.id: page for page in self.memory.every(Page) if page.live}
        for path, entry in list(self.entries.items()):
            with self.reporting(path):
                if entry.deleted_by and entry.page in pages:  # the deletion was undone from a chat
                    del self.entries[path]
                elif path in self.own:
                    self.update_file(path, entry, pages.get(entry.page))
        filed = {entry.page for entry in self.entries.values()}
        for page in (page for page in pages.values() if page.id not in filed):
            path = self.free_path(layout.path_for(page.slug))
            with self.reporting(path):
                self.write(path, Entry(page=page.id), page, None)

    def update_file(self, path: str, entry: Entry, page: Page | None) -> None:
        if page and (entry.theirs or entry.slug in ("", page.slug)):
            self.write(path, entry, page, self.own[path])
            return
        # A page under a new slug is written afresh, since its old name may be among what was forgotten.
        self.folder.write(path, None, self.found[path])
        del self.entries[path]
        self.report.removed.append(path)

    def write(self, path: str, entry: Entry, page: Page, own: bytes | None) -> None:
        source = layout.editable(self.brain, page)
        if own is None or not source or layout.words_print(source) != entry.words:
            trimmed = layout.without_forgotten(own, source) if own and source and entry.theirs else None
            own = trimmed or layout.own_part(page, source)
        is_utf8 = b"\x00" not in own and own.decode("utf-8", "ignore").encode() == own
        parts = Parts(own, layout.generated_part(self.brain, page, source, self.now) if is_utf8 else "")
        if (data := layout.join(parts)) != self.found.get(path):
            self.folder.write(path, data, self.found.get(path))
            self.report.written.append(path)
        entry.slug, entry.file, entry.words = page.slug, layout.fingerprint(own), layout.words_print(source)
        entry.generated, self.entries[path] = layout.line_prints(parts.generated), entry

    def free_path(self, path: str) -> str:
        """Some systems take two names that differ only in case for one."""
        options = (path if n == 1 else f"{path[:-3]}-{n}.md" for n in count(1))
        free = next(one for one in options if one.casefold() not in self.taken)
        self.taken.add(free.casefold())
        return free
