"""One connected Google account."""

from collections.abc import Callable

from core.ports.documents import Reader
from core.ports.feeds import Feed
from infra.feeds.google.calendar import GoogleCalendar
from infra.feeds.google.contacts import GoogleContacts
from infra.feeds.google.gmail import Gmail
from infra.feeds.google.google_client import Api
from infra.feeds.google.grant import Grant


class Account:
    def __init__(self, grant: Grant, url: str, reader: Callable[[], Reader]) -> None:
        self.grant, self._api = grant, Api(grant, url)
        self._mail, self._calendar = Gmail(self._api, reader), GoogleCalendar(self._api)

    def feeds(self) -> list[Feed]:
        """Those that were agreed to. The contacts come first, since they say who the others' people are."""
        every: dict[str, Feed] = {
            "contacts": GoogleContacts(self._api),
            "calendar": self._calendar,
            "mail": self._mail,
        }
        return [feed for part, feed in every.items() if part in self.grant.parts]

    def address(self) -> str:
        """Empty if only the contacts may be read."""
        if "mail" in self.grant.parts:
            return str(self._mail.profile()["emailAddress"])
        return self._calendar.address() if "calendar" in self.grant.parts else ""

    def revoke(self) -> None:
        self._api.revoke()
