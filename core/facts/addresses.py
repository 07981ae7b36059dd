"""Web addresses, email addresses and phone numbers: who they show somebody to be, and how to reach them."""

import re
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from core.facts.parties import fingerprints
from core.language.words.lexicon import says
from core.memory.records import OWNER, Fact, Page, derived_id
from core.memory.repository import Memory
from core.ports.documents import Party

MAX_URL = 500
EMAIL = re.compile(r"[\w.+-]{1,64}@((?:[a-z0-9-]{1,63}\.){1,4}[a-z]{2,24})\b", re.IGNORECASE | re.ASCII)
DOMAIN = re.compile(r"(?<![\w.-])(?:[a-z0-9-]{1,63}\.){1,4}[a-z]{2,24}\b", re.IGNORECASE | re.ASCII)
_PHONE = re.compile(r"(?<![\w$€£.,/#-])\+?\(?\d[\d ().‑-]{5,20}\d(?![\w/]|[.,:]\d)")
_NO_PHONE = re.compile(r"\d{4}-\d\d-\d\d.*|\d\d?[.-]\d\d?[.-]\d{4}.*|\d{4} ?- ?\d{4}|[\d ]+\.\d\d?")
PHONE_DIGITS = range(7, 16)
_UNSAFE = re.compile(r"[\s<>\[\]\"`\\]")
# Anybody can have an address at these, under whatever country's ending.
_MAIL_PROVIDERS = frozenset({
    "126", "163", "aol", "att", "bigpond", "btinternet", "comcast", "daum", "example", "fastmail", "foxmail",
    "free", "gmail", "gmx", "googlemail", "hey", "hotmail", "icloud", "libero", "live", "mac", "mail",
    "mailbox", "me", "msn", "naver", "orange", "outlook", "pm", "posteo", "proton", "protonmail", "qq",
    "sina", "t-online", "tutanota", "verizon", "wanadoo", "web", "xs4all", "yahoo", "yandex", "ymail", "zoho",
})  # fmt: skip
_SECOND_LEVELS = ("co", "com", "org", "net", "ac", "edu", "gov", "or", "ne")

READ, SHOWN = 200, 6  # a page's newest facts, and the details that are given


def linkable(url: str) -> str:
    """The address as a page can link to it, or empty if it is not plainly one on the web."""
    is_plain = len(url) <= MAX_URL and url.isprintable() and not _UNSAFE.search(url)
    if not (is_plain and url.startswith(("http://", "https://")) and place(url)):
        return ""
    return url.replace("(", "%28").replace(")", "%29")


def place(url: str) -> str:
    """Gives an address's host and path in one standard spelling, or "" if it has no host."""
    try:
        parts = urlsplit(url if "://" in url else f"//{url}")
    except ValueError:
        return ""
    name = (parts.hostname or "").removeprefix("www.")
    return name and ("x.com" if name == "twitter.com" else name) + unquote(parts.path).rstrip("/").lower()


def host(url: str) -> str:
    return place(url).partition("/")[0]


def is_under(name: str, domain: str) -> bool:
    """Whether the host name is the domain or one of its subdomains."""
    return f".{name}".endswith(f".{domain}")


def is_mail_provider(domain: str) -> bool:
    """Whether anybody can have an address at this domain, as at gmail.com."""
    return domain.partition(".")[0] in _MAIL_PROVIDERS


def addresses_in(text: str) -> list[str]:
    """The email addresses and phone numbers in a text, as they are written."""
    numbers = (one for one in _PHONE.findall(text) if not _NO_PHONE.fullmatch(one))
    return [
        *(one[0] for one in EMAIL.finditer(text)),
        *(one for one in numbers if len(_digits(one)) in PHONE_DIGITS),
    ]


def address_key(address: str) -> str:
    """A hash that all spellings of an address share. Of a number it takes the last digits alone."""
    return derived_id("address", address.lower() if "@" in address else _digits(address)[-PHONE_DIGITS[0] :])


def _is_same_address(one: str, other: str) -> bool:
    """Whether two are one, whatever their spacing, and with or without a country's code."""
    if "@" in one + other:
        return one.lower() == other.lower()
    shorter, longer = sorted((_digits(one).lstrip("0"), _digits(other).lstrip("0")), key=len)
    return longer.endswith(shorter)


def name_in_domain(address: str) -> str:
    """The firm that a work address suggests: "Forno Nero" for luca@forno-nero.co.uk. Or else ""."""
    labels = address.lower().rpartition("@")[2].split(".")[:-1] if "@" in address else []
    if len(labels) > 1 and labels[-1] in _SECOND_LEVELS:
        labels.pop()
    return "" if not labels or is_mail_provider(labels[-1]) else labels[-1].replace("-", " ").title()


def _digits(number: str) -> str:
    return re.sub(r"\D", "", number.replace("(0)", ""))


class Detail(NamedTuple):
    address: str  # as it was written
    fact: Fact


def details_of(memory: Memory, page: Page) -> list[Detail]:
    """A person's phone numbers and email addresses, each once, the newest first."""
    found: dict[str, Detail] = {}
    for fact in memory.timeline(page, READ) if page.type == "person" else ():
        for address in addresses_in(fact.quote):
            if _is_theirs(memory, page, Detail(address, fact)):
                found.setdefault(address_key(address), Detail(address, fact))
    return list(found.values())[:SHOWN]


def holders_of(memory: Memory, address: str) -> list[tuple[Page | None, Detail]]:
    """The sentences that give an address, however it is spaced, each with its owner if that is known."""
    known = (fact for page in memory.addressed(_prints(address)) for fact in memory.timeline(page, READ))
    found: dict[str, tuple[Page | None, Detail]] = {}
    for fact in [*memory.giving([address_key(address)], READ), *known]:
        for detail in (
            Detail(one, fact) for one in addresses_in(fact.quote) if _is_same_address(one, address)
        ):
            page = next(
                (one for one in memory.pages(fact.about).values() if _is_theirs(memory, one, detail)), None
            )
            found.setdefault(page.id if page else "", (page, detail))
    return [one for id, one in found.items() if id or len(found) == 1]


def _is_theirs(memory: Memory, page: Page, detail: Detail) -> bool:
    """Whether a card or a mail gave it as theirs, or a sentence on them alone calls it their number."""
    if set(_prints(detail.address)) & set(page.addresses):
        return True
    fact = detail.fact
    is_called_so = "@" in detail.address or says(fact.quote, "phone_number", "reaching")
    people = {one.id for one in memory.pages(fact.about).values() if one.type == "person"} - {OWNER}
    is_anothers = memory.addressed(_prints(detail.address)) or says(fact.quote, "kin", "person_noun")
    return is_called_so and people == {page.id} and not is_anothers


def _prints(address: str) -> tuple[str, ...]:
    return fingerprints(Party(addresses=(address,)))
