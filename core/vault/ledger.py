"""What each file and its page held when they were last in step. It lies in the folder, and holds no words."""

from pydantic import BaseModel, ValidationError

from core.errors import BadInput, NewerFormat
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
    """`brains` are this brain's id, and then those that it had before."""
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
