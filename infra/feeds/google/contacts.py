"""Google Contacts: every card, and then those that change. A deleted one stays in the brain."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from core.ports.documents import Document
from core.ports.feeds import Batch, Changes
from infra.feeds.google.google_client import Api, Gone
from infra.readers.address_books import Card, full_name, spelled_day
from infra.readers.upload import clean

_CONNECTIONS = "v1/people/me/connections"
_LINES = {"emailAddresses": "Email", "phoneNumbers": "Phone", "urls": "Web"}
_ASKED = {
    "personFields": ",".join(
        ["names", "nicknames", "organizations", "birthdays", "biographies", "addresses", "metadata", *_LINES]
    ),
    "sources": "READ_SOURCE_TYPE_CONTACT",  # and not what their own profile says
    "pageSize": 500,
    "requestSyncToken": "true",
}


@dataclass(frozen=True)
class GoogleContacts:
    api: Api
    name = "Google Contacts"

    @property
    def id(self) -> str:
        return self.api.id_of("contacts")

    def check(self) -> str:
        page = self.api.get(_CONNECTIONS, {"personFields": "names", "pageSize": 1})
        return f"{page.get('totalItems', 0)} contacts"

    @contextmanager
    def open(self, position: str, now: datetime) -> Iterator[Changes]:
        yield Changes(self._batches(position))

    def _batches(self, token: str) -> Iterator[Batch]:
        """A listing that is cut short is made again, and the cards that were saved then change nothing."""
        try:
            for page in self.api.pages(_CONNECTIONS, {**_ASKED, **({"syncToken": token} if token else {})}):
                cards = filter(None, map(_card, page.get("connections", [])))
                yield Batch(list(cards), page.get("nextSyncToken", ""), left=int("nextPageToken" in page))
        except Gone:  # a token lasts for seven days
            yield from self._batches("") if token else ()


def _card(person: Any) -> Document | None:
    def first(field: str, key: str) -> Any:
        given = sorted(person.get(field, []), key=lambda one: not one.get("metadata", {}).get("primary"))
        return next((one[key] for one in given if one.get(key)), "")

    given, family, born = (
        first("names", "givenName"),
        first("names", "familyName"),
        first("birthdays", "date"),
    )
    card = Card(
        name=clean(full_name(given, family) if given and family else first("names", "displayName")),
        company=clean(first("organizations", "name")),
        role=clean(first("organizations", "title")),
        id=person["resourceName"],
        notes=[clean(one.get("value", "")) for one in person.get("biographies", [])],
        aliases=[clean(first("nicknames", "value"))],
    )
    if born and born.get("month") and born.get("day"):
        card.birthday = spelled_day(f"{born.get('year', 0):04}-{born['month']:02}-{born['day']:02}")
    for field, label in (_LINES | {"addresses": "Address"}).items():
        for one in person.get(field, []):
            card.add(
                label, clean(one.get("value") or one.get("formattedValue", "")), one.get("type", "").lower()
            )
    return None if person.get("metadata", {}).get("deleted") else card.document()
