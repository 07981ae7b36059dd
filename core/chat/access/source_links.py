"""Citations as links. Each has a signed, expiring address that shows one source and nothing else."""

import hmac
import re
import secrets
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, time, timedelta
from functools import cache
from typing import NamedTuple

from core.chat.access.passes import Bearer, Seal, valid
from core.memory.directory import Directory
from core.memory.records import derived_id
from core.replies import Cited, Link, Reply
from core.values import Span

LINK_LIFE = timedelta(days=7)  # from the end of the day, in UTC, on which it was sent
MAX_SPANS = 12  # that one address highlights
CITED = "/cited"

_SPAN = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")


class Quotation(NamedTuple):
    """All that a reply quotes from one source."""

    brain: str
    source: str
    spans: tuple[Span, ...]


def with_links(directory: Directory, reply: Reply, site_url: str, bearer: Bearer, now: datetime) -> Reply:
    """Returns the reply with a signed link on each of its citation marks."""
    seal_for = cache(lambda brain: _seal(directory, brain, bearer, now))

    def address(quotation: Quotation) -> str:
        seal = seal_for(quotation.brain)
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
    seal = valid(directory, Seal, seal_name, now)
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


def _seal(directory: Directory, brain: str, bearer: Bearer, now: datetime) -> Seal:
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
