"""Finding the files under the paths that a person names."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from functools import partial
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from tqdm import tqdm

from core.capture.imports.importer import File, Report, Skipped, import_files, import_link
from core.chat.dialogue.bundles import arrived
from core.memory.records import new_id
from core.signals import Address, Message, Speaker
from handlers.cli.folder import MEGABYTE, printable, read_whole, walk
from handlers.cli.terminal import READ_IN_PART, counted, some_of
from infra.wiring import Farley

MAX_BYTES = 2048 * MEGABYTE  # each format has a lower limit of its own, or this one


def terminal_message(text: str, at: datetime) -> Message:
    """From the owner, in the one conversation that all commands share."""
    origin, words = Address(channel="terminal", room="terminal"), text.encode("utf-8", "replace").decode()
    return Message(id=new_id(), text=words, at=at, speaker=Speaker(id="owner"), origin=origin)


def import_paths(farley: Farley, given: Sequence[Path | str], now: datetime, private: bool = False) -> Report:
    """Each is a file, a folder or a link."""
    links = [one for one in given if isinstance(one, str) and one.lower().startswith(("http://", "https://"))]
    files = [
        replace(file, private=private) for one in given if one not in links for file in _files(Path(one))
    ]
    brain = farley.brain()
    with tqdm(desc="Saving", unit=" parts", disable=None, leave=False, delay=1) as saving:
        with progress_bar() as progress:
            report = import_files(brain, farley.reader, files, now, progress, saving.update)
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


def summary(report: Report) -> str:
    new = [one for one in report.imported if not one.unchanged]
    slugs = [slug for one in new for slug in one.slugs]
    what = (
        slugs[0] if len(slugs) == 1 else f"{counted(len(new), 'file')} as {counted(len(set(slugs)), 'page')}"
    )
    lines = [f"Imported {what}."] if new or not (report.imported or report.skipped) else []
    if known := len(report.imported) - len(new):
        lines.append(f"Already here, and unchanged: {counted(known, 'file')}.")
    if hidden := [one.path for one in report.imported if one.private]:
        lines.append(f"Private, so agents won't see it: {some_of(hidden)}.")
    if long := [one.path for one in report.imported if one.read_in_part]:
        lines.append(f"{READ_IN_PART}: {some_of(long)}.")
    lines += [f"Repaired {one.path}: {repair}" for one in report.imported for repair in one.repairs]
    lines += [f"Skipped {one.path}: {one.reason}" for one in report.skipped]
    if report.pending:
        lines.append(
            f"{report.pending} can be found by keyword, and `farley dream` will finish them: {report.warning}"
        )
    return "\n".join(lines)


def _files(path: Path) -> Iterator[File]:
    if not path.is_dir():
        yield _file(path, path.name)
    elif (path / "channels.json").is_file() and (path / "users.json").is_file():
        # An unpacked Slack export makes sense only as a whole.
        yield File(printable(path), printable(path.name), printable(path.absolute()), partial(_packed, path))
    else:
        unreadable: list[OSError] = []
        found = (one for one in walk(path, unreadable) if one.suffix != ".base")  # Obsidian's saved views
        yield from (_file(one, one.relative_to(path).as_posix()) for one in found)
        yield from (_file(Path(error.filename), error.filename) for error in unreadable)


def _file(path: Path, name: str) -> File:
    read = partial(read_whole, path, MAX_BYTES)
    return File(printable(path), printable(name), printable(path.resolve()), read)


def _packed(folder: Path) -> bytes:
    packed = BytesIO()
    with ZipFile(packed, "w") as archive:
        for path in (path for path in walk(folder, []) if path.suffix == ".json"):
            archive.writestr(printable(path.relative_to(folder).as_posix()), read_whole(path, MAX_BYTES))
    return packed.getvalue()
