"""What the two halves of a sync share: the files as they were read, the ledger, and the report."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import count

from pydantic import BaseModel

from core.brain import Brain
from core.capture.importing import Skipped
from core.capture.lineage import former_ids
from core.errors import BadInput, Conflict
from core.ports.documents import Folder
from core.vault import ledger


class Synced(BaseModel):
    """Each list holds paths in the folder."""

    read: list[str] = []
    written: list[str] = []
    deleted: list[str] = []  # files whose deletion took their pages
    removed: list[str] = []  # files of Farley's own that went because their pages had
    left: list[str] = []  # the person's files that stay although their pages have been forgotten
    conflicts: list[str] = []  # copies of the folder's version, where both sides had changed
    private: list[str] = []  # those that were read and are hidden from agents
    read_in_part: list[str] = []  # longer than is read for facts
    skipped: list[Skipped] = []


class Pass:
    def __init__(self, brain: Brain, folder: Folder, now: datetime) -> None:
        self.brain, self.folder, self.now = brain, folder, now
        self.ledger = ledger.load(folder, [brain.id, *former_ids(brain)])
        self.entries, self.report = self.ledger.files, Synced()
        self.paths = folder.notes()
        self.found: dict[str, bytes] = {}  # each file as it was read
        self.own: dict[str, bytes] = {}  # its editable part, once the brain has taken that in
        self._taken = {path.casefold() for path in self.paths}

    @contextmanager
    def reporting(self, path: str) -> Iterator[None]:
        try:
            yield
        except BadInput as error:
            self.report.skipped.append(Skipped(path=path, reason=str(error)))
        except Conflict:
            self.report.skipped.append(Skipped(path=path, reason="It changed meanwhile. Sync again."))

    def free_path(self, path: str) -> str:
        """Some systems take two names that differ only in case for one."""
        options = (path if n == 1 else f"{path[:-3]}-{n}.md" for n in count(1))
        free = next(one for one in options if one.casefold() not in self._taken)
        self._taken.add(free.casefold())
        return free
