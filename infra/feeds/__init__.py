"""Feeds, as the settings name them."""

from collections.abc import Callable

from core.ports.documents import Reader
from core.ports.feeds import Feed
from infra.feeds.google.account import Account
from infra.feeds.google.grant import grant_in
from infra.feeds.imap import MailFolder
from infra.feeds.subscription import CalendarFeed
from infra.settings import Settings, revealed


def feeds_from(settings: Settings, reader: Callable[[], Reader]) -> list[Feed]:
    """An address is checked when its feed is opened, so that a bad one stops no other."""
    urls = dict.fromkeys(revealed(settings.calendar_urls).split())
    feeds: list[Feed] = [
        CalendarFeed(url, number, settings.fetch_private_addresses) for number, url in enumerate(urls, 1)
    ]
    if settings.imap_url:
        feeds.append(MailFolder(settings.imap_url, revealed(settings.imap_password)))
    if settings.google_grant:
        feeds += Account(grant_in(revealed(settings.google_grant)), settings.google_url, reader).feeds()
    return feeds
