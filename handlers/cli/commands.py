"""The commands and their options. Each imports what it needs when it runs, so that `--help` is instant."""

import atexit
import gc
import logging
import os
import sys
from pathlib import Path

import click

from core.errors import FarleyError
from handlers.cli import agents, google_account, running, stacks, transfers
from handlers.cli.terminal import Output, at_option, json_option, now, open_farley


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except FarleyError as error:
            raise click.ClickException(str(error)) from None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] == "help":
            args = [*args[1:], "--help"]
            if len(args) == 1:
                click.echo(ctx.get_help())
                ctx.exit()
        try:
            return super().resolve_command(ctx, args)
        except click.UsageError as error:
            raise click.UsageError(
                f'{error.format_message()}\nTo tell or ask it something, use: farley say "…"', ctx
            ) from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="farley")
def main() -> None:
    """A second brain that you talk to."""
    # By default the collector walks every loaded module many times over while a command starts.
    gc.set_threshold(400_000)
    atexit.register(gc.freeze)  # and once more as it ends
    # Otherwise pydantic reads the metadata of every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    # The models' matrices are small, and on a busy machine more threads only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    logging.basicConfig(level=logging.WARNING, format="%(message)s")
    for stream in (sys.stdin, sys.stdout):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="replace")


for command in (
    *running.COMMANDS,
    *google_account.COMMANDS,
    *agents.COMMANDS,
    *stacks.COMMANDS,
    transfers.export,
    transfers.restore,
    transfers.sync,
    transfers.schema,
):
    main.add_command(command)
running.setup.add_command(agents.setup_agents)


@main.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", metavar="[TEXT]", nargs=-1)
@click.option(
    "--file", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="A file to send with it."
)
@click.option("--explain", is_flag=True, help="Also show how it was read, and which evidence was dropped.")
@at_option
@json_option
def say(words: tuple[str, ...], file: Path | None, explain: bool, at: str | None, out: Output) -> None:
    """Send one message: a note, a link, a question or a correction.

    With - as TEXT, it is read from standard input.
    """
    from handlers.cli.chat import explained, finish_after, say_once

    if options := [word for word in words if word.startswith("--") and " " not in word]:
        raise click.NoSuchOption(options[0])
    text = " ".join(words)
    if not text.strip() and not file:
        raise click.UsageError(
            'Say something, as in: farley say "Met Alice Wang, who runs engineering at Acme."'
        )
    farley = open_farley()
    reply = say_once(farley, sys.stdin.read() if text == "-" else text, file, now(farley, at))
    out.show(*(explained(reply) if explain else (reply, reply.text)))
    finish_after(farley, reply)


@main.command()
@at_option
@json_option
def chat(at: str | None, out: Output) -> None:
    """Talk, a message a line. With --json, each line is {"text", "at"?, "forwarded_from"?, "private"?}."""
    from handlers.cli.chat import converse

    converse(open_farley(), at, out)


@main.command("import")
@click.argument("paths", nargs=-1, required=True, type=click.Path(readable=False))
@click.option("--private", is_flag=True, help="Hide all of it from agents and tokens.")
@at_option
@json_option
def import_(paths: tuple[str, ...], private: bool, at: str | None, out: Output) -> None:
    """Import files, folders and links: notes, mail, chats and more. Exits with 1 if any was skipped."""
    from core.upkeep.first_look import first_look
    from handlers.cli.files import import_paths
    from handlers.reports import summary

    farley = open_farley()
    report = import_paths(farley, paths, moment := now(farley, at), private)
    out.show(report, f"{summary(report)}\n\n{first_look(farley.brain(), moment)}".strip())
    sys.exit(1 if report.skipped else 0)


@main.command()
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1, 100), default=10, show_default=True, help="How many pages.")
@at_option
@json_option
def search(words: tuple[str, ...], limit: int, at: str | None, out: Output) -> None:
    """Find pages. With - as QUERY, read a query a line."""
    farley = open_farley()
    farley.warm_up()
    from core.agents.operations import searches

    brain, query = farley.brain(), " ".join(words)
    for line in sys.stdin if query == "-" else [query]:
        found = searches.search(brain, now(farley, at), query=line.strip(), limit=limit)
        lines = [
            f"{one.slug}  {one.title}{'  (private)' if one.private else ''}\n    {one.snippet}"
            for one in found.results
        ] or ["Nothing found."]
        out.show(found, "\n".join([*lines, found.degraded]).strip())


@main.command("list")
@click.option("--type", default="", help="Only pages of this type, such as person or company.")
@click.option("--tag", default="", help="Only pages with this tag.")
@json_option
def list_(type: str, tag: str, out: Output) -> None:
    """List the pages."""
    from core.agents.operations import page_operations

    farley = open_farley()
    listed = page_operations.list_pages(farley.brain(), now(farley), type=type, tag=tag)
    out.show(listed, "\n".join(f"{page.slug}  {page.title}" for page in listed.pages) or "No pages.")


@main.command()
@click.argument("words", metavar="SLUG", nargs=-1, required=True)
@click.option("--revision", type=int, help="An earlier revision, counting from 1 for the oldest.")
@at_option
@json_option
def show(words: tuple[str, ...], revision: int | None, at: str | None, out: Output) -> None:
    """Print one page as Markdown. A name will do for its slug."""
    from core.agents.operations import page_operations

    farley = open_farley()
    page = page_operations.show(farley.brain(), now(farley, at), slug=" ".join(words), revision=revision)
    out.show(page, f"# {page.title}\n\n{page.body}")


@main.command()
@at_option
@json_option
def dream(at: str | None, out: Output) -> None:
    """Run the night's upkeep now. Exits with 1 if a phase fails."""
    from core.agents.operations import maintenance
    from core.language.voice import voice
    from core.upkeep.health import night_lines

    farley = open_farley()
    night = maintenance.dream(farley.brain(), now(farley, at))
    out.show(night, "\n".join(night_lines(night.phases, voice())))
    sys.exit(1 if any(one.error for one in night.phases) else 0)


@main.command()
@click.option("--open", "launch", is_flag=True, help="Open the site in the browser, once it is up.")
def serve(launch: bool) -> None:
    """Run the site, Telegram, Slack, the phone line and the upkeep on this machine, until interrupted."""
    from handlers.cli.running import let_in
    from handlers.serve import serve_until_interrupted

    farley = open_farley()
    serve_until_interrupted(farley, lambda: let_in(farley, launch) if launch else None)


@main.command()
def demo() -> None:
    """Tell a scratch brain a few weeks of sample messages, print a brief, and stay to chat."""
    from handlers.cli.demo import run_demo

    run_demo()


def _unabridge(group: click.Group) -> None:
    """Click would cut each command's first sentence to one line."""
    for one in group.commands.values():
        one.short_help = one.get_short_help_str(200)
        if isinstance(one, click.Group):
            _unabridge(one)


_unabridge(main)
