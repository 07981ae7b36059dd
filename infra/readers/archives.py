"""ZIP, tar and gzip files. They are read in memory, so nothing in one is ever written to a disk."""

import tarfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from io import BytesIO

from core.errors import BadInput, TooLarge, Unreadable
from core.ports.documents import Document
from infra.readers.upload import MAX_MEMBERS, MEGABYTE, Upload, safe_path, together

_GZIP = b"\x1f\x8b"
# ZIP files that aren't a folder of somebody's documents, by a member that gives them away.
_PACKAGES = {
    "[Content_Types].xml": "it is a spreadsheet or a presentation. Save it as PDF or CSV.",
    "META-INF/manifest.xml": "it is an OpenDocument file. Save it as DOCX or PDF.",
    "Index/Document.iwa": "it is a Pages, Numbers or Keynote file. Export it as DOCX or PDF.",
}


def recognises(upload: Upload) -> bool:
    return bool(upload.members) or upload.data.startswith(_GZIP) or upload.data[257:262] == b"ustar"


def read(upload: Upload) -> Document:
    if upload.data.startswith(_GZIP):
        return upload.read_inner(upload.name.removesuffix(".gz"), _gunzipped(upload))
    _refuse_packages(upload)
    documents, repairs = [], []
    for name, content in _members(upload):
        if any(part.startswith(".") or part == "__MACOSX" for part in name.split("/")):
            continue
        try:
            document = upload.read_inner(name, content())
            documents.append(replace(document, repairs=tuple(f"{name}: {one}" for one in document.repairs)))
        except BadInput as error:
            repairs.append(f"Left out {name}: {error}")
    documents.sort(key=lambda document: not document.messages)  # a chat comes before its photos
    return together(documents, repairs, empty="the archive holds nothing that Farley can read.")


def _refuse_packages(upload: Upload) -> None:
    for member, refusal in _PACKAGES.items():
        if member in upload.members:
            raise Unreadable(refusal)
    if "manifest.json" in upload.members and b'"farley_export"' in upload.member("manifest.json"):
        raise Unreadable("it is a Farley export. Read it with `farley restore`.")


def _members(upload: Upload) -> Iterator[tuple[str, Callable[[], bytes]]]:
    if upload.members:
        upload.check(sum(member.file_size for member in upload.members.values()), len(upload.data))
        yield from ((name, partial(upload.member, name)) for name in sorted(upload.members))
        return
    with tarfile.open(fileobj=BytesIO(upload.data), mode="r:") as archive:
        for number, member in enumerate(archive):
            if number >= MAX_MEMBERS:
                raise TooLarge(f"it holds more than {MAX_MEMBERS:,} files. Split it.")
            if member.isfile() and not member.issparse() and (file := archive.extractfile(member)):
                yield safe_path(member.name.encode("utf-8", "replace").decode()), file.read


def _gunzipped(upload: Upload) -> bytes:
    """A gzip file doesn't reliably say how large it is, so it is checked as it grows."""
    inflater, rest, unpacked = zlib.decompressobj(zlib.MAX_WBITS | 16), upload.data, bytearray()
    while not inflater.eof:
        if not (chunk := inflater.decompress(rest, 16 * MEGABYTE)) and not inflater.eof:
            raise Unreadable("the archive is cut short. Download it again.")
        unpacked += chunk
        rest = inflater.unconsumed_tail
        upload.check(len(unpacked), len(upload.data))
        if inflater.eof and inflater.unused_data.startswith(_GZIP):  # more was appended to the file
            inflater, rest = zlib.decompressobj(zlib.MAX_WBITS | 16), inflater.unused_data
    upload.allowance.bytes -= len(unpacked)
    return bytes(unpacked)
