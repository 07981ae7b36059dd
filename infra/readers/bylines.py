"""People as documents name them: in a byline, a mail, a calendar or a call.

Each gets a page, so a wrong name costs more than a missed one.
"""

import re
import unicodedata
from urllib.parse import urlsplit

from core.facts.addresses import name_in_domain
from core.folding import words
from core.language.text.letters import is_a_firm, is_called
from core.language.words.dictionary import given_names
from core.ports.documents import Party
from infra.readers.upload import clean
from infra.readers.web_words import web_words

MAX_AUTHORS = 30
MAX_BYLINE = 2000
MAX_NAME_WORDS = 5

_BETWEEN_NAMES = re.compile(r"[;；|、，•]|\s(?:and|und|et|&|/)\s")
_UNSPACED_NAME = re.compile("[一-鿿]{2,4}")

MAX_ADDRESS = 254  # characters, as in SMTP

_PHONE = re.compile(r"\+?[\d(][\d ().‑-]{5,}")


def split_names(byline: str) -> list[str]:
    names: list[str] = []
    for part in _BETWEEN_NAMES.split(" ".join(byline[:MAX_BYLINE].split())):
        pieces = [piece.strip() for piece in re.split(r",(?! ?[JS]r\b)", part)]
        pieces = [
            piece for piece in pieces if piece and piece.lower() not in web_words()["byline"]["degrees"]
        ]
        if len(pieces) == 2 and " " not in pieces[0] and not _UNSPACED_NAME.fullmatch(pieces[0]):
            pieces = [f"{pieces[1]} {pieces[0]}"]  # "Quist, Nora"
        for piece in pieces:
            words = piece.split()
            names += (
                words if all(len(word) == 3 and _UNSPACED_NAME.fullmatch(word) for word in words) else [piece]
            )
    return names


def people_in(byline: str, site_name: str, url: str) -> tuple[str, ...]:
    """The names in a web page's byline, less roles, credits and the site's own name."""
    people = {}
    for name in map(_bare, split_names(byline)):
        if _could_be_person(name) and not _is_the_site(name, site_name, url):
            people[_letters(name)] = name.title() if name.isupper() else name
    return tuple(people.values())[:MAX_AUTHORS]


def _bare(name: str) -> str:
    name = re.sub(r"\(.*?\)| [-–—] .*", "", unicodedata.normalize("NFKC", name)).strip()
    for lead_in in web_words()["byline"]["lead_ins"]:
        if name.lower().startswith(f"{lead_in} " if lead_in.isascii() else lead_in):
            return name[len(lead_in) :].strip()
    return name


def _could_be_person(name: str) -> bool:
    words, spaced = web_words()["byline"], f" {' '.join(re.findall(r'[^ .]+', name.lower()))} "
    if len(name) < 2 or len(name.split()) > MAX_NAME_WORDS or re.search(r"[\d@:/<>{}=_]|\.[a-z]{2}", name):
        return False
    if any(f" {word} " in spaced for word in words["not_authors"]):
        return False
    if any(word in name for word in words["not_authors_anywhere"]):
        return False
    # In a script with capitals, one word is a handle or an agency more often than a person.
    return " " in name or name.lower() == name.upper()


def _is_the_site(name: str, site_name: str, url: str) -> bool:
    """A personal site is named after its author too, so its name alone doesn't rule a person out."""
    words = name.lower().split()
    host = (urlsplit(url).hostname or "").split(".")
    if (
        len(words) > 1
        and "".join(word[0] for word in words) in host[:-1]
        and _letters(site_name)[:2] != _letters(name)[:2]
    ):
        return True  # its initials
    return _letters(name) == _letters(site_name) and (words[0] == "the" or _letters(name) not in host)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


def person_name(written: str) -> str:
    """ "Torres, Mia (Sales)" is Mia Torres."""
    name = re.sub(r"\(.*?\)|\[.*?\]|（.*?）| via .*| \| .*", "", clean(written[:200])).strip("\"'~ ")
    family, comma, given = (part.strip() for part in name.partition(","))
    if comma and given.lower().rstrip(".") not in {*web_words()["byline"]["degrees"], "jr", "sr"}:
        is_a_name = _capitals(given) <= 2 and _capitals(family) <= 2 and len(given.split()) <= 4
        name = f"{given} {family}" if is_a_name else family
    name = " ".join(name.replace(",", " ").split())
    is_shouted = not name.isupper() and any(len(word) > 3 and word.isupper() for word in name.split()[1:])
    return name.title() if name.islower() or is_shouted else name


def _capitals(part: str) -> int:
    """How many words it has, less particles such as "van der"."""
    return sum(not (word.islower() and len(word) <= 3) for word in part.split())


def chat_party(name: str) -> Party:
    """A chat shows the number of somebody who isn't in the address book."""
    return Party(addresses=(name,)) if _PHONE.fullmatch(name) else Party(person_name(name))


def mail_party(name: str, address: str) -> Party:
    """A firm's address, or one that several people share, gives no name and identifies nobody."""
    address = address.strip().lower() if len(address) <= MAX_ADDRESS else ""
    local, at, _ = address.partition("@")
    name, company = "" if "@" in name else person_name(name), name_in_domain(address)
    if not name and not is_robot(address) and re.fullmatch(r"[^\W\d_]{2,}[._][^\W\d_]{2,}", local):
        name = re.sub(r"[._]", " ", local).title()
    name = _first_of_a_couple(name) or name
    is_theirs = any(word in local for word in words(name)[:1] if word in given_names())
    if not is_theirs and words(name)[:1] != [local] and (is_a_firm(name) or _opens_with(name, company)):
        return Party(company=company)
    is_personal = bool(at) and local not in web_words()["mail"]["shared"]
    return Party(name, (address,) if is_personal else (), company)


def _first_of_a_couple(name: str) -> str:
    """Gail Penn, for "Gail & Rob Penn". Empty for any other kind of name."""
    couple = re.fullmatch(r"(\w+) (?:&|and) (\w+) ([\w'-]+)", name)
    is_one = couple and any(one.casefold() in given_names() for one in couple.groups()[:2])
    return f"{couple[1]} {couple[3]}" if couple and is_one and not is_a_firm(name) else ""


def _opens_with(name: str, company: str) -> bool:
    return is_called(name, company) and words(name)[0] not in given_names()


def is_robot(address: str) -> bool:
    local, _, domain = address.lower().partition("@")
    letters = re.sub(r"[\W_]", "", local)
    return any(word in letters for word in web_words()["mail"]["robots"]) or domain.endswith(
        "calendar.google.com"
    )
