"""Gmail: the last year, newest first, and from then on what its history lists."""

import logging
import re
from base64 import urlsafe_b64decode
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from core.errors import BadInput, Unreadable
from core.ports.documents import Document, Load, Reader
from core.ports.feeds import Batch, Changes
from core.values import Frozen
from infra.feeds.google.google_client import Api, Gone

HISTORY, OVERLAP = timedelta(days=365), timedelta(days=1)
PAGE, AT_ONCE = 100, 4  # mails in a batch, and those that are fetched side by side
_USER = "gmail/v1/users/me"
_NEVER = frozenset(["SPAM", "TRASH", "DRAFT", "CHAT"])
_BULK = frozenset(["CATEGORY_PROMOTIONS", "CATEGORY_SOCIAL"])

log = logging.getLogger(__name__)


class _Place(Frozen):
    history: str  # Gmail's number for the last change that was read
    read_at: int  # when that was, in seconds since 1970, as below
    after: int = 0  # the mail between these two is still to be read
    before: int = 0


@dataclass(frozen=True)
class Gmail:
    api: Api
    reader: Callable[[], Reader]
    name = "Gmail"

    @property
    def id(self) -> str:
        """With other labels it is another feed, which reads the year again."""
        return self.api.id_of("mail", sorted(self.api.grant.labels), sorted(self.api.grant.skipped_labels))

    def check(self) -> str:
        return f"{self.profile()['messagesTotal']} mails"

    def profile(self) -> Any:
        """The account's address and the number of its last change. Refuses a label that it hasn't."""
        _ = self._labels
        return self.api.get(f"{_USER}/profile")

    @contextmanager
    def open(self, position: str, now: datetime) -> Iterator[Changes]:
        yield Changes(
            self._batches(_Place.model_validate_json(position) if position else None, int(now.timestamp()))
        )

    def _batches(self, place: _Place | None, now: int) -> Iterator[Batch]:
        """New mail comes first, even while the past is still being read."""
        if not place:
            place = self._afresh(now, now - int(HISTORY.total_seconds()))
        else:
            try:
                for ids, history in self._added(place.history):
                    place = place.but(history=history)
                    yield Batch(self._read(self._fetched(ids)), place.model_dump_json())
                place = place.but(read_at=now)
                yield Batch([], place.model_dump_json())
            except Gone:  # Gmail keeps about a week of history
                place = self._afresh(now, place.after or place.read_at - int(OVERLAP.total_seconds()))
        yield from self._past(place) if place.after else ()

    def _afresh(self, now: int, after: int) -> _Place:
        return _Place(history=self.profile()["historyId"], read_at=now, after=after, before=0)

    def _added(self, since: str) -> Iterator[tuple[list[str], str]]:
        """A mail whose labels change may have come out of spam, or into a label that is read."""
        kinds = {"historyTypes": ["messageAdded", "labelAdded", "labelRemoved"], "maxResults": PAGE}
        for page in self.api.pages(f"{_USER}/history", {"startHistoryId": since, **kinds}):
            changes, opening = page.get("history", []), {"INBOX", *self._labels[0]}
            added = [one for change in changes for one in change.get("messagesAdded", [])]
            moved = (one for change in changes for one in change.get("labelsAdded", []))
            added += [one for one in moved if opening.intersection(one["labelIds"])]
            freed = (one for change in changes for one in change.get("labelsRemoved", []))
            added += [
                one for one in freed if (_NEVER | _BULK | self._labels[1]).intersection(one["labelIds"])
            ]
            since = (
                (changes[-1]["id"] if changes else since) if page.get("nextPageToken") else page["historyId"]
            )
            yield list(dict.fromkeys(one["message"]["id"] for one in added)), since

    def _past(self, place: _Place) -> Iterator[Batch]:
        """A page's token may not outlive this run, so the place that is kept is the oldest mail's time."""
        grant = self.api.grant
        only = " ".join(map(_searched, grant.labels))
        terms = [
            f"after:{place.after}",
            f"before:{place.before}" * bool(place.before),
            "-in:drafts -in:chats",
        ]
        terms += [f"{{{only}}}" if only else "-category:promotions -category:social"]
        terms += [f"-{_searched(one)}" for one in grant.skipped_labels]
        search = {"q": " ".join(filter(None, terms)), "maxResults": PAGE}
        for page in self.api.pages(f"{_USER}/messages", search):
            mails = self._fetched([one["id"] for one in page.get("messages", [])])
            oldest = min((int(one["internalDate"]) // 1000 + 1 for one in mails), default=place.before)
            place = place.but(before=oldest) if page.get("nextPageToken") else place.but(after=0, before=0)
            yield Batch(self._read(mails), place.model_dump_json(), left=PAGE * bool(place.after))

    def _fetched(self, ids: Sequence[str]) -> list[Any]:
        def fetch(id: str) -> Any:
            try:
                return self.api.get(f"{_USER}/messages/{id}", {"format": "raw"})
            except Gone:
                return None

        with ThreadPoolExecutor(AT_ONCE) as pool:
            return list(filter(None, pool.map(fetch, ids)))

    def _read(self, mails: Sequence[Any]) -> list[Document]:
        """Bulk mail stays out, unless it has a label that was asked for."""
        (wanted, skipped), documents = self._labels, []
        for mail in mails:
            labels = set(mail.get("labelIds", []))
            if labels & (_NEVER | skipped) or (not labels & wanted if wanted else labels & _BULK):
                continue
            try:
                document = self.reader().read("mail.eml", urlsafe_b64decode(mail["raw"] + "=="), _left_unread)
            except BadInput as error:
                log.warning("Skipped mail %s in Gmail: %s", mail["id"], error)
            else:
                documents += [document] if wanted or "SENT" in labels or not document.published else []
        return documents

    @cached_property
    def _labels(self) -> tuple[set[str], set[str]]:
        """The ids of the labels to read, and of those to skip."""
        grant = self.api.grant
        listed = self.api.get(f"{_USER}/labels")["labels"] if grant.labels or grant.skipped_labels else []
        ids = {one["name"].casefold(): one["id"] for one in listed}
        if unknown := [one for one in (*grant.labels, *grant.skipped_labels) if one.casefold() not in ids]:
            raise BadInput(
                f"Gmail has no label “{unknown[0]}”. Run `farley connect google` with its exact name."
            )
        return {ids[one.casefold()] for one in grant.labels}, {
            ids[one.casefold()] for one in grant.skipped_labels
        }


def _searched(label: str) -> str:
    return "label:" + re.sub(r"[\s/&(){}\"]", "-", label)


def _left_unread(name: str, work: Callable[[], str], load: Load) -> str:
    """A year's scans and recordings would take days to read, or a month's budget."""
    raise Unreadable("scans and recordings in Gmail aren't read. Send it to me if you want it.")
