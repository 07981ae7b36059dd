"""Claude Code's hooks. What one prints joins the agent's context. A failure or a delay prints nothing."""

import json
import sys
import threading
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import PurePath
from typing import TYPE_CHECKING

from handlers.cli import hook_socket
from handlers.cli.terminal import open_farley

if TYPE_CHECKING:
    from infra.wiring import Farley

PATIENCE = {"start": 5, "prompt": 2}  # seconds
MAX_INPUT = 5_000_000  # characters


def answer(event: str) -> str:
    said: list[str] = []

    def work() -> None:
        with suppress(Exception):  # `farley doctor` is where faults are told
            reply = hook_socket.ask(request)
            said.append(answer_from(_open_without_models(), request) if reply is None else reply)

    request = f"{event}\n{sys.stdin.read(MAX_INPUT)}"
    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    worker.join(PATIENCE[event])
    return "".join(said)


def _open_without_models() -> "Farley":
    """Their clients take longer to import than a hook may run."""
    farley = open_farley()
    farley.embedder = farley.reranker = farley.model = None
    return farley


def answer_from(farley: "Farley", request: str) -> str:
    """The request is the event's name on one line, and then what Claude Code sent."""
    from core.facts.visibility import public

    event, _, sent = request.partition("\n")
    brain, given, now = public(farley.brain()), json.loads(sent), datetime.now(UTC)
    if event == "start":
        from core.agents.briefing import briefing

        return briefing(brain, PurePath(given.get("cwd", "")).name[:250], now)
    from core.agents.hints import hints

    return hints(brain, given["prompt"], given.get("session_id", ""), now)
