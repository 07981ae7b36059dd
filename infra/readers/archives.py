"""ZIP, tar and gzip files. They are read in memory, so nothing in one is ever written to a disk."""

import re
import tarfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from io import BytesIO

from core.capture.imports.exports import contents_of, left_out_of_takeout
from core.errors import BadInput, TooLarge, Unreadable
from core.ports.documents import Document
from infra.readers import slack_export
from infra.readers.upload import MAX_MEMBERS, MEGABYTE, Upload, safe_path, together

_HIDDEN = re.compile(r"(?:^|/)(?:\.|__MACOSX/)")
_GZIP = b"\x1f\x8b"
# ZIP files that aren't a folder of somebody's documents, by a member that gives them away.
_PACKAGES = {
    "[Content_Types].xml": "it is an Office file of a kind that Farley can't read. Save it as PDF.",
    "META-INF/manifest.xml": "it is an OpenDocument file. Save it as DOCX or PDF.",
    "Index/Document.iwa": "it is a Pages, Numbers or Keynote file. Export it as DOCX or PDF.",
}


def recognises(upload: Upload) -> bool:
    return bool(upload.members) or upload.data.startswith(_GZIP) or upload.data[257:262] == b"ustar"


def read(upload: Upload) -> Document:
    if upload.data.startswith(_GZIP):
        return upload.read_inner(upload.name.removesuffix(".gz"), _gunzipped(upload))
    _refuse_packages(upload)
    members = {name: read for name, read in _members(upload) if not _HIDDEN.search(name)}
    contents, documents = contents_of(members), []
    repairs = [left_out_of_takeout(contents.left_out)] if contents.left_out else []
    if upload.members:
        upload.check(sum(upload.members[name].file_size for name in contents.files), len(upload.data))
    readers = {
        root: partial(slack_export.read, root, {name: members[name] for name in names})
        for root, names in contents.slack.items()
    }
    readers |= {name: partial(_inner, upload, name, members[name]) for name in contents.files}
    for name, reader in readers.items():
        try:
            documents.append(reader())
        except BadInput as error:
            repairs.append(f"Left out {name or 'the Slack export'}: {error}")
    documents.sort(key=lambda document: not document.messages)  # a chat comes before its photos
    return together(documents, repairs, empty="the archive holds nothing that Farley can read.")


def _inner(upload: Upload, name: str, content: Callable[[], bytes]) -> Document:
    document = upload.read_inner(name, content())
    return replace(document, repairs=tuple(f"{name}: {one}" for one in document.repairs))


def _refuse_packages(upload: Upload) -> None:
    for member, refusal in _PACKAGES.items():
        if member in upload.members:
            raise Unreadable(refusal)
    if "manifest.json" in upload.members and b'"farley_export"' in upload.member("manifest.json"):
        raise Unreadable("it is a Farley export. Read it with `farley restore`.")


def _members(upload: Upload) -> Iterator[tuple[str, Callable[[], bytes]]]:
    if upload.members:
        yield from ((name, partial(upload.member, name)) for name in sorted(upload.members))
        return
    with tarfile.open(fileobj=BytesIO(upload.data), mode="r:") as archive:  # its bytes stay readable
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
