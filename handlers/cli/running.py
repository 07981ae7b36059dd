"""The commands for running the bot: setting it up, checking it, and letting people in."""

import sys
from typing import TYPE_CHECKING

import click

from core.errors import BadInput, NotFound
from handlers.cli.terminal import Output, json_option, now, open_farley
from handlers.reports import counted

if TYPE_CHECKING:
    from infra.wiring import Farley

unattended_option = click.option(
    "--unattended", is_flag=True, help="Ask nothing. Take the answers from FARLEY_ variables."
)


@click.group(invoke_without_command=True)
@unattended_option
@click.pass_context
def setup(context: click.Context, unattended: bool) -> None:
    """Walk through keys, secrets and webhooks. It is safe to run again."""
    context.obj = unattended
    if context.invoked_subcommand is None:
        context.invoke(laptop)


@setup.command()
@unattended_option
@click.pass_obj
def laptop(said_earlier: bool, unattended: bool) -> None:
    """Set Farley up on this machine, as `farley setup` alone does."""
    from handlers.cli.setup import set_up_laptop

    sys.exit(0 if set_up_laptop(unattended or said_earlier) else 1)


@setup.command()
@click.option("--stack", default="farley", show_default=True, help="The stack's name.")
@unattended_option
@click.pass_obj
def aws(said_earlier: bool, stack: str, unattended: bool) -> None:
    """Store the secrets of a stack on AWS, and point the channels at it."""
    from handlers.cli.setup import set_up_aws

    sys.exit(0 if set_up_aws(stack, unattended or said_earlier) else 1)


@setup.command()
@click.option("--remove", is_flag=True, help="Stop the service and take it out.")
def service(remove: bool) -> None:
    """Keep `farley serve` running, as a systemd or launchd user service."""
    from handlers.cli.service import service_for

    serving = service_for(open_farley().settings.home)
    if remove:
        click.echo("The service is removed." if serving.remove() else "No service was installed.")
    else:
        serving.install()
        click.echo(f"Wrote {serving.file}, and started it. For its log, run: {serving.logs}")
        click.echo("It takes its settings from settings.env, and not from this shell's variables.")


@click.command()
@click.option(
    "--deep",
    is_flag=True,
    help="Also send a note and a question through Telegram or Slack, in a scratch brain.",
)
@json_option
def doctor(deep: bool, out: Output) -> None:
    """Check the storage, models and channels, and say how to fix what fails. Exits with 1 if any does."""
    from handlers.cli.doctor import examine
    from handlers.cli.probe import probe

    health = examine(farley := open_farley())
    health.checks += probe(farley) if deep else []
    out.show(health, str(health))
    sys.exit(0 if health.ok else 1)


@click.command()
def link() -> None:
    """Print a one-time code that joins a chat account or a phone to your brain."""
    from core.chat.access.invitations import offer_link
    from core.memory.directory import OWNER

    farley = open_farley()
    click.echo(offer_link(farley.directory, OWNER, now(farley)))


@click.command()
def invite() -> None:
    """Print a one-time code that gives somebody else a private brain."""
    from core.chat.access.invitations import offer_invitation

    farley = open_farley()
    click.echo(offer_invitation(farley.directory, now(farley)))


@click.command()
@click.option("--remove", metavar="CHANNEL:ID", help="Stop admitting this account. Its brain is kept.")
def accounts(remove: str | None) -> None:
    """List the accounts that may write."""
    from core.memory.directory import OWNER, Account

    directory = open_farley().directory
    if remove:
        name = tuple(remove.split(":", 1))
        if not directory.get(Account, name):
            raise NotFound(
                "No such account came in with a code. If it is on an allow-list, take it off there."
            )
        directory.delete(Account, name)
    listed = {(channel, id): "allow-list" for channel, ids in directory.allowed.items() for id in ids}
    joined = {(one.channel, one.id): f"code  {one.name}" for one in directory.every(Account)}
    for (channel, id), how in (joined | listed).items():
        who = "you" if directory.holder(channel, id) == OWNER else "other"
        click.echo(f"{channel}:{id}  {who}  {' '.join(filter(str.isprintable, how.split()))}")
    if not (listed or joined):
        click.echo("Nobody may write yet. Run `farley link`, and send the code to the bot.")


@click.command()
@click.password_option("--pin", prompt="PIN", help="From 4 to 12 digits. Without this, it is asked for.")
def pin(pin: str) -> None:
    """Set the PIN that you need to ask questions by phone. It also ends a lock-out."""
    from core.chat.phone.calls import set_pin
    from core.memory.directory import OWNER

    set_pin(open_farley().directory, OWNER, pin)
    click.echo("The PIN is set.")


@click.command()
def replay() -> None:
    """Put the messages and jobs that were set aside back on their queues."""
    farley = open_farley()
    messages, jobs = counted(farley.signals.replay(), "message"), counted(farley.jobs.replay(), "job")
    click.echo(f"Queued again: {messages} and {jobs}.")


@click.command()
@click.option("--yes", is_flag=True, help="Don't ask first.")
def reread(yes: bool) -> None:
    """Have the language model read the notes that were saved without it, after showing the cost."""
    from core.capture.model_backlog import backlog, queue_for_the_model

    if not (brain := open_farley().brain()).model:
        raise BadInput("No language model is set. `farley setup` adds one.")
    if not (unread := backlog(brain)).sources:
        click.echo("The language model has read every note.")
        return
    click.echo(f"{counted(len(unread.sources), 'note')} to read, for about ${unread.dollars:.2f}.")
    if yes or click.confirm(f"Read them newest first, for at most ${brain.daily_budget:.2f} a day?"):
        queue_for_the_model(brain, unread.sources)
        click.echo("They will be read at night. `farley dream` starts now.")


@click.command()
@click.option("--open", "launch", is_flag=True, help="Open it in the browser too.")
@click.option("--sign-out", is_flag=True, help="Sign out every browser, and end every link sent to you.")
def site(launch: bool, sign_out: bool) -> None:
    """Print a one-time link to your brain's site. On a laptop, `farley serve` must be running."""
    from core.chat.access import passes
    from core.memory.directory import OWNER

    farley = open_farley()
    if sign_out:
        passes.revoke_all(farley.directory, OWNER)
        click.echo("Every browser is signed out, and your earlier links no longer work.")
        return
    let_in(farley, launch)


def let_in(farley: "Farley", launch: bool) -> None:
    from core.chat.access import passes

    link = passes.entry_link(farley.directory, farley.settings.site_url, passes.Bearer(), now(farley))
    click.echo(link)
    needs = "" if farley.settings.stack else ", while `farley serve` is running"
    click.echo(f"It works once, within {passes.TICKET_LIFE.seconds // 60} minutes{needs}.", err=True)
    if launch:
        click.launch(link)


COMMANDS = (setup, doctor, link, invite, accounts, pin, site, replay, reread)
