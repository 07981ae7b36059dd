"""Claude Code's hooks. What one prints joins the agent's context. A failure or a delay prints nothing.

A hook first tries the socket of the `farley mcp` that its agent keeps running, which has everything loaded
already.
"""

import hashlib
import json
import os
import socket
import stat
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from handlers.cli.terminal import open_farley

if TYPE_CHECKING:
    from infra.wiring import Farley

PATIENCE = {"start": 5, "prompt": 2}  # seconds
MAX_INPUT = 5_000_000  # characters

SOCKET_PATIENCE = 5  # seconds
DONE = b"\0"  # ends a reply, so that a server which died can be told from one with nothing to say


def answer(event: str) -> str:
    said: list[str] = []

    def work() -> None:
        with suppress(Exception):  # `farley doctor` is where faults are told
            reply = ask(request)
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
        from core.agents.hints import briefing

        return briefing(brain, PurePath(given.get("cwd", "")).name[:250], now)
    from core.agents.hints import hints

    return hints(brain, given["prompt"], given.get("session_id", ""), now)


def ask(request: str) -> str | None:
    """None when no server with the same settings answers."""
    with suppress(OSError):
        for path in _folder().glob(f"{_fingerprint()}-*"):
            try:
                if (reply := _exchange(path, request.encode())).endswith(DONE):
                    return reply.removesuffix(DONE).decode()
            except ConnectionRefusedError:  # its server was killed
                path.unlink(missing_ok=True)
    return None


@contextmanager
def answering(answer: Callable[[str], str]) -> Iterator[None]:
    """Where there can be no socket, hooks do the work themselves."""
    from socketserver import StreamRequestHandler

    class Handler(StreamRequestHandler):
        timeout = SOCKET_PATIENCE

        def handle(self) -> None:
            with suppress(Exception):  # the hook then tries for itself
                self.wfile.write(answer(self.rfile.read().decode()).encode() + DONE)

    with ExitStack() as stack:
        with suppress(OSError):
            path = _folder() / f"{_fingerprint()}-{os.getpid()}"
            from socketserver import ThreadingUnixStreamServer

            path.unlink(missing_ok=True)
            server = stack.enter_context(ThreadingUnixStreamServer(str(path), Handler))
            threading.Thread(target=server.serve_forever, daemon=True).start()
            stack.callback(server.shutdown)
            stack.callback(path.unlink, missing_ok=True)
        yield


def _exchange(path: Path, request: bytes) -> bytes:
    with socket.socket(socket.AF_UNIX) as line:
        line.settimeout(SOCKET_PATIENCE)
        line.connect(str(path))
        line.sendall(request)
        line.shutdown(socket.SHUT_WR)
        return b"".join(iter(lambda: line.recv(65536), b""))


def _folder() -> Path:
    """Not in FARLEY_HOME, which must stay fit to copy, and whose path may be too long for a socket."""
    if os.name != "posix":
        raise OSError("There are no Unix sockets here.")
    folder = Path(f"/tmp/farley-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
        raise PermissionError(f"Others could use {folder}.")
    return folder


def _fingerprint() -> str:
    """Of all that chooses a brain, so that a hook never hears from another's server."""
    chosen = {name: value for name, value in os.environ.items() if name.startswith(("FARLEY_", "AWS_"))}
    chosen["FARLEY_HOME"] = str(Path(chosen.get("FARLEY_HOME") or "~/.farley").expanduser().absolute())
    return hashlib.sha256(ascii(sorted(chosen.items())).encode()).hexdigest()[:24]
