"""Talking to the bot in a terminal, as its owner."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import click
from pydantic import BaseModel, Field, ValidationError

from core.errors import BadInput, FarleyError
from core.memory.records import new_id
from core.operations import talking
from core.replies import Reply
from core.signals import Address, Forward, Message, Speaker
from handlers.cli.files import import_paths, summary
from handlers.cli.terminal import Output, now
from infra.wiring import Farley

LEAVING = ("exit", "quit")


class Line(BaseModel):
    text: str
    at: str | None = None
    forwarded_from: str | None = Field(None, max_length=200)


class Refusal(Reply):
    error: str


def tell(farley: Farley, text: str, at: datetime, forwarded_from: str | None = None) -> Reply:
    message = Message(
        id=new_id(),
        text=text.encode("utf-8", "replace").decode(),
        at=at,
        speaker=Speaker(id="owner"),
        origin=Address(channel="terminal", room="terminal"),
        forward=None if forwarded_from is None else Forward(author=forwarded_from),
    )
    return talking.say(farley.brain(), at, message=message)


def say_once(farley: Farley, text: str, file: Path | None, at: datetime) -> Reply:
    if file is None:
        return tell(farley, text, at)
    report = import_paths(farley, [file], at)
    reply = tell(farley, text, at) if text.strip() else Reply(intent="remember", text="")
    if report.skipped and not text.strip():
        raise BadInput(summary(report))
    return reply.model_copy(update={"text": f"{summary(report)}\n{reply.text}".strip()})


def converse(farley: Farley, at: str | None, out: Output) -> None:
    """A line that fails gets a reply that says so, and the conversation goes on."""
    now(farley, at)
    for typed in _lines(prompt=not out.as_json and sys.stdin.isatty()):
        if not out.as_json and typed.lower().lstrip("/") in LEAVING:
            break
        try:
            line = _parsed(typed) if out.as_json else Line(text=typed)
            reply = tell(farley, line.text, now(farley, line.at or at), line.forwarded_from)
        except FarleyError as error:
            reply = Refusal(intent="chat", text=str(error), error=str(error))
        out.show(reply, f"{reply.text}\n")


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
