"""What a sync remembers: a ledger of what each file and page last held, and the state of one pass."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import count

from pydantic import BaseModel, ValidationError

from core.brain import Brain
from core.capture.imports.importer import Skipped
from core.capture.tombstones import former_ids
from core.errors import BadInput, Conflict, NewerFormat
from core.ports.documents import Folder

PATH = ".farley/sync.json"
VERSION = 2


class Entry(BaseModel):
    page: str
    slug: str = ""
    file: str = ""  # a fingerprint of the part of the file that is the person's to edit
    words: str = ""  # a fingerprint of those words in the brain
    generated: str = ""  # a fingerprint of each line that Farley wrote below them
    theirs: bool = False  # the person made or moved the file, so it stays where it is
    corrections: list[str] = []  # the repairs whose right words stand in the file
    left: bool = False  # its page was forgotten, and the person's words were left in it
    private: bool = False  # so that it still is if the file comes back after its page was erased
    deleted_by: str = ""  # the repair that its deletion made


class Ledger(BaseModel):
    version: int = VERSION
    brain: str
    files: dict[str, Entry] = {}


def load(folder: Folder, brains: list[str]) -> Ledger:
    """Reads the folder's ledger, or starts one. Refuses one that is damaged, newer or another brain's.

    `brains` are this brain's id, and then those that it had before.
    """
    if (data := folder.read(PATH)) is None:
        return Ledger(brain=brains[0])
    try:
        ledger = Ledger.model_validate_json(data)
    except ValidationError:
        raise BadInput(
            f"{PATH} in the folder is damaged. Delete it, and every file is read afresh."
        ) from None
    if ledger.version > VERSION:
        raise NewerFormat("This folder was last synced by a newer Farley. Upgrade Farley.")
    if ledger.brain not in brains:
        raise BadInput(f"This folder is synced with another brain. Choose another, or delete {PATH} in it.")
    return ledger


def save(folder: Folder, ledger: Ledger) -> None:
    files = dict(sorted(ledger.files.items()))
    data = ledger.model_copy(update={"version": VERSION, "files": files}).model_dump_json(indent=1)
    if data.encode() != (old := folder.read(PATH)):
        folder.write(PATH, data.encode(), old)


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
    """The state that the two halves of one sync share."""

    def __init__(self, brain: Brain, folder: Folder, now: datetime) -> None:
        self.brain, self.folder, self.now = brain, folder, now
        self.ledger = load(folder, [brain.id, *former_ids(brain)])
        self.entries, self.report = self.ledger.files, Synced()
        self.paths = folder.notes()
        self.found: dict[str, bytes] = {}  # each file as it was read
        self.own: dict[str, bytes] = {}  # its editable part, once the brain has taken that in
        self._taken = {path.casefold() for path in self.paths}

    @contextmanager
    def reporting(self, path: str) -> Iterator[None]:
        """Reports the file as skipped on bad input or a conflict, and lets the sync go on."""
        try:
            yield
        except BadInput as error:
            self.report.skipped.append(Skipped(path=path, reason=str(error)))
        except Conflict:
            self.report.skipped.append(Skipped(path=path, reason="It changed meanwhile. Sync again."))

    def free_path(self, path: str) -> str:
        """Reserves an unused path, numbered if need be. It ignores case, as some file systems do."""
        options = (path if n == 1 else f"{path[:-3]}-{n}.md" for n in count(1))
        free = next(one for one in options if one.casefold() not in self._taken)
        self._taken.add(free.casefold())
        return free
