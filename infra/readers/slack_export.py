"""A Slack workspace's export: a folder for each channel, with a file for each day."""

import html
import json
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple

from core.errors import Unreadable
from core.ports.documents import Document, Party, Utterance
from infra.readers.bylines import person_name
from infra.readers.decoding import decode
from infra.readers.structured import Read, Sieve, plausible
from infra.readers.upload import clean, together

_DAY = re.compile(r"(.*/)?([^/]+)/\d{4}-\d\d-\d\d\.json")
_SPOKEN = ("", "file_share", "thread_broadcast", "reply_broadcast", "me_message", "file_comment")
_REFERENCE = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")


class _Room(NamedTuple):
    folder: str
    id: str
    members: tuple[str, ...] = ()
    is_named: bool = True


def read(root: str, files: Mapping[str, Callable[[], bytes]]) -> Document:
    """Reads the files of an export, by their paths. They all lie under the folder `root`."""
    days, repairs, sieve = (
        [day for name in sorted(files) if (day := _DAY.fullmatch(name))],
        list[str](),
        Sieve(),
    )

    def listed(name: str, read: Callable[[dict[str, Any]], Read | None]) -> list[Read]:
        try:
            entries = json.loads(decode(files[name]()).text) if name in files else []
        except (ValueError, RecursionError):
            repairs.append(f"Left out {name}, which is damaged.")
            return []
        except Unreadable as error:
            repairs.append(f"Left out {name}: {error}")
            return []
        return sieve.each(entries, read)

    users = dict(listed(f"{root}users.json", lambda user: (str(user["id"]), _party(user))))
    kinds = ("channels", "groups", "mpims", "dms")
    rooms = {room.folder: room for kind in kinds for room in listed(f"{root}{kind}.json", _room)}
    said: dict[str, list[Utterance]] = defaultdict(list)
    for day in days:
        said[day[2]] += listed(day[0], lambda message: _utterance(message, users))
    chats = [
        _chat(rooms.get(folder) or _Room(folder, folder), messages, users)
        for folder, messages in said.items()
        if messages
    ]
    return together(chats, [*repairs, *sieve.repairs], empty="the export holds no messages.")


def _room(room: dict[str, Any]) -> _Room:
    folder, members = str(room.get("name") or room["id"]), tuple(map(str, room.get("members") or []))
    return _Room(folder, str(room.get("id", folder)), members, is_named=bool(room.get("name")))


def _party(user: dict[str, Any]) -> Party:
    profile = user.get("profile") or user
    name = (
        profile.get("real_name") or user.get("real_name") or profile.get("display_name") or user.get("name")
    )
    return Party(person_name(name or ""), (clean(profile["email"]),) if profile.get("email") else ())


def _chat(room: _Room, messages: list[Utterance], users: dict[str, Party]) -> Document:
    names = ", ".join(users[id].name for id in room.members if id in users)
    is_channel = room.is_named and not room.folder.startswith("mpdm-")
    return Document(
        "",
        title=f"#{room.folder}" if is_channel else f"Slack chat with {names}",
        form="chat",
        key=f"slack {room.id}",
        messages=tuple(sorted(messages, key=lambda one: one.at)),
    )


def _utterance(message: dict[str, Any], users: dict[str, Party]) -> Utterance | None:
    """Joins, topic changes and bots are left out."""
    if message.get("subtype", "") not in _SPOKEN or message.get("bot_id") or "ts" not in message:
        return None
    id = message.get("user") or (message.get("comment") or {}).get("user", "")
    if id not in users:
        users[id] = _party(message.get("user_profile") or {})

    def spelled(reference: re.Match[str]) -> str:
        target, label = reference[1], reference[2]
        if target.startswith("@"):
            # Without the comma, "@Ana Acme hasn't paid" would tell of an Ana Acme.
            runs_on = re.match(" [A-Z]", reference.string[reference.end() :])
            return (users.get(target[1:], Party()).name or label or target) + ("," if runs_on else "")
        if target.startswith(("#", "!")):
            return f"#{label or target[1:]}" if target[0] == "#" else label or f"@{target[1:]}"
        return f"{label} ({target})" if label and label not in target else target.removeprefix("mailto:")

    files = [f"(file {one['name']})" for one in message.get("files") or [] if one.get("name")]
    words = clean(" ".join([html.unescape(_REFERENCE.sub(spelled, message.get("text") or "")), *files]))
    at = plausible(datetime.fromtimestamp(float(message["ts"]), UTC))
    return Utterance(users[id], at, words) if words else None
