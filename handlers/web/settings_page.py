"""Settings: a person's name, time zone and notices, their chats, and the agents that have access."""

from datetime import time
from typing import get_args
from zoneinfo import available_timezones

from starlette.responses import Response

from core.agents import access_tokens, authorizations
from core.capture.owner import rename_owner
from core.chat.access.invitations import offer_link
from core.errors import BadInput
from core.facts.pages import owner_page
from core.language.names.handles import MAX_NAME
from core.language.voice import voice
from core.memory.directory import Account
from core.memory.heartbeats import LAPSE, Lapse
from core.memory.records import UNNAMED_OWNER
from core.repair.merges import claim_namesake
from core.upkeep import preferences
from handlers.web.rendering import redirect
from handlers.web.visiting import Visitor

_SWITCHES: tuple[preferences.Switch, ...] = get_args(preferences.Switch)


def show(visitor: Visitor, code: str = "") -> Response:
    brain, farley, on = visitor.brain, visitor.farley, preferences.switched_on(visitor.brain)
    directory, name = farley.directory, owner_page(brain, visitor.now).title
    listed = [(channel, id) for channel, ids in directory.allowed.items() for id in ids]
    accounts = dict.fromkeys([*listed, *((one.channel, one.id) for one in directory.every(Account))])
    return visitor.show(
        "settings",
        name="" if name == UNNAMED_OWNER else name,
        zones=sorted({*_zones(), brain.zone.key}),
        switches=[(one, voice()(f"switch_{one}"), one in on) for one in _SWITCHES],
        digest_at=preferences.digest_time(brain),
        accounts=[one for one in accounts if directory.holder(*one) == visitor.holder],
        feeds=[one.name for one in farley.feeds] if brain.is_owners else [],
        lapse=brain.memory.state(Lapse, LAPSE).cause,
        code=code,
        agents=access_tokens.listing(directory, visitor.holder).tokens,
    )


def save(visitor: Visitor) -> Response:
    brain, name, zone = visitor.brain, " ".join(visitor.field("name").split()), visitor.field("zone")
    if len(name) > MAX_NAME:
        raise BadInput(f"A name holds at most {MAX_NAME} characters. Shorten it.")
    if zone not in (*_zones(), brain.zone.key):
        raise BadInput("Choose a time zone from the list.")
    try:
        preferences.choose_digest_time(
            brain, time.fromisoformat(visitor.field("digest_at")).replace(tzinfo=None)
        )
    except ValueError:
        raise BadInput("Give the digest's time, such as 08:00.") from None
    for one in _SWITCHES:
        preferences.switch(brain, one, bool(visitor.field(one)))
    if zone != brain.zone.key:
        preferences.choose_zone(brain, zone)
    if name and not brain.owner_name:
        rename_owner(brain, name, visitor.now)
        claim_namesake(visitor.open(brain.id), visitor.now)
    return redirect("/settings", did="saved")


def link(visitor: Visitor) -> Response:
    return show(visitor, offer_link(visitor.farley.directory, visitor.holder, visitor.now))


def revoke(visitor: Visitor) -> Response:
    directory, id = visitor.farley.directory, visitor.field("token")
    if id in (one.id for one in access_tokens.listing(directory, visitor.holder).tokens):
        authorizations.end(directory, id)
    return redirect("/settings", did="revoked")


def _zones() -> set[str]:
    """Those under Etc have the sign that nobody expects."""
    return {one for one in available_timezones() if "/" in one and not one.startswith("Etc/")} | {"UTC"}
