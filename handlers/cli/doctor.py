"""Trying each thing that Farley depends on. A check says what it found, or raises an error with the fix."""

import io
import wave
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel, computed_field

from core.capture.model_calls import passes_the_trial
from core.errors import BadInput, FarleyError
from core.language.voice import voice
from core.memory.directory import Account
from core.upkeep.health import status, status_lines
from handlers.reports import counted
from handlers.slack.manifest import needed_scopes
from handlers.voice.webhook import addresses
from infra.settings import variable
from infra.wiring import Farley


class Finding(BaseModel):
    check: str
    state: Literal["ok", "off", "fix"]
    detail: str


class Health(BaseModel):
    checks: list[Finding]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        return all(one.state != "fix" for one in self.checks)

    def __str__(self) -> str:
        return "\n".join(f"{one.state:<4} {one.check:<13} {one.detail}".rstrip() for one in self.checks)


def examine(farley: Farley) -> Health:
    return Health(checks=[_finding(name, check, farley) for name, check in _CHECKS.items()])


def _finding(name: str, check: Callable[[Farley], str | None], farley: Farley) -> Finding:
    try:
        detail = check(farley)
    except FarleyError as error:
        return Finding(check=name, state="fix", detail=str(error))
    if detail is None:
        return Finding(check=name, state="off", detail=_WHEN_OFF.get(name, "`farley setup` adds it."))
    return Finding(check=name, state="ok", detail=detail)


def _store(farley: Farley) -> str:
    brain = farley.directory.owners_brain()
    farley.blobs.put(brain, "doctor", b"")
    farley.blobs.delete(brain, "doctor")
    return farley.settings.table or str(farley.settings.home)


def _index(farley: Farley) -> str:
    farley.index.counts(farley.directory.owners_brain(), [])
    return farley.settings.qdrant_url or "built in"


def _queues(farley: Farley) -> str:
    if count := farley.signals.dead_count() + farley.jobs.dead_count():
        raise BadInput(f"{count} were set aside. Fix the cause that the log gives, then run `farley replay`.")
    messages, jobs = counted(farley.signals.depth(), "message"), counted(farley.jobs.depth(), "job")
    return f"{messages} and {jobs} waiting, none set aside"


def _upkeep(farley: Farley) -> str:
    brain = farley.brain()
    report = status(brain, datetime.now(UTC), {}, trying=False)
    lines = ("\n" + " " * 19).join([*report.troubles, *status_lines(report, brain.zone, voice())])
    if report.troubles:
        raise BadInput(lines)
    return lines


def _feeds(farley: Farley) -> str | None:
    return "; ".join(f"{feed.name}: {feed.check()}" for feed in farley.feeds) or None


def _embedding(farley: Farley) -> str | None:
    if not farley.embedder:
        return None
    farley.embedder.embed(["Hello"])
    return farley.embedder.space


def _reranking(farley: Farley) -> str | None:
    if not farley.reranker:
        return None
    farley.reranker.relevance("Hello?", ["Hello"])
    return "answers"


def _language(farley: Farley) -> str | None:
    if not farley.model:
        return None
    if not passes_the_trial(farley.model):
        raise BadInput(
            f"{farley.model.name} answers, but fails a short trial of reading, so the rules do its work. "
            "Choose a stronger model."
        )
    return f"{farley.model.name} passes a short trial of reading"


def _speech(farley: Farley) -> str | None:
    """Only the phone can't do without it."""
    try:
        transcriber = farley.transcriber
    except BadInput:
        if farley.phone:
            raise
        return None
    if not farley.channels:
        return None
    with wave.open(buzz := io.BytesIO(), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes((b"\0\x10" * 10 + b"\0\xf0" * 10) * 400)
    transcriber.transcribe("check.wav", buzz.getvalue(), [])
    return "answers"


def _telegram(farley: Farley) -> str | None:
    if not (telegram := farley.telegram):
        return None
    name, webhook, settings = telegram.check(), telegram.webhook(), farley.settings
    if settings.stack and (webhook != f"{settings.public_url}/telegram" or not settings.telegram_secret):
        raise BadInput("Telegram doesn't deliver to this stack. Run `farley setup aws`.")
    if webhook and not settings.stack:
        raise BadInput(
            "This bot delivers to a webhook, so it can't be polled. Make a second with @BotFather."
        )
    return _admitting(farley, "telegram", name)


def _slack(farley: Farley) -> str | None:
    if not (slack := farley.slack):
        return None
    name, needed = slack.check(), "slack_signing_secret" if farley.settings.stack else "slack_app_token"
    if missing := needed_scopes() - slack.scopes():
        raise BadInput(f"The app lacks {', '.join(sorted(missing))}. Update its manifest, and reinstall it.")
    if not getattr(farley.settings, needed):
        raise BadInput(f"{variable(needed)} is missing. Run `farley setup`.")
    return _admitting(farley, "slack", name)


def _phone(farley: Farley) -> str | None:
    if not (phone := farley.phone):
        return None
    settings = farley.settings
    if not settings.public_url:
        raise BadInput(f"Set FARLEY_PUBLIC_URL to the address of a tunnel to port {settings.phone_port}.")
    if phone.webhooks() != addresses(settings.public_url):
        raise BadInput("The number's calls or texts go somewhere else. Run `farley setup`.")
    return _admitting(farley, "phone", phone.check())


def _admitting(farley: Farley, channel: str, bot: str) -> str:
    joined = {account.id for account in farley.directory.every(Account) if account.channel == channel}
    if not (count := len({*farley.directory.allowed[channel], *joined})):
        raise BadInput(f"Nobody may write to {bot} yet. Run `farley link`, and send it the code.")
    return f"{bot}, {counted(count, 'account')}"


_WHEN_OFF = {
    "feeds": "FARLEY_CALENDAR_URLS and FARLEY_IMAP_URL add a calendar and a mail folder.",
    "embedding": "Search goes by keywords alone. FARLEY_EMBEDDING_MODEL names a model.",
    "reranking": "FARLEY_RERANK_MODEL names a model.",
    "language": "Rules read the notes. `farley setup` adds a model.",
    "speech": "Voice notes need a chat, and FARLEY_SPEECH_URL, a Cohere key or the `speech` extra.",
}
_CHECKS: dict[str, Callable[[Farley], str | None]] = {
    "store": _store,
    "index": _index,
    "queues": _queues,
    "upkeep": _upkeep,
    "feeds": _feeds,
    "embedding": _embedding,
    "reranking": _reranking,
    "language": _language,
    "speech": _speech,
    "telegram": _telegram,
    "slack": _slack,
    "phone": _phone,
}
