"""Slack's payloads as Farley's messages. Markup, names and who can read the room are looked up later."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from core.signals import MAX_PARTS, Address, Attachment, Excerpt, Forward, Message, Quote, Speaker

CHANNEL = "slack"
KEEP_REACTION = "brain"

_SPOKEN_SUBTYPES = (None, "file_share", "thread_broadcast", "me_message")

Json = Mapping[str, Any]


def from_event(body: Json) -> list[Message]:
    event = body["event"]
    match event["type"], event.get("subtype"):
        case "reaction_added", _:
            return _reaction(event)
        case "message", "message_changed":
            return _change(event, event["message"])
        case "message", "message_deleted":
            return _change(event, {**event.get("previous_message", {}), "ts": event["deleted_ts"]})
        case "message" | "app_mention", subtype if subtype in _SPOKEN_SUBTYPES:
            bots = [one["user_id"] for one in body.get("authorizations", []) if one.get("is_bot")]
            return _said(event, bots)
    return []


def from_command(body: Json) -> list[Message]:
    """Nobody else sees a command or its answer, so it is a private conversation in whichever room."""
    return [
        Message(
            id=f"{CHANNEL}:command:{body['trigger_id']}",
            text=re.sub(r"(?i)^pin\b", "/pin", body.get("text", "").strip()) or "help",
            at=datetime.now(UTC),
            speaker=Speaker(id=body["user_id"]),
            origin=Address(channel=CHANNEL, room=body["channel_id"], callback=body["response_url"]),
        )
    ]


def from_shortcut(body: Json) -> list[Message]:
    target = body["message"]
    ours = body.get("api_app_id") and body["api_app_id"] == target.get("app_id")
    author = f"<@{target['user']}>" if "user" in target else target.get("username", "")
    quote = Quote(author=author, text=target.get("text", ""), at=_moment(target["ts"]))
    return [
        Message(
            action="keep",
            id=f"{CHANNEL}:shortcut:{body['trigger_id']}",
            text="",
            at=_moment(body["action_ts"]),
            speaker=Speaker(id=body["user"]["id"]),
            origin=Address(channel=CHANNEL, room=body["channel"]["id"], callback=body["response_url"]),
            shared=True,
            reply_to=target["ts"],
            quoted=Excerpt(quotes=() if ours else (quote,)),
            attachments=_files(target),
            left_out=len(target.get("files", [])[MAX_PARTS:]),
        )
    ]


def from_button(body: Json) -> list[Message]:
    action, container = body["actions"][0], body["container"]
    token, _, choice = action["value"].partition(":")
    origin = Address(
        channel=CHANNEL,
        room=container["channel_id"],
        thread=container.get("thread_ts") or body.get("message", {}).get("thread_ts", ""),
        callback=body["response_url"] if container.get("is_ephemeral") else "",
    )
    return [
        Message(
            action="press",
            id=f"{CHANNEL}:press:{origin.room}:{action['action_ts']}",
            text=choice,
            at=_moment(action["action_ts"]),
            speaker=Speaker(id=body["user"]["id"]),
            origin=origin,
            shared=not origin.callback,
            reply_to=token,
        )
    ]


def _said(event: Json, bots: list[str]) -> list[Message]:
    """A mention may come as two events. Both give the same id, which is built from the room and the time."""
    text = event.get("text", "")
    mentions_us = event["type"] == "app_mention" or any(f"<@{bot}" in text for bot in bots)
    if "bot_id" in event or "user" not in event:
        return []
    if not (mentions_us or _is_direct(event)):
        heard = _envelope(event, event)
        return [heard.but(action="overhear", id=f"{heard.id}:overheard", text=text)] if text else []
    message = _envelope(event, event).but(text=text, attachments=_files(event))
    shares = [one for one in event.get("attachments", []) if one.get("is_share") and one.get("text")]
    forwards = [
        message.but(
            id=f"{message.id}:share:{number}",
            text=share["text"],
            forward=Forward(author=share.get("author_name", ""), at=_moment(share.get("ts", event["ts"]))),
            enclosed=True,
            attachments=(),
        )
        for number, share in enumerate(shares[:MAX_PARTS])
    ]
    left_out = len(event.get("files", [])[MAX_PARTS:]) + len(shares[MAX_PARTS:])
    return [message.but(left_out=left_out), *forwards]


def _change(event: Json, target: Json) -> list[Message]:
    # A deleted message that has replies is left as a tombstone, which arrives as an edit.
    deleted = event["subtype"] == "message_deleted" or target.get("subtype") == "tombstone"
    before = event.get("previous_message", {})
    if not deleted and target.get("text") == before.get("text"):  # a link's preview has appeared
        return []
    message = _envelope(event, {**target, "user": before.get("user") or target.get("user", "")})
    return [
        message.but(
            action="delete" if deleted else "edit",
            id=f"{message.id}:change:{event['ts']}",
            text="" if deleted else target.get("text", ""),
            at=_moment(event["ts"]),
        )
    ]


def _reaction(event: Json) -> list[Message]:
    item = event["item"]
    if event["reaction"] != KEEP_REACTION or item["type"] != "message":
        return []
    return [
        Message(
            action="keep",
            id=f"{CHANNEL}:reaction:{item['channel']}:{item['ts']}:{event['event_ts']}",
            text="",
            at=_moment(event["event_ts"]),
            speaker=Speaker(id=event["user"]),
            origin=Address(channel=CHANNEL, room=item["channel"]),
            shared=True,
            reply_to=item["ts"],
        )
    ]


def _envelope(event: Json, message: Json) -> Message:
    ts, room = message["ts"], event["channel"]
    thread = message.get("thread_ts", ts)
    return Message(
        id=f"{CHANNEL}:{room}:{ts}",
        text="",
        at=_moment(ts),
        speaker=Speaker(id=message["user"]),
        origin=Address(channel=CHANNEL, room=room, message=ts, thread=thread),
        shared=not _is_direct(event),
        reply_to="" if thread == ts else thread,
    )


def _files(message: Json) -> tuple[Attachment, ...]:
    return tuple(
        Attachment(
            ref=file.get("url_private_download", ""),
            name=file.get("name") or "file",
            size=file.get("size", 0),
            speech=file.get("mimetype", "").startswith("audio/"),
        )
        for file in message.get("files", [])[:MAX_PARTS]
    )


def _is_direct(event: Json) -> bool:
    return event.get("channel_type") == "im"


def _moment(ts: str) -> datetime:
    return datetime.fromtimestamp(float(ts), UTC)
