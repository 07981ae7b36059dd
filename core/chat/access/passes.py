"""Passes for the site: a one-time ticket, the visit that it begins, and signed links to cited sources.

All three expire, so none travels in an export.
"""

import hashlib
import hmac
import re
import secrets
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, time, timedelta
from functools import cache
from typing import NamedTuple, TypeVar

from core.memory.directory import OWNER, Directory, Expiring
from core.memory.records import derived_id
from core.replies import Cited, Link, Reply
from core.values import Span

TICKET_LIFE = timedelta(minutes=15)
VISIT_LIFE = timedelta(days=30)
ENTRANCE = "/enter"

LINK_LIFE = timedelta(days=7)  # from the end of the day, in UTC, on which it was sent
MAX_SPANS = 12  # that one address highlights
CITED = "/cited"

_SPAN = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")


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


def _valid(directory: Directory, kind: type[P], name: str, now: datetime) -> P | None:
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
    return _valid(directory, Ticket, _hashed(token), now)


def begin_visit(directory: Directory, token: str, now: datetime) -> str | None:
    """Spends a ticket, and returns the new visit's token. Of two who race for it, one gets in."""
    ticket = ticket_for(directory, token, now)
    if not (ticket and directory.update(Ticket, (ticket.name,), lambda _: None)):
        return None
    return _issued(directory, Visit, ticket.brain, ticket.bearer, now + VISIT_LIFE)


def visit_for(directory: Directory, token: str, now: datetime) -> Visit | None:
    return _valid(directory, Visit, _hashed(token), now) if token else None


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


class Quotation(NamedTuple):
    """All that a reply quotes from one source."""

    brain: str
    source: str
    spans: tuple[Span, ...]


def with_links(directory: Directory, reply: Reply, site_url: str, bearer: Bearer, now: datetime) -> Reply:
    """Returns the reply with a signed link on each of its citation marks."""
    seal_of = cache(lambda brain: seal_for(directory, brain, bearer, now))

    def address(quotation: Quotation) -> str:
        seal = seal_of(quotation.brain)
        grant = f"{quotation.source}/{spans_as_text(quotation.spans)}"
        return f"{site_url}{CITED}/{seal.name}/{grant}/{_signature(seal, grant)}#quote"

    quoted = quotations(reply.sources)
    links = [
        Link(start=mark.start, end=mark.end, url=address(quotation))
        for mark in reply.marks
        if (quotation := quoted.get((mark.brain, mark.number)))
    ]
    return reply.but(links=links)


def granted(
    directory: Directory, seal_name: str, source: str, spans: str, signature: str, now: datetime
) -> Quotation | None:
    """Returns the quotation that a signed address opens, or None if it is forged or has expired."""
    seal = _valid(directory, Seal, seal_name, now)
    genuine = seal and hmac.compare_digest(_signature(seal, f"{source}/{spans}").encode(), signature.encode())
    return Quotation(seal.brain, source, spans_in(spans)) if seal and genuine else None


def spans_as_text(spans: Iterable[Span]) -> str:
    return ",".join(f"{start}-{end}" for start, end in spans)


def spans_in(text: str) -> tuple[Span, ...]:
    return tuple(Span(int(start), int(end)) for start, end in _SPAN.findall(text)[:MAX_SPANS])


def quotations(sources: Sequence[Cited]) -> dict[tuple[str, int], Quotation]:
    """Groups the quoted spans by brain and citation number.

    The brain is part of the key, since an answer from a team's brain numbers its sources from 1
    again.
    """
    found: dict[tuple[str, int], Quotation] = {}
    for number, place in ((cited.number, cited.place) for cited in sources if cited.place):
        earlier = found[key].spans if (key := (place.brain, number)) in found else ()
        found[key] = Quotation(place.brain, place.source, (*earlier, Span(*place.span))[:MAX_SPANS])
    return found


def seal_for(directory: Directory, brain: str, bearer: Bearer, now: datetime) -> Seal:
    """Gives the day's seal, and makes it if there is none."""
    day = now.astimezone(UTC).date()
    new = Seal(
        name=derived_id(brain, *bearer, day),
        brain=brain,
        bearer=bearer,
        expires=datetime.combine(day, time.max, UTC) + LINK_LIFE,
        secret=secrets.token_hex(32),
    )
    return directory.update(Seal, (new.name,), lambda old: old or new) or new


def _signature(seal: Seal, grant: str) -> str:
    return hmac.new(seal.secret.encode(), grant.encode(), "sha256").hexdigest()[:32]
