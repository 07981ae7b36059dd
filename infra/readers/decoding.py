"""Bytes to text, however they were saved."""

import codecs
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from itertools import islice

SAMPLE_BYTES = 64 * 1024
SAMPLE_LINES = 1024
SHORT_BYTES = 1024

# What a file that doesn't name its encoding may be in, the most common first.
_ENCODINGS = [
    "cp1252", "gb18030", "cp950", "cp932", "cp949", "cp1251", "cp1250", "cp1254", "cp1253",
    "cp1255", "cp1256", "cp874", "euc_jp", "koi8_r", "mac_roman", "utf_16_le", "utf_16_be",
]  # fmt: skip

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# Pages name the old standard and use its extension.
_SUPERSETS = {
    "iso8859-1": "cp1252",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "cp950",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
}
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1f\x7f]")
# What a run of small 16-bit numbers, such as quiet sound, gives when it is taken for UTF-16.
_SMALL_NUMBERS = re.compile("[\x80-\x9f\uffa0-\uffff]")
_TERMINAL_COLOURS = re.compile("\x1b\\[[0-9;]*[mK]")
_STRAY_BYTES = re.compile("[\udc80-\udcff]")
_LINE_ENDS = re.compile("\r\r\n|\r\n|[\r\x0b\x0c\x85\u2028\u2029]")


@dataclass(frozen=True, slots=True)
class Decoded:
    text: str  # NFC, with "\n" for line ends and no control characters
    repairs: tuple[str, ...] = ()


def looks_like_text(data: bytes) -> bool:
    wide = _wide_encoding(data)
    sample = data[:SAMPLE_BYTES].decode(wide or "latin-1", "replace").rstrip("\x00")
    odd = len(_CONTROLS.findall(_TERMINAL_COLOURS.sub("", sample)))
    odd += len(_SMALL_NUMBERS.findall(sample)) if wide else 0
    return odd <= max(2, len(sample) // 25)


def decode(data: bytes, declared: str = "") -> Decoded:
    """`declared` is the encoding that a header or tag claims. Valid Unicode overrules it."""
    text, repairs = _characters(data, declared)
    text, controls = _CONTROLS.subn("", _TERMINAL_COLOURS.sub("", text))
    if controls:
        repairs.append(f"Removed NUL bytes or other control characters ({controls}).")
    text = _LINE_ENDS.sub("\n", text.replace("\ufeff", "").replace("\xa0", " "))
    return Decoded(unicodedata.normalize("NFC", text), tuple(repairs))


def _characters(data: bytes, declared: str) -> tuple[str, list[str]]:
    """UTF-8 is never left to a guess, which garbles "It’s 20°C", and a whole file for one stray byte."""
    if wide := _wide_encoding(data):
        return _read_as(data, wide)
    text = data.decode("utf-8", "surrogateescape")
    if not (stray := len(_STRAY_BYTES.findall(text))):
        return text, []
    well_formed = len(text) - len(text.encode("ascii", "ignore")) - stray
    if well_formed >= 2 * stray:
        text = _STRAY_BYTES.sub(lambda byte: bytes([ord(byte[0]) & 0xFF]).decode("cp1252", "ignore"), text)
        return text, [f"Read the bytes that are not UTF-8 ({stray}) as Windows-1252."]
    with suppress(LookupError, ValueError):
        name = codecs.lookup(declared).name
        if name != "ascii" and not name.startswith("utf") and "escape" not in name:
            return _read_as(data, _SUPERSETS.get(name, name))
    # In a long file, a few foreign lines would be drowned out by the plain ones.
    telling = (line for line in BytesIO(data) if len(data) < SHORT_BYTES or not line.isascii())
    guess = _guess(b"".join(islice(telling, SAMPLE_LINES)))
    text, repairs = _read_as(data, guess)
    return text, [f"Not UTF-8, so it was read as {guess}. If letters look wrong, save it as UTF-8.", *repairs]


def _read_as(data: bytes, encoding: str) -> tuple[str, list[str]]:
    try:
        return data.decode(encoding), []
    except UnicodeDecodeError:
        return data.decode(encoding, "ignore"), [f"Left out bytes that are not valid {encoding}."]


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    # Without a mark, UTF-16 is considered only where many zero bytes stand alone, unlike padding.
    sample = data[:SAMPLE_BYTES].replace(b"\x00\x00", b"")
    if sample.count(0) < max(3, len(sample) // 40):
        return None
    guess = _guess(data[:SAMPLE_BYTES])
    return guess if guess.startswith("utf") else None


def _guess(sample: bytes) -> str:
    """The most common of the encodings that charset-normalizer finds about equally good.

    It breaks ties by the alphabet, so its own first choice reads Windows-1252's "£" and "ñ" as "Ł" and "ń".
    """
    from charset_normalizer import from_bytes

    matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=float("inf"), preemptive_behaviour=False)
    best = matches[0]
    close = (
        one for one in matches if one.chaos <= best.chaos + 0.025 and one.coherence >= best.coherence - 0.1
    )
    return min((name for one in close for name in one.could_be_from_charset), key=_ENCODINGS.index)
