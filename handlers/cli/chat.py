"""Talking to the bot in a terminal, as its owner."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import click
from pydantic import Field, ValidationError

from core.agents.operations.definition import Words
from core.chat.dialogue import router
from core.chat.dialogue.bundles import announced, arrived
from core.errors import BadInput, FarleyError, Unavailable
from core.memory.records import derived_id
from core.repair.undo import finish_undoing
from core.replies import Reply
from core.signals import Forward
from handlers.cli.files import import_paths, terminal_message
from handlers.cli.terminal import Output, now
from handlers.reports import summary
from infra.wiring import Farley

LEAVING = ("exit", "quit")


class Line(Words):
    text: str
    at: str | None = None
    forwarded_from: str | None = Field(None, max_length=200)


class Refusal(Reply):
    error: str


class Explained(Reply):
    explanation: list[str] = []


def explained(reply: Reply) -> tuple[Reply, str]:
    """The reply with its explanation, as JSON and as text."""
    steps = reply.explanation or ["Nothing was read as a message."]
    return Explained(**dict(reply)), "\n".join([reply.text, "", "How I got there", *steps])


def tell(
    farley: Farley, text: str, at: datetime, forwarded_from: str | None = None, private: bool = False
) -> Reply:
    forward = None if forwarded_from is None else Forward(author=forwarded_from)
    return router.say(farley.brain(), terminal_message(text, at).but(forward=forward, private=private))


def say_once(farley: Farley, text: str, file: Path | None, at: datetime) -> Reply:
    if file is None:
        return tell(farley, text, at)
    brain = farley.brain()
    caption = announced(brain, terminal_message(text, at))
    report, has_words = import_paths(farley, [file], at, caption.private), bool(caption.text.strip())
    if report.skipped and not has_words:
        raise BadInput(summary(report))
    if not has_words:
        return Reply(intent="remember", text=summary(report))
    reply = router.say(brain, caption)
    if reply.intent == "remember":  # "that" now means the file and its words together
        files = [id for one in report.imported for id in one.sources]
        arrived(brain, caption, [*files, derived_id(brain.id, caption.id)], is_new=False)
    return reply.led_by(f"{summary(report)}\n")


def converse(farley: Farley, at: str | None, out: Output) -> None:
    """A line that fails gets a reply that says so, and the conversation goes on."""
    now(farley, at)
    for typed in _lines(prompt=not out.as_json and sys.stdin.isatty()):
        if not out.as_json and typed.lower().lstrip("/") in LEAVING:
            break
        try:
            line = _parsed(typed) if out.as_json else Line(text=typed)
            reply = tell(farley, line.text, now(farley, line.at or at), line.forwarded_from, line.is_private)
        except FarleyError as error:
            reply = Refusal(intent="chat", text=str(error), error=str(error))
        out.show(reply, f"{reply.text}\n")
        finish_after(farley, reply)


def finish_after(farley: Farley, reply: Reply) -> None:
    """Does the rest of a large undo once its reply is shown, since nothing may be working the queue."""
    if not reply.undoing:
        return
    click.echo("Bringing back the rest. If this is stopped, `farley dream` finishes it.", err=True)
    try:
        finish_undoing(farley.brain())
    except Unavailable as error:
        click.echo(f"It has stopped. {error}", err=True)
    else:
        click.echo("That is done.", err=True)


def _parsed(typed: str) -> Line:
    try:
        return Line.model_validate_json(typed)
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{first['loc'][0]}: {first['msg']}" if first["loc"] else first["msg"]
        raise BadInput(f'{cause}. Each line is a JSON object, such as {{"text": "hello"}}.') from None


def _lines(prompt: bool) -> Iterator[str]:
    if not prompt:
        yield from (line.strip() for line in sys.stdin if line.strip())
        return
    with suppress(ImportError):
        import readline  # noqa: F401 - gives input() its editing keys
    click.echo('Say "help" for examples. Ctrl-D or "exit" ends the chat.\n')
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            if line := input("> ").strip():
                yield line
    click.echo()
