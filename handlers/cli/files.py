"""The person's own files: finding them, reading one within a limit, and writing one whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import IO
from zipfile import ZipFile

from tqdm import tqdm

from core.capture.imports.exports import contents_of, left_out_of_takeout
from core.capture.imports.importer import File, Report, Skipped, import_files, import_link
from core.chat.dialogue.bundles import arrived
from core.errors import BadInput, Conflict, TooLarge
from core.memory.records import new_id
from core.signals import Address, Message, Speaker
from infra.wiring import Farley

MEGABYTE = 1024 * 1024

MAX_BYTES = 2048 * MEGABYTE  # each format has a lower limit of its own, or this one
MAX_NOTE = 50 * MEGABYTE


def terminal_message(text: str, at: datetime) -> Message:
    """From the owner, in the one conversation that all commands share."""
    origin, words = Address(channel="terminal", room="terminal"), text.encode("utf-8", "replace").decode()
    return Message(id=new_id(), text=words, at=at, speaker=Speaker(id="owner"), origin=origin)


def import_paths(farley: Farley, given: Sequence[Path | str], now: datetime, private: bool = False) -> Report:
    """Each is a file, a folder or a link."""
    links = [one for one in given if isinstance(one, str) and one.lower().startswith(("http://", "https://"))]
    left_out: list[Skipped] = []
    found = (file for one in given if one not in links for file in _files(Path(one), left_out))
    files = [replace(file, private=private) for file in found]
    brain = farley.brain()
    with tqdm(desc="Saving", unit=" parts", disable=None, leave=False, delay=1) as saving:
        with progress_bar() as progress:
            report = import_files(brain, farley.reader, files, now, progress, saving.update)
        report.skipped += left_out
        for outcome in (import_link(brain, link, now, private) for link in links):
            saving.update()
            if isinstance(outcome, Skipped):
                report.skipped.append(outcome)
            else:
                report.imported.append(outcome)
    if sources := [id for one in report.imported for id in one.sources]:
        arrived(brain, terminal_message("", now), sources, not any(one.unchanged for one in report.imported))
    return report


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    with tqdm(desc="Reading", unit=" pages", disable=None, leave=False, delay=1) as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield progress


def _files(path: Path, left_out: list[Skipped]) -> Iterator[File]:
    if not path.is_dir():
        yield _file(path, path.name)
        return
    unreadable: list[OSError] = []
    # The folder's own name may show that it is a Takeout. A .base file is a saved view of Obsidian's.
    top = f"{path.resolve().name}/"
    found = {
        top + one.relative_to(path).as_posix(): one
        for one in _walk(path, unreadable)
        if one.suffix != ".base"
    }
    contents = contents_of(found)
    for root, names in contents.slack.items():  # an export makes sense only as a whole
        folder, read = path / root.removeprefix(top), partial(_packed, {name: found[name] for name in names})
        yield File(_printable(folder), _printable(folder.name), _printable(folder.absolute()), read)
    yield from (_file(found[name], name.removeprefix(top)) for name in contents.files)
    yield from (_file(Path(error.filename), error.filename) for error in unreadable)
    if contents.left_out:
        left_out.append(Skipped(path=_printable(path), reason=left_out_of_takeout(contents.left_out)))


def _file(path: Path, name: str) -> File:
    read = partial(_read_whole, path, MAX_BYTES)
    return File(_printable(path), _printable(name), _printable(path.resolve()), read)


def _packed(files: Mapping[str, Path]) -> bytes:
    packed = BytesIO()
    with ZipFile(packed, "w") as archive:
        for name, path in files.items():
            archive.writestr(_printable(name), _read_whole(path, MAX_BYTES))
    return packed.getvalue()


def _read_whole(path: Path, limit: int) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise BadInput("It is not a file that can be read. Check its permissions.")
        if (size := path.stat().st_size) > limit:
            raise TooLarge(
                f"It has {size // MEGABYTE} MB, and the limit is {limit // MEGABYTE} MB. Split it."
            )
        return path.read_bytes()
    except OSError as error:
        raise BadInput(f"{error.strerror}. Check the path and its permissions.") from None


@contextmanager
def writing_whole(path: Path) -> Iterator[IO[bytes]]:
    """A new file can be read only by its owner. One that is replaced keeps its permissions."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        handle, draft = tempfile.mkstemp(prefix=".farley-", dir=path.parent)
        try:
            with os.fdopen(handle, "wb") as file:
                yield file
            if path.exists():
                shutil.copymode(path, draft)
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise BadInput(
            f"{path} can't be written: {error.strerror}. Check the disk and its permissions."
        ) from None


def _walk(root: Path, unreadable: list[OSError]) -> Iterator[Path]:
    """Hidden files and folders, such as .git and .obsidian, are left out."""
    for folder, folders, names in os.walk(root, onerror=unreadable.append):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(folder, name) for name in sorted(names) if not name.startswith("."))


def _printable(name: Path | str) -> str:
    return os.fsencode(name).decode("utf-8", "replace")


class Vault:
    """A folder of notes. A link in it that leads elsewhere is neither read nor written through."""

    def __init__(self, root: Path) -> None:
        self._root = root.resolve()

    def notes(self) -> list[str]:
        unreadable: list[OSError] = []
        found = [path for path in _walk(self._root, unreadable) if path.suffix.lower() == ".md"]
        if unreadable and self._root.exists():  # its files would pass for deleted
            raise BadInput(f"{_printable(unreadable[0].filename)} can't be read. Check its permissions.")
        return [_printable(path.relative_to(self._root).as_posix()) for path in found]

    def origin(self, path: str) -> str:
        return _printable(self._root / path)

    def read(self, path: str) -> bytes | None:
        file = self._root / path
        if file.resolve() != file:
            raise BadInput("It is a link to another place, which sync leaves alone.")
        return _read_whole(file, MAX_NOTE) if file.exists() else None

    def write(self, path: str, data: bytes | None, expect: bytes | None) -> None:
        if self.read(path) != expect:
            raise Conflict("The file has changed.")
        if data is not None:
            with writing_whole(self._root / path) as file:
                file.write(data)
            return
        try:
            (self._root / path).unlink()
        except OSError as error:
            raise BadInput(f"It can't be removed: {error.strerror}. Check its permissions.") from None
