"""A file on its way to a reader, and what readers of several formats share."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from io import BytesIO
from pathlib import PurePosixPath
from typing import TYPE_CHECKING
from zipfile import BadZipFile, ZipFile, ZipInfo

from core.errors import TooLarge, Unreadable
from core.ports.documents import Document, Load, Once, at_once
from core.ports.models import Transcriber
from core.values import Mark
from infra.readers.decoding import Decoded, decode, looks_like_text

if TYPE_CHECKING:
    from infra.readers.pictures import Vision

MEGABYTE = 1024 * 1024
HEAD_BYTES = 16 * 1024
MAX_UNPACKED = 2048 * MEGABYTE  # by one file, with all that is nested in it
MAX_MEMBERS = 200_000
MAX_DEPTH = 4
COMPOUND = b"\xd0\xcf\x11\xe0"
MAX_RATIO = 200  # text packs to about a fifth, and XML to a fiftieth


@dataclass(slots=True)
class Allowance:
    bytes: int = MAX_UNPACKED


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes
    route: Callable[["Upload"], Document]
    transcriber: Callable[[], Transcriber] | None = None
    vision: "Vision | None" = None
    once: Once = at_once
    depth: int = 0
    allowance: Allowance = field(default_factory=Allowance)

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem

    def slowly(self, piece: object, work: Callable[[], str], seconds: float = 0, pictures: int = 0) -> str:
        """The words of one page or stretch, which an interrupted import needn't work out twice."""
        return self.once(f"{self._digest} {piece}", work, Load(seconds, pictures))

    @cached_property
    def _digest(self) -> str:
        return sha256(self.data).hexdigest()[:20]

    @cached_property
    def head(self) -> str:
        """How it opens, if it is text."""
        head = self.data[:HEAD_BYTES]
        return decode(head, "latin-1").text.lstrip() if looks_like_text(head) else ""

    @cached_property
    def decoded(self) -> Decoded:
        return decode(self.data)

    @cached_property
    def members(self) -> dict[str, ZipInfo]:
        """The files in it, if it is a ZIP archive, under names that can't lead out of a folder."""
        if not self.data.startswith(b"PK\x03\x04"):
            return {}
        members = [one for one in self._zip.infolist() if one.filename[-1:] not in ("", "/")]
        if len(members) > MAX_MEMBERS:
            raise TooLarge(f"it holds more than {MAX_MEMBERS:,} files. Split it.")
        return {safe_path(_member_name(one)): one for one in members}

    def has_stream(self, name: str) -> bool:
        """Whether it is a file of the older Office's kind, with a part of this name."""
        return self.data.startswith(COMPOUND) and f"{name}\0".encode("utf-16-le") in self.data

    def member(self, name: str) -> bytes:
        member = self.members[name]
        if member.flag_bits & 1:
            raise Unreadable("it is protected by a password. Unpack it first.")
        self.check(member.file_size, member.compress_size)
        self.allowance.bytes -= member.file_size
        try:
            with self._zip.open(member) as file:
                return file.read(member.file_size)
        except Exception:  # each way of packing has errors of its own
            raise Unreadable(
                "it is damaged, or packed in a way that Farley can't undo. Save or download it again."
            ) from None

    def check(self, size: int, packed: int) -> None:
        """Refuses before anything is unpacked."""
        if size > 10 * MEGABYTE and size > packed * MAX_RATIO:
            raise TooLarge(f"it unpacks to over {MAX_RATIO} times its size. If it is sound, unpack it first.")
        if size > self.allowance.bytes:
            raise TooLarge(f"it unpacks to more than {MAX_UNPACKED // MEGABYTE} MB. Unpack it first.")

    def read_inner(self, name: str, data: bytes) -> Document:
        """A member of this archive, or an attachment of this mail."""
        if self.depth >= MAX_DEPTH:
            raise TooLarge(f"it is nested more than {MAX_DEPTH} deep. Unpack it first.")
        inner = self.route(replace(self, name=name, data=data, depth=self.depth + 1))
        return replace(inner, path=inner.path or name)

    @cached_property
    def _zip(self) -> ZipFile:
        try:
            return ZipFile(BytesIO(self.data))
        except (BadZipFile, ValueError, NotImplementedError):
            raise Unreadable("it is a damaged ZIP or Office file. Save or download it again.") from None


def safe_path(name: str) -> str:
    name = re.sub("[\x00-\x1f\x7f]", "", name)  # it is shown in a terminal
    parts = unicodedata.normalize("NFC", name).replace("\\", "/").split("/")
    return "/".join(part for part in parts if part not in ("", ".", ".."))


def _member_name(member: ZipInfo) -> str:
    """Many archivers write UTF-8, or the system's encoding, without saying so.

    A lone accent is too little to guess from, so it is read in the DOS code page that Windows zips with.
    """
    if member.flag_bits & 0x800 or member.filename.isascii():
        return member.filename
    name = member.filename.encode("cp437", "replace")
    return decode(name, "" if re.search(rb"[\x80-\xff]{3}", name) else "cp850").text


def together(documents: Sequence[Document], repairs: Iterable[str] = (), *, empty: str) -> Document:
    """The first is the file's main page. `empty` completes "I couldn't read it: ..." when there is none."""
    notes = tuple(dict.fromkeys([*repairs, *(repair for one in documents for repair in one.repairs)]))
    if not documents:
        raise nothing_in(" ".join([empty, *notes[:3]]))
    first, *others = documents
    return replace(first, parts=(*first.parts, *others), repairs=notes)


def marked(pieces: Iterable[tuple[str, str]]) -> tuple[str, tuple[Mark, ...]]:
    """Joins labelled pieces, each of which brings its own separator, and notes where each begins."""
    texts, marks, length = [], [], 0
    for label, piece in pieces:
        piece = piece if length else piece.lstrip()
        marks.append(Mark(length, label))
        texts.append(piece)
        length += len(piece)
    return "".join(texts), tuple(marks)


def clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}" if minutes >= 60 else f"{minutes}:{second:02}"


def clean(text: str) -> str:
    """Text that a library has decoded, with the same line ends and normal form as any other."""
    text = re.sub("[\ud800-\udfff\ufffd\ufffe\x00]", "", text)
    return decode(text.encode()).text.strip()


def nothing_in(cause: str) -> Unreadable:
    return Unreadable(f"{cause} If that is unexpected, save or export it again.")


def missing_extra(what: str, extra: str) -> Unreadable:
    return Unreadable(f"{what} needs the {extra} extra. In Farley's folder, run: pip install '.[{extra}]'")
