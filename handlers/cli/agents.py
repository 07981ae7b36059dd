"""The commands for agents: the MCP server, its tokens, and setting coding agents up."""

import os

import click

from core.errors import BadInput
from handlers.cli.terminal import Output, json_option, now, open_farley

AGENTS = ("claude", "codex", "gemini")


@click.command()
@click.option("--read-only", is_flag=True, help="Offer no tool that writes.")
def mcp(read_only: bool) -> None:
    """Serve your brain to an agent over standard input and output. It sees nothing private."""
    from handlers.cli.hooks import answer_from, answering
    from handlers.mcp.server import serve_stdio

    farley = open_farley()
    with answering(lambda request: answer_from(farley, request)):
        serve_stdio(farley, writes=not read_only)


@click.group()
def token() -> None:
    """Make, list and revoke the tokens for MCP over HTTP and the REST API."""


@token.command()
@click.argument("name")
@click.option("--write", is_flag=True, help="It may also save, correct and forget.")
@click.option(
    "--per-minute", type=click.IntRange(1, 100_000), default=120, show_default=True, help="Its requests."
)
@click.option("--account", metavar="CHANNEL:ID", help="For this account's private brain, and not yours.")
@json_option
def add(name: str, write: bool, per_minute: int, account: str | None, out: Output) -> None:
    """Print a new token. It is shown only this once."""
    from core.agents.access_tokens import Issued, issue

    farley, (channel, _, id) = open_farley(), (account or "").partition(":")
    made, secret = issue(
        farley.directory,
        name,
        now(farley),
        writes=write,
        per_minute=per_minute,
        account=(channel, id) if account else None,
    )
    out.show(Issued(id=made.id, token=secret), secret)
    site = farley.settings.site_url
    click.echo(f"Send it as Authorization: Bearer TOKEN to {site}/mcp or {site}/api/v1/TOOL.", err=True)


@token.command("list")
@json_option
def list_(out: Output) -> None:
    """List the tokens, and when each was last used."""
    from core.agents.access_tokens import listing

    farley = open_farley()
    listed, lines = listing(farley.directory), []
    for one in listed.tokens:
        used = (
            f"used {one.used.astimezone(farley.settings.zone):%Y-%m-%d %H:%M}" if one.used else "never used"
        )
        lines.append(
            f"{one.id}  {one.name}  {one.scope}  {one.account or 'you'}  {one.per_minute}/min  {used}"
        )
    out.show(listed, "\n".join(lines) or "No tokens. Make one with `farley token add NAME`.")


@token.command()
@click.argument("which", metavar="ID_OR_NAME")
def revoke(which: str) -> None:
    """End a token at once."""
    from core.agents import access_tokens

    for one in access_tokens.revoke(open_farley().directory, which):
        click.echo(f"Revoked {one.id} ({one.name}).")


@click.command()
@click.argument("event", type=click.Choice(["start", "prompt"]))
def hook(event: str) -> None:
    """Print a briefing or hints for Claude Code, which runs this with its JSON on standard input."""
    from handlers.cli.hooks import answer

    if text := answer(event):
        click.echo(text)


@click.command("agents")
@click.argument("names", nargs=-1, type=click.Choice(AGENTS))
@click.option("--no-hooks", is_flag=True, help="Give Claude Code the server, but no briefing or hints.")
@click.option("--harvest/--no-harvest", default=None, help="Whether the night reads these agents' logs.")
@click.option("--remove", is_flag=True, help="Take Farley out again, and stop the harvest.")
@click.option("--yes", is_flag=True, help="Show the change, and make it without asking.")
def setup_agents(
    names: tuple[str, ...], no_hooks: bool, harvest: bool | None, remove: bool, yes: bool
) -> None:
    """Add Farley to Claude Code, Codex and Gemini CLI: to those named, or else to those installed."""
    from handlers.cli.agent_files import Launch, edits_for, folder_of, logs_of
    from infra.settings import load_settings, save_settings

    settings = load_settings(backend="local")
    agents = list(dict.fromkeys(names)) or [one for one in AGENTS if remove or folder_of(one).is_dir()]
    if not agents:
        raise BadInput(f"No coding agent was found in your home folder. Name one of: {', '.join(AGENTS)}.")
    edits = [
        edit
        for agent in agents
        for edit in edits_for(agent, None if remove else Launch.of(settings), not no_hooks)
    ]
    changes = [(edit, preview) for edit in edits if (preview := edit.preview())]
    before = list(filter(None, settings.agent_logs.split(os.pathsep)))
    theirs = [str(folder) for agent in agents for folder in logs_of(agent)]
    after = _harvested(before, theirs, False if remove else harvest)
    for edit, preview in changes:
        click.echo(f"{edit.path}\n{preview}\n")
    if after != before:
        click.echo(f"The night will harvest {', '.join(after) or 'no logs'}.\n")
    if not changes and after == before:
        click.echo("There is nothing to change.")
        return
    if not remove:
        click.echo("Agents will be able to read all that you haven't marked private.")
    if not yes:
        click.confirm("Make this change?", abort=True)
    for edit, _ in changes:
        edit.apply()
    if after != before:
        save_settings({"agent_logs": os.pathsep.join(after)})
    click.echo("Done. It takes effect when the agents, and `farley serve`, next start.")


def _harvested(before: list[str], theirs: list[str], wanted: bool | None) -> list[str]:
    """The folders of logs that the night reads from now on. None neither adds theirs nor drops them."""
    if wanted is False:
        return [one for one in before if one not in theirs]
    return list(dict.fromkeys([*before, *(theirs if wanted else ())]))


COMMANDS = (mcp, token, hook)
