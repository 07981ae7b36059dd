"""Passes for the site: a one-time ticket, the visit that it begins, and the seal on a citation.

All three expire, so none travels in an export.
"""

import hashlib
import secrets
from datetime import datetime, timedelta
from typing import NamedTuple, TypeVar

from core.memory.directory import OWNER, Directory, Expiring

TICKET_LIFE = timedelta(minutes=15)
VISIT_LIFE = timedelta(days=30)
ENTRANCE = "/enter"


class Bearer(NamedTuple):
    """A person, and the account by which they were known. At the command line the owner needs none."""

    holder: str = OWNER
    channel: str = ""
    id: str = ""


class Pass(Expiring):
    name: str  # what it is stored under
    brain: str
    bearer: Bearer


class Ticket(Pass):
    pass


class Visit(Pass):
    pass


class Seal(Pass):
    """Signs the citations that one account is sent from one brain in one day."""

    secret: str


PASSES = (Ticket, Visit, Seal)

P = TypeVar("P", bound=Pass)


def valid(directory: Directory, kind: type[P], name: str, now: datetime) -> P | None:
    """Returns the stored pass, unless it has expired or its account is no longer its holder's."""
    if not (found := directory.get(kind, (name,))) or now > found.expires:
        return None
    holder, channel, id = found.bearer
    return found if not channel or directory.holder(channel, id) == holder else None


def entry_link(directory: Directory, site_url: str, bearer: Bearer, now: datetime) -> str:
    """Issues a ticket, and returns the one-time address that signs its bearer in to the site."""
    token = _issued(directory, Ticket, directory.brain_of(bearer.holder), bearer, now + TICKET_LIFE)
    return f"{site_url}{ENTRANCE}/{token}"


def ticket_for(directory: Directory, token: str, now: datetime) -> Ticket | None:
    """Returns a token's valid ticket without spending it, since link previews open the address too."""
    return valid(directory, Ticket, _hashed(token), now)


def begin_visit(directory: Directory, token: str, now: datetime) -> str | None:
    """Spends a ticket, and returns the new visit's token. Of two who race for it, one gets in."""
    ticket = ticket_for(directory, token, now)
    if not (ticket and directory.update(Ticket, (ticket.name,), lambda _: None)):
        return None
    return _issued(directory, Visit, ticket.brain, ticket.bearer, now + VISIT_LIFE)


def visit_for(directory: Directory, token: str, now: datetime) -> Visit | None:
    return valid(directory, Visit, _hashed(token), now) if token else None


def revoke(directory: Directory, one: Pass) -> None:
    directory.delete(type(one), (one.name,))


def revoke_all(directory: Directory, holder: str) -> None:
    """Signs the person out of every browser, and ends every link that they have been sent."""
    for one in [one for kind in PASSES for one in directory.every(kind) if one.bearer.holder == holder]:
        revoke(directory, one)


def _issued(directory: Directory, kind: type[Pass], brain: str, bearer: Bearer, expires: datetime) -> str:
    token = secrets.token_hex(20)
    made = kind(name=_hashed(token), brain=brain, bearer=bearer, expires=expires)
    directory.update(kind, (made.name,), lambda _: made)
    return token


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
