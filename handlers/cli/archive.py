"""`farley export` and `farley restore`."""

from pathlib import Path

import click

from core.errors import BadInput
from handlers.cli.terminal import Output, at_option, json_option, now, open_farley


@click.command()
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@at_option
@json_option
def export(file: Path | None, force: bool, at: str | None, out: Output) -> None:
    """Write everything to one archive, by default farley-DATE.zip."""
    from pydantic import create_model

    from core.agents.operations import exports
    from handlers.cli.folder import writing_whole

    farley = open_farley()
    moment = now(farley, at)
    if file is None or file.is_dir():
        file = (file or Path()) / f"farley-{moment.date()}.zip"
    if file.exists() and not force:
        raise BadInput(f"{file} exists. Choose another name, or replace it with --force.")
    with writing_whole(file) as opened:
        done = exports.export(farley.brain(), moment, file=opened)
    written = create_model("Written", __base__=exports.Exported, path=(str, str(file)))
    out.show(written(**dict(done)), f"Wrote {done.pages} pages and {done.facts} facts to {file}.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@at_option
@json_option
def restore(file: Path, at: str | None, out: Output) -> None:
    """Read an export into this brain. What is here stays, and so does what was forgotten."""
    from core.agents.operations import exports

    farley = open_farley()
    with file.open("rb") as opened:
        done = exports.restore(farley.brain(), now(farley, at), file=opened)
    text = f"Restored {done.added} sources; {done.sources - done.added} were here already."
    out.show(done, f"{text}\n{done.warning}".strip())
