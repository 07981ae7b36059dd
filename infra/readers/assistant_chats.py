"""The conversations.json of ChatGPT's and Claude's exports: a page for each conversation."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from core.folding import slugify
from core.language.text.credentials import without_secrets
from core.language.text.labels import title_from
from core.memory.records import derived_id
from core.ports.documents import Document
from infra.readers.structured import Sieve, plausible
from infra.readers.upload import Upload, clean, together

_SPEAKERS = {"user": "User", "human": "User", "assistant": "Assistant"}


def recognises(upload: Upload) -> bool:
    head = upload.head
    is_chatgpts = '"mapping"' in head and '"create_time"' in head
    return head.startswith("[") and (is_chatgpts or ('"chat_messages"' in head and '"uuid"' in head))


def read(upload: Upload) -> Document:
    sieve = Sieve()
    found = sieve.each(json.loads(upload.decoded.text), _conversation)
    return together(found, sieve.repairs, empty="the export holds no conversations.")


def _conversation(chat: dict[str, Any]) -> Document | None:
    said = _from_chatgpt(chat) if "mapping" in chat else _from_claude(chat)
    turns = [
        (_SPEAKERS[who], without_secrets(clean(text)))
        for who, text in said
        if who in _SPEAKERS and text.strip()
    ]
    if not turns:
        return None
    began = chat.get("create_time") or chat.get("created_at")
    written = (
        datetime.fromisoformat(began)
        if isinstance(began, str)
        else began and datetime.fromtimestamp(began, UTC)
    )
    title = clean(chat.get("title") or chat.get("name") or "") or title_from(turns[0][1])
    return Document(
        "\n\n".join(f"{who}: {text}" for who, text in turns),
        title=title,
        written=plausible(written) if written else None,
        key=f"assistant {chat.get('conversation_id') or chat.get('uuid') or derived_id(began, turns[0])}",
        path=f"chats/{slugify(title) or 'untitled'}",
        revision=len(turns),
        published=True,  # so that an assistant's "I'll send it" is nobody's promise
    )


def _from_chatgpt(chat: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Its messages are a tree, with a branch for each edit. This follows the one that was last shown."""
    nodes, branch, id = chat["mapping"], dict[str, Any](), chat.get("current_node", "")
    while id in nodes and id not in branch:
        branch[id], id = nodes[id], nodes[id].get("parent")
    for message in filter(
        None, (node.get("message") for node in list(branch.values())[::-1] or nodes.values())
    ):
        is_hidden = (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
        parts = message["content"].get("parts") or []
        if not is_hidden and message.get("recipient", "all") == "all":
            yield (
                message["author"]["role"],
                "\n".join(one if isinstance(one, str) else one.get("text", "") for one in parts),
            )


def _from_claude(chat: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for message in chat["chat_messages"]:
        blocks = [one["text"] for one in message.get("content") or [] if one.get("type") == "text"]
        yield message["sender"], "\n".join(blocks) or message.get("text") or ""
