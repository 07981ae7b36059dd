"""A coding agent's log in JSON lines: what the person and the agent said, without the tools' traffic."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from core.errors import Unreadable
from core.language.text.credentials import without_secrets
from core.language.text.labels import title_from
from core.ports.documents import Document
from core.ports.feeds import AgentLog, Remark, Transcript
from infra.readers.upload import Upload, clean, nothing_in

LONGEST_LINE = 4_000_000  # characters; a longer one is a tool's output or a picture

_INJECTED = re.compile(r"<((?:local-)?command-\w+|bash-\w+|system-reminder)>.*?</\1>", re.DOTALL)


class _Heading(NamedTuple):
    agent: str
    session: str
    folder: str


def recognises(upload: Upload) -> bool:
    head = upload.head
    is_claudes = '"parentUuid"' in head and '"sessionId"' in head
    return head.startswith("{") and (is_claudes or ('"session_meta"' in head and '"payload"' in head))


def read(upload: Upload) -> Document:
    transcript = _transcript(upload.decoded.text.split("\n"))
    remarks = transcript.remarks
    return Document(
        "\n\n".join(f"{'User' if one.by_user else 'Assistant'}: {one.text}" for one in remarks),
        title=title_from(remarks[0].text),
        written=remarks[0].at,
        key=f"agent {transcript.session}",
        revision=len(remarks),
        published=True,
    )


def logs_in(folders: Iterable[Path]) -> Iterator[AgentLog]:
    for path in (path for folder in folders for path in folder.expanduser().rglob("*.jsonl")):
        with suppress(OSError):  # its agent may have just deleted it
            changed = datetime.fromtimestamp(path.stat().st_mtime, UTC)
            if path.is_file():
                yield AgentLog(str(path), changed, partial(_from_file, path))


def _from_file(path: Path) -> Transcript:
    try:
        with path.open(encoding="utf-8", errors="replace") as file:
            return _transcript(iter(partial(file.readline, LONGEST_LINE), ""))
    except OSError as error:
        raise Unreadable(f"{error.strerror}.") from None


def _transcript(lines: Iterable[str]) -> Transcript:
    heading, remarks = None, []
    for line in lines:
        # The last line may be half written, and neither format is documented.
        with suppress(ValueError, KeyError, TypeError, AttributeError, RecursionError):
            entry = json.loads(line)
            heading = heading or _heading(entry)
            by_user, said = _from_codex(entry["payload"]) if "payload" in entry else _from_claude(entry)
            if words := without_secrets(clean(_INJECTED.sub("", said))):
                at = datetime.fromisoformat(entry["timestamp"])
                remarks.append(Remark(by_user, at if at.tzinfo else at.replace(tzinfo=UTC), words))
    if not (heading and remarks):
        raise nothing_in("nobody says anything in this log.")
    project = re.split(r"[/\\]", heading.folder.rstrip("/\\"))[-1]
    return Transcript(heading.agent, heading.session, clean(project), tuple(remarks))


def _heading(entry: dict[str, Any]) -> _Heading | None:
    if entry["type"] == "session_meta":
        return _Heading("Codex", str(entry["payload"]["id"]), str(entry["payload"].get("cwd", "")))
    if entry["type"] in ("user", "assistant"):
        return _Heading("Claude Code", str(entry["sessionId"]), str(entry.get("cwd", "")))
    return None


def _from_claude(entry: dict[str, Any]) -> tuple[bool, str]:
    is_aside = entry.get("isMeta") or entry.get("isSidechain") or entry.get("isCompactSummary")
    content = entry["message"]["content"] if entry["type"] in ("user", "assistant") and not is_aside else ""
    if not isinstance(content, str):
        content = "\n".join(block["text"] for block in content if block.get("type") == "text")
    return entry["type"] == "user", content


def _from_codex(event: dict[str, Any]) -> tuple[bool, str]:
    is_said = event["type"] in ("user_message", "agent_message")
    return event["type"] == "user_message", event["message"] if is_said else ""
