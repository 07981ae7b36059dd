"""The second half of a sync: writing a file for each page.

A file is written only if it still holds what this pass read from it. The person's own are never deleted.
"""

from core.memory.records import Page, Repair, Source
from core.upkeep.vault import page_files
from core.upkeep.vault.ledger import Entry, Pass
from core.upkeep.vault.page_files import Parts
from core.upkeep.vault.redaction import has_words, in_step, is_utf8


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
