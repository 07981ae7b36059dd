"""The commands that put a stack up on AWS, and take it down."""

import sys
from contextlib import suppress
from pathlib import Path

import click

from core.errors import FarleyError
from handlers.cli.running import unattended_option
from handlers.cli.terminal import now

stack_option = click.option("--stack", default="farley", show_default=True, help="The stack's name.")


@click.command()
@stack_option
@unattended_option
def deploy(stack: str, unattended: bool) -> None:
    """In a clone: ask for the keys, build, deploy to AWS and register the webhooks. Run again to upgrade."""

    from handlers.cli import setup

    sys.exit(0 if setup.deploy(stack, unattended) else 1)


@click.command()
@stack_option
@click.option("--yes", is_flag=True, help="Ask nothing, and write no export.")
def undeploy(stack: str, yes: bool) -> None:
    """Take a stack down, after offering an export. Its secrets go, and its table and bucket stay."""
    from core.agents.operations import maintenance
    from handlers.cli.files import writing_whole
    from infra.settings import STACK_SECRETS, load_settings
    from infra.wiring import Farley, stack_named

    farley = Farley(settings := load_settings(stack=stack))
    file = Path(f"{stack}-{now(farley):%Y-%m-%d-%H%M%S}.zip")
    if not yes and click.confirm(f"Export its brains to {file} first?", default=True):
        with writing_whole(file) as opened:
            maintenance.export(farley.brain(), now(farley), file=opened)
    if not yes:
        click.confirm(f"Delete the stack {stack} and its secrets?", abort=True)
    stack_named(stack).delete(STACK_SECRETS)
    with suppress(FarleyError):  # so that a laptop can poll that bot
        if farley.telegram:
            farley.telegram.unregister()
    click.echo(
        f"The stack is gone. Your notes are still in the table {settings.table} and the bucket "
        f"{settings.bucket}, and their index in Qdrant. Delete those when you no longer want them."
    )


COMMANDS = (deploy, undeploy)
