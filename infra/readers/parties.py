"""People as mail, calendars and calls name them."""

import re

from core.ports.documents import Party
from infra.readers.upload import clean
from infra.readers.web_words import web_words

MAX_ADDRESS = 254  # characters, as in SMTP

_PHONE = re.compile(r"\+?[\d(][\d ().‑-]{5,}")
_SECOND_LEVELS = ("co", "com", "org", "net", "ac", "edu", "gov", "or", "ne")


def person_name(written: str) -> str:
    """ "Torres, Mia (Sales)" is Mia Torres."""
    name = re.sub(r"\(.*?\)|\[.*?\]|（.*?）| via .*| \| .*", "", clean(written[:200])).strip("\"'~ ")
    family, comma, given = (part.strip() for part in name.partition(","))
    if comma and given.lower().rstrip(".") not in {*web_words()["byline"]["degrees"], "jr", "sr"}:
        name = f"{given} {family}" if len(given.split()) <= 2 and len(family.split()) <= 2 else family
    name = " ".join(name.replace(",", " ").split())
    return name.title() if name.islower() else name


def chat_party(name: str) -> Party:
    """A chat shows the number of somebody who isn't in the address book."""
    return Party(addresses=(name,)) if _PHONE.fullmatch(name) else Party(person_name(name))


def mail_party(name: str, address: str) -> Party:
    address = address.strip().lower() if len(address) <= MAX_ADDRESS else ""
    local, at, domain = address.partition("@")
    name = "" if "@" in name else person_name(name)
    if not name and not is_robot(address) and re.fullmatch(r"[^\W\d_]{2,}[._][^\W\d_]{2,}", local):
        name = re.sub(r"[._]", " ", local).title()
    is_personal = bool(at) and local not in web_words()["mail"]["shared"]
    return Party(name, (address,) if is_personal else (), _company(domain))


def is_robot(address: str) -> bool:
    local, _, domain = address.lower().partition("@")
    letters = re.sub(r"[\W_]", "", local)
    return any(word in letters for word in web_words()["mail"]["robots"]) or domain.endswith(
        "calendar.google.com"
    )


def _company(domain: str) -> str:
    labels = domain.split(".")[:-1]
    if len(labels) > 1 and labels[-1] in _SECOND_LEVELS:
        labels.pop()
    return (
        ""
        if not labels or labels[-1] in web_words()["mail"]["providers"]
        else labels[-1].replace("-", " ").title()
    )
