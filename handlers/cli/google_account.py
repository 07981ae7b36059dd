"""Connecting a Google account, and disconnecting it."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

import click

from core.errors import BadInput
from handlers.cli.terminal import now, open_farley
from handlers.reports import counted

if TYPE_CHECKING:
    from core.ports.feeds import Feed
    from infra.wiring import Farley


@click.group()
def connect() -> None:
    """Follow an account, read-only."""


@connect.command()
@click.option(
    "--client",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The JSON of your OAuth client. It is needed the first time, and makes you sign in anew.",
)
@click.option("--label", multiple=True, help="Read only mail with this label. It can be repeated.")
@click.option("--skip-label", multiple=True, help="Leave out mail with this label. It can be repeated.")
@click.option("--no-browser", is_flag=True, help="Print the address to sign in at, and open nothing.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="Where on localhost the sign-in returns."
)
def google(
    client: Path | None, label: tuple[str, ...], skip_label: tuple[str, ...], no_browser: bool, port: int
) -> None:
    """Sign in to Google, and read a year of mail, the calendar and the contacts. It can be run again."""
    from core.capture.owner import own_address
    from core.ports.feeds import Lapsed
    from infra.wiring import sign_in_to_google

    farley = open_farley()
    account = None if client else farley.google()
    if not (source := client or (account and account.grant)):
        raise BadInput("Give your OAuth client's file with --client. docs/google.md says how to get one.")
    chosen = {"labels": list(label), "skipped_labels": list(skip_label)} if label or skip_label else {}
    try:
        is_signed_in = account is not None and bool([feed.check() for feed in account.feeds()[:1]])
    except Lapsed:
        is_signed_in = False
    grant = account.grant if account and is_signed_in else sign_in_to_google(source, not no_browser, port)
    kept = account.grant.model_dump(include={"labels", "skipped_labels"}) if account else {}
    grant = grant.model_copy(update=kept | chosen)
    account = farley.google(grant)
    assert account
    grant.account = account.address()
    farley.keep_secret("google_grant", grant.model_dump_json())
    if grant.account:
        own_address(farley.brain(), grant.account, now(farley))
    click.echo(f"Connected to {grant.account or 'Google'}, for: {', '.join(grant.parts)}.")
    _bring_in(farley, account.feeds())


def _bring_in(farley: "Farley", feeds: "list[Feed]") -> None:
    from tqdm import tqdm

    from core.capture.imports.polls import poll_feeds
    from core.capture.spending import metered
    from core.capture.steps import catch_up_tasks
    from core.upkeep.first_look import first_look

    click.echo("Reading it, newest first. If you stop this, it goes on each hour while Farley runs.")
    brain = metered(farley.brain(), moment := now(farley))
    with tqdm(unit=" items", disable=None, leave=False) as bar:

        def show(stage: str, done: int, total: int | None = None) -> bool:
            bar.desc, bar.total, bar.n = stage, total, done
            bar.refresh()
            return True

        kept, _ = poll_feeds(
            brain, feeds, farley.reader, moment, math.inf, lambda name, done, _: show(name, done)
        )
        bar.write(
            f"{counted(kept, 'item')} came in, and can be searched. Reading them for people and promises."
        )
        catch_up_tasks(brain, lambda done, left: show("Reading", done, done + left))
    after = (
        ""
        if farley.settings.stack
        else "Restart `farley serve` if it is running, so that it follows the account."
    )
    click.echo("\n\n".join(filter(None, [first_look(brain, moment), after])))


@click.command()
@click.argument("service", type=click.Choice(["google"]), default="google")
def disconnect(service: str) -> None:
    """Revoke Farley's access to Google. What it has read stays."""
    from core.memory.heartbeats import LAPSE, Lapse

    farley = open_farley()
    if not (account := farley.google()):
        raise BadInput("No Google account is connected.")
    account.revoke()
    farley.keep_secret("google_grant", "")
    farley.brain().memory.set_state(LAPSE, Lapse())
    click.echo("The access is revoked. What was read stays in the brain.")


COMMANDS = (connect, disconnect)
