"""The people whom documents identify. An email address or a phone number settles who somebody is."""

import re
from datetime import datetime

from core.brain import Brain
from core.facts.pages import adopt_mentions, better_named, handles_for, owner_page, slug_for
from core.facts.visibility import discreet
from core.language.names.handles import handle
from core.language.words.tokens import EMOJI, is_han
from core.memory.change import retrying
from core.memory.records import OWNER, Page, derived_id, new_id
from core.ports.documents import Party

MAX_ADDRESSES = 12
# The end of a number is the same with its country's code, its trunk prefix, or neither.
PHONE_DIGITS = range(7, 10)


def fingerprints(party: Party) -> tuple[str, ...]:
    """Hashes the party's email addresses and phone numbers.

    The hashes are stored in place of the addresses, so that forgetting one leaves no copy.
    """
    normal = (one.strip().lower() if "@" in one else _number(one) for one in party.addresses)
    return tuple(dict.fromkeys(derived_id("address", one) for one in normal if one))


def name_for(party: Party) -> str:
    """Gives the title for the party's page: their name, or until that is known, one from their address."""
    if party.name or not party.addresses:
        return " ".join(re.sub(rf"[,:;()\[\]]|{EMOJI}", " ", party.name).split())[:80]
    address = party.addresses[0]
    return address if "@" in address else f"Contact {_number(address)[-4:]}".strip()


def find(brain: Brain, party: Party) -> Page | None:
    """Finds the party's page by address, or else by a name that only one person has."""
    memory, key = brain.memory, handle(party.name)
    if party.is_owner or (key and key == handle(brain.owner_names[0])):
        return memory.get(Page, OWNER)
    if page := by_address(brain, party):
        return page
    if len(same := _namesakes(brain, party)) != 1:
        return None
    is_full = " " in key or is_han(key)
    return same[0] if is_full or not (party.addresses and same[0].addresses) else None


def by_address(brain: Brain, party: Party) -> Page | None:
    """Finds the page with one of the party's email addresses or phone numbers."""
    names = set(handle(party.name).split())
    for address in party.addresses:
        for page in brain.memory.addressed(fingerprints(Party(addresses=(address,)))):
            # A household shares a number, so two different names outweigh it.
            if "@" in address or not names or _is_stand_in(page) or names & {*" ".join(page.handles).split()}:
                return page
    return None


def enrol(brain: Brain, party: Party, now: datetime, private: bool = False) -> Page | None:
    """Finds or creates the party's page, and adds their addresses, and their name if it lacked one.

    Gives None if they have no usable name, or have no address and share a name with several people.
    """
    if party.is_owner or (party.name and handle(party.name) == handle(brain.owner_names[0])):
        owner_page(brain, now)
    if not handle(name_for(party)) or (not fingerprints(party) and len(_namesakes(brain, party)) > 1):
        return None
    page = retrying(lambda: find(brain, party) or _create(brain, party, now, private))
    return discreet(brain, private).memory.update(Page, page.id, lambda old: with_party(brain, old, party))


def with_party(brain: Brain, page: Page, party: Party) -> Page:
    """Gives a copy of the page with the party's addresses, and their name if that is a better one."""
    page = page.but(addresses=tuple(dict.fromkeys([*page.addresses, *fingerprints(party)]))[-MAX_ADDRESSES:])
    if not party.name or page.id == OWNER:
        return page
    fuller = {*handle(page.title).split()} < {*handle(party.name).split()} and " " not in page.title
    return better_named(brain, page, name_for(party)) if fuller or _is_stand_in(page) else page


def _create(brain: Brain, party: Party, now: datetime, private: bool) -> Page:
    name = name_for(party)
    page = Page(
        id=new_id(),
        slug=slug_for(brain, "person", name),
        title=name,
        type="person",
        created=now,
        handles=handles_for(name, "person") if party.name else (handle(name),),
        addresses=fingerprints(party)[:MAX_ADDRESSES],
        private=private,
    )
    brain.memory.change().add(page).commit()
    adopt_mentions(brain, page)
    return page


def _namesakes(brain: Brain, party: Party) -> list[Page]:
    key = handle(party.name)
    named = brain.memory.named([key]).get(key, []) if key else []
    return [
        page for page in named if page.type == "person" and key in map(handle, (page.title, *page.aliases))
    ]


def _is_stand_in(page: Page) -> bool:
    return "@" in page.title or re.fullmatch(r"Contact \d+", page.title) is not None


def _number(phone: str) -> str:
    digits = re.sub(r"\D", "", phone)
    return digits[-PHONE_DIGITS[-1] :] if len(digits) >= PHONE_DIGITS[0] else ""
