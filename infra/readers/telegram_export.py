"""Telegram Desktop's export, of one chat or of a whole account."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from typing import Any

from core.ports.documents import Document, Party, Utterance
from infra.readers.bylines import chat_party
from infra.readers.structured import Sieve, plausible
from infra.readers.upload import Upload, clean, together

_OPENINGS = re.compile(
    r'"(?:personal_information|chats|frequent_contacts)"\s*:\s*[{\[]'
    r'|"type"\s*:\s*"\w+(?:_chat|group|_channel|_messages)"'
)


def recognises(upload: Upload) -> bool:
    return upload.head.startswith("{") and _OPENINGS.search(upload.head) is not None


def read(upload: Upload) -> Document:
    export, sieve = json.loads(upload.decoded.text, strict=False), Sieve()
    ids = sieve.each([export.get("personal_information", {})], lambda about: about.get("user_id"))
    owner = f"user{ids[0]}" if ids else None
    lists = sieve.each(
        [export.get(name, {}) for name in ("chats", "left_chats")], lambda one: one.get("list")
    )
    chats = [
        chat
        for listed in ([[export]] if "messages" in export else lists)
        for chat in sieve.each(listed, partial(_chat, owner=owner, sieve=sieve))
        if chat.messages
    ]
    return together(chats, [*upload.decoded.repairs, *sieve.repairs], empty="it holds no messages.")


def _chat(chat: dict[str, Any], owner: str | None, sieve: Sieve) -> Document:
    kind = str(chat.get("type", ""))

    def utterance(message: dict[str, Any]) -> Utterance | None:
        words = clean("\n".join(filter(None, _lines(message)))) if message.get("type") == "message" else ""
        return Utterance(_author(message, owner, kind), plausible(_sent(message)), words) if words else None

    return Document(
        "",
        title=clean(str(chat.get("name") or ""))
        or ("Saved messages" if kind == "saved_messages" else "Telegram chat"),
        form="chat",
        key=f"telegram {chat.get('id') or chat.get('name')}",
        messages=tuple(sieve.each(chat.get("messages"), utterance)),
        published=kind.endswith("channel"),
    )


def _author(message: dict[str, Any], owner: str | None, kind: str) -> Party:
    """Forwarded words are those of whoever first wrote them."""
    if "forwarded_from" in message:
        return chat_party(message["forwarded_from"] or "")
    sender = str(message.get("from_id", ""))
    if kind == "saved_messages" or owner in (sender, f"user{sender}"):
        return Party(clean(message.get("from") or ""), is_owner=True)
    return chat_party(message.get("from") or "")


def _sent(message: dict[str, Any]) -> datetime:
    """Older exports give only the time on the computer that made them."""
    if stamp := message.get("date_unixtime"):
        return datetime.fromtimestamp(int(stamp), UTC)
    return datetime.fromisoformat(message["date"])


def _lines(message: dict[str, Any]) -> Iterator[str]:
    yield _words(message.get("text") or "")
    for name, heading in (("poll", "question"), ("todo_list", "title")):
        if listed := message.get(name):
            yield _words(listed.get(heading, ""))
            yield from (f"- {_words(answer.get('text', ''))}" for answer in listed.get("answers", []))
    if card := message.get("contact_information"):
        details = (card.get(field) for field in ("first_name", "last_name", "phone_number"))
        yield f"(contact: {' '.join(filter(None, details))})"
    if place := message.get("location_information"):
        named = [message.get("place_name"), message.get("address")]
        yield f"(place: {', '.join(map(str, filter(None, [*named, *place.values()])))})"
    if "file" in message or "photo" in message:
        kind = message.get("media_type", "photo" if "photo" in message else "file").replace("_", " ")
        yield f"({' '.join(filter(None, [kind, message.get('sticker_emoji') or message.get('file_name')]))})"


def _words(text: str | list[Any] | dict[str, Any]) -> str:
    if isinstance(text, list):
        return "".join(map(_words, text))
    if isinstance(text, dict):
        return str(text.get("text", "")) + (f" ({text['href']})" if text.get("href") else "")
    return text
