"""One mail or a mailbox of them. Each attachment is a document of its own."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from email import message_from_bytes
from email.errors import MessageError
from email.header import decode_header
from email.message import Message
from email.policy import Compat32
from email.utils import getaddresses, parsedate_to_datetime

from core.errors import BadInput
from core.language.text.letters import letter_in, signed_name
from core.memory.records import derived_id
from core.ports.documents import SENT_TO, Document, Party
from infra.readers.bylines import is_robot, mail_party, person_name
from infra.readers.dates import read_date
from infra.readers.decoding import decode
from infra.readers.mail_text import Forward, own_words, tidied
from infra.readers.plain_html import plain_text
from infra.readers.upload import Upload, clean, safe_path, together

MAX_RECIPIENTS = 10  # a mail to more people is a circular, and makes no pages for them
MAX_FORWARDS = 5  # within one another
MAX_PARAMETERS = 4000  # characters

_REPLY = re.compile(r"^(?:(?:re|aw|sv|vs|antw|rif|odp|回复|答复)(?:\[\d+\])?\s?[:：] *)+", re.IGNORECASE)
_HEADER = re.compile(r"([!-9;-~]+):")
_SEPARATOR = re.compile(rb"^From \S[^\n]{0,200}\d\d:\d\d[^\n]{0,40}\n(?=[!-9;-~]+:)", re.MULTILINE)
_BULK_HEADERS = ("List-Id", "List-Unsubscribe", "List-Post", "X-Campaign", "X-Campaignid", "Feedback-ID")
_NOT_DOCUMENTS = ("signature", "pgp-keys", "ms-tnef", "delivery-status")


class _Bounded(Compat32):
    """The library's time for a header's parameters grows with the square of their number."""

    def header_source_parse(self, sourcelines: list[str]) -> tuple[str, str]:
        name, value = super().header_source_parse(sourcelines)
        return name, value[:MAX_PARAMETERS] if name.lower().startswith("content-") else value


def recognises(upload: Upload) -> bool:
    """A note may open with "From:" and "Subject:" too, but names no address there."""
    block = upload.head.partition("\n\n")[0]
    lines = [line for line in block.split("\n") if not line.startswith((" ", "\t", "From "))]
    names = {found[1].lower() for line in lines if (found := _HEADER.match(line))}
    if not (lines and _HEADER.match(lines[0])):
        return False
    if {"received", "return-path", "delivered-to", "mime-version", "message-id"} & names:
        return len(names) > 1
    has_sender = re.search(r"^from:.*(?:@| at )", block, re.IGNORECASE | re.MULTILINE) is not None
    return has_sender and bool({"to", "date", "subject"} & names) and not upload.name.lower().endswith(".md")


def read(upload: Upload) -> Document:
    data = upload.data
    if b"\x00" in data[:100] or data.startswith(b"\xef\xbb\xbf"):  # saved again by an editor
        data = upload.decoded.text.encode()
    data = data.lstrip().replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    pieces = _SEPARATOR.split(data) if data.startswith(b"From ") else [data]
    documents, repairs = [], []
    for number, piece in enumerate(filter(bytes.strip, pieces), 1):
        try:
            unescaped = re.sub(rb"(?m)^>(>*From )", rb"\1", piece) if len(pieces) > 1 else piece
            documents.append(_mail(upload, message_from_bytes(unescaped, policy=_Bounded())))
        except (MessageError, ValueError, LookupError, RecursionError):
            repairs.append(f"Left out message {number}, which is damaged.")
    return together(documents, repairs, empty="the mailbox holds no mail that can be read.")


def _mail(upload: Upload, message: Message) -> Document:
    subject, senders = _header(message, "Subject"), _addresses(message, "From")
    leaves = list(_leaves(message))
    bodies = [part for part in leaves if _is_body(part)]
    text, forward = own_words("\n\n".join(map(_text, bodies)), subject)
    senders = _signatory(senders, text)
    lines = {"From": senders, "To": _addresses(message, "To")[:50], "Cc": _addresses(message, "Cc")[:50]}
    recipients, bulk = [*lines["To"], *lines["Cc"]], _is_bulk(message, senders)
    header = "\n".join(f"{name}: {', '.join(map(_spelled, who))}" for name, who in lines.items() if who)
    named = [
        mail_party(*one) for one in recipients if len(recipients) <= MAX_RECIPIENTS and not is_robot(one[1])
    ]
    id = _header(message, "Message-ID") or derived_id(header, subject, message["Date"], text)
    earlier = [*_ids(message, "References")[:1], *_ids(message, "In-Reply-To")[:1]]
    document = Document(
        tidied(f"{header}\n\n{text}".strip()),
        title=(_REPLY.sub("", subject) if earlier else subject) or "Mail without a subject",
        written=_date(_header(message, "Date")),
        form="mail",
        key=f"mail {id}",
        thread=tuple(f"mail {one}" for one in dict.fromkeys([*earlier, id])),
        people=() if bulk else (*_sender(senders), *(party for party in named if party.name)),
        published=bulk or not _sender(senders),
        private=_header(message, "Sensitivity").lower() in ("personal", "private", "company-confidential")
        or None,
    )
    parts = list(_forwards(document, forward, senders, recipients))
    attached, repairs = _attachments(upload, document, [part for part in leaves if part not in bodies])
    document = replace(document, parts=(*parts, *attached), repairs=tuple(repairs))
    return _all_private(document) if document.private else document


def _ids(message: Message, name: str) -> list[str]:
    return re.findall(r"<[^<> ]+>", _header(message, name))


def _signatory(senders: list[tuple[str, str]], text: str) -> list[tuple[str, str]]:
    """A mail from a firm's or a shared address is by whoever signs it."""
    is_nobodys = senders and mail_party(*senders[0]) == Party(company=mail_party(*senders[0]).company)
    letter = letter_in(text) if is_nobodys and not is_robot(senders[0][1]) else None
    return [(name, "")] if letter and (name := signed_name(text, letter)) else senders


def _all_private(document: Document) -> Document:
    return replace(document, private=True, parts=tuple(map(_all_private, document.parts)))


def _sender(senders: list[tuple[str, str]]) -> tuple[Party, ...]:
    parties = (mail_party(*one) for one in senders[:1] if not is_robot(one[1]))
    return tuple(party for party in parties if party.name or party.addresses)


def _forwards(
    mail: Document, forward: Forward | None, forwarders: list[tuple[str, str]], readers: list[tuple[str, str]]
) -> Iterator[Document]:
    """Forwarded words are their writer's, of the day when they were written, and to their own recipients."""
    for depth in range(MAX_FORWARDS):
        if not forward:
            return
        text, inner = own_words(forward.text, "") if depth + 1 < MAX_FORWARDS else (forward.text, None)
        writers = _parsed(forward.sender)
        sender, recipients = _sender(writers), _parsed(forward.recipients)[:50] or forwarders
        forwarders = writers
        is_to_reader = len(readers) == 1 and readers[0][1].lower() in (one[1].lower() for one in recipients)
        sent_to = "" if is_to_reader else ", ".join(map(_spelled, recipients))
        lines = {"From": forward.sender, SENT_TO: sent_to}
        header = "\n".join(f"{name}: {who}" for name, who in lines.items() if who)
        yield replace(
            mail,
            text=tidied(f"{header}\n\n{text}" if forward.sender else text),
            title=re.sub(r"^\w{2,3}[:：] *", "", mail.title),
            written=_date(forward.date) or mail.written,
            key=f"{mail.key} forward {depth}",
            thread=(),
            people=() if mail.published else sender,
            published=mail.published or not sender,
        )
        forward = inner


def _attachments(upload: Upload, mail: Document, parts: list[Message]) -> tuple[list[Document], list[str]]:
    documents, repairs = [], []
    for part in parts:
        is_decoration = part.get_content_maintype() == "image" and (part["Content-ID"] or mail.published)
        if is_decoration or part.get_content_subtype().endswith(_NOT_DOCUMENTS):
            continue
        name = safe_path(_decoded(part.get_filename() or "")).rpartition("/")[2] or "attachment"
        try:
            data = _bytes(part)
            found = upload.read_inner(f"attachments/{name}", data)
        except BadInput as error:
            repairs.append(f"Left out the attachment {name}: {error}")
            continue
        if not found.key and not found.parts:
            found = replace(
                found,
                key=derived_id("attachment", found.text),
                authors=found.authors or tuple(one.name for one in mail.people[:1] if one.name),
                written=found.written or mail.written,
            )
        documents.append(_as_bulk(found) if mail.published else found)
        repairs += found.repairs
    return documents, repairs


def _as_bulk(document: Document) -> Document:
    parts = tuple(_as_bulk(part) for part in document.parts)
    kind = "" if document.type == "person" else document.type
    return replace(document, type=kind, people=(), authors=(), published=True, parts=parts)


def _leaves(part: Message) -> Iterator[Message]:
    """Of several renderings of one text, only the plainest. An attached mail stays whole."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
        return
    children = [child for child in part.get_payload() if isinstance(child, Message)]
    groups = [list(_leaves(child)) for child in children]
    if part.get_content_subtype() == "alternative":
        texts = [[leaf for leaf in group if _is_body(leaf) and _text(leaf)] for group in groups]
        yield from next(filter(None, texts), [])
        groups = [[leaf for leaf in group if not _is_body(leaf)] for group in groups]
    yield from (leaf for group in groups for leaf in group)


def _is_body(part: Message) -> bool:
    is_text = (
        part.get_content_type() in ("text/plain", "text/html") or part.get_content_maintype() == "multipart"
    )
    return is_text and part.get_content_disposition() != "attachment" and not part.get_filename()


def _bytes(part: Message) -> bytes:
    if part.is_multipart():
        return b"".join(inner.as_bytes() for inner in part.get_payload() if isinstance(inner, Message))
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _text(part: Message) -> str:
    text = _in_charset(_bytes(part), part.get_content_charset() or "")
    if part.get_content_subtype() == "html":
        return plain_text(text, quote_marks=True)
    if str(part.get_param("format", "")).lower() == "flowed":
        joint = "" if str(part.get_param("delsp", "")).lower() == "yes" else " "
        text = re.sub(r"(?m)^(?!>|-- $)(.+) \n(?=[^>\n])", rf"\1{joint}", text)
    return text.strip()


def _in_charset(data: bytes, charset: str) -> str:
    if charset.lower().startswith(("iso-2022", "utf-7", "hz")):  # these would pass for ASCII
        with suppress(LookupError):
            return clean(data.decode(charset, "ignore"))
    return decode(data, charset).text.replace("\ufffd", "")


def _raw(message: Message, name: str) -> list[str]:
    """Old mailers put bare bytes of any encoding in a header."""
    values = (value for key, value in message.raw_items() if key.lower() == name.lower())
    charset = message.get_content_charset() or ""
    return [" ".join(_in_charset(one.encode("utf-8", "surrogateescape"), charset).split()) for one in values]


def _header(message: Message, name: str) -> str:
    return _decoded("".join(_raw(message, name)[:1]))


def _decoded(value: str) -> str:
    def words(run: re.Match[str]) -> str:
        try:
            chunks = decode_header(run[0])
        except MessageError:
            return run[0]
        return "".join(
            _in_charset(one, charset or "") if isinstance(one, bytes) else one for one, charset in chunks
        )

    word = r"=\?[^?\s]+\?[bBqQ]\?[^?]*\?="
    return " ".join(clean(re.sub(rf"{word}(?:\s*{word})*", words, value)).split())


def _addresses(message: Message, name: str) -> list[tuple[str, str]]:
    return [(_decoded(who), address) for value in _raw(message, name) for who, address in _parsed(value)]


def _parsed(value: str) -> list[tuple[str, str]]:
    """List archives write "ana at example.com", and Outlook leaves "Torres, Mia" unquoted."""
    value = re.sub(r"\[mailto:(.*?)\]", r"<\1>", value)
    value = re.sub(r"^(\S+) at (\S+\.\w+)", r"\1@\2", value)
    if alone := re.fullmatch(r'([^<>"@]*)<([^<>]*)>', value.strip()):
        return [(alone[1].strip(), alone[2])]
    found = [(who, address) for who, address in getaddresses([value.replace(";", ",")]) if "@" in address]
    return found or ([(value, "")] if re.fullmatch(r"[^:;@<>]+", value) else [])


def _spelled(who: tuple[str, str]) -> str:
    name, address = (
        (mail_party(*who).name or person_name(who[0])) if who[0] and "@" not in who[0] else "",
        who[1],
    )
    return f"{name} <{address}>" if name and address else name or address


def _is_bulk(message: Message, senders: list[tuple[str, str]]) -> bool:
    return (
        any(name in message for name in _BULK_HEADERS)
        or _header(message, "Precedence").lower() in ("bulk", "list", "junk")
        or _header(message, "Auto-Submitted").lower() not in ("", "no")
        or any(is_robot(address) for _, address in senders)
        or re.search(r"\b(?:Spam|Category Promotions)\b", _header(message, "X-Gmail-Labels")) is not None
    )


def _date(written: str) -> datetime | date | None:
    if re.search(r"[ap]\.?m\b", written, re.IGNORECASE) is None:
        with suppress(ValueError, OverflowError):
            return parsedate_to_datetime(written)
    with suppress(ValueError):
        return read_date(written)
    return None
