"""A Telegram update as one of Farley's messages.

A rich message comes as a tree of blocks with no plain text, so its words and links are gathered here.
"""

import re
from collections.abc import Iterator
from datetime import UTC, datetime

import telegram

from core.memory.records import derived_id
from core.signals import Address, Attachment, Excerpt, Forward, Message, Quote, Speaker

CHANNEL = "telegram"
UPDATES = (telegram.Update.MESSAGE, telegram.Update.EDITED_MESSAGE, telegram.Update.CALLBACK_QUERY)
REQUEST = 100  # characters; only a message this short can be a bare "remember this"

_CARD_FIELD = re.compile(r"^(?:\w+\.)?(EMAIL|ORG|TITLE)\b[^:\n]*:(.+)$", re.MULTILINE)

# The fields that hold words, in reading order, and what stands between the members of each.
_BETWEEN = {"summary": "", "text": "", "blocks": "\n", "items": "\n", "caption": "", "credit": ""}


def to_message(update: telegram.Update) -> Message | None:
    """Raises for a malformed update, since the SDK checks no types."""
    if not (message := _translated(update)):
        return None
    if not all(id.lstrip("-").isdecimal() for id in (message.origin.room, message.origin.message or "0")):
        raise ValueError("An id is not a number.")
    return message.validated()


def _translated(update: telegram.Update) -> Message | None:
    """None for what the bot has no use for, such as stickers, and for anything that a bot sent."""
    if update.callback_query:
        return _press(update.callback_query)
    message = update.message or update.edited_message
    if message is None or message.from_user is None:
        return None
    said = _envelope(message, message.from_user)
    if message.migrate_to_chat_id:
        return said.but(action="move", text=str(message.migrate_to_chat_id))
    if message.from_user.is_bot:
        return None
    said = said.but(text=_words(message), links=_hidden_links(message), album=message.media_group_id or "")
    if update.edited_message:
        # Two edits can fall within one second.
        id = f"{said.id}:edit:{derived_id(message.edit_date, said.text)}"
        return said.but(action="edit", id=id, at=message.edit_date or said.at) if said.text else None
    said = _with_reply(said, message).but(attachments=_attachments(message))
    if message.forward_origin or message.contact:  # a card is content too, whatever name is on it
        said = said.but(forward=_forward(message.forward_origin) if message.forward_origin else Forward())
    return said if said.text.strip() or said.attachments else None


def _envelope(message: telegram.Message, sender: telegram.User) -> Message:
    return Message(
        # Update ids restart after an idle week, and a chat's message ids restart with a new bot,
        # so neither can key a permanent receipt. With the date, a message id can.
        id=f"{CHANNEL}:{message.chat_id}:{message.message_id}:{message.date.timestamp():.0f}",
        text="",
        at=message.date,
        speaker=Speaker(id=str(sender.id), name=sender.full_name),
        origin=Address(
            channel=CHANNEL,
            room=str(message.chat_id),
            message=str(message.message_id),
            thread=str(message.message_thread_id) if message.is_topic_message else "",
        ),
        shared=message.chat.type != telegram.Chat.PRIVATE,
    )


def _press(query: telegram.CallbackQuery) -> Message | None:
    if not isinstance(query.message, telegram.Message) or not query.data:
        return None
    under, (token, _, choice) = _envelope(query.message, query.from_user), query.data.partition(":")
    return under.but(
        action="press",
        id=f"{CHANNEL}:press:{query.id}",
        text=choice,
        reply_to=token,
        at=datetime.now(UTC),
        origin=under.origin.but(callback=query.id),
    )


def _words(message: telegram.Message) -> str:
    if not (contact := message.contact):
        return message.text or message.caption or _checklist(message) or words(_rich(message))
    name = " ".join(filter(None, [contact.first_name, contact.last_name]))
    card = {field: value.strip("; \r") for field, value in _CARD_FIELD.findall(contact.vcard or "")}
    role = f" as {card['TITLE']}" if "TITLE" in card else ""
    lines = [f"{name}'s phone number is {contact.phone_number}."]
    lines += [f"{name}'s email address is {card['EMAIL']}."] if "EMAIL" in card else []
    lines += [f"{name} works at {card['ORG']}{role}."] if "ORG" in card else []
    return "\n".join(lines)


def _checklist(message: telegram.Message) -> str:
    if not (checklist := message.checklist):
        return ""
    tasks = (f"- [{'x' if one.completion_date else ' '}] {one.text}" for one in checklist.tasks)
    return "\n".join([checklist.title, *tasks])


def _rich(message: telegram.Message) -> object:
    """The SDK passes on the fields that are newer than it is."""
    return message.api_kwargs.get("rich_message")


def _with_reply(said: Message, message: telegram.Message) -> Message:
    """Every message in a topic replies to the topic's first. A bot's words are never quoted."""
    earlier = message.reply_to_message
    if earlier is None or earlier.forum_topic_created:
        return said
    said = said.but(reply_to=str(earlier.message_id))
    if earlier.from_user and earlier.from_user.is_bot:
        return said
    author = earlier.from_user.full_name if earlier.from_user else ""
    origin = _forward(earlier.forward_origin) if earlier.forward_origin else Forward(author=author)
    text = "\n".join([_words(earlier), *_hidden_links(earlier)])
    quotes = (Quote(author=origin.author, text=text, at=origin.at or earlier.date),)
    return said.but(quoted=Excerpt(quotes=quotes if len(said.text) <= REQUEST else ()))


def _attachments(message: telegram.Message) -> tuple[Attachment, ...]:
    stamp = f"{message.date:%Y-%m-%d}-{message.message_id}"
    document = None if message.animation else message.document
    photo = max(message.photo, key=lambda size: size.width * size.height, default=None)
    kinds = [
        (message.voice, "voice.ogg", True),
        (message.video_note, "video.mp4", True),
        (message.audio, "audio.mp3", True),
        (document, f"file-{stamp}", bool(document and (document.mime_type or "").startswith("audio/"))),
        (photo, f"photo-{stamp}.jpg", False),
    ]
    return tuple(
        Attachment(
            ref=file.file_id,
            name=getattr(file, "file_name", None) or name,
            size=file.file_size or 0,
            speech=speech,
        )
        for file, name, speech in kinds
        if file
    )


def _hidden_links(message: telegram.Message) -> tuple[str, ...]:
    """An entity carries its address itself, so its UTF-16 offsets serve only to put the links in order."""
    entities = sorted((*message.entities, *message.caption_entities), key=lambda entity: entity.offset)
    addresses = [*(entity.url or "" for entity in entities), *_links(_rich(message))]
    return tuple(dict.fromkeys(url for url in addresses if url.lower().startswith(("http://", "https://"))))


def _forward(origin: telegram.MessageOrigin) -> Forward:
    match origin:
        case telegram.MessageOriginUser():
            author = origin.sender_user.full_name
        case telegram.MessageOriginHiddenUser():
            author = origin.sender_user_name
        case telegram.MessageOriginChat():
            author = origin.author_signature or origin.sender_chat.effective_name or ""
        case telegram.MessageOriginChannel():
            author = origin.author_signature or origin.chat.effective_name or ""
        case _:
            author = ""
    return Forward(author=author, at=origin.date)


def words(node: object, between: str = "") -> str:
    match node:
        case str():
            return node
        case list():
            return between.join(map(words, node))
        case dict():
            parts = [words(node.get(name), gap) for name, gap in _BETWEEN.items()]
            rows = [words(row, " | ") for row in node.get("cells", ())]
            return "\n".join(filter(None, [*parts, *rows, words(node.get("expression"))]))
    return ""


def _links(node: object) -> Iterator[str]:
    if isinstance(node, dict) and isinstance(url := node.get("url"), str):
        yield url
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from _links(child)
