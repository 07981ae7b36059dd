"""Slack's Web API, with its markup read as plain text, and plain text sent as blocks with no markup."""

import logging
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from http.client import HTTPException
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError, SlackClientError
from slack_sdk.webhook import WebhookClient

from core.errors import BadInput, NotFound, Unavailable, Unreadable
from core.ports.channel import MAX_ATTACHMENT_BYTES, Channel
from core.replies import Button, Link, Reply
from core.signals import Address, Attachment, Excerpt, Message, Quote, Speaker
from infra.channels.downloads import fetch, require_size
from infra.channels.splitting import linked_parts

TIMEOUT_SECONDS = 15
GUESTS_SECONDS = 300  # how long the list of guests is trusted; Slack limits how often it is asked for
MAX_THREAD = 1000  # messages
CALLBACK_USES = 4  # of the five that a response_url has; a link's summary may need the last

_GONE = ("channel_not_found", "not_in_channel", "thread_not_found", "message_not_found", "user_not_found")
_UNREADABLE = ("not_allowed_token_type", "no_permission", "access_denied")  # to this bot
_REFUSED = ("invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive")
_BUSY = (
    "ratelimited",
    "rate_limited",
    "internal_error",
    "fatal_error",
    "service_unavailable",
    "request_timeout",
)
_OUTSIDERS = ("is_ext_shared", "is_pending_ext_shared", "is_shared")
_GUESTS = ("is_restricted", "is_ultra_restricted", "is_stranger")

Json = Mapping[str, Any]

BLOCK_UNITS = 3000
MAX_LABEL = 75

_TAG = re.compile(r"<(?P<target>[^<>|]+)(?:\|(?P<label>[^<>]*))?>")
_URL = re.compile(r"(https?://[^\s<>]*[^\s<>.,;:!?)”])")


class SlackChannel(Channel):
    def __init__(self, token: str, base_url: str) -> None:
        logging.getLogger("slack_sdk").setLevel(logging.CRITICAL + 1)  # it logs whole messages
        self._token, self._url = token, base_url
        self._client = WebClient(token, base_url, timeout=TIMEOUT_SECONDS)
        self._guests = lru_cache(maxsize=1)(lambda period: self._list_guests())
        self._name_of = lru_cache(maxsize=1000)(lambda id: _name(self._user(id)))

    def send(self, to: Address, reply: Reply) -> list[str]:
        if to.callback:
            for post in islice(posts(reply), CALLBACK_USES):
                self._whisper(to, post)
            return []
        quietly = {"mrkdwn": False, "parse": "none", "unfurl_links": False, "unfurl_media": False}
        where: dict[str, Any] = {"channel": to.room, "thread_ts": to.thread or None, **quietly}
        with _calling():
            return [self._client.chat_postMessage(**where, **post)["ts"] for post in posts(reply)]

    def complete(self, message: Message) -> Message:
        user = self._user(message.speaker.id)
        message = message.but(
            speaker=Speaker(id=message.speaker.id, name=_name(user)), text=self._plain(message.text)
        )
        if message.quoted:
            quotes = [
                Quote(author=self._plain(one.author), text=self._plain(one.text), at=one.at)
                for one in message.quoted.quotes
            ]
            url = self._permalink(message.origin.room, message.reply_to)
            message = message.but(quoted=Excerpt(quotes=tuple(quotes), url=url))
        elif message.action == "keep":  # a reaction doesn't say which thread it is in
            found = self._messages(message.origin.room, message.reply_to, whole_thread=False)
            thread = next((one.get("thread_ts") for one in found), None) or message.reply_to
            message = message.but(origin=message.origin.but(thread=thread))
        return self._with_audience(message, user)

    def excerpt(self, room: str, id: str, *, whole_thread: bool) -> Excerpt:
        messages = self._messages(room, id, whole_thread=whole_thread)
        quotes = [
            Quote(author=self._author(one), text=self._plain(one.get("text", "")), at=_moment(one["ts"]))
            for one in messages[:MAX_THREAD]
            if one.get("user") != self._identity["user_id"] and one.get("subtype") != "tombstone"
        ]
        return Excerpt(quotes=tuple(quotes), url=self._permalink(room, id), cut=len(messages) > MAX_THREAD)

    def download(self, attachment: Attachment) -> bytes:
        require_size(attachment.size, MAX_ATTACHMENT_BYTES)
        if not self._is_slack(attachment.ref):
            raise Unreadable("it isn't stored in Slack. Send its link, or upload the file itself.")
        found = fetch(
            "Slack", attachment.ref, MAX_ATTACHMENT_BYTES, {"Authorization": f"Bearer {self._token}"}
        )
        if not found:
            raise Unreadable("Slack no longer has it. Send it again.")
        # A refusal comes as a sign-in page with status 200.
        if found.content_type.startswith("text/html") and len(found.data) != attachment.size:
            raise Unreadable(
                "Slack sent its sign-in page. Give the app the files:read scope, and reinstall it."
            )
        return found.data

    def check(self) -> str:
        return f"{self._identity['user']} in {self._identity['team']}"

    def scopes(self) -> set[str]:
        with _calling():
            headers = {name.lower(): value for name, value in self._client.auth_test().headers.items()}
        return set(headers.get("x-oauth-scopes", "").replace(",", " ").split())

    def _with_audience(self, message: Message, user: Json) -> Message:
        """Events don't reliably say who can read a room, so Slack is asked, each time."""
        team = self._identity["team_id"]
        room = self._room(message.origin.room) if message.shared else None
        if room is None and message.shared and not message.origin.callback:
            return message  # unknown, so it gets a brain of its own and reads no other
        if room is None or room.get("is_im"):
            is_member = user.get("team_id") == team and not _is_guest(user)
            return message.but(shared=False, workspace=team if is_member else "")
        closed = any(room.get(flag) for flag in ("is_private", "is_mpim", *_OUTSIDERS))
        return message.but(workspace="" if closed or self._has_guests(message.origin.room) else team)

    def _has_guests(self, room: str) -> bool:
        """A guest can read a public channel that they are in, and none of the others."""
        if not (guests := self._guests(int(time.monotonic()) // GUESTS_SECONDS)):
            return False
        with _calling():
            pages = self._client.conversations_members(channel=room, limit=1000)
            return any(guests.intersection(page["members"]) for page in pages)

    def _list_guests(self) -> set[str]:
        with _calling():
            users = (user for page in self._client.users_list(limit=1000) for user in page["members"])
            return {user["id"] for user in users if _is_guest(user) and not user.get("deleted")}

    @cached_property
    def _identity(self) -> Json:
        with _calling():
            answer = self._client.auth_test()
        return {field: answer[field] for field in ("user", "user_id", "team", "team_id")}

    def _user(self, id: str) -> Json:
        try:
            with _calling():
                return dict(self._client.users_info(user=id)["user"])
        except NotFound:
            return {}

    def _room(self, id: str) -> Json | None:
        try:
            with _calling():
                return dict(self._client.conversations_info(channel=id)["channel"])
        except NotFound:
            return None

    def _messages(self, room: str, id: str, *, whole_thread: bool) -> list[Json]:
        try:
            with _calling():
                pages = self._client.conversations_replies(channel=room, ts=id, limit=200)
                every: Iterator[Json] = (one for page in pages for one in page["messages"])
                found: dict[str, Json] = {}
                for one in every:  # a page may open with the thread's first message again
                    found[one["ts"]] = one
                    if len(found) > (MAX_THREAD if whole_thread else 1):
                        break
        except NotFound:
            return []
        return [one for ts, one in found.items() if whole_thread or ts == id]

    def _permalink(self, room: str, id: str) -> str:
        try:
            with _calling():
                return str(self._client.chat_getPermalink(channel=room, message_ts=id)["permalink"])
        except NotFound:
            return ""

    def _author(self, message: Json) -> str:
        app = message.get("bot_profile", {}).get("name") or message.get("username")
        return str(app or self._name_of(message.get("user", "")))

    def _plain(self, markup: str) -> str:
        return plain(markup, lambda id: "" if id == self._identity["user_id"] else self._name_of(id))

    def _whisper(self, to: Address, post: dict[str, Any]) -> None:
        """Only the person who asked sees it, and it works in rooms that the bot isn't in."""
        if not self._is_slack(to.callback):
            raise BadInput("A reply's address is not Slack's.")
        with _calling():
            answer = WebhookClient(to.callback, timeout=TIMEOUT_SECONDS).send(
                **post,
                response_type="ephemeral",
                replace_original=False,
                unfurl_links=False,
                unfurl_media=False,
            )
        if answer.status_code >= 500 or answer.status_code == 429:
            raise Unavailable(f"Slack is busy or down (HTTP {answer.status_code}). Try again later.")
        if answer.status_code != 200:
            raise BadInput("Slack no longer takes a reply to that command, which it does for 30 minutes.")

    def _is_slack(self, url: str) -> bool:
        address = urlsplit(url)
        in_slack = address.scheme == "https" and f".{address.hostname}".endswith(".slack.com")
        return in_slack or address[:2] == urlsplit(self._url)[:2]


@contextmanager
def _calling() -> Iterator[None]:
    try:
        yield
    except SlackApiError as error:
        data = getattr(error.response, "data", None)
        raise _explained(str(data.get("error", "")) if isinstance(data, dict) else "") from None
    except (SlackClientError, OSError, HTTPException) as error:
        raise Unavailable(f"Slack can't be reached ({type(error).__name__}). Check the network.") from None


def _explained(code: str) -> Exception:
    if code in (*_GONE, *_UNREADABLE):
        return NotFound(f"Slack says {code}. If that is a channel, invite the bot to it.")
    if code in _REFUSED:
        return Unavailable("Slack doesn't accept the bot token. Copy it again from OAuth & Permissions.")
    if code == "missing_scope":
        return BadInput("The Slack app lacks a scope. Update it from Farley's manifest, and reinstall it.")
    if code in _BUSY or not code.isidentifier():
        return Unavailable("Slack is busy or down. Try again later.")
    return BadInput(f"Slack refused the request ({code}).")


def _is_guest(user: Json) -> bool:
    return any(user.get(flag) for flag in _GUESTS)


def _name(user: Json) -> str:
    return str(
        user.get("real_name") or user.get("profile", {}).get("real_name") or user.get("name") or "Somebody"
    )


def _moment(ts: str) -> datetime:
    return datetime.fromtimestamp(float(ts), UTC)


def plain(markup: str, name_of: Callable[[str], str]) -> str:
    """A link keeps both its label and its address."""

    def read(tag: re.Match[str]) -> str:
        target, label = tag["target"], tag["label"] or ""
        if target[0] == "@":
            return name_of(target[1:])
        if target[0] == "#":
            return f"#{label}" if label else "a channel"
        if target[0] == "!":
            return label or f"@{target[1:]}"
        if not target.startswith(("http://", "https://")):
            return label or target.partition(":")[2]
        return target if label in target else f"{label} ({target})"

    return _TAG.sub(read, markup).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&").strip()


def posts(reply: Reply) -> Iterator[dict[str, Any]]:
    """The text and blocks of each message. The buttons come with the last."""
    texts = list(linked_parts(reply, BLOCK_UNITS))
    for number, (text, links) in enumerate(texts, 1):
        buttons = [_actions(reply.buttons)] if reply.buttons and number == len(texts) else []
        yield {"text": _escaped(text), "blocks": [_literal(text, links), *buttons]}


def _escaped(text: str) -> str:
    """For the notification, which Slack reads as mrkdwn."""
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _literal(text: str, links: Sequence[Link]) -> dict[str, Any]:
    """Rich text is never parsed, so a note's <!channel> pings nobody and its asterisks stay asterisks."""
    elements, position = [], 0
    for link in links:
        elements += _words(text[position : link.start])
        elements.append({"type": "link", "url": link.url, "text": text[link.start : link.end]})
        position = link.end
    elements += _words(text[position:])
    return {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": elements}]}


def _words(text: str) -> list[dict[str, str]]:
    return [
        {"type": "link", "url": piece} if position % 2 else {"type": "text", "text": piece}
        for position, piece in enumerate(_URL.split(text))
        if piece
    ]


def _actions(buttons: Sequence[Button]) -> dict[str, Any]:
    elements = [
        {
            "type": "button",
            "action_id": f"choice-{number}",
            "text": {"type": "plain_text", "text": button.label[:MAX_LABEL], "emoji": False},
            "value": button.value,
        }
        for number, button in enumerate(buttons)
    ]
    return {"type": "actions", "elements": elements}
