"""The commands that move a whole brain: `export`, `restore`, `sync` and `schema detect`."""

import sys
from pathlib import Path

import click

from core.errors import BadInput
from handlers.cli.terminal import Output, at_option, json_option, now, open_farley
from handlers.reports import READ_IN_PART, counted, some_of


@click.command()
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@at_option
@json_option
def export(file: Path | None, force: bool, at: str | None, out: Output) -> None:
    """Write everything to one archive, by default farley-DATE.zip."""
    from pydantic import create_model

    from core.agents.operations import maintenance
    from handlers.cli.files import writing_whole

    farley = open_farley()
    moment = now(farley, at)
    if file is None or file.is_dir():
        file = (file or Path()) / f"farley-{moment.date()}.zip"
    if file.exists() and not force:
        raise BadInput(f"{file} exists. Choose another name, or replace it with --force.")
    with writing_whole(file) as opened:
        done = maintenance.export(farley.brain(), moment, file=opened)
    written = create_model("Written", __base__=maintenance.Exported, path=(str, str(file)))
    out.show(written(**dict(done)), f"Wrote {done.pages} pages and {done.facts} facts to {file}.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@at_option
@json_option
def restore(file: Path, at: str | None, out: Output) -> None:
    """Read an export into this brain. What is here stays, and so does what was forgotten."""
    from core.agents.operations import maintenance

    farley = open_farley()
    with file.open("rb") as opened:
        done = maintenance.restore(farley.brain(), now(farley, at), file=opened)
    text = f"Restored {done.added} sources; {done.sources - done.added} were here already."
    out.show(done, f"{text}\n{done.warning}".strip())


@click.command()
@click.argument("directory", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Go on even if many of the files are gone.")
@at_option
@json_option
def sync(directory: Path, force: bool, at: str | None, out: Output) -> None:
    """Bring a folder of Markdown into step with the brain, both ways. Exits with 1 if any was skipped."""
    from core.upkeep.vault import folder_sync
    from handlers.cli.files import Vault, progress_bar

    farley, is_new = open_farley(), not directory.exists()
    with progress_bar() as progress:
        done = folder_sync.sync(
            farley.brain(), farley.reader, Vault(directory), now(farley, at), force, progress
        )
    lines = [f"Made the folder {directory}."] if is_new else []
    lines += [
        f"Read {counted(len(done.read), 'file')}, wrote {len(done.written)} and removed {len(done.removed)}."
    ]
    lines += [
        f"Deleted the page of {path}. Put the file back within a week to undo that." for path in done.deleted
    ]
    lines += [f"Both sides had changed, so the folder's version is now {path}." for path in done.conflicts]
    lines += [f"The page of {path} is forgotten. The file is yours, so it stays." for path in done.left]
    lines += [f"Private, so agents won't see it: {some_of(done.private)}."] if done.private else []
    lines += [f"{READ_IN_PART}: {some_of(done.read_in_part)}."] if done.read_in_part else []
    lines += [f"Skipped {one.path}: {one.reason}" for one in done.skipped]
    out.show(done, "\n".join(lines))
    sys.exit(1 if done.skipped else 0)


@click.group()
def schema() -> None:
    """The types of page."""


@schema.command()
@click.argument(
    "directory", metavar="DIR", default=".", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@json_option
def detect(directory: Path, out: Output) -> None:
    """Propose page types from a vault's folders. It changes nothing."""
    from core.upkeep.vault import folder_types
    from handlers.cli.files import Vault

    farley = open_farley()
    found = folder_types.detect(farley.schema, Vault(directory).notes())
    lines = [
        f"{one.folder}/  {counted(one.notes, 'note')}  {one.type}{'' if one.known else ' (new)'}"
        for one in found.types
    ]
    advice = f"\nTo use the new types, add this to {farley.settings.home / 'schema.toml'}:\n\n{found.toml}"
    out.show(found, "\n".join([*lines, advice if found.toml else "No folder suggests a new type."]))
