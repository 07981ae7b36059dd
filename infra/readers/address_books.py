"""Address books: vCards, and tables of people such as LinkedIn's, Google's, Outlook's or a CRM's."""

import quopri
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from core.folding import words
from core.language.text.letters import is_a_firm
from core.language.words.tokens import is_han
from core.memory.records import derived_id
from core.ports.documents import Document, Party
from infra.readers.bylines import MAX_ADDRESS, person_name
from infra.readers.dates import MONTHS, read_date
from infra.readers.decoding import decode
from infra.readers.upload import Upload, clean, together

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
_KINDS = ("cell", "home", "work", "fax", "pager", "main")

# What a column holds, by its heading in lower case and without punctuation. The first that fits counts.
_COLUMNS = {
    "given": "(contact )?(first|given) ?name|first|vorname|prenom|名",
    "family": "(contact )?(last|family) ?name|last|surname|nachname|nom de famille|apellidos?|姓",
    "name": "(full |contact |display |person |lead )?name|contact( person)?|person|姓 名|nom|nombre",
    "company": "(company|organi[sz]ation|account)( 1)?( name)?|employer|firm|firma|societe|empresa|公 司",
    "role": "(job |organi[sz]ation( 1)? )title|position|role|designation|职 位|职 务",
    "title": "title",
    "kind": ".* (label|type)",
    "unused": ".*(display name|phonetic|yomi).*|photo|file as|initials|gender|priority|private|sensitivity"
    "|suffix|name (prefix|suffix)|(middle|additional) name",
    "Email": ".*e ?mail.*|邮 箱",
    "Phone": ".*(phone|mobile|telefon|fax|pager).*|cell|tel|电 话|手 机",
    "birthday": "birthday|birth ?date|date of birth|dob|geburtstag|生 日",
    "notes": "notes?|comments?|备 注",
    "tags": "labels|tags|categories|group membership",
    "aliases": "nickname",
    "Profile": "url|linkedin( url| profile)?|profile",
}
_COLUMN_KINDS = re.compile("mobile|cell|home|work|business|company|fax|main|assistant")
_NO_DATE = re.compile(r"0+/0+/0+")  # Outlook's empty one
_NUMERIC_DAY = re.compile(r"(\d\d?)[/-](\d\d?)[/-](\d{4}|\d\d)")

MAX_ALIAS = 200  # characters
_NO_YEAR = ("-", "0000", "1604")  # Apple writes the last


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


def _card(fields: dict[str, list[Property]]) -> Document | None:
    def first(name: str) -> str:
        return " ".join(fields[name][0].text.split()) if fields[name] else ""

    # The given and family names come without the titles that a full name may carry.
    family, given = [*fields["N"][0].parts, ""][:2] if fields["N"] else ("", "")
    name = full_name(given, family) if given and family else first("FN")
    card = Card(
        name=first("FN") if first("FN").casefold() == name.casefold() else name,
        company=fields["ORG"][0].parts[0] if fields["ORG"] else "",
        role=first("TITLE") or first("ROLE"),
        id=first("UID"),
        birthday="".join(map(_day, fields["BDAY"][:1])),
        notes=[note.text for note in fields["NOTE"]],
        aliases=[*(one.strip() for one in first("NICKNAME").split(",")), first("FN")],
        tags=first("CATEGORIES").split(","),
        is_a_company=first("X-ABSHOWAS").upper() == "COMPANY",
        private=first("CLASS").upper() in ("PRIVATE", "CONFIDENTIAL"),
    )
    card.add("Organisation", first("ORG") if first("ORG") != card.company else "")
    for label, one in ((label, one) for name, label in _SHOWN.items() for one in fields[name]):
        kinds = ", ".join(kind for kind in _KINDS if kind in one.parameters)
        card.add(label, _day(one) if label == "Anniversary" else _bare(one.text), kinds)
    return card.document()


def _day(value: Property) -> str:
    return spelled_day(value.text, has_year="omit-year" not in value.parameters)


def _bare(value: str) -> str:
    return re.sub(r"^(?:tel|mailto):", "", value, flags=re.IGNORECASE)


def names_people(header: Sequence[str]) -> bool:
    """Whether a header has a column of names, and one that only a list of people would have."""
    kinds = set(map(_kind, header))
    has_details = bool(kinds & {"company", "role", "Email", "Phone"})
    return {"given", "family"} <= kinds or ("name" in kinds and has_details)


def cards_in(
    header: Sequence[str], rows: Sequence[list[str]]
) -> tuple[list[Document], list[list[str]], list[str]]:
    """A card for each person, then the rows that are nobody's, and then what had to be guessed."""
    kinds = list(map(_kind, header))
    # In Outlook's export a title is "Dr", and in a CRM's it is the job.
    kinds = [("unused" if "role" in kinds else "role") if one == "title" else one for one in kinds]
    birthdays = [row[n] for row in rows for n, kind in enumerate(kinds[: len(row)]) if kind == "birthday"]
    order = _order_of(birthdays)
    cards, others = dict[str, Card](), []
    for row in rows:
        card = _card_of_row(header, kinds, row, order)
        if not (any(map(str.isalpha, card.name)) or card.addresses) or is_a_firm(card.name):
            others.append(row)
        elif (known := cards.setdefault(card.id, card)) is not card:  # a second deal with one person
            known.notes += [", ".join(line for line in card.lines if line not in known.lines), *card.notes]
    is_unclear = not order and any(map(_is_ambiguous, birthdays))
    repairs = [
        "Its birthdays could have day and month either way round, so they stay as text. Use YYYY-MM-DD."
    ]
    return [one for card in cards.values() if (one := card.document())], others, repairs * is_unclear


def _kind(heading: str) -> str:
    said = " ".join(words(heading))
    return next((kind for kind, pattern in _COLUMNS.items() if re.fullmatch(pattern, said)), "")


@dataclass(slots=True)
class Card:
    name: str = ""
    company: str = ""
    role: str = ""
    id: str = ""  # what its address book knows it by
    addresses: list[str] = field(default_factory=list)  # those that are theirs alone
    lines: list[str] = field(default_factory=list)  # such as "Phone (work): 555 0100"
    birthday: str = ""
    notes: list[str] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    is_a_company: bool = False
    private: bool = False

    def add(self, label: str, value: str, kind: str = "") -> None:
        """Adds a line. A fax, a switchboard and an assistant's line are shared, so they identify nobody."""
        if not (value := " ".join(value.replace("\n", ", ").split())):
            return
        self.lines.append(f"{label} ({kind}): {value}" if kind else f"{label}: {value}")
        is_shared = re.search("work|fax|main|business|company|assistant", kind) and not re.search(
            "cell|mobile", kind
        )
        if (label == "Email" or (label == "Phone" and not is_shared)) and len(value) <= MAX_ADDRESS:
            self.addresses.append(value)

    def document(self) -> Document | None:
        """None if it has no name, firm or address."""
        is_a_company = bool(self.company) and (self.is_a_company or self.name in ("", self.company))
        if not (title := self.company if is_a_company else self.name or next(iter(self.addresses), "")):
            return None
        lines = [*([f"Role: {self.role}"] if self.role and not self.company else []), *self.lines]
        # As a sentence, which makes it a fact about them.
        lines += [f"\n{title}'s birthday is {self.birthday}."] if self.birthday and not is_a_company else []
        party = Party("" if "@" in self.name else self.name, tuple(self.addresses), self.company, self.role)
        return Document(
            "\n".join([*dict.fromkeys(lines), *(f"\n{note}" for note in dict.fromkeys(self.notes))]).strip(),
            title=title,
            type="company" if is_a_company else "person",
            aliases=tuple(one for one in self.aliases if 0 < len(one) <= MAX_ALIAS and one != title),
            tags=tuple(tag for tag in self.tags if tag and "contacts" not in tag.lower()),
            form="contact",
            private=self.private or None,
            key=f"card {self.id or derived_id(title, *self.addresses[:1])}",
            people=() if is_a_company else (party,),
        )


def _card_of_row(header: Sequence[str], kinds: Sequence[str], row: Sequence[str], order: str) -> Card:
    cells = [(n, kind, value) for n, (kind, value) in enumerate(zip(kinds, row, strict=False)) if value]
    cells = [one for one in cells if not _NO_DATE.fullmatch(one[2])]
    said = {kind: value for _, kind, value in reversed(cells)}
    family = said.get("family", "").partition(", ")[0]  # on LinkedIn, people add their degrees
    is_a_surname = "given" in kinds and "family" not in kinds  # as in "Vorname, Name"
    name = full_name(said.get("given", ""), said.get("name", "") if is_a_surname else family)
    card = Card(person_name(name or said.get("name", "")), said.get("company", ""), said.get("role", ""))
    card.name = card.name.title() if card.name.isupper() else card.name
    for n, kind, value in cells:
        label = row[n - 1] if n and kinds[n - 1] == "kind" else ""
        if kind in ("Email", "Phone") and re.search(r"@|\d{3}", value.replace(" ", "")):
            for one in re.split(" ::: |; ", value):
                card.add(kind, one, ", ".join(_COLUMN_KINDS.findall(f"{header[n]} {label}".lower())))
        elif kind == "birthday" and not order and _is_ambiguous(value):
            card.add("Born, as written", value)
        elif kind == "birthday":
            card.birthday = _birthday(value, order)
        elif kind in ("notes", "aliases", "tags"):
            getattr(card, kind).extend(re.split(" ::: |[,;] ?", value) if kind == "tags" else [value])
        elif kind in ("", "Profile", "Email", "Phone") or (
            kind in ("company", "role") and value != said[kind]
        ):
            card.add(kind if kind == "Profile" else header[n].strip() or "Also", value)
    card.tags = [tag for tag in card.tags if not tag.startswith("*")]  # Google's own groups
    card.id = derived_id(
        card.name.casefold(), said.get("Profile") or next(iter(card.addresses), card.company)
    )
    return card


def _order_of(days: Sequence[str]) -> str:
    """Whether a column's dates put the "day" or the "month" first. Empty if none of them shows it."""
    found = [day for day in map(_NUMERIC_DAY.fullmatch, days) if day]
    orders = {"day" for day in found if int(day[1]) > 12} | {"month" for day in found if int(day[2]) > 12}
    return orders.pop() if len(orders) == 1 else ""


def _is_ambiguous(written: str) -> bool:
    day = _NUMERIC_DAY.fullmatch(written)
    return day is not None and int(day[1]) != int(day[2]) and max(int(day[1]), int(day[2])) <= 12


def _birthday(written: str, order: str) -> str:
    if (day := _NUMERIC_DAY.fullmatch(written)) and order:
        written = f"{day[1]}.{day[2]}.{day[3]}" if order == "day" else f"{day[2]}.{day[1]}.{day[3]}"
    try:
        # A year of two digits could be of either century.
        return spelled_day(f"{read_date(written):%Y-%m-%d}", has_year=bool(re.search(r"\d{4}", written)))
    except ValueError:
        return spelled_day(written)


def full_name(given: str, family: str) -> str:
    return family + given if is_han(family) and is_han(given) else " ".join(f"{given} {family}".split())


def spelled_day(written: str, has_year: bool = True) -> str:
    """ "9 June 1985" for 1985-06-09, and "9 June" for --06-09. Anything else stays as it is."""
    if not (day := re.match(r"(\d{4}|-)-?(0[1-9]|1[0-2])-?(\d\d)", written)):
        return " ".join(written.split())
    year = f" {day[1]}" if has_year and day[1] not in _NO_YEAR else ""
    return f"{int(day[3])} {MONTHS[int(day[2]) - 1].title()}{year}"
