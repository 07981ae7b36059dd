"""One pass that brings a folder and the brain into step: it takes in what changed, then writes each page.

A file is written only if it still holds what this pass read from it. The person's own are never deleted.
"""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import cached_property

from core.brain import Brain
from core.capture.imports.document_pages import keep_document
from core.capture.imports.fingerprints import origin_id
from core.capture.imports.importer import any_read_in_part, finish
from core.capture.imports.private_copies import Confidences
from core.capture.private_notes import withhold
from core.capture.provenance import slug_of
from core.capture.saving import queue_steps
from core.errors import BadInput
from core.facts.claims import SHORT
from core.facts.visibility import discreet
from core.language.requests.privacy_marks import privacy_marks
from core.memory.change import retrying
from core.memory.records import OWNER, Page, Repair, Source
from core.ports.documents import Folder, Reader
from core.repair.retraction import discard, restore_page
from core.upkeep.vault import ledger, page_files
from core.upkeep.vault.ledger import Entry, Pass, Synced
from core.upkeep.vault.page_files import Parts, has_words, in_step, is_utf8

MANY_DELETED = 20  # more than this at once is likelier a mishap than a wish, and so is most of a folder
LONG_AGO_SHARE = 0.8  # of its lines, by which a file that went in an earlier pass is known again


def sync(
    brain: Brain,
    reader: Reader,
    folder: Folder,
    now: datetime,
    force: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Synced:
    """Takes in the folder's changes, and then writes the brain's pages out to it.

    `force` lets it go on even if many files have gone.
    """
    run = Pass(brain, folder, now)
    intake = Intake(run, reader)
    try:
        intake.take_in(force)
        ledger.save(folder, run.ledger)
        finish(brain, intake.sources, progress)
        run.report.read_in_part = [
            path for path, id in intake.long_ones.items() if any_read_in_part(brain, [id])
        ]
        Mirror(run).give_out()
    finally:
        ledger.save(folder, run.ledger)
    return run.report


class Intake:
    def __init__(self, run: Pass, reader: Reader) -> None:
        self.run, self.reader, self.confidences = run, reader, Confidences(run.brain, run.now)
        self.brain, self.memory, self.entries = run.brain, run.brain.memory, run.entries
        self.known_paths = set(run.entries)
        self.sources: list[str] = []  # those that may have steps pending
        self.long_ones: dict[str, str] = {}  # path -> source

    def take_in(self, force: bool) -> None:
        """Applies the folder's changes to the brain. Without `force`, it refuses a mass deletion."""
        run = self.run
        for path in run.paths:
            with run.reporting(path):
                run.found[path] = run.folder.read(path) or b""
        present = set(run.paths)
        absent = [path for path in list(self.entries) if path not in present and not self.follow_move(path)]
        standing = self.memory.get_many(Page, [self.entries[path].page for path in absent])
        lost = [path for path in absent if not self.entries[path].deleted_by]
        missing = [path for path in lost if (page := standing.get(self.entries[path].page)) and page.live]
        if not force and self.looks_like_a_mishap(missing):
            raise BadInput(
                f"{len(missing)} files are gone, so nothing was changed. Put them back, "
                "or sync with --force if their pages should be forgotten."
            )
        # First of all, so that a name in another file finds the page that it had.
        for entry in (self.entries[path] for path in run.found if path in self.entries):
            if entry.deleted_by and restore_page(self.brain, entry.deleted_by):
                entry.deleted_by = ""
        for path in list(run.found):
            with run.reporting(path):
                self.take_file(path)
        for path in lost:
            self.take_deletion(path)

    def looks_like_a_mishap(self, missing: list[str]) -> bool:
        """Whether too many files have gone: many, most of the folder, or most of the person's own."""
        standing = {path for path, one in self.entries.items() if not one.deleted_by}
        groups = (standing, {path for path in standing if self.entries[path].theirs})
        counts = ((len(group.intersection(missing)), len(group)) for group in groups)
        is_most = any(gone == size > 1 or (gone > 2 and 2 * gone > size) for gone, size in counts)
        return is_most or len(missing) > MANY_DELETED

    def follow_move(self, path: str) -> bool:
        """Moves a missing file's entry to a new file with most of its lines. Returns whether it did.

        It works even if the file was away for some days.
        """
        entry, found = self.entries[path], self.run.found
        page = self.memory.get(Page, entry.page)
        source = page_files.editable(self.brain, page) if page else None
        newcomers = [one for one in found if one not in self.entries]
        lines = (
            page_files.lines_in(source.text[source.start :]) - self.common_lines
            if source and newcomers
            else set()
        )
        needed = len(lines) * (LONG_AGO_SHARE if entry.deleted_by else 0.5)
        for new in newcomers:
            own = page_files.split(found[new]).own
            shared = lines & page_files.lines_in(own.decode("utf-8", "replace"))
            if own.strip() and (page_files.fingerprint(own) == entry.file or len(shared) > needed):
                self.entries[new] = self.entries.pop(path).model_copy(update={"theirs": True})
                if page and page.id != OWNER and not self.memory.slugged([slug := slug_of(new)]):
                    memory = discreet(self.brain, entry.private).memory
                    memory.update(Page, page.id, lambda old: old.but(slug=slug))
                return True
        return False

    @cached_property
    def common_lines(self) -> set[str]:
        """The lines of the files that have stayed, such as a template's, which can't identify a file."""
        stayed = (
            page_files.split(data).own for path, data in self.run.found.items() if path in self.known_paths
        )
        return {line for own in stayed for line in page_files.lines_in(own.decode("utf-8", "replace"))}

    def take_file(self, path: str) -> None:
        """Takes in one file if it is new or edited, and keeps both versions if its page changed too."""
        run, (own, below) = self.run, page_files.split(self.run.found[path])
        entry = self.entries.get(path)
        if entry and entry.deleted_by:  # its page has been erased, so it is a new file
            self.take_words(path, own, None, afresh=True)
            return
        page = self.page_of(entry) if entry else self.mirrored(path, own, below)
        source = page_files.editable(self.brain, page) if page else None
        if page and not entry:
            file = page_files.fingerprint(page_files.own_part(self.brain, page, source))
            words, known = page_files.words_print(source), page_files.line_prints(below)
            entry = self.entries[path] = Entry(page=page.id, file=file, words=words, generated=known)
        if added := page_files.added_lines(below, entry.generated) if entry else []:
            own = b"\n".join([own.rstrip(), b"", *(line.encode() for line in added), b""])
        if entry and page_files.fingerprint(own) == entry.file:
            run.own[path] = own
        elif entry and page and self.both_changed(entry, source, path):
            self.keep_both(path, own, page_files.own_part(self.brain, page, source), entry)
            entry.words = page_files.words_print(source)
        elif entry and not page:
            self.take_orphan(path, own, entry)
        elif own.strip():
            # A line that Farley wrote from private words may have been edited, and so be among the added.
            self.take_words(path, own, page, private=any(map(privacy_marks, added)))

    def page_of(self, entry: Entry) -> Page | None:
        """Returns an entry's page, or None if it is gone. A merged page keeps its own file."""
        return self.memory.get(Page, entry.page) if self.memory.page(entry.page) else None

    def mirrored(self, path: str, own: bytes, below: str) -> Page | None:
        """Finds the page that a file without an entry was written from, as after an interrupted pass."""
        page = self.memory.page(self.memory.slugged([slug_of(path)]).get(slug_of(path), ""))
        written = page and page_files.own_part(self.brain, page, page_files.editable(self.brain, page))
        return page if below or own == written else None

    def both_changed(self, entry: Entry, source: Source | None, path: str) -> bool:
        """Whether the words of an edited file have also changed in the brain since the last sync.

        Forgetting is no conflict, since tombstones apply to the edit. Nor is importing this file.
        """
        if not source or page_files.words_print(source) == entry.words or source.hidden:
            return False
        return source.origin != origin_id(self.brain, self.run.folder.origin(path))

    def keep_both(self, path: str, theirs: bytes, ours: bytes, entry: Entry) -> None:
        """Saves the folder's version as a conflict copy, and leaves the path to the brain's version."""
        run = self.run
        copy = run.free_path(f"{path[:-3]} (conflict {run.now.date()}).md")
        run.folder.write(copy, theirs, None)
        run.found[copy], run.own[path], entry.file = theirs, ours, page_files.fingerprint(theirs)
        run.report.conflicts.append(copy)
        self.take_words(copy, theirs, None, copy_of=entry)

    def take_orphan(self, path: str, own: bytes, entry: Entry) -> None:
        """Takes in an edit of a file whose page is hidden or erased.

        It refuses a file that was left whole, or whose page was forgotten by name.
        """
        if entry.left or self.is_forgotten_by_name(entry.page):
            raise BadInput("Its page was forgotten. Bring that back, or move its new words to another file.")
        if has_words(own):
            page = self.memory.update(Page, entry.page, lambda old: old.but(hidden_by=""))
            self.take_words(path, own, page, afresh=True)

    def is_forgotten_by_name(self, page: str) -> bool:
        return any(repair.page == page for repair in self.memory.erasable())

    def take_words(
        self,
        path: str,
        own: bytes,
        page: Page | None,
        *,
        copy_of: Entry | None = None,
        afresh: bool = False,
        private: bool = False,
    ) -> None:
        """Saves a file's editable part as a new page or a revision, and updates its entry."""
        run, brain = self.run, self.brain
        document, before = self.reader.read(path, own), page_files.editable(brain, page) if page else None
        if document.form != "markdown" or document.parts:
            raise BadInput("It is not a Markdown note. Bring it in with `farley import`.")
        if copy_of:
            document = replace(document, type="note", categories=(), people=(), aliases=())
        entry = self.entries.get(path) or Entry(
            page="", theirs=True, private=bool(copy_of and copy_of.private)
        )
        was_private = page_files.is_private(brain, page, before) if page else entry.private
        private = private or was_private or self.confidences.are_in(document)
        slug, origin = page.slug if page else slug_of(path), run.folder.origin(path)
        page, sources = keep_document(
            brain, slug, document, run.now, origin, page, afresh=afresh, private=private
        )
        if page is None or not (source := self.memory.get(Source, sources[0])):
            raise BadInput("Its page was forgotten. Delete the file, or move its new words to another.")
        if before and before.id not in sources:
            self.supersede(before, source)
        self.sources += sources
        entry.page, entry.file, entry.deleted_by, entry.corrections = (
            page.id,
            page_files.fingerprint(own),
            "",
            [],
        )
        # If tombstones took some of the words, the file has yet to follow.
        entry.words = page_files.words_print(source) if document.text in source.visible else ""
        self.entries[path], run.own[path] = entry, own
        run.report.read.append(path)
        run.report.private += [path] if source.private else []
        self.long_ones |= {path: source.id} if len(source.text) > SHORT else {}

    def supersede(self, old: Source, new: Source) -> None:
        """Marks a message, or a file imported from elsewhere, as replaced by its edit in the folder."""

        def attempt() -> None:
            if stored := self.memory.get(Source, old.id):
                change = self.memory.change().replace(stored, stored.but(replaced_by=new.id))
                queue_steps(self.brain, change, old.id, ("words", "facts")).commit()

        retrying(attempt)
        if new.private:
            withhold(self.brain, new)
        self.sources.append(old.id)

    def take_deletion(self, path: str) -> None:
        """Forgets a deleted file's page, unless its words have changed in the brain meanwhile."""
        entry = self.entries[path]
        page = self.memory.page(entry.page)
        words = page_files.words_print(page_files.editable(self.brain, page)) if page else ""
        # Words that changed here meanwhile outweigh the deletion, and get their file back. The entry of
        # a person's file outlasts a page that is hidden or merged, since both may yet come back.
        if page and page.id == entry.page != OWNER and entry.words == words:
            entry.deleted_by = discard(self.brain, page, self.run.now)
            self.run.report.deleted.append(path)
        elif not (page or (entry.theirs and self.memory.get(Page, entry.page))):
            del self.entries[path]


class Mirror:
    def __init__(self, run: Pass) -> None:
        self.run, self.brain, self.entries = run, run.brain, run.entries

    def give_out(self) -> None:
        """Brings every file up to date with its page, and writes one for each page that has none."""
        run, pages = self.run, {page.id: page for page in self.brain.memory.every(Page)}
        for path, entry in list(self.entries.items()):
            page = pages.get(entry.page)
            with run.reporting(path):
                if path in run.own:
                    self.update_file(path, entry, page)
                elif page and page.live and path not in run.paths:  # brought back, or changed here meanwhile
                    entry.deleted_by = ""
                    self.write(path, entry, page, None)
                elif not (path in run.paths or entry.theirs or entry.deleted_by):
                    del self.entries[path]
        filed = {entry.page for entry in self.entries.values()}
        for page in (page for page in pages.values() if page.live and page.id not in filed):
            path = run.free_path(page_files.path_for(page.slug))
            with run.reporting(path):
                self.write(path, Entry(page=page.id), page, None)

    def update_file(self, path: str, entry: Entry, page: Page | None) -> None:
        """Rewrites, renames, leaves or removes a file, according to what has become of its page."""
        run, source = self.run, page_files.editable(self.brain, page) if page else None
        is_written_in = source is not None and source.form == "markdown"
        if page and page.live and (entry.theirs or entry.slug in ("", page.slug)):
            self.write(path, entry, page, run.own[path])
        elif page and page.live:  # its old name may be among what was forgotten
            self.write(
                run.free_path(page_files.path_for(page.slug)), entry, page, run.own[path], is_renamed=True
            )
            self.remove(path)
        elif (
            entry.theirs
            or entry.left
            or (is_written_in and has_words(self.own_part(entry, page, source, run.own[path])))
        ):
            self.leave(path, entry, page, source)
        else:
            self.remove(path)

    def remove(self, path: str) -> None:
        self.run.folder.write(path, None, self.run.found[path])
        del self.entries[path]
        self.run.report.removed.append(path)

    def leave(self, path: str, entry: Entry, page: Page | None, source: Source | None) -> None:
        """Keeps the person's file whose page is merged, hidden or erased, less all that Farley wrote."""
        own = self.run.own[path]
        own = self.own_part(entry, page, source, own) if source else own
        self.put(path, entry, Parts(own, ""), source)
        is_left = has_words(own) and not entry.corrections and not (page and self.brain.memory.page(page.id))
        self.run.report.left += [path] if is_left and not entry.left else []
        entry.left = is_left

    def write(self, path: str, entry: Entry, page: Page, own: bytes | None, is_renamed: bool = False) -> None:
        source = page_files.editable(self.brain, page)
        is_typed = source is not None and source.form == "markdown"
        own = self.own_part(entry, page, source, None if is_renamed and not is_typed else own)
        generated = page_files.generated_part(self.brain, page, source, self.run.now) if is_utf8(own) else ""
        self.put(path, entry, Parts(own, generated), source)
        entry.slug, entry.left, entry.private = (
            page.slug,
            False,
            page_files.is_private(self.brain, page, source),
        )

    def own_part(self, entry: Entry, page: Page | None, source: Source | None, own: bytes | None) -> bytes:
        """Returns the editable part of a file as it should be now.

        What the person typed is changed only where words were forgotten, corrected or brought back.
        """
        is_in_step = own is not None and source is not None and page_files.words_print(source) == entry.words
        if own is not None and source and source.form == "markdown":
            marks = self.brain.memory.get_many(Repair, [one.repair for one in source.hidden])
            new = (id for id, repair in marks.items() if repair.kind == "correct")
            entry.corrections = list(dict.fromkeys([*entry.corrections, *new]))
            is_in_step = is_in_step and not entry.corrections
            return own if is_in_step else in_step(self.brain, own, source, entry.corrections)
        if own is not None and source and is_in_step and page_files.says_private(own) == source.private:
            return own
        return page_files.own_part(self.brain, page, source) if page else b""

    def put(self, path: str, entry: Entry, parts: Parts, source: Source | None) -> None:
        """Writes a file if its content has changed, and records its fingerprints in the ledger."""
        run = self.run
        if (data := page_files.join(parts)) != run.found.get(path):
            run.folder.write(path, data, run.found.get(path))
            run.report.written.append(path)
        entry.file, entry.words = page_files.fingerprint(parts.own), page_files.words_print(source)
        entry.generated, self.entries[path] = page_files.line_prints(parts.generated, entry.generated), entry
