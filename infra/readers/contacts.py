"""vCards, in versions 2.1 to 4.0. Each gives a person, or a company."""

import quopri
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from core.language.words.tokens import is_han
from core.memory.records import derived_id
from core.ports.documents import Document, Party
from infra.readers.dates import MONTHS
from infra.readers.decoding import decode
from infra.readers.parties import MAX_ADDRESS
from infra.readers.upload import Upload, clean, together

MAX_ALIAS = 200  # characters

_CARD = re.compile(r"^BEGIN:VCARD *$", re.IGNORECASE | re.MULTILINE)
_PROPERTY = re.compile(r'(?:[\w-]+\.)?([\w-]+)((?:;(?:"[^"]*"|[^":])*)?):(.*)', re.DOTALL)
_SHOWN = {
    "EMAIL": "Email",
    "TEL": "Phone",
    "ADR": "Address",
    "URL": "Web",
    "IMPP": "Chat",
    "X-SOCIALPROFILE": "Profile",
    "ANNIVERSARY": "Anniversary",
    "X-ANNIVERSARY": "Anniversary",
    "X-SPOUSE": "Spouse",
    "RELATED": "Related",
    "X-ABRELATEDNAMES": "Related",
}
_NO_YEAR = ("-", "0000", "1604")  # Apple writes the last
_KINDS = ("cell", "home", "work", "fax", "pager", "main")


class Property(NamedTuple):
    parameters: str  # in lower case
    parts: list[str]

    @property
    def text(self) -> str:
        return ", ".join(filter(None, self.parts))


def recognises(upload: Upload) -> bool:
    return _CARD.match(upload.head) is not None


def read(upload: Upload) -> Document:
    cards = [_card(_properties(text)) for text in _CARD.split(upload.decoded.text)[1:]]
    repairs = [
        f"Left out card {n}, which has no name or address." for n, card in enumerate(cards, 1) if not card
    ]
    found = [card for card in cards if card]
    return together(found, [*upload.decoded.repairs, *repairs], empty="it holds no contact.")


def _properties(card: str) -> dict[str, list[Property]]:
    found = defaultdict(list)
    for line in _unfolded(card):
        if not (written := _PROPERTY.fullmatch(line)):
            continue
        name, parameters, value = written[1].upper(), written[2].lower(), written[3]
        if "quoted-printable" in parameters:
            charset = re.search(r"charset=([\w-]+)", parameters)
            value = decode(quopri.decodestring(value.encode()), charset[1] if charset else "").text
        parts = re.split(r"(?<!\\);", value) if name in ("N", "ORG", "ADR") else [value]
        if (one := Property(parameters, [_unescaped(part) for part in parts])).text:
            found[name].append(one)
    return found


def _unfolded(card: str) -> Iterator[str]:
    """A line goes on after a space, or in quoted-printable after an equals sign."""
    pieces = [""]
    for line in card.split("\n"):
        if pieces[-1].rstrip().endswith("=") and "quoted-printable" in pieces[0].partition(":")[0].lower():
            pieces[-1:] = [pieces[-1].rstrip()[:-1], line]
        elif line.startswith((" ", "\t")):
            pieces.append(line[1:])
        else:
            yield "".join(pieces)
            pieces = [line]
    yield "".join(pieces)


def _unescaped(value: str) -> str:
    return clean(re.sub(r"\\(.)", lambda escape: "\n" if escape[1] in "nN" else escape[1], value))


def _card(card: dict[str, list[Property]]) -> Document | None:
    def first(name: str) -> str:
        return " ".join(card[name][0].text.split()) if card[name] else ""

    company = card["ORG"][0].parts[0] if card["ORG"] else ""
    name, role = _name(card["N"]) or first("FN"), first("TITLE") or first("ROLE")
    name = first("FN") if first("FN").casefold() == name.casefold() else name
    is_company = bool(company) and (name in ("", company) or first("X-ABSHOWAS").upper() == "COMPANY")
    # A fax, a switchboard and an assistant's line are shared, so they identify nobody.
    phones = [
        one
        for one in card["TEL"]
        if "cell" in one.parameters or not re.search("work|fax|main", one.parameters)
    ]
    addresses = tuple(_bare(one.text) for one in (*card["EMAIL"], *phones) if len(one.text) <= MAX_ADDRESS)
    if not (title := company if is_company else name or next(iter(addresses), "")):
        return None
    lines = [f"Organisation: {first('ORG')}"] if first("ORG") != company else []
    lines += [f"Role: {role}"] if role and not company else []
    lines += [_line(label, one) for field, label in _SHOWN.items() for one in card[field]]
    lines += [] if is_company else [_birthday(title, one) for one in card["BDAY"][:1]]
    nicknames = [one.strip() for one in first("NICKNAME").split(",")]
    name = "" if "@" in name else name
    return Document(
        "\n".join([*dict.fromkeys(lines), *(f"\n{note.text}" for note in card["NOTE"])]).strip(),
        title=title,
        type="company" if is_company else "person",
        aliases=tuple(
            alias for alias in (*nicknames, first("FN")) if 0 < len(alias) <= MAX_ALIAS and alias != title
        ),
        tags=tuple(tag for tag in first("CATEGORIES").split(",") if tag and "contacts" not in tag.lower()),
        form="contact",
        private=first("CLASS").upper() in ("PRIVATE", "CONFIDENTIAL") or None,
        key=f"card {first('UID') or derived_id(title, *addresses[:1])}",
        people=() if is_company else (Party(name, addresses, company, role),),
    )


def _name(names: list[Property]) -> str:
    """The given and family names, without the titles that a full name may carry."""
    family, given = [*names[0].parts, ""][:2] if names else ("", "")
    if not (family and given):
        return ""
    return family + given if is_han(family) and is_han(given) else " ".join(f"{given} {family}".split())


def _line(label: str, value: Property) -> str:
    kinds = ", ".join(kind for kind in _KINDS if kind in value.parameters)
    text = " ".join(_bare(value.text).replace("\n", ", ").split())
    text = _day(value) if label == "Anniversary" else text
    return f"{label} ({kinds}): {text}" if kinds else f"{label}: {text}"


def _birthday(name: str, value: Property) -> str:
    """As a sentence, which makes it a fact about them."""
    return f"\n{name}'s birthday is {_day(value)}."


def _day(value: Property) -> str:
    if not (day := re.match(r"(\d{4}|-)-?(0[1-9]|1[0-2])-?(\d\d)", value.text)):
        return " ".join(value.text.split())
    has_year = day[1] not in _NO_YEAR and "omit-year" not in value.parameters
    return f"{int(day[3])} {MONTHS[int(day[2]) - 1].title()}{f' {day[1]}' if has_year else ''}"


def _bare(value: str) -> str:
    return re.sub(r"^(?:tel|mailto):", "", value, flags=re.IGNORECASE)
