"""The messages that manage access: "link", "invite", "site", "set pin", and a code. None is saved."""

import re
from collections.abc import Callable
from datetime import UTC, datetime

from core.brain import Brain
from core.chat.access import admission
from core.chat.access.passes import TICKET_LIFE, Bearer, entry_link
from core.chat.lines import line
from core.chat.phone.calls import PHONE, set_pin
from core.errors import BadInput
from core.language.requests.segments import COMMAND, Phrasing
from core.memory.directory import OWNER, Directory
from core.memory.records import Source
from core.signals import Message

_REQUEST = re.compile(
    r"/?(?P<code>link|invite)"
    r"|(?P<site>/?site|open (?:the site|my brain)|(?:打开)?网站)[.。]?"
    r"|(?:/|(?P<in_words>set (?:my )?))pin\b(?: to)?\s*(?P<pin>.*)",
    re.IGNORECASE,
)
_LOOPBACK = "http://127.0.0.1:"


def manage_access(directory: Directory, open_brain: Callable[[str], Brain], message: Message) -> str | None:
    """Carries out a request about access and returns the answer. None for any other message."""
    if admission.code_in(message):
        return line("in_private") if message.shared else _join(directory, open_brain, message)
    own_words = message.action == "say" and not message.forward
    if not (request := _REQUEST.fullmatch(message.text.strip()) if own_words else None):
        return None
    if request["in_words"] and _tells_more_than_a_pin(request["pin"]):
        return None
    holder = directory.holder(message.origin.channel, message.speaker.id)
    if message.shared or message.origin.channel == PHONE or not holder:  # a text's sender can be forged
        return line("in_private")
    if request["site"]:
        bearer = Bearer(holder, message.origin.channel, message.speaker.id)
        # Its minutes count from now, however long the message has waited.
        return offer_site(
            directory, open_brain(directory.brain_of(holder)).site_url, bearer, datetime.now(UTC)
        )
    match (request["code"] or "").lower():
        case "link":
            return offer_link(directory, holder, message.at)
        case "invite" if holder != OWNER:
            return line("owner_only")
        case "invite":
            return offer_invitation(directory, message.at)
    try:
        set_pin(directory, holder, request["pin"])
    except BadInput as error:
        return str(error)
    return line("pin_set")


def _tells_more_than_a_pin(rest: str) -> bool:
    """Whether the words after "set pin" make it a note, as "on the map for Tom" does."""
    words = Phrasing(re.sub(r"[\d\W]+", " ", rest[:COMMAND]))
    return " " in rest and not words.only_left(0, "grammar_words", "thanks", "filler")


def offer_link(directory: Directory, holder: str, now: datetime) -> str:
    """Issues a code for linking another account, and returns the words that explain it."""
    return line(
        "link_code",
        code=admission.link_code(directory, holder, now),
        minutes=admission.LINK_LIFE.seconds // 60,
    )


def offer_invitation(directory: Directory, now: datetime) -> str:
    """Issues an invitation code, and returns the words that explain it."""
    return line("invitation", code=admission.invitation(directory, now), days=admission.INVITATION_LIFE.days)


def offer_site(directory: Directory, site_url: str, bearer: Bearer, now: datetime) -> str:
    """Issues a one-time link to the site, and returns the words that explain it."""
    offer = line("site", url=entry_link(directory, site_url, bearer, now), minutes=TICKET_LIFE.seconds // 60)
    return f"{offer}\n\n{line('site_is_local')}" if site_url.startswith(_LOOPBACK) else offer


def _join(directory: Directory, open_brain: Callable[[str], Brain], message: Message) -> str:
    if not (code := admission.offered(directory, message)):
        return line("bad_code")
    # Moving an account would strand its notes, or let somebody who hands out a code collect the next ones.
    holder = directory.holder(message.origin.channel, message.speaker.id)
    moves = holder is not None and holder != code.holder
    if moves and (holder == OWNER or open_brain(directory.brain_for(message)).memory.has_any(Source)):
        return line("has_own_brain")
    if not admission.redeem(directory, message):
        return line("bad_code")
    return line("invited" if code.invites else "linked")
